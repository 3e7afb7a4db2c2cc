//! x86-64 for Bromo. This crate knows no Java class.

pub mod foreign;
