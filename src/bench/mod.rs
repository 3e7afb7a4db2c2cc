//! `bromo bench`: times programs as whole processes, in each of Bromo's modes and on other VMs.
//!
//! ```text
//! options ─► benchmarks and columns ─► program ─► rounds ─► report ─► tables, exports, baseline
//! ```

mod baseline;
mod benchmark;
mod column;
mod export;
mod input;
mod options;
mod process;
mod program;
mod report;
mod report_command;
mod rounds;
mod statistics;
mod tables;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};

use clap::{CommandFactory, Parser};

use crate::image::CacheUse;
use crate::launcher::{self, Stream};
use baseline::Baseline;
use input::Input;
use options::Options;
use process::Difference;
use program::Programs;
use report::Report;
pub use report_command::run_report;

#[derive(Debug, thiserror::Error)]
enum BenchError {
    #[error("bench chooses the execution mode itself: leave out {0}, or use --modes")]
    ChoosesMode(String),
    #[error("--vs takes a command, with its quotes closed, but got {0:?}")]
    BadCommand(String),
    #[error("the parameter {0} is never used: write {{{0}}} where its value belongs")]
    UnusedParameter(String),
    #[error("there is no .java file with a main method in {0}")]
    EmptyFolder(PathBuf),
    #[error("{0} has no main method")]
    NoMain(PathBuf),
    #[error("{path} does not compile.\n{errors}")]
    DoesNotCompile { path: PathBuf, errors: String },
    #[error("{run} failed ({status}), so nothing is timed.\n{errors}")]
    Failed { run: String, status: ExitStatus, errors: String },
    #[error(
        "{run} printed something else than the first run, so nothing is timed. Line {}:\n  first: {}\n  now:   {}\n\
         If the program's output varies by design, add --ignore-lines TEXT or --ignore-output.",
        .difference.line, .difference.ours, .difference.theirs
    )]
    Disagreed { run: String, difference: Difference },
    #[error("the baseline has none of these benchmarks and columns")]
    NothingToCompare,
    #[error("cannot {action} {path}: {cause}")]
    File { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("cannot keep a run's input and output in temporary files: {0}")]
    Io(#[from] io::Error),
}

/// For `map_err`: names the file that an error is about.
fn cannot<E: Into<io::Error>>(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(E) -> BenchError {
    move |cause| BenchError::File { action, path: path.into(), cause: cause.into() }
}

/// The command lines of `bromo bench` and `bromo report`.
pub fn parsers() -> [clap::Command; 2] {
    [Options::command(), report_command::ReportOptions::command()]
}

/// Runs the subcommand with the arguments that follow its name.
pub fn run(arguments: &[OsString]) -> ExitCode {
    let options = Options::parse_from(arguments);
    match own_executable().and_then(|vm| bench(&vm, &options)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => fail(error),
    }
}

fn own_executable() -> Result<PathBuf, BenchError> {
    std::env::current_exe().map_err(cannot("find", "Bromo's executable"))
}

fn fail(error: BenchError) -> ExitCode {
    Stream::Error.print_line(format!("Error: {error}").trim_end());
    ExitCode::FAILURE
}

/// Returns whether everything was timed and nothing regressed. One benchmark's failure doesn't stop the others.
fn bench(vm: &Path, options: &Options) -> Result<bool, BenchError> {
    if let Some(option) = launcher::mode_option(&options.java_arguments) {
        return Err(BenchError::ChoosesMode(option));
    }
    let columns = column::all(vm, options)?;
    let benchmarks = benchmark::all(options)?;
    let baseline = options.baseline.as_deref().map(Baseline::read).transpose()?;
    export::check_paths(options)?;
    let input = Input::open(options.input.as_deref())?;
    let mut programs = Programs::new(vm, &options.javac)?;

    let mut reports = Vec::new();
    for (index, benchmark) in benchmarks.iter().enumerate() {
        let progress = rounds::progress_bar(format!("[{}/{}] {}", index + 1, benchmarks.len(), benchmark.name));
        let measured = programs
            .java_arguments(benchmark)
            .and_then(|arguments| rounds::measure(&columns, &arguments, options, &input, &progress));
        progress.finish_and_clear();
        let report = Report::new(benchmark, &columns, measured);
        if programs.has_compiled(benchmark) {
            // The classes are temporary, so their images would only crowd out the user's.
            let caches = report.timings.iter().filter_map(|timing| timing.series.caches().next());
            caches.for_each(CacheUse::remove_program_image);
        }
        if !report.timings.is_empty() {
            Stream::Output.print_line(tables::details(&report).to_terminal());
        }
        for problem in &report.problems {
            Stream::Error.print_line(format!("Error in {}: {problem}", report.name).trim_end());
        }
        reports.push(report);
    }
    if reports.len() > 1 {
        Stream::Output.print_line(tables::summary(&columns, &reports).to_terminal());
    }
    export::write_all(options, &columns, &reports)?;

    let mut is_well = reports.iter().all(|report| report.problems.is_empty());
    if let Some(baseline) = baseline {
        let (table, regressions) = baseline.compare(&reports, options.threshold)?;
        Stream::Output.print_line(table.to_terminal());
        is_well &= regressions == 0;
    }
    Ok(is_well)
}
