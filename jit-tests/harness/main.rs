//! Runs Java programs on the built `bromo`: each case under `cases/` in every mode, the launcher's scenarios,
//! the listings under `golden/`, randomly generated programs, and mutated class files and other bad input.
//!
//! ```text
//! cargo test --test java                        everything
//! cargo test --test java -- jit::Switches       tests are named JDK::folder::case::mode
//! BROMO_TEST_SEEDS=0..20000 cargo test --release --test java -- generated
//! ```
//!
//! | variable | effect |
//! |---|---|
//! | `BROMO_TEST_JDKS` | JDK homes, separated by `:`, to run everything on. Unset, it is the JDK that Bromo finds. |
//! | `BROMO_TEST_VM` | The VM to test instead, such as HotSpot's `java`, to check a new expectation against. |
//! | `BROMO_TEST_SLOWDOWN` | A whole number that multiplies every time limit. |
//! | `BROMO_TEST_CACHED` | Set, every case also runs from its program's image. |
//! | `BROMO_TEST_SEEDS` | The range of seeds to generate programs from. |
//! | `BROMO_TEST_FLAGS` | VM flags to run the generated programs with, instead of every mode. |
//! | `BROMO_TEST_MUTANTS` | The range of seeds to mutate class files with. |
//! | `BROMO_TEST_CORPUS` | A folder in which to leave the valid inputs of the `bad_input` tests, for `fuzz/run`. |
//! | `UPDATE_GOLDEN` | Set, the golden listings are rewritten instead of compared. |

mod bad_input;
mod builder;
mod case;
#[path = "../fuzz/checks.rs"]
mod checks;
mod execute;
mod generated;
mod generator;
mod golden;
mod layering;
mod mode;
mod mutated;
mod scenario;
mod seeds;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fs};

use bromo::launcher::Jdk;
use libtest_mimic::{Arguments, Failed, Trial};

use builder::Builder;
use case::Case;
use generated::Batch;
use scenario::Scenario;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/jit-tests");

fn main() -> ExitCode {
    match trials() {
        Ok(trials) => libtest_mimic::run(&Arguments::from_args(), trials).exit_code(),
        Err(error) => {
            eprintln!("{}", error.message().unwrap_or_default());
            ExitCode::FAILURE
        }
    }
}

fn trials() -> Result<Vec<Trial>, Failed> {
    let jdks: Result<Vec<Jdk>, _> = match env::var_os("BROMO_TEST_JDKS") {
        Some(homes) => env::split_paths(&homes).map(|home| Jdk::at(&home)).collect(),
        None => Jdk::find().map(|jdk| vec![jdk]),
    };
    let (cases, listed, scenarios) = (Case::read_all()?, golden::read_all()?, Scenario::read_all()?);
    let mut trials = vec![Trial::test("layering", layering::check)];
    for jdk in jdks? {
        let release = jdk.release;
        let cases: Vec<_> = cases.iter().filter(|case| case.release <= release).cloned().collect();
        let builder = Arc::new(Builder::new(jdk, [&cases[..], &listed].concat()));
        for batch in Batch::all(&builder)? {
            trials.push(Trial::test(format!("jdk{release}::generated::{:?}", batch.seeds), move || batch.check()));
        }
        for seeds in mutated::all()? {
            let (name, builder) = (format!("jdk{release}::mutated::{seeds:?}"), builder.clone());
            trials.push(
                Trial::test(name, move || mutated::check(&seeds, &builder)).with_ignored_flag(!has_all(["jasmin"])),
            );
        }
        for check in bad_input::CHECKS {
            let (name, builder) = (format!("jdk{release}::bad_input::{}", check.name), builder.clone());
            trials.push(Trial::test(name, move || check.check(&builder)).with_ignored_flag(!has_all(["jasmin"])));
        }
        for case in cases {
            for mode in case.modes.clone() {
                let name = format!("jdk{release}::{}::{}::{mode}", case.folder, case.class);
                let (case, builder, is_runnable) = (case.clone(), builder.clone(), has_all(case.tools()));
                trials.push(Trial::test(name, move || mode.check(&case, &builder)).with_ignored_flag(!is_runnable));
            }
        }
        for case in &listed {
            let (name, case, builder) =
                (format!("jdk{release}::golden::{}", case.class), case.clone(), builder.clone());
            trials.push(Trial::ignorable_test(name, move || golden::check(&case, &builder)));
        }
        for scenario in &scenarios {
            let name = format!("jdk{release}::launcher::{}", scenario.name);
            let (scenario, builder, is_runnable) = (scenario.clone(), builder.clone(), has_all(&scenario.tools));
            trials.push(Trial::test(name, move || scenario.check(&builder)).with_ignored_flag(!is_runnable));
        }
    }
    Ok(trials)
}

/// Whether these programs are installed. Not every distribution has them, so a test that lacks one shows as ignored.
fn has_all(tools: impl IntoIterator<Item: AsRef<Path>>) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    tools.into_iter().all(|tool| env::split_paths(&path).any(|folder| folder.join(&tool).exists()))
}

/// The files in `folder` and below it, sorted.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>, Failed> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_under(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
