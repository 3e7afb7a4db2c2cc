//! Why a launch ends before the VM starts. The exit status is always 1, and where `java` has a message, this is it.

#![forbid(unsafe_code)]

use std::io;
use std::path::PathBuf;

use crate::flags::FlagError;

const INSTALL_HINT: &str = "Install JDK 17, 21 or 25 (`apt install openjdk-17-jdk-headless`, \
    `dnf install java-21-openjdk-devel`), or set JAVA_HOME to one.";

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("{}", super::usage::text())]
    NothingToRun,
    #[error("Error: {option} requires {what}")]
    MissingValue { option: String, what: &'static str },
    #[error("Error: Option {0} is not allowed with --source")]
    NotWithSource(String),
    #[error("Error: Option {0} is not allowed in environment variable JDK_JAVA_OPTIONS")]
    OptionInEnvironment(String),
    #[error("Error: Cannot specify main class in environment variable JDK_JAVA_OPTIONS")]
    MainClassInEnvironment,
    #[error("Error: Unmatched quote in environment variable {0}")]
    UnmatchedQuote(&'static str),
    #[error("Error: could not open `{}': {cause}", .path.display())]
    ArgumentFile { path: PathBuf, cause: io::Error },
    #[error("Error: Unable to access jarfile {}", .0.display())]
    MissingJar(PathBuf),
    #[error("Error: Invalid or corrupt jarfile {}", .0.display())]
    DamagedJar(PathBuf),
    #[error("{0}\nError: Could not create the Java Virtual Machine.")]
    Flag(#[from] FlagError),
    #[error(
        "Error: Bromo needs a JDK's class library, but JAVA_HOME is not set and no JDK's java is on PATH.\n{INSTALL_HINT}"
    )]
    NoJdk,
    #[error("Error: {} is not a JDK: it has no readable `release` file with a JAVA_VERSION.\n{INSTALL_HINT}", .0.display())]
    NotAJdk(PathBuf),
    #[error("Error: Bromo runs on JDK 17, 21 or 25, but {} is JDK {version}. Set JAVA_HOME to one of those.", .home.display())]
    UnsupportedJdk { home: PathBuf, version: String },
    #[error("Cannot create Bromo's Java home: {0}. Set XDG_CACHE_HOME to a folder that you can write to.")]
    Home(io::Error),
    #[error("Error: `bromo home` takes no arguments. It uses the JDK in JAVA_HOME, else the one on PATH.")]
    HomeArguments,
    #[error("Error: `bromo cache build` is for Bromo itself to start; the cache fills as programs run.")]
    NoOrder,
}
