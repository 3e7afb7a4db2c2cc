//! `bromo report`: runs the program in this process, with the flags that make [`crate::report`] write its page.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};

use clap::Parser;

use super::benchmark::Benchmark;
use super::program::Programs;
use super::{BenchError, export, fail, own_executable};
use crate::events::{self, Event};
use crate::launcher;

const EXAMPLES: &str = "Examples:
  bromo report Sieve.java 1000
  bromo report -o heap.html -- -Xmx64m -jar app.jar";

/// Runs a Java program, and writes a web page of what its heap and the compilers did, and of where its time went.
///
/// These options come first. The exit status is the program's.
#[derive(Parser)]
#[command(name = "bromo report", no_binary_name = true, arg_required_else_help = true, after_help = EXAMPLES)]
pub(super) struct ReportOptions {
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "bromo-report.html")]
    output: String,
    /// Folders and jars, separated by ':', in which to look for source files first
    #[arg(long, value_name = "PATH")]
    source_path: Option<String>,
    /// Compile a .java file with this option; repeatable
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    javac: Vec<OsString>,
    /// What you would pass to java. A .java file is compiled first, so that the page is not about the compiler
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    java_arguments: Vec<OsString>,
}

/// Runs the subcommand with the arguments that follow its name.
pub fn run_report(executable: &Path, arguments: &[OsString]) -> ExitCode {
    let (arguments, classes) = match prepare(ReportOptions::parse_from(arguments)) {
        Ok(prepared) => prepared,
        Err(error) => return fail(error),
    };
    // The copies of this process that build a boot image exit too.
    let owner = process::id();
    let remove_classes = move || _ = (process::id() == owner).then(|| std::fs::remove_dir_all(&classes));
    let at_exit = remove_classes.clone();
    events::subscribe(move |event| matches!(event, Event::Exiting).then(&at_exit).unwrap_or_default());
    let status = launcher::run(executable, arguments);
    remove_classes();
    status
}

/// The arguments for `java`, and the temporary folder with the program's classes.
fn prepare(options: ReportOptions) -> Result<(Vec<OsString>, PathBuf), BenchError> {
    let ReportOptions { output, source_path, javac, java_arguments: arguments } = options;
    export::check_path(output.as_ref())?;
    let operand = launcher::plain_operand(&arguments);
    let program = operand.as_ref().map(|operand| Path::new(&arguments[operand.index])).filter(|path| path.is_file());
    let beside_program = program.map(|path| path.with_file_name(".").to_string_lossy().into_owned());
    let source_path = Vec::from_iter(source_path.into_iter().chain(beside_program)).join(":");

    // Cached code would hide how methods climb the tiers. The user's options come later, and so win.
    let mut all = vec!["-XX:-UseProgramCache".into(), format!("-XX:ReportFile={output}").into()];
    all.extend((!source_path.is_empty()).then(|| format!("-XX:ReportSourcePath={source_path}").into()));
    let vm = own_executable()?;
    let mut programs = Programs::new(&vm, &javac)?;
    all.extend(programs.java_arguments(&Benchmark { arguments, operand, ..Benchmark::default() })?);
    Ok((all, programs.keep()))
}
