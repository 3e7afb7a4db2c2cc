//! The `java` command: from the process's arguments and environment to a [`Launch`], which `boot` carries out.
//!
//! ```text
//! JDK_JAVA_OPTIONS, arguments, @files ─► command_line ─┐
//!                                                      ├─► vm_options ─► Launch and flags ─► boot
//!                     JAVA_TOOL_OPTIONS, _JAVA_OPTIONS ─┘
//! ```
//!
//! Every run passes through here, so a run that succeeds touches only the files that it must.

mod actions;
mod argument_file;
mod boot;
mod class_path;
mod command_line;
mod environment;
mod error;
mod home;
mod jdk;
mod launch;
mod text;
mod tools;
pub mod usage;
mod vm_options;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use crate::flags;
use command_line::{CommandLine, Request, Text};
use environment::Environment;
pub use error::LaunchError;
pub use jdk::Jdk;
pub use launch::{Action, Launch, LaunchMode, Program};
pub use text::Stream;

/// Whether the process was started under the name of one of the JDK's commands, which have no subcommands.
pub fn is_jdk_command(executable: &Path) -> bool {
    executable.ends_with("java") || tools::find(executable).is_some()
}

/// Does what `java` would, or the tool of the JDK that `executable` is named after.
pub fn run(executable: &Path, arguments: Vec<OsString>) -> ExitCode {
    launch(executable, arguments).unwrap_or_else(report)
}

/// `bromo home`: prints a folder that serves as `JAVA_HOME`, in which every command is Bromo.
pub fn print_home(arguments: &[OsString]) -> ExitCode {
    if !arguments.is_empty() {
        return report(LaunchError::HomeArguments);
    }
    Jdk::find().and_then(|jdk| home::ensure(&jdk)).map_or_else(report, |home| {
        Stream::Output.print_line(home.as_os_str().as_encoded_bytes());
        ExitCode::SUCCESS
    })
}

/// `bromo cache build`, which a run starts as it exits.
pub fn build_image() -> ExitCode {
    boot::build_image().unwrap_or_else(report)
}

/// An option among these `java` arguments, or one that would override them, that chooses the execution mode.
pub fn mode_option(arguments: &[OsString]) -> Option<String> {
    let line = CommandLine::parse(Vec::new(), arguments.to_vec()).ok()?;
    let options = line.options.into_iter().chain(Environment::JAVA_OPTIONS.pick_up().ok()?);
    let chooses_mode = |option: &String| {
        matches!(&**option, "-Xint" | "-Xmixed" | "-Xcomp") || option.starts_with("-XX:TieredStopAtLevel=")
    };
    options.filter_map(|option| option.into_string().ok()).find(chooses_mode)
}

/// The name of what to run, among `java` arguments.
#[derive(Clone)]
pub struct Operand {
    pub index: usize,
    /// From the options before it, or else from the environment.
    pub class_path: Option<OsString>,
}

/// `None` if an option such as `-jar` says what kind of name it is, or if it comes from an `@file`.
pub fn plain_operand(arguments: &[OsString]) -> Option<Operand> {
    let line = CommandLine::parse(Vec::new(), arguments.to_vec()).ok()?;
    let is_plain = line.mode.is_none() && !line.operands.is_empty() && arguments.ends_with(&line.operands);
    let option = line.options.iter().rev().find_map(|option| text::strip_prefix(option, "-Djava.class.path="));
    let class_path = option.map(OsString::from).or_else(|| Some(class_path::expand(&std::env::var_os("CLASSPATH")?)));
    is_plain.then(|| Operand { index: arguments.len() - line.operands.len(), class_path })
}

fn report(error: LaunchError) -> ExitCode {
    Stream::Error.print_line(error.to_string());
    ExitCode::FAILURE
}

fn launch(executable: &Path, arguments: Vec<OsString>) -> Result<ExitCode, LaunchError> {
    let line = match tools::find(executable) {
        Some(tool) => CommandLine::parse(Vec::new(), tool.java_arguments(arguments))?,
        None => CommandLine::parse(Environment::JDK_JAVA_OPTIONS.pick_up()?, arguments)?,
    };
    let find_jdk = || if is_jdk_command(executable) { Jdk::of_command(executable) } else { Jdk::find() };
    if let Request::Print(text, stream) = line.request {
        stream.print_line(match text {
            Text::Usage => usage::text(),
            Text::ExtraUsage => flags::extra_help().trim_end().to_owned(),
            Text::FullVersion if stream == Stream::Output => format!("openjdk {}", find_jdk()?.version()),
            Text::FullVersion => format!("openjdk full version \"{}\"", find_jdk()?.version()),
        });
        return Ok(ExitCode::SUCCESS);
    }

    let (mut launch, parsed, action) = plan(line, find_jdk()?)?;
    parsed.warnings.iter().for_each(|warning| warn(warning));
    if parsed.flags.print_flags_final {
        Stream::Output.print_line(flags::final_values(&parsed.flags).trim_end());
    }
    launch.action = action.ok_or(LaunchError::NothingToRun)?;
    launch.java_home = home::ensure(&launch.jdk).unwrap_or_else(|_| launch.jdk.home.clone());
    Ok(boot::run(launch, parsed.flags))
}

/// The flags that `java` arguments ask for, after every check that a launch on this JDK makes of them.
pub fn flags_of(arguments: Vec<OsString>, jdk: Jdk) -> Result<flags::Flags, LaunchError> {
    plan(CommandLine::parse(Vec::new(), arguments)?, jdk).map(|(_, parsed, _)| parsed.flags)
}

fn plan(mut line: CommandLine, jdk: Jdk) -> Result<(Launch, flags::Parsed, Option<Action>), LaunchError> {
    let action = line.resolve(jdk.traits())?;
    let options = [Environment::JAVA_TOOL_OPTIONS.pick_up()?, line.options, Environment::JAVA_OPTIONS.pick_up()?];
    let class_path = std::env::var_os("CLASSPATH").map(|path| class_path::expand(&path)).unwrap_or_default();
    let mut launch = Launch {
        jdk,
        properties: vec![("java.class.path".into(), class_path)],
        show_settings: line.show_settings,
        show_version: line.show_version,
        ..Launch::default()
    };
    let parsed = vm_options::apply(options.into_iter().flatten(), &mut launch)?;
    Ok((launch, parsed, action))
}

fn warn(message: &str) {
    Stream::Error.print_line(format!("Bromo warning: {message}"));
}
