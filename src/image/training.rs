//! The two Java programs of a build, and the trainer's report. That has a line for each class of the boot loader, and then
//! one for each method that ran, both in the order of their first use:
//!
//! ```text
//! java/lang/Object
//! java/lang/Object 3 0 2 5      the method's index, and those of its linked instructions
//! ```

#![forbid(unsafe_code)]

use std::{fs, io};

use crate::construct;
use crate::method_area::{Class, short_address};
use crate::runtime::initialization::initialize;
use crate::runtime::loading::{self, Definition, boot_loader};
use crate::runtime::{engine, known, linking};
use crate::thread::{Result, Thread};

const WARM_UP: &[u8] = include_bytes!("java/WarmUp.class");
const TRAINING: &[u8] = include_bytes!("java/Training.class");

pub const MAIN_CLASS: &str = "Training";
/// The program makes the jar itself.
pub const CLASS_PATH: &str = ".:warm-up.jar";

const END: &str = "\n.";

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

pub fn report() -> String {
    let mut classes: Vec<_> = boot_loader().arena.classes().filter(|class| is_in_library(class)).collect();
    classes.reverse();
    let name = |class: &Class| String::from_utf8_lossy(class.name);
    let mut lines: Vec<String> = classes.iter().map(|class| name(class).into()).collect();
    let methods = classes.iter().flat_map(|class| class.methods.iter().enumerate());
    let mut methods: Vec<_> = methods.filter_map(|(index, method)| Some((index, method.code()?))).collect();
    methods.sort_by_key(|&(_, code)| short_address(code));
    lines.extend(methods.into_iter().map(|(index, code)| {
        let instructions = code.view().instructions.iter().enumerate();
        let linked = instructions.filter(|&(index, it)| it.op.needs_link() && code.linked(index).is_some());
        let linked: String = linked.map(|(index, _)| format!(" {index}")).collect();
        format!("{} {index}{linked}", name(code.method.class()))
    }));
    lines.join("\n") + END
}

/// As against one that the library generated.
fn is_in_library(class: &Class) -> bool {
    loading::in_library(class.file).is_some()
}

/// The lines of a report that was not cut short.
pub fn complete(report: &str) -> Option<&str> {
    report.strip_suffix(END)
}

/// Loads, links and translates what the trainer did.
pub fn apply(thread: &mut Thread, report: &str) -> Result<()> {
    report.lines().try_for_each(|line| {
        thread.scope(|thread| {
            let mut words = line.split(' ');
            let class = known::class(thread, words.next().unwrap_or_default())?;
            let mut numbers = words.filter_map(|number| number.parse::<usize>().ok());
            match numbers.next() {
                Some(index) => engine::prepare(thread, &class.methods.get()[index], numbers),
                None => prepare_class(thread, class),
            }
        })
    })
}

fn prepare_class(thread: &mut Thread, class: &'static Class) -> Result<()> {
    linking::link(thread, class)?;
    let runs_nothing = |class: &Class| class.is_initialized() || class.declared_method(b"<clinit>", b"()V").is_none();
    match class.ancestry().chain(class.all_interfaces()).all(runs_nothing) {
        true => initialize(thread, class),
        false => Ok(()),
    }
}
