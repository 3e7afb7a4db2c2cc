//! Bromo, a Java virtual machine. Each module uses only the modules listed above it.

pub mod classfile;

pub mod flags;

pub mod launcher;
