//! Turns a source file, a class file or a bare jar into arguments that any `java` takes.
//!
//! A source file is compiled once, by the JDK's compiler running on Bromo, so that no timed run includes compiling it.

#![forbid(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::benchmark::Benchmark;
use super::{BenchError, cannot};
use crate::classfile::ClassFile;

const JAVAC: [&str; 3] = ["--add-modules=ALL-DEFAULT", "-m", "jdk.compiler/com.sun.tools.javac.Main"];

#[derive(Clone)]
struct MainClass {
    name: String,
    /// The folder at which its package's path starts.
    root: PathBuf,
}

pub(super) struct Programs<'a> {
    vm: &'a Path,
    javac_options: &'a [OsString],
    classes: TempDir,
    /// By source file and class path.
    compiled: HashMap<(PathBuf, Option<OsString>), MainClass>,
}

impl<'a> Programs<'a> {
    pub fn new(vm: &'a Path, javac_options: &'a [OsString]) -> Result<Self, BenchError> {
        Ok(Programs { vm, javac_options, classes: tempfile::tempdir()?, compiled: HashMap::new() })
    }

    /// The folder of the compiled classes, which is then the caller's to remove.
    pub fn keep(self) -> PathBuf {
        self.classes.keep()
    }

    pub fn has_compiled(&self, benchmark: &Benchmark) -> bool {
        let is_its = |source: &PathBuf| benchmark.operand.iter().any(|it| *source == benchmark.arguments[it.index]);
        self.compiled.keys().any(|(source, _)| is_its(source))
    }

    pub fn java_arguments(&mut self, benchmark: &Benchmark) -> Result<Vec<OsString>, BenchError> {
        let mut arguments = benchmark.arguments.clone();
        let Some(operand) = &benchmark.operand else { return Ok(arguments) };
        let path = Path::new(&benchmark.arguments[operand.index]);
        let main = match path.extension().and_then(OsStr::to_str).filter(|_| path.is_file()) {
            Some("java") => self.compile(path, &operand.class_path, &benchmark.source_path)?,
            Some("class") => main_class(path)?.ok_or_else(|| BenchError::NoMain(path.into()))?,
            Some("jar") => {
                arguments.insert(operand.index, "-jar".into());
                return Ok(arguments);
            }
            _ => return Ok(arguments),
        };
        let class_path = search_path([main.root.as_os_str()].into_iter().chain(operand.class_path.as_deref()));
        arguments.splice(operand.index..=operand.index, ["-cp".into(), class_path, main.name.into()]);
        Ok(arguments)
    }

    /// Each source gets a folder of its own, because the programs of a suite may use the same class names.
    fn compile(
        &mut self,
        source: &Path,
        class_path: &Option<OsString>,
        source_path: &[PathBuf],
    ) -> Result<MainClass, BenchError> {
        let key = (source.to_owned(), class_path.clone());
        if let Some(main) = self.compiled.get(&key) {
            return Ok(main.clone());
        }
        let classes = tempfile::tempdir_in(&self.classes)?.keep();
        let own_folder = source.with_file_name(".");
        let folders = [&own_folder].into_iter().chain(source_path).map(|folder| folder.as_os_str());
        let mut javac = Command::new(self.vm);
        javac.args(JAVAC).args(["-encoding", "UTF-8", "-d"]).arg(&classes);
        javac.arg("-sourcepath").arg(search_path(folders.chain(class_path.as_deref())));
        javac.arg("-cp").arg(class_path.as_deref().unwrap_or(classes.as_os_str()));
        let output = javac.args(self.javac_options).arg(source).output().map_err(cannot("run", self.vm))?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr).into_owned();
            return Err(BenchError::DoesNotCompile { path: source.into(), errors });
        }
        let mut candidates = Vec::new();
        for entry in WalkDir::new(&classes).sort_by_file_name() {
            let path = entry.map_err(cannot("read", &classes))?.into_path();
            if path.extension().is_some_and(|extension| extension == "class") {
                candidates.extend(main_class(&path)?.map(|main| (path.file_stem() != source.file_stem(), main)));
            }
        }
        let best = candidates.into_iter().min_by_key(|&(is_named_otherwise, _)| is_named_otherwise);
        let (_, main) = best.ok_or_else(|| BenchError::NoMain(source.into()))?;
        self.compiled.insert(key, main.clone());
        Ok(main)
    }
}

fn search_path<'a>(entries: impl Iterator<Item = &'a OsStr>) -> OsString {
    entries.collect::<Vec<_>>().join(":".as_ref())
}

/// The class in this file, if it has a `main`.
fn main_class(path: &Path) -> Result<Option<MainClass>, BenchError> {
    let bytes = fs::read(path).map_err(cannot("read", path))?;
    let class = ClassFile::parse(&bytes).map_err(|error| std::io::Error::other(error.to_string()));
    let class = class.map_err(cannot("read", path))?;
    let name = String::from_utf8_lossy(class.name());
    let mut root = fs::canonicalize(path).map_err(cannot("read", path))?;
    name.split('/').for_each(|_| _ = root.pop());
    Ok(class.methods().any(|method| method.name == b"main").then(|| MainClass { name: name.replace('/', "."), root }))
}
