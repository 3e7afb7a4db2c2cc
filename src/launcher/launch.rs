//! What the launcher hands to the VM: everything that the user asked for, apart from the flags.
//!
//! Text is kept as the bytes that the user gave. The class library decodes it, in the encoding of the user's locale.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::path::PathBuf;

use super::{Jdk, Stream};
use crate::jdk::AssertionDirective;

#[derive(Debug, Default)]
pub struct Launch {
    /// Where the class library and its native libraries are.
    pub jdk: Jdk,
    /// The value of `java.home`: a mirror of the JDK in which every command is Bromo.
    pub java_home: PathBuf,
    /// System properties, each name once. They apply after those that the VM defines, and so override them.
    /// `java.class.path` is always present.
    pub properties: Vec<(OsString, OsString)>,
    /// `-ea` and its kin, in order.
    pub assertions: Vec<AssertionDirective>,
    /// Folders and jars that the boot loader searches after the JDK's modules.
    pub boot_class_path: Vec<PathBuf>,
    /// For each module of `--patch-module`, the folders and jars to search before the module itself.
    pub module_patches: Vec<(String, Vec<PathBuf>)>,
    /// What `RuntimeMXBean.getInputArguments` returns.
    pub input_arguments: Vec<OsString>,
    /// The whole `-XshowSettings` option, which `LauncherHelper.showSettings` takes, to print before the version.
    pub show_settings: Option<OsString>,
    /// Where to print the version before the action.
    pub show_version: Option<Stream>,
    pub action: Action,
}

/// What to do once the class library is initialised.
#[derive(Debug, Default, PartialEq, Eq)]
pub enum Action {
    Run(Program),
    /// Load the main class, but don't call it: `--dry-run`.
    Load(Program),
    /// `LauncherHelper.listModules`.
    ListModules,
    /// `LauncherHelper.describeModule`.
    DescribeModule(OsString),
    /// Nothing more: `-version` and `--validate-modules`.
    #[default]
    Exit,
}

/// `mode` and `name` are the arguments of `LauncherHelper.checkAndLoadMain`, and `arguments` those of `main`.
#[derive(Debug, PartialEq, Eq)]
pub struct Program {
    pub mode: LaunchMode,
    pub name: OsString,
    pub arguments: Vec<OsString>,
}

/// The numbers are `LauncherHelper`'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchMode {
    Class = 1,
    Jar = 2,
    Module = 3,
    /// The program is the JDK's source launcher, and the source file is its first argument.
    Source = 4,
}
