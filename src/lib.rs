//! Bromo, a Java virtual machine. Each module uses only the modules listed above it.

#[macro_use]
mod console;

pub mod system;

pub mod flags;

pub mod memory;

pub mod classfile;

pub mod bytecode;

pub mod method_area;

pub mod events;

pub mod heap;

pub mod thread;

pub mod gc;

pub mod templates;

pub mod interpreter;

pub mod jit;

pub mod runtime;

pub mod observe;

pub mod jdk;

pub mod report;

pub mod image;

pub mod launcher;

pub mod bench;

pub mod watch;

pub mod manual;
