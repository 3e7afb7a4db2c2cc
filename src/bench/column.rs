//! The commands that are compared: Bromo in each mode, and other VMs.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{BenchError, Options};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub(super) enum Mode {
    Interpreter,
    Templates,
    Jit,
}

pub(super) struct Column {
    pub name: String,
    /// The command as a user would type it.
    pub typed: String,
    pub is_bromo: bool,
    executable: PathBuf,
    options: Vec<String>,
}

impl Column {
    fn of_mode(vm: &Path, mode: Mode, no_program_cache: bool) -> Column {
        let (name, option) = match mode {
            Mode::Interpreter => ("interpreter", "-Xint"),
            Mode::Templates => ("templates", "-XX:TieredStopAtLevel=1"),
            Mode::Jit => ("JIT", "-Xmixed"),
        };
        let options = [option].into_iter().chain(no_program_cache.then_some("-XX:-UseProgramCache"));
        let options = Vec::from_iter(options.map(String::from));
        let typed = format!("bromo {}", options.join(" "));
        Column { name: name.into(), typed, is_bromo: true, executable: vm.into(), options }
    }

    fn of_command(text: &str) -> Result<Column, BenchError> {
        let words = shlex::split(text).filter(|words| !words.is_empty());
        let mut options = words.ok_or_else(|| BenchError::BadCommand(text.into()))?;
        let executable = options.remove(0).into();
        Ok(Column { name: text.into(), typed: text.into(), is_bromo: false, executable, options })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(&self.options);
        command
    }
}

/// Bromo's modes from the slowest to the fastest, and then the other VMs.
pub(super) fn all(vm: &Path, options: &Options) -> Result<Vec<Column>, BenchError> {
    let mut modes = options.modes.clone();
    modes.sort();
    modes.dedup();
    let others = options.vs.iter().map(|text| Column::of_command(text));
    modes.into_iter().map(|mode| Ok(Column::of_mode(vm, mode, options.no_program_cache))).chain(others).collect()
}

/// The index of the column that is compared with each of the others: Bromo's fastest mode.
pub(super) fn subject(columns: &[Column]) -> usize {
    columns.iter().rposition(|column| column.is_bromo).expect("there is at least one mode")
}
