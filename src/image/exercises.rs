//! The two Java programs of a build: `WarmUp`, whose effects stay in the image, and `Training`, which stands for any program.

#![forbid(unsafe_code)]

use std::{fs, io};

use crate::construct;
use crate::runtime::known;
use crate::runtime::loading::{self, Definition};
use crate::thread::{Result, Thread};

const WARM_UP: &[u8] = include_bytes!("java/WarmUp.class");
const TRAINING: &[u8] = include_bytes!("java/Training.class");

pub const MAIN_CLASS: &str = "Training";
/// The program makes the jar itself.
pub const CLASS_PATH: &str = ".:warm-up.jar";

/// Puts the trainer's files in the current folder.
pub fn write_program() -> io::Result<()> {
    fs::write("Training.class", TRAINING)?;
    fs::write("WarmUp.bytes", WARM_UP)
}

/// Runs `WarmUp` in a loader of its own, where no program can find it.
pub fn warm_up(thread: &mut Thread) -> Result<()> {
    let loader = construct!(thread, "java/security/SecureClassLoader", "()V")?;
    let loader = loading::loader_of(thread, Some(loader));
    let class = loading::define(thread, loader, Definition { bytes: WARM_UP, ..Definition::default() })?;
    known::call_static(thread, class.declared_method(b"run", b"()V").expect("WarmUp has it"), &[]).map(drop)
}
