//! Runs generated programs in every mode, and compares what they print with HotSpot's interpreter.
//!
//! Starting javac or a VM costs far more than a program does, so a test is a batch of seeds. Its classes and HotSpot's
//! output are kept under a hash of its sources: running it again costs only Bromo's time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use libtest_mimic::Failed;

use crate::builder::Builder;
use crate::execute::{self, Outcome, await_image, command, execute};
use crate::generator;

/// Each mode's name and flags.
const MODES: &[(&str, &str)] = &[
    ("int", "-Xint"),
    ("level1", "-XX:TieredStopAtLevel=1"),
    ("comp", "-Xcomp"),
    ("mixed", ""),
    ("level2", "-Xbatch -XX:CompileThreshold=50 -XX:Tier4InvocationThreshold=100 -XX:Tier4BackEdgeThreshold=500"),
    ("deoptimized", "-Xbatch -XX:Tier4InvocationThreshold=100 -XX:Tier4BackEdgeThreshold=500 -XX:+DeoptimizeALot"),
    ("stress", "-XX:StressGC=2000 -Xbatch -XX:Tier4InvocationThreshold=100 -XX:Tier4BackEdgeThreshold=500"),
    ("cached", CACHED),
];
/// It runs three times, the last from the image that the others have had built.
const CACHED: &str = "-XX:+UseProgramCache";

const DEFAULT_SEEDS: Range<u64> = 0..100;
const BATCH_SIZE: u64 = 200;
const TIME_LIMIT_SECONDS: u64 = 120;

/// For the JDK's tools, which end before its optimiser pays off.
const QUICK_START: [&str; 2] = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"];

pub struct Batch {
    pub seeds: Range<u64>,
    builder: Arc<Builder>,
}

impl Batch {
    pub fn all(builder: &Arc<Builder>) -> Result<Vec<Batch>, Failed> {
        let batches = batches("BROMO_TEST_SEEDS", DEFAULT_SEEDS, BATCH_SIZE)?;
        Ok(batches.into_iter().map(|seeds| Batch { seeds, builder: builder.clone() }).collect())
    }

    pub fn check(&self) -> Result<(), Failed> {
        let folder = self.build()?;
        let expected = fs::read_to_string(folder.join("expected"))?;
        let chosen = env::var("BROMO_TEST_FLAGS").ok();
        let modes = chosen.as_deref().map_or(MODES.to_vec(), |flags| vec![("chosen", flags)]);
        let mut report = String::new();
        for (mode, flags) in modes {
            let check = || self.check_mode(flags, &folder, &expected);
            let fill_cache = || check().and_then(|()| check()).and_then(|()| await_image("RunEach", &self.builder.jdk));
            if let Err(failure) = if flags == CACHED { fill_cache().and_then(|()| check()) } else { check() } {
                report += &format!("mode {mode}: {}\n", failure.message().unwrap_or_default());
            }
        }
        if report.is_empty() { Ok(()) } else { Err(report.into()) }
    }

    fn check_mode(&self, flags: &str, folder: &Path, expected: &str) -> Result<(), Failed> {
        let jar = folder.join("programs.jar");
        let mut vm = command(execute::vm(), &self.builder.jdk);
        let outcome = self.run(vm.arg("-XX:-UseProgramCache").args(flags.split_whitespace()), &jar)?;
        let Some((seed, wanted, got)) = first_difference(expected, &outcome.output) else {
            return outcome.require_status(0);
        };
        let source = folder.join(format!("P{seed}.java"));
        fs::write(&source, generator::program(seed))?;
        let ending = outcome.require_status(0).err().map_or("", |_| ", where the VM failed or ran out of time");
        Err(outcome.failure(&format!(
            "seed {seed} differs{ending}\nexpected: {wanted}\ngot:      {got}\nsource: {}\n\
             alone: JAVA_HOME={} {} {flags} -cp {} P{seed}",
            source.display(),
            self.builder.jdk.home.display(),
            execute::vm().display(),
            jar.display(),
        )))
    }

    fn run(&self, vm: &mut Command, jar: &Path) -> Result<Outcome, Failed> {
        vm.arg("-cp").arg(jar).arg("RunEach").args(self.seeds.clone().map(|seed| seed.to_string()));
        execute(vm, TIME_LIMIT_SECONDS)
    }

    /// The folder with `programs.jar`, and with HotSpot's output in `expected`.
    fn build(&self) -> Result<PathBuf, Failed> {
        let programs = self.seeds.clone().map(|seed| (format!("P{seed}.java"), generator::program(seed)));
        let sources: Vec<_> = programs.chain([("RunEach.java".into(), include_str!("RunEach.java").into())]).collect();
        let mut hasher = DefaultHasher::new();
        (&self.builder.jdk.description, &sources).hash(&mut hasher);
        let name = format!("generated/{}-{:016x}", self.seeds.start, hasher.finish());
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        if folder.join("expected").exists() {
            return Ok(folder);
        }
        fs::create_dir_all(&folder)?;
        let scratch = tempfile::tempdir_in(&folder)?;
        let [classes, jar, expected] = ["classes", "programs.jar", "expected"].map(|name| scratch.path().join(name));
        let tool = |name| command(self.builder.jdk.home.join("bin").join(name), &self.builder.jdk);

        let mut javac = tool("javac");
        javac.args(QUICK_START).args(["-nowarn", "-proc:none", "-d"]).arg(&classes);
        for (name, text) in &sources {
            fs::write(scratch.path().join(name), text)?;
            javac.arg(scratch.path().join(name));
        }
        execute(&mut javac, TIME_LIMIT_SECONDS)?.require_status(0)?;
        let mut archiver = tool("jar");
        archiver.args(QUICK_START).arg("cf").arg(&jar).arg("-C").arg(&classes).arg(".");
        execute(&mut archiver, TIME_LIMIT_SECONDS)?.require_status(0)?;
        let oracle = self.run(tool("java").args(["-Xint", "-XX:+UseSerialGC"]), &jar)?;
        oracle.require_status(0)?;
        fs::write(&expected, oracle.output)?;

        // Renaming is atomic, so two processes may build the same batch.
        fs::rename(jar, folder.join("programs.jar"))?;
        fs::rename(expected, folder.join("expected"))?;
        Ok(folder)
    }
}

/// The seeds that an environment variable names, in ranges of at most `size`.
pub fn batches(variable: &str, default: Range<u64>, size: u64) -> Result<Vec<Range<u64>>, Failed> {
    let seeds = match env::var(variable) {
        Ok(text) => parse_range(&text).ok_or(format!("{variable} is a range such as 0..500, not `{text}`"))?,
        Err(_) => default,
    };
    Ok(seeds.clone().step_by(size as usize).map(|start| start..seeds.end.min(start + size)).collect())
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let (start, end) = text.split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?).filter(|range| !range.is_empty())
}

/// The seed under which `output` first departs from `expected`, and the two lines.
fn first_difference<'a>(expected: &'a str, output: &'a str) -> Option<(u64, &'a str, &'a str)> {
    let (mut seed, mut lines) = (0, output.lines());
    for wanted in expected.lines() {
        seed = wanted.strip_prefix("seed ").and_then(|number| number.parse().ok()).unwrap_or(seed);
        let got = lines.next().unwrap_or("(the end)");
        if got != wanted {
            return Some((seed, wanted, got));
        }
    }
    lines.next().map(|extra| (seed, "(the end)", extra))
}
