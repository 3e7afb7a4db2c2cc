//! The command line of `bromo bench`.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use clap::builder::NonEmptyStringValueParser;

use super::column::Mode;

const EXAMPLES: &str = "Examples:
  bromo bench Sieve.java 1000
  bromo bench --runs 10 --vs java -cp classes Main
  bromo bench -L heap 64m,1g -Xmx{heap} app.jar
  bromo bench --modes jit --baseline before.json benchmarks/";

/// Times a Java program in the interpreter, with templates, with the full JIT and on other VMs, and checks that all
/// print the same.
///
/// These options come first. Standard input, unless it is a terminal, is replayed to every run.
#[derive(Parser)]
#[command(name = "bromo bench", no_binary_name = true, arg_required_else_help = true, after_help = EXAMPLES)]
pub(super) struct Options {
    /// The modes of Bromo to time
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "interpreter,templates,jit")]
    pub modes: Vec<Mode>,
    /// Also time this command, such as "java -XX:+UseSerialGC"; repeatable
    #[arg(long, value_name = "COMMAND")]
    pub vs: Vec<String>,
    /// Timed runs of each column [default: from 5 to 200, as the noise needs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: Option<u32>,
    /// Untimed runs of each column, before the timed ones
    #[arg(long, value_name = "N", default_value_t = 2)]
    pub warmup: u32,
    /// Start no further round of a benchmark after this long, and stop any run that takes longer
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Time each of the comma-separated values in place of {NAME} in the program's arguments; repeatable
    #[arg(short = 'L', long, num_args = 2, value_names = ["NAME", "VALUES"])]
    pub parameter_list: Vec<String>,
    /// Give this file to every run as its standard input
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Don't compare the lines of output that contain this text; repeatable
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    pub ignore_lines: Vec<String>,
    /// Don't compare the output at all
    #[arg(long)]
    pub ignore_output: bool,
    /// Time first runs: Bromo neither reads nor fills its program cache
    #[arg(long)]
    pub no_program_cache: bool,
    /// Skip the extra runs that find where the time went
    #[arg(long)]
    pub no_breakdown: bool,
    /// Compile .java files with this option; repeatable
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    pub javac: Vec<OsString>,
    /// Write the results as JSON, with hyperfine's keys
    #[arg(long, value_name = "FILE")]
    pub export_json: Option<PathBuf>,
    /// Write the results as CSV, with hyperfine's columns
    #[arg(long, value_name = "FILE")]
    pub export_csv: Option<PathBuf>,
    /// Write the tables as Markdown
    #[arg(long, value_name = "FILE")]
    pub export_markdown: Option<PathBuf>,
    /// Write the tables as a web page
    #[arg(long, value_name = "FILE")]
    pub export_html: Option<PathBuf>,
    /// Compare with an earlier --export-json, and fail on a regression
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// A regression is slower than the baseline by more than this, and by more than the noise
    #[arg(long, value_name = "PERCENT", default_value_t = 5.0, value_parser = percent, requires = "baseline")]
    pub threshold: f64,
    /// What you would pass to java. The program may also be a .class file, a jar without -jar, or a folder of .java files
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    pub java_arguments: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&percent| percent >= 0.0).ok_or("expected a number that is not negative")
}
