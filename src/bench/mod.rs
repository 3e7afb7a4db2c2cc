//! `bromo bench`: times a program in the interpreter and with the JIT, as whole processes.
//!
//! The modes take turns, so that a machine that speeds up or slows down affects them alike. Every run, warm-up
//! included, must succeed and print what the first one printed; otherwise there are no timings.

mod input;
mod process;
mod table;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use clap::Parser;

use crate::launcher::{self, Stream};
use input::Input;
use process::{Difference, Measurement, Run};

/// Times a Java program in the interpreter and with the JIT, and checks that both print the same.
///
/// Standard input, unless it is a terminal, is replayed to every run.
#[derive(Parser)]
#[command(name = "bromo bench", no_binary_name = true, arg_required_else_help = true)]
#[command(after_help = "Example: bromo bench --runs 10 -cp classes Main 1000")]
struct Options {
    /// Timed runs of each mode
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Untimed runs of each mode, before the timed ones
    #[arg(long, value_name = "N", default_value_t = 1)]
    warmup: u32,
    /// Don't compare the output, for a program that prints times or random numbers
    #[arg(long)]
    ignore_output: bool,
    /// What you would pass to java
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    java_arguments: Vec<OsString>,
}

/// The name and the option of each mode. Speed-ups are relative to the first.
const MODES: [(&str, &str); 2] = [("interpreter", "-Xint"), ("JIT", "-Xmixed")];

#[derive(Debug, thiserror::Error)]
enum BenchError {
    #[error("bench chooses between the interpreter and the JIT itself: leave out {0}")]
    ChoosesMode(String),
    #[error("{run} failed ({status}), so nothing is timed.\n{errors}")]
    Failed { run: String, status: ExitStatus, errors: String },
    #[error(
        "{run} printed something else than the first run, so nothing is timed. Line {}:\n  first: {}\n  now:   {}\n\
         If the program's output varies by design, add --ignore-output.",
        .difference.line, .difference.ours, .difference.theirs
    )]
    Disagreed { run: String, difference: Difference },
    #[error("cannot run the program: {0}")]
    Io(#[from] io::Error),
}

/// Runs the subcommand with the arguments that follow its name.
pub fn run(arguments: &[OsString]) -> ExitCode {
    let options = Options::parse_from(arguments);
    match bench(&options) {
        Ok(table) => {
            Stream::Output.print_line(table);
            ExitCode::SUCCESS
        }
        Err(error) => {
            Stream::Error.print_line(format!("Error: {error}").trim_end());
            ExitCode::FAILURE
        }
    }
}

fn bench(options: &Options) -> Result<String, BenchError> {
    if let Some(option) = launcher::mode_option(&options.java_arguments) {
        return Err(BenchError::ChoosesMode(option));
    }
    let Options { runs, warmup, .. } = options;
    Stream::Error.print_line(format!("Running each mode in turn: {warmup} to warm up, {runs} timed."));
    let input = if io::stdin().is_terminal() { Input::new(io::empty()) } else { Input::new(io::stdin()) };
    Ok(table::render(&measure(&std::env::current_exe()?, options, &input)?))
}

/// The name and the timed runs of each mode.
fn measure(vm: &Path, options: &Options, input: &Input) -> Result<Vec<(&'static str, Vec<Measurement>)>, BenchError> {
    let mut results: Vec<_> = MODES.iter().map(|&(name, _)| (name, Vec::new())).collect();
    let mut first: Option<Run> = None;
    for round in 0..options.warmup.saturating_add(options.runs) {
        for ((name, mode), (_, measurements)) in MODES.iter().zip(&mut results) {
            let run = Run::of(Command::new(vm).arg(mode).args(&options.java_arguments), input)?;
            let label = format!("Run {} with the {name}", round + 1);
            if !run.status.success() {
                return Err(BenchError::Failed { run: label, status: run.status, errors: run.last_words()? });
            }
            if let Some(first) = first.as_ref().filter(|_| !options.ignore_output)
                && let Some(difference) = first.first_difference(&run)?
            {
                return Err(BenchError::Disagreed { run: label, difference });
            }
            if round >= options.warmup {
                measurements.push(run.measurement);
            }
            first.get_or_insert(run);
        }
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// This script stands in for the VM. It runs its second argument as shell code, with the mode in `$1`.
    const FAKE_VM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/bench/fake_vm.sh");

    fn bench(options: &str, program: &str, input: impl io::Read + Send + 'static) -> Result<Vec<usize>, String> {
        let options = Options::parse_from(options.split_whitespace().chain([program]));
        let results = measure(FAKE_VM.as_ref(), &options, &Input::new(input)).map_err(|error| error.to_string())?;
        Ok(results.iter().map(|(_, measurements)| measurements.len()).collect())
    }

    #[test]
    fn everything_from_the_first_java_argument_on_goes_to_java() {
        let options = Options::parse_from(["--runs", "3", "-cp", "a", "Main", "--runs", "--help"]);
        assert_eq!((options.runs, options.warmup), (3, 1));
        assert_eq!(options.java_arguments, ["-cp", "a", "Main", "--runs", "--help"]);
        assert!(Options::try_parse_from(["--runs", "0", "Main"]).is_err());
    }

    #[test]
    fn modes_take_turns_and_each_run_gets_the_input() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let program = format!("echo $1 $(cat) >> '{}'", log.path().display());
        assert_eq!(bench("--runs 2 --warmup 1", &program, &b"data"[..]), Ok(vec![2, 2]));
        assert_eq!(fs::read_to_string(&log).unwrap(), "-Xint data\n-Xmixed data\n".repeat(3));
    }

    #[test]
    fn input_that_never_ends_holds_nothing_up() {
        let (silent, _open) = io::pipe().unwrap();
        assert_eq!(bench("--runs 1", "true", silent), Ok(vec![1, 1]));
        assert_eq!(bench("--runs 1", "head -c 200000", io::repeat(b'y')), Ok(vec![1, 1]));
    }

    #[test]
    fn a_failed_run_is_reported_with_its_last_words() {
        let message = bench("--ignore-output", "[ $1 = -Xint ] || { echo broken >&2; exit 3; }", io::empty());
        assert_eq!(message.unwrap_err(), "Run 1 with the JIT failed (exit status: 3), so nothing is timed.\nbroken\n");
        assert!(bench("", "kill -KILL $$", io::empty()).unwrap_err().contains("SIGKILL"));
    }

    #[test]
    fn differing_output_is_reported_unless_expected() {
        let message = bench("", "echo same; echo $1", io::empty()).unwrap_err();
        assert!(message.contains("Line 2:\n  first: \"-Xint\\n\"\n  now:   \"-Xmixed\\n\"\n"), "{message}");
        let message = bench("", "[ $1 = -Xint ] || echo more", io::empty()).unwrap_err();
        assert!(message.contains("Line 1:\n  first: the end of the output\n"), "{message}");
        assert_eq!(bench("--ignore-output --runs 1", "echo $1", io::empty()), Ok(vec![1, 1]));
    }

    #[test]
    fn a_mode_among_the_java_options_is_refused() {
        let mode_option = |line: &str| launcher::mode_option(&line.split(' ').map(OsString::from).collect::<Vec<_>>());
        assert_eq!(mode_option("-ea -Xcomp Main").as_deref(), Some("-Xcomp"));
        assert_eq!(mode_option("-XX:TieredStopAtLevel=1 Main -Xint"), None);
    }
}
