//! Runs a command in a scratch folder, with a time limit and a known environment, and compares the outcome.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, io};

use bromo::launcher::Jdk;
use libtest_mimic::Failed;
use similar::TextDiff;
use wait_timeout::ChildExt;

/// The most lines of a stream or a difference that a failure shows.
const SHOWN_LINES: usize = 30;

const CACHE_HOME: &str = env!("CARGO_TARGET_TMPDIR");

/// The VM under test.
pub fn vm() -> OsString {
    env::var_os("BROMO_TEST_VM").unwrap_or_else(|| env!("CARGO_BIN_EXE_bromo").into())
}

/// A command that uses `jdk`, and nothing from the user's own Java set-up.
pub fn command(program: impl AsRef<OsStr>, jdk: &Jdk) -> Command {
    let mut command = Command::new(program);
    command.env("JAVA_HOME", &jdk.home).env("LC_ALL", "C.UTF-8").env("XDG_CACHE_HOME", CACHE_HOME);
    for name in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(name);
    }
    command
}

/// Waits for the image of a main class, if its runs have ordered one, and fails if that could not be built.
pub fn await_image(class: &str, jdk: &Jdk) -> Result<(), Failed> {
    let prefix = format!("program-{}-", jdk.release);
    for entry in fs::read_dir(Path::new(CACHE_HOME).join("bromo"))?.flatten() {
        let is_own = fs::read_to_string(entry.path().join("title")).is_ok_and(|title| title == class);
        // Another test's image may be evicted at any time.
        if is_own
            && entry.file_name().to_string_lossy().starts_with(&prefix)
            && let Ok(log) = File::open(entry.path().join("log"))
        {
            log.lock()?;
            let failure = io::read_to_string(log)?;
            if !failure.is_empty() {
                fs::remove_dir_all(entry.path())?;
                return Err(failure.into());
            }
        }
    }
    Ok(())
}

pub struct Outcome {
    command: String,
    /// Nothing, if the time ran out.
    status: Option<ExitStatus>,
    pub output: String,
    errors: String,
}

pub fn execute(command: &mut Command, seconds: u64) -> Result<Outcome, Failed> {
    let slowdown = env::var("BROMO_TEST_SLOWDOWN").map_or(Ok(1), |factor| factor.parse())?;
    let (scratch, streams) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let (output, errors) = (streams.path().join("output"), streams.path().join("errors"));
    let description = format!("{command:?}");
    command.current_dir(&scratch).stdin(Stdio::null()).stdout(File::create(&output)?).stderr(File::create(&errors)?);
    let mut child = command.spawn().map_err(|error| format!("{error}: {description}"))?;
    let status = child.wait_timeout(Duration::from_secs(seconds * slowdown))?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let text = |path| io::Result::Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned());
    Ok(Outcome { command: description, status, output: text(output)?, errors: text(errors)? })
}

impl Outcome {
    pub fn failure(&self, problem: &str) -> Failed {
        format!("{problem}\ncommand: {}\nstandard error:\n{}", self.command, beginning(&self.errors)).into()
    }

    pub fn require_status(&self, expected: i32) -> Result<(), Failed> {
        let problem = match self.status {
            // As in a shell, death by a signal counts as 128 plus its number.
            Some(status) if status.code().or(status.signal().map(|it| 128 + it)) == Some(expected) => return Ok(()),
            Some(status) => format!("expected exit status {expected}, got {status}"),
            None => "the time ran out".to_owned(),
        };
        Err(self.failure(&format!("{problem}\nstandard output:\n{}", beginning(&self.output))))
    }
}

fn beginning(text: &str) -> String {
    text.split_inclusive('\n').take(SHOWN_LINES).collect()
}

#[derive(Default)]
pub struct Expectation {
    pub status: i32,
    /// All of standard output.
    pub output: String,
    /// Pieces of standard error.
    pub errors: Vec<String>,
}

impl Expectation {
    pub fn check(&self, outcome: &Outcome) -> Result<(), Failed> {
        outcome.require_status(self.status)?;
        if outcome.output != self.output {
            let difference = TextDiff::from_lines(&self.output, &outcome.output);
            let difference = difference.unified_diff().context_radius(1).header("expected", "got").to_string();
            return Err(outcome.failure(&beginning(&difference)));
        }
        let missing = self.errors.iter().find(|piece| !outcome.errors.contains(*piece));
        missing.map_or(Ok(()), |piece| Err(outcome.failure(&format!("standard error lacks {piece:?}"))))
    }
}
