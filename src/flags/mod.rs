//! The VM's options. Each is declared once in `table`, which drives parsing, help, printing and the manual.
//!
//! The launcher parses the options and installs them before any other part of the VM starts. They never change
//! afterwards, so everyone reads them as plain fields of [`flags()`].

#![forbid(unsafe_code)]

mod collector;
mod commands;
mod file;
mod foreign;
mod parse;
mod print;
mod table;
mod value;

use std::sync::OnceLock;

pub use collector::Collector;
pub use commands::{CompileAction, CompileCommand};
pub use file::read_file;
pub use parse::{FlagError, Parsed, parse};
pub use print::{Setting, described, extra_help, final_values, settings};
pub use table::Flags;
pub use value::parse_size;

/// How methods are executed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Interpreted first, and compiled when hot.
    #[default]
    Mixed,
    /// Never compiled: `-Xint`.
    Interpreted,
    /// Compiled at the first call: `-Xcomp`.
    Compiled,
}

static INSTALLED: OnceLock<Flags> = OnceLock::new();

/// The options of this process, which are the defaults where none were installed.
#[inline]
pub fn flags() -> &'static Flags {
    INSTALLED.get_or_init(Flags::default)
}

/// Fixes the options of this process.
///
/// # Panics
///
/// If they were already read or installed, because parts of the VM would then disagree about them.
pub fn install(mut flags: Flags) {
    flags.choose_collector();
    assert!(INSTALLED.set(flags).is_ok(), "the flags were read before they were installed");
}

impl Flags {
    pub const USUAL_COMPILE_THRESHOLD: u32 = 200;

    /// Whether the compilers are on, and nothing tunes or watches them.
    pub fn compiles_as_usual(&self) -> bool {
        let usual = Flags::default();
        let mut own = table::HONOURED.iter().filter(|flag| matches!(flag.section, "Compiler" | "Optimiser"));
        self.mode == Mode::Mixed
            && !(self.print_compilation || self.print_assembly)
            && own.all(|flag| (flag.show)(self) == (flag.show)(&usual))
    }

    /// Whether any method may be compiled. If none may, nothing is profiled either.
    #[inline]
    pub fn compiles(&self) -> bool {
        self.mode != Mode::Interpreted && self.tiered_stop_at_level > 0
    }

    pub fn has_command(&self, action: CompileAction) -> bool {
        self.compile_commands.iter().any(|command| command.action == action)
    }

    /// Whether some methods get register code that traces its bytecode.
    pub fn traces_bytecodes(&self) -> bool {
        self.trace_bytecodes || self.has_command(CompileAction::TraceBytecodes)
    }

    /// The stack size in bytes of a thread that asks for none.
    pub fn thread_stack_size(&self) -> usize {
        let kilobytes = if self.thread_stack_kilobytes == 0 { 1024 } else { self.thread_stack_kilobytes };
        kilobytes as usize * 1024
    }
}
