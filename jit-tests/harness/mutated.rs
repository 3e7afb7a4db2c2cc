//! Has Bromo and HotSpot load, verify and run the same mutated class files, and compares their verdicts and results.
//! `mutation/Mutants.java` does the work, for many seeds in one process.

use std::ops::Range;
use std::path::Path;

use libtest_mimic::Failed;

use crate::builder::Builder;
use crate::execute::{self, command, execute};
use crate::generated::batches;

/// A method reaches level 1 at its third call, and level 2 at its seventh.
const BROMO_FLAGS: &str = "-XX:-UseProgramCache -Xbatch -XX:CompileThreshold=2 -XX:Tier4InvocationThreshold=3";
const HOTSPOT_FLAGS: &str = "-Xlog:disable -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
const TIME_LIMIT_SECONDS: u64 = 600;

/// A run that shows one of these depends on what the specification leaves to the VM.
const UNSPECIFIED: [&str; 4] = ["IllegalMonitorStateException", "OutOfMemoryError", "StackOverflowError", "hangs"];

/// HotSpot's verifier for old class files lets a few through that the specification forbids, such as one that stores an
/// uninitialised object in a field of an interface type. So Bromo may reject one mutant in this many that HotSpot accepts.
const RARELY: usize = 10_000;

pub fn all() -> Result<Vec<Range<u64>>, Failed> {
    batches("BROMO_TEST_MUTANTS", 0..5000, 25_000)
}

/// A line for each seed. The driver ends at a mutant that hangs, and is started again after it.
fn lines(vm: &Path, flags: &str, seeds: &Range<u64>, builder: &Builder) -> Result<Vec<String>, Failed> {
    let (classes, mut lines) = (builder.mutation_classes()?, Vec::new());
    while let from = seeds.start + lines.len() as u64
        && from < seeds.end
    {
        let mut command = command(vm, &builder.jdk);
        command
            .args(flags.split(' '))
            .args(["-Xmx64m", "-cp"])
            .arg(&classes)
            .arg("Mutants")
            .arg(classes.join("subjects"));
        let outcome = execute(command.args([from, seeds.end].map(|seed| seed.to_string())), TIME_LIMIT_SECONDS)?;
        lines.extend(outcome.output.lines().map(String::from));
        let at_last_line = |failed: Failed| format!("at {:?}: {}", lines.last(), failed.message().unwrap_or_default());
        outcome.require_status(0).map_err(at_last_line)?;
    }
    Ok(lines)
}

fn is_accepted(line: &str) -> bool {
    line.split(' ').nth(2) == Some("accepted")
}

fn agree(hotspot: &str, bromo: &str) -> bool {
    let is_unspecified = |line: &str| UNSPECIFIED.iter().any(|outcome| line.contains(outcome));
    match (is_accepted(hotspot), is_accepted(bromo)) {
        (true, true) => hotspot == bromo || is_unspecified(hotspot) || is_unspecified(bromo),
        (by_hotspot, by_bromo) => by_hotspot == by_bromo,
    }
}

pub fn check(seeds: &Range<u64>, builder: &Builder) -> Result<(), Failed> {
    let expected = lines(&builder.jdk.home.join("bin/java"), HOTSPOT_FLAGS, seeds, builder)?;
    let found = lines(execute::vm().as_ref(), BROMO_FLAGS, seeds, builder)?;
    let differences = Vec::from_iter(expected.iter().zip(&found).filter(|(hotspot, bromo)| !agree(hotspot, bromo)));
    if differences.len() <= expected.len() / RARELY && differences.iter().all(|(_, bromo)| !is_accepted(bromo)) {
        return Ok(());
    }
    let describe = |(hotspot, bromo)| format!("HotSpot: {hotspot}\nBromo:   {bromo}\n");
    Err(String::from_iter(differences.into_iter().map(describe)).into())
}
