//! `bromo watch PID`: a running VM's spaces, live in the terminal. It only reads the VM's file of counters.

#![forbid(unsafe_code)]

mod screen;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::thread::sleep;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use console::Term;

use crate::launcher::Stream;
use crate::observe::perf_data::Readings;
use crate::observe::presence;
use screen::Screen;

/// A VM that has just started has no counters yet.
const ATTEMPTS: u32 = 40;
const RETRY_DELAY: Duration = Duration::from_millis(50);

/// Shows the spaces, collections, classes and threads of a running Bromo or HotSpot, until it ends.
#[derive(Parser)]
#[command(name = "bromo watch", no_binary_name = true, arg_required_else_help = true)]
struct Options {
    /// The process, as jps lists it
    pid: u32,
    /// The time between updates
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 250, value_parser = clap::value_parser!(u64).range(1..))]
    interval: u64,
    /// Stop after this many updates
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
enum WatchError {
    #[error("there is no process {0}")]
    NoProcess(u32),
    #[error("process {0} shares no counters with you: it is no Java VM, is another user's, or has -XX:-UsePerfData")]
    NoCounters(u32),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn parser() -> clap::Command {
    Options::command()
}

pub fn run(arguments: &[OsString]) -> ExitCode {
    match watch(&Options::parse_from(arguments)) {
        Err(WatchError::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            Stream::Error.print_line(format!("Error: {error}"));
            ExitCode::FAILURE
        }
        Ok(()) => ExitCode::SUCCESS,
    }
}

fn read(process: u32) -> Option<Readings> {
    let mut bytes = Vec::new();
    io::copy(&mut presence::open_counters(process).ok()?, &mut bytes).ok()?;
    Readings::parse(&bytes)
}

fn first_readings(process: u32) -> Result<Readings, WatchError> {
    for _ in 0..ATTEMPTS {
        match read(process) {
            Some(readings) => return Ok(readings),
            None if presence::is_running(process) => sleep(RETRY_DELAY),
            None => return Err(WatchError::NoProcess(process)),
        }
    }
    Err(WatchError::NoCounters(process))
}

/// On a terminal each update replaces the last. Elsewhere they follow each other.
fn watch(&Options { pid, interval, count }: &Options) -> Result<(), WatchError> {
    let (terminal, mut screen) = (Term::buffered_stdout(), Screen::new(pid));
    let (mut readings, mut lines_shown) = (first_readings(pid)?, 0);
    for update in 1.. {
        let lines = screen.update(&readings, usize::from(terminal.size().1).saturating_sub(1));
        match lines_shown {
            0 => {}
            _ if terminal.is_term() => terminal.clear_last_lines(lines_shown)?,
            _ => terminal.write_line("")?,
        }
        lines.iter().try_for_each(|line| terminal.write_line(line))?;
        terminal.flush()?;
        lines_shown = lines.len();
        if Some(update) == count {
            break;
        }
        sleep(Duration::from_millis(interval));
        let Some(next) = read(pid) else {
            Stream::Output.print_line("The process has ended.");
            break;
        };
        readings = next;
    }
    Ok(())
}
