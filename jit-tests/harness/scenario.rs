//! The launcher's scenarios: shell commands with the outcome that they must have. `launcher/scenarios.txt` gives the format.

use std::fs;
use std::sync::Arc;

use libtest_mimic::Failed;

use crate::ROOT;
use crate::builder::Builder;
use crate::execute::{self, Expectation, execute};

/// Javac and Maven are the slowest programs here.
const TIME_LIMIT_SECONDS: u64 = 120;

const PRELUDE: &str = "set -e -o pipefail\ncp -R \"$FIXTURES\"/. .\nbromo() { \"$VM\" \"$@\"; }\n";

#[derive(Default)]
pub struct Scenario {
    pub name: String,
    pub tools: Vec<String>,
    script: String,
    expected: Expectation,
}

impl Scenario {
    pub fn read_all() -> Result<Vec<Arc<Scenario>>, Failed> {
        let text = fs::read_to_string(format!("{ROOT}/launcher/scenarios.txt"))?;
        let mut scenarios: Vec<Scenario> = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (marker, rest) = line.split_once(' ').unwrap_or((line, ""));
            match (marker, scenarios.last_mut()) {
                ("==", _) => scenarios.push(Scenario { name: rest.to_owned(), ..Scenario::default() }),
                ("needs", Some(scenario)) => scenario.tools.push(rest.to_owned()),
                ("$", Some(scenario)) => scenario.script += &format!("{rest}\n"),
                (">", Some(scenario)) => scenario.expected.output += &format!("{rest}\n"),
                ("!", Some(scenario)) => scenario.expected.errors.push(rest.to_owned()),
                ("exit", Some(scenario)) => scenario.expected.status = rest.parse()?,
                _ => return Err(format!("scenarios.txt: cannot read {line:?}").into()),
            }
        }
        Ok(scenarios.into_iter().map(Arc::new).collect())
    }

    pub fn check(&self, builder: &Builder) -> Result<(), Failed> {
        let mut shell = execute::command("bash", &builder.jdk);
        shell.env("VM", execute::vm()).env("FIXTURES", builder.fixtures()?);
        shell.env("SOURCES", format!("{ROOT}/../src"));
        shell.arg("-c").arg(format!("{PRELUDE}{}", self.script));
        self.expected.check(&execute(&mut shell, TIME_LIMIT_SECONDS)?)
    }
}
