//! Runs a case in one mode, and checks what the JIT did against `-XX:+PrintCompilation`.

use std::fmt;
use std::str::FromStr;

use libtest_mimic::Failed;

use crate::builder::Builder;
use crate::case::Case;
use crate::execute::{self, await_image, execute};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Mixed,
    Interpreted,
    Compiled,
    /// Mixed, with a collection after every so many allocations.
    Stress(u32),
    /// Mixed, under the collector of `-XX:+Use…GC`, with more threads than most machines give it.
    Collector(&'static str),
    /// Mixed, from the program's image, which two runs before it have had built.
    Cached,
}

pub const COLLECTORS: [&str; 5] = ["Serial", "ParNew", "Parallel", "ConcMarkSweep", "G1"];

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Mode::Mixed => "mixed",
            Mode::Interpreted => "int",
            Mode::Compiled => "comp",
            Mode::Stress(_) => "stress",
            Mode::Collector(name) => name,
            Mode::Cached => "cached",
        })
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Mode, String> {
        let found = [Mode::Mixed, Mode::Interpreted, Mode::Compiled].into_iter().find(|mode| mode.to_string() == name);
        found.ok_or_else(|| format!("the modes are mixed, int and comp, not `{name}`"))
    }
}

impl Mode {
    fn flags(self) -> Vec<String> {
        match self {
            Mode::Mixed => vec![],
            Mode::Cached => vec!["-XX:+UseProgramCache".into()],
            Mode::Interpreted => vec!["-Xint".into()],
            Mode::Compiled => vec!["-Xcomp".into()],
            Mode::Stress(interval) => vec![format!("-XX:StressGC={interval}"), "-XX:+VerifyAfterGC".into()],
            Mode::Collector(name) => {
                let others = ["-XX:ParallelGCThreads=5", "-XX:ConcGCThreads=3", "-XX:+VerifyAfterGC"];
                others.into_iter().map(String::from).chain([format!("-XX:+Use{name}GC")]).collect()
            }
        }
    }

    pub fn check(self, case: &Case, builder: &Builder) -> Result<(), Failed> {
        if self == Mode::Cached {
            (0..2).try_for_each(|_| self.run(case, builder))?;
            await_image(&case.class, &builder.jdk)?;
        }
        self.run(case, builder)
    }

    fn run(self, case: &Case, builder: &Builder) -> Result<(), Failed> {
        let classes = builder.classes(case)?;
        let expects_log = [&case.compiled, &case.recompiled, &case.replaced_on_stack].iter().any(|it| !it.is_empty());
        // A run that watches the compilers gets no stored code.
        let logs = expects_log && self != Mode::Cached;
        let mut command = execute::command(execute::vm(), &builder.jdk);
        command
            .arg("-XX:-UseProgramCache")
            .args(self.flags())
            .args(&case.flags)
            .args(logs.then_some("-XX:+PrintCompilation"));
        command.args(case.native_source.as_ref().map(|_| format!("-Djava.library.path={}", classes.display())));
        command.arg("-cp").arg(&classes).arg(&case.class).args(&case.arguments);

        let mut outcome = execute(&mut command, case.timeout)?;
        let everything = std::mem::take(&mut outcome.output);
        let mut log = Vec::new();
        for line in everything.split_inclusive('\n') {
            match Compilation::parse(line).filter(|_| logs) {
                Some(compilation) => log.push(compilation),
                None => outcome.output += line,
            }
        }
        case.expected.check(&outcome)?;
        self.check_log(case, &log).map_err(|problem| outcome.failure(&problem))
    }

    fn check_log(self, case: &Case, log: &[Compilation]) -> Result<(), String> {
        let require = |methods: &[String], is_osr, times, what| {
            let count = |method| log.iter().filter(|&it| *it == Compilation { method, is_osr }).count();
            let missing = methods.iter().find(|&method| count(method) < times);
            missing.map_or(Ok(()), |method| Err(format!("{method} was never {what}")))
        };
        match self {
            Mode::Interpreted => {
                let own = log.iter().find(|compilation| compilation.method.starts_with(&case.class));
                own.map_or(Ok(()), |compilation| Err(format!("{} was compiled", compilation.method)))
            }
            Mode::Cached => Ok(()),
            // No loop ever runs in the interpreter here, so there is none to replace.
            Mode::Compiled => require(&case.compiled, false, 1, "compiled"),
            Mode::Mixed | Mode::Stress(_) | Mode::Collector(_) => {
                require(&case.compiled, false, 1, "compiled")?;
                require(&case.recompiled, false, 2, "compiled again")?;
                require(&case.replaced_on_stack, true, 1, "entered by on-stack replacement")
            }
        }
    }
}

/// A line such as `    12   34 %     1       Foo::bar @ 5 (40 bytes)`, where `%` marks on-stack replacement.
#[derive(PartialEq, Eq)]
struct Compilation<'a> {
    method: &'a str,
    is_osr: bool,
}

impl<'a> Compilation<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let _time_and_id: (u64, u64) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let is_osr = words.clone().next()?.starts_with('%');
        Some(Compilation { method: words.find(|word| word.contains("::"))?, is_osr })
    }
}
