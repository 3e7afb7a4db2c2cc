//! From one command line to the benchmarks that it stands for: one for each combination of parameter values, and for
//! each program in a folder.

#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{BenchError, Options, cannot};
use crate::launcher::{self, Operand};

/// A line that keeps a source file out of its folder's suite.
const SKIP: &str = "// bench: skip";

pub(super) type Parameters = BTreeMap<String, String>;

#[derive(Clone, Default)]
pub(super) struct Benchmark {
    /// It identifies the benchmark in a baseline too.
    pub name: String,
    pub parameters: Parameters,
    pub arguments: Vec<OsString>,
    pub operand: Option<Operand>,
    /// The folders of the suite that it is part of, where it may find other sources.
    pub source_path: Vec<PathBuf>,
}

pub(super) fn all(options: &Options) -> Result<Vec<Benchmark>, BenchError> {
    let mut benchmarks = Vec::new();
    for parameters in combinations(options)? {
        let arguments: Vec<_> = options.java_arguments.iter().map(|word| substitute(word, &parameters)).collect();
        let operand = launcher::plain_operand(&arguments);
        let whole = Benchmark { name: join(&arguments), parameters, arguments, operand, source_path: Vec::new() };
        match whole.operand.as_ref().filter(|operand| is_suite(whole.arguments[operand.index].as_ref())) {
            Some(operand) => benchmarks.extend(suite(&whole, operand.index)?),
            None => benchmarks.push(whole),
        }
    }
    Ok(benchmarks)
}

/// The words as a shell would need them.
pub(super) fn join(words: &[OsString]) -> String {
    let quote = |word: &OsString| {
        let word = word.to_string_lossy();
        let is_plain = !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "+-./:=,@_%".contains(it));
        if is_plain { word.into_owned() } else { shlex::try_quote(&word).expect("no argument has a NUL").into_owned() }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn combinations(options: &Options) -> Result<Vec<Parameters>, BenchError> {
    let mut combinations = vec![Parameters::new()];
    for [name, values] in options.parameter_list.as_chunks().0 {
        if !options.java_arguments.iter().any(|word| word.to_string_lossy().contains(&format!("{{{name}}}"))) {
            return Err(BenchError::UnusedParameter(name.clone()));
        }
        let with =
            |earlier: &Parameters, value: &str| earlier.clone().into_iter().chain([(name.clone(), value.into())]);
        combinations = combinations
            .iter()
            .flat_map(|earlier| values.split(',').map(move |value| with(earlier, value).collect()))
            .collect();
    }
    Ok(combinations)
}

fn substitute(word: &OsString, parameters: &Parameters) -> OsString {
    let Some(text) = word.to_str() else { return word.clone() };
    parameters.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value)).into()
}

/// A class wins over a folder of the same name.
fn is_suite(path: &Path) -> bool {
    path.is_dir() && !path.with_added_extension("class").is_file()
}

/// A benchmark for each program under the folder that is the argument at `index`, in the order of their paths.
fn suite(whole: &Benchmark, index: usize) -> Result<Vec<Benchmark>, BenchError> {
    let root = Path::new(&whole.arguments[index]);
    let (mut folders, mut programs) = (Vec::new(), Vec::new());
    let entries = WalkDir::new(root).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.map_err(cannot("read", root))?.into_path();
        if path.is_dir() {
            folders.push(path);
        } else if path.extension().is_some_and(|extension| extension == "java")
            && is_program(&String::from_utf8_lossy(&fs::read(&path).map_err(cannot("read", &path))?))
        {
            programs.push(path);
        }
    }
    if programs.is_empty() {
        return Err(BenchError::EmptyFolder(root.into()));
    }
    let benchmark = |program: PathBuf| {
        let mut arguments = whole.arguments.clone();
        arguments[index] = program.strip_prefix(root).unwrap_or(&program).with_extension("").into();
        let name = join(&arguments);
        arguments[index] = program.into();
        Benchmark { name, arguments, source_path: folders.clone(), ..whole.clone() }
    };
    Ok(programs.into_iter().map(benchmark).collect())
}

fn is_program(source: &str) -> bool {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code: String = code.flat_map(str::split_whitespace).collect();
    code.contains("voidmain(") && !source.lines().any(|line| line.trim() == SKIP)
}
