//! What the user asked for that the class library asks the VM about later.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::lang::assertions::AssertionDirective;

#[derive(Debug, Default)]
pub struct Settings {
    /// The folder of the JDK's native libraries.
    pub library_folder: PathBuf,
    pub java_home: PathBuf,
    /// The JDK's full version.
    pub version: String,
    /// System properties that override the VM's own.
    pub properties: Vec<(OsString, OsString)>,
    pub assertions: Vec<AssertionDirective>,
    /// The VM's options, as the user wrote them.
    pub input_arguments: Vec<OsString>,
}

static INSTALLED: OnceLock<Settings> = OnceLock::new();

impl Settings {
    /// The version without its build, as in `java.version`.
    pub fn java_version(&self) -> &str {
        self.version.split_once('+').map_or(&self.version, |(version, _)| version)
    }

    pub(super) fn install(self) {
        INSTALLED.get_or_init(|| self);
    }
}

pub fn settings() -> &'static Settings {
    INSTALLED.get().expect("boot installs the settings")
}
