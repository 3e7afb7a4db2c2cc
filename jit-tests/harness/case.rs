//! A case is `NAME.java`, with the standard output that it must give in `NAME.out`. `NAME.c` beside it becomes
//! `libNAME.so` on the library path, and each `NAME.*.j` is assembled with Jasmin. Comments on top may say:
//!
//! ```text
//! // flags: -Xmx60m -Xmn10m    VM flags
//! // args: a b                 the program's arguments
//! // exit: 1                   the exit status (default 0)
//! // stderr: text              text that standard error must contain (repeatable)
//! // release: 21               the lowest Java release that it needs (default 17)
//! // timeout: 120              seconds (default 60)
//! // modes: mixed comp         the modes to run in (default: mixed, int and comp)
//! // stress: 100               also run with a collection every 100 allocations, checking the heap after each
//! // collectors: all           also run under each collector, checking the heap after each collection
//! // cached: yes               also run from the program's image
//! // compiled: Class::method   the JIT must compile this method (repeatable)
//! // recompiled: Class::method the JIT must compile this method more than once (repeatable)
//! // osr: Class::method        a running loop of this method must be replaced (repeatable)
//! ```
//!
//! A case with any of the last three must print whole lines, since the compiler's log is taken out from between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use libtest_mimic::Failed;

use crate::execute::Expectation;
use crate::mode::{COLLECTORS, Mode};
use crate::{ROOT, files_under};

#[derive(Default)]
pub struct Case {
    pub folder: String,
    pub class: String,
    pub source: PathBuf,
    pub native_source: Option<PathBuf>,
    pub assembly: Vec<PathBuf>,
    pub expected: Expectation,
    pub flags: Vec<String>,
    pub arguments: Vec<String>,
    pub release: u32,
    pub timeout: u64,
    pub modes: Vec<Mode>,
    pub compiled: Vec<String>,
    pub recompiled: Vec<String>,
    pub replaced_on_stack: Vec<String>,
}

impl Case {
    pub fn read_all() -> Result<Vec<Arc<Case>>, Failed> {
        let files = files_under(&Path::new(ROOT).join("cases"))?;
        let read = |source: &PathBuf| match Case::read(source, &files) {
            Ok(case) => Ok(Arc::new(case)),
            Err(error) => Err(format!("{}: {}", source.display(), error.message().unwrap_or_default()).into()),
        };
        files.iter().filter(|file| file.extension().is_some_and(|it| it == "java")).map(read).collect()
    }

    /// The program in `source`, with no directives.
    pub fn new(source: &Path) -> Case {
        let name = |path: Option<&Path>| path.and_then(Path::file_stem).unwrap_or_default().display().to_string();
        Case {
            folder: name(source.parent()),
            class: name(Some(source)),
            source: source.to_owned(),
            native_source: Some(source.with_extension("c")).filter(|file| file.exists()),
            release: 17,
            timeout: 60,
            modes: vec![Mode::Mixed, Mode::Interpreted, Mode::Compiled],
            ..Case::default()
        }
    }

    fn read(source: &Path, files: &[PathBuf]) -> Result<Case, Failed> {
        let is_assembly = |file: &&PathBuf| {
            file.extension().is_some_and(|it| it == "j") && file.with_extension("").with_extension("java") == source
        };
        let mut case = Case { assembly: files.iter().filter(is_assembly).cloned().collect(), ..Case::new(source) };
        case.expected.output =
            fs::read_to_string(source.with_extension("out")).map_err(|it| format!("its .out: {it}"))?;

        let text = fs::read_to_string(source)?;
        let comments = text.lines().map_while(|line| line.strip_prefix("//"));
        let mut more_modes = Vec::new();
        for (key, value) in comments.filter_map(|comment| comment.trim().split_once(": ")) {
            let words = value.split_whitespace().map(str::to_owned);
            match key {
                "flags" => case.flags.extend(words),
                "args" => case.arguments.extend(words),
                "exit" => case.expected.status = value.parse()?,
                "stderr" => case.expected.errors.push(value.to_owned()),
                "release" => case.release = value.parse()?,
                "timeout" => case.timeout = value.parse()?,
                "modes" => case.modes = words.map(|word| word.parse()).collect::<Result<_, _>>()?,
                "stress" => more_modes.push(Mode::Stress(value.parse()?)),
                "cached" if value == "yes" => more_modes.push(Mode::Cached),
                "collectors" if value == "all" => more_modes.extend(COLLECTORS.map(Mode::Collector)),
                "compiled" => case.compiled.extend(words),
                "recompiled" => case.recompiled.extend(words),
                "osr" => case.replaced_on_stack.extend(words),
                _ if key.bytes().all(|byte| byte.is_ascii_lowercase()) => Err(format!("unknown directive `{key}`"))?,
                _prose => {}
            }
        }
        if env::var_os("BROMO_TEST_CACHED").is_some() && !more_modes.contains(&Mode::Cached) {
            more_modes.push(Mode::Cached);
        }
        case.modes.extend(more_modes);
        Ok(case)
    }

    /// The files that the classes and the library are built from.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.source].into_iter().chain(&self.native_source).chain(&self.assembly)
    }

    /// The programs that building it needs, beyond the JDK and what Rust needs.
    pub fn tools(&self) -> Option<&'static str> {
        (!self.assembly.is_empty()).then_some("jasmin")
    }
}
