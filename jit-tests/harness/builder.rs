//! Builds the cases and the launcher's fixtures with a JDK's own tools, into folders named by a hash of the sources.
//!
//! Starting javac costs far more than compiling a case, so the first test that needs classes has all stale cases
//! compiled in one process. A folder is complete once it holds the file `built`.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use bromo::launcher::Jdk;
use libtest_mimic::Failed;

use crate::case::Case;
use crate::execute::{command, execute};
use crate::{ROOT, files_under, has_all};

pub struct Builder {
    pub jdk: Jdk,
    cases: Vec<Arc<Case>>,
    cases_built: OnceLock<Result<(), Failed>>,
}

impl Builder {
    pub fn new(jdk: Jdk, cases: Vec<Arc<Case>>) -> Self {
        Self { jdk, cases, cases_built: OnceLock::new() }
    }

    /// The folder with the classes and the library of `case`.
    pub fn classes(&self, case: &Case) -> Result<PathBuf, Failed> {
        self.cases_built.get_or_init(|| self.build_cases()).clone()?;
        let folder = self.folder(&case.class, case.inputs())?;
        if is_built(&folder) { Ok(folder) } else { Err(fs::read_to_string(folder.join("javac.log"))?.into()) }
    }

    /// The folder that `launcher/build-fixtures.sh` fills.
    pub fn fixtures(&self) -> Result<PathBuf, Failed> {
        let sources = Path::new(ROOT).join("launcher");
        let script = sources.join("build-fixtures.sh");
        self.built_by(&script, "launcher", &files_under(&sources.join("fixtures"))?)
    }

    /// The folder that `mutation/build.sh` fills.
    pub fn mutation_classes(&self) -> Result<PathBuf, Failed> {
        let sources = Path::new(ROOT).join("mutation");
        self.built_by(&sources.join("build.sh"), "mutation", &files_under(&sources)?)
    }

    fn built_by(&self, script: &PathBuf, name: &str, inputs: &[PathBuf]) -> Result<PathBuf, Failed> {
        let folder = self.folder(name, inputs.iter().chain([script]))?;
        let _lock = lock()?;
        if !is_built(&folder) {
            make_empty(&folder)?;
            run(command(script, &self.jdk).arg(&folder))?;
            File::create(folder.join("built"))?;
        }
        Ok(folder)
    }

    fn folder<'a>(&self, name: &str, inputs: impl Iterator<Item = &'a PathBuf>) -> Result<PathBuf, Failed> {
        let mut hasher = DefaultHasher::new();
        self.jdk.description.hash(&mut hasher);
        for input in inputs {
            fs::read(input)?.hash(&mut hasher);
        }
        Ok(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("java/{name}-{:016x}", hasher.finish())))
    }

    fn build_cases(&self) -> Result<(), Failed> {
        let _lock = lock()?;
        let mut javac = command(self.jdk.home.join("bin/java"), &self.jdk);
        javac.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]).arg(format!("{ROOT}/harness/CompileEach.java"));
        let mut any_is_stale = false;
        for case in self.cases.iter().filter(|case| has_all(case.tools())) {
            let folder = self.folder(&case.class, case.inputs())?;
            if !is_built(&folder) {
                make_empty(&folder)?;
                self.build_all_but_java(case, &folder)?;
                javac.arg(&case.source).arg(case.release.to_string()).arg(folder);
                any_is_stale = true;
            }
        }
        if any_is_stale { run(&mut javac) } else { Ok(()) }
    }

    fn build_all_but_java(&self, case: &Case, folder: &Path) -> Result<(), Failed> {
        if !case.assembly.is_empty() {
            run(command("jasmin", &self.jdk).arg("-d").arg(folder).args(&case.assembly))?;
        }
        if let Some(source) = &case.native_source {
            let mut cc = Command::new("cc");
            cc.args(["-shared", "-fPIC", "-O1", "-pthread", "-o"]).arg(folder.join(format!("lib{}.so", case.class)));
            cc.arg("-I").arg(self.jdk.home.join("include")).arg("-I").arg(self.jdk.home.join("include/linux"));
            run(cc.arg(source))?;
        }
        Ok(())
    }
}

fn is_built(folder: &Path) -> bool {
    folder.join("built").exists()
}

fn make_empty(folder: &Path) -> Result<(), Failed> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// Lets one thread or process build at a time.
fn lock() -> Result<File, Failed> {
    let file = File::create(concat!(env!("CARGO_TARGET_TMPDIR"), "/java.lock"))?;
    file.lock()?;
    Ok(file)
}

fn run(command: &mut Command) -> Result<(), Failed> {
    execute(command, 300)?.require_status(0)
}
