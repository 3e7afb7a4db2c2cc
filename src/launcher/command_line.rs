//! The grammar of `java`'s command line: options, then what to run, then the program's arguments.
//!
//! This stage keeps what only a launcher understands. It passes on the rest as VM options of one word each, in the
//! form that `JAVA_TOOL_OPTIONS` has too. An `@file` is read when the parser reaches it, so that the program's
//! arguments are never expanded.

#![forbid(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{iter, mem};

use super::error::LaunchError;
use super::text::{prefixed, split_once, strip_prefix};
use super::{Action, LaunchMode, Program, Stream, argument_file, class_path, vm_options};
use crate::jdk::release::Release;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) enum Request {
    #[default]
    Run,
    DryRun,
    /// An action that needs no program.
    Instead(Action),
    /// Something that needs no VM.
    Print(Text, Stream),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Text {
    Usage,
    ExtraUsage,
    FullVersion,
}

#[derive(Debug, Default)]
pub(super) struct CommandLine {
    pub options: Vec<OsString>,
    pub request: Request,
    pub show_settings: Option<OsString>,
    pub show_version: Option<Stream>,
    /// Set by `-jar`, `-m` and `--source`.
    pub mode: Option<LaunchMode>,
    /// What to run, followed by its arguments.
    pub operands: Vec<OsString>,
}

/// The options that decide what a command does, which the environment must not change behind the user's back.
const DECISIVE_OPTIONS: &str =
    "-jar -m --module --dry-run -h -help --help -? -version --version -fullversion --full-version -X --help-extra";

impl CommandLine {
    pub fn parse(from_environment: Vec<OsString>, arguments: Vec<OsString>) -> Result<Self, LaunchError> {
        let word = |in_environment| move |text| Word { text, in_environment, in_file: false };
        let queue = from_environment.into_iter().map(word(true)).chain(arguments.into_iter().map(word(false)));
        let mut words = Words { queue: queue.collect(), expands_files: true };
        let mut line = CommandLine::default();
        // Help and the version end the options, as does the name of what to run.
        while line.operands.is_empty()
            && !matches!(line.request, Request::Print(..))
            && let Some(word) = words.next()?
        {
            match (word.is_option(), word.in_environment) {
                (true, _) => line.option(word, &mut words)?,
                (false, true) => return Err(LaunchError::MainClassInEnvironment),
                (false, false) => line.operands.push(word.text),
            }
        }
        line.operands.extend(words.queue.into_iter().map(|word| word.text));
        Ok(line)
    }

    fn option(&mut self, word: Word, words: &mut Words) -> Result<(), LaunchError> {
        let is_long = word.text.as_bytes().starts_with(b"--");
        let (name, attached) = if is_long { split_once(&word.text, b'=') } else { (&*word.text, None) };
        let name = &*name.to_string_lossy();
        if word.in_environment && DECISIVE_OPTIONS.split(' ').any(|option| option == name) {
            return Err(LaunchError::OptionInEnvironment(name.to_owned()));
        }
        let stream = if is_long { Stream::Output } else { Stream::Error };
        let mut value = |what| {
            let value = match attached {
                Some(value) => Some(value.to_owned()),
                None => words.next()?.filter(|next| !next.is_option()).map(|next| next.text),
            };
            value.ok_or_else(|| LaunchError::MissingValue { option: name.to_owned(), what })
        };
        match name {
            "-cp" | "-classpath" | "--class-path" => {
                self.define("java.class.path", class_path::expand(&value("class path specification")?));
            }
            "-jar" => self.choose_mode(LaunchMode::Jar, name)?,
            "-m" | "--module" => {
                let main = value("module name")?;
                self.choose_mode(LaunchMode::Module, name)?;
                self.define("jdk.module.main", split_once(&main, b'/').0);
                self.operands.push(main);
            }
            "--source" => {
                self.define("jdk.internal.javac.source", value("source version")?);
                self.mode = Some(LaunchMode::Source);
            }
            "-p" | "--module-path" => {
                self.options.push(prefixed("--module-path=", value("module path specification")?))
            }
            _ if vm_options::takes_separate_value(name) => {
                self.options.push(prefixed(&format!("{name}="), value("modules to be specified")?));
            }
            "-d" | "--describe-module" => {
                self.request = Request::Instead(Action::DescribeModule(value("module name")?))
            }
            "--list-modules" => self.request = Request::Instead(Action::ListModules),
            "--validate-modules" => {
                self.define("jdk.module.validation", "true");
                self.request = Request::Instead(Action::Exit);
            }
            "--show-module-resolution" => self.define("jdk.module.showModuleResolution", "true"),
            "--dry-run" => self.request = Request::DryRun,
            "--disable-@files" => words.expands_files = false,
            "-h" | "-?" | "-help" | "--help" => self.request = Request::Print(Text::Usage, stream),
            "-X" | "--help-extra" => self.request = Request::Print(Text::ExtraUsage, stream),
            "-fullversion" | "--full-version" => self.request = Request::Print(Text::FullVersion, stream),
            "-version" | "--version" => {
                (self.show_version, self.request) = (Some(stream), Request::Instead(Action::Exit));
                words.queue.clear();
            }
            "-showversion" | "--show-version" => self.show_version = Some(stream),
            "-Xdiag" => self.define("sun.java.launcher.diag", "true"),
            _ if name.split(':').next() == Some("-XshowSettings") => self.show_settings = Some(word.text.clone()),
            // These choose a VM, so they aren't among its arguments.
            "-server" | "-client" => {}
            _ if matches!(name.as_bytes(), [b'-', b'm', b's' | b'x', b'0'..=b'9', ..]) => {
                self.options.push(prefixed("-X", &name[1..]));
            }
            _ => self.options.push(word.text.clone()),
        }
        Ok(())
    }

    fn choose_mode(&mut self, mode: LaunchMode, option: &str) -> Result<(), LaunchError> {
        match self.mode.replace(mode) {
            Some(LaunchMode::Source) => Err(LaunchError::NotWithSource(option.to_owned())),
            _ => Ok(()),
        }
    }

    fn define(&mut self, property: &str, value: impl AsRef<OsStr>) {
        self.options.push(prefixed(&format!("-D{property}="), value));
    }

    /// Settles what the VM does on this JDK release, if anything was asked for, and adds the options that this implies.
    pub fn resolve(&mut self, release: &Release) -> Result<Option<Action>, LaunchError> {
        Ok(match mem::take(&mut self.request) {
            Request::Run => self.program(release)?.map(Action::Run),
            Request::DryRun => self.program(release)?.map(Action::Load),
            Request::Instead(action) => Some(action),
            Request::Print(..) => None,
        })
    }

    fn program(&mut self, release: &Release) -> Result<Option<Program>, LaunchError> {
        let mut arguments = mem::take(&mut self.operands);
        let Some(operand) = arguments.first() else {
            let missing = |option: &str, what| Err(LaunchError::MissingValue { option: option.to_owned(), what });
            return match self.mode {
                Some(LaunchMode::Jar) => missing("-jar", "jar file specification"),
                Some(LaunchMode::Source) => missing("--source", "a source file"),
                _ => Ok(None),
            };
        };
        let has_class_path = self.options.iter().any(|option| strip_prefix(option, "-Djava.class.path=").is_some());
        if self.mode.is_none() && !has_class_path && std::env::var_os("CLASSPATH").is_none() {
            self.define("java.class.path", ".");
        }
        let is_source = || operand.as_bytes().ends_with(b".java") && Path::new(operand).exists();
        let mode = self.mode.unwrap_or_else(|| if is_source() { LaunchMode::Source } else { LaunchMode::Class });
        let name = if mode == LaunchMode::Source { self.source_launcher(release) } else { arguments.remove(0) };
        if mode == LaunchMode::Jar {
            class_path::check_jar(name.as_ref())?;
            self.define("java.class.path", &name);
        }
        let command: Vec<&OsStr> = iter::once(&name).chain(&arguments).map(OsString::as_os_str).collect();
        self.define("sun.java.command", command.join(" ".as_ref()));
        self.define("sun.java.launcher", "SUN_STANDARD");
        Ok(Some(Program { mode, name, arguments }))
    }

    /// Prepares for the part of javac that compiles a source file in memory and runs it, and names its main class.
    fn source_launcher(&mut self, release: &Release) -> OsString {
        self.options.push("--add-modules=ALL-DEFAULT".into());
        if release.names_launch_mode {
            self.define("sun.java.launcher.mode", "source");
        }
        release.source_launcher.into()
    }
}

struct Word {
    text: OsString,
    in_environment: bool,
    in_file: bool,
}

impl Word {
    fn is_option(&self) -> bool {
        self.text.as_bytes().starts_with(b"-")
    }
}

struct Words {
    queue: VecDeque<Word>,
    expands_files: bool,
}

impl Words {
    /// The next word, with `@file` replaced by the file's words and `@@` by `@`. Files don't nest.
    fn next(&mut self) -> Result<Option<Word>, LaunchError> {
        while let Some(word) = self.queue.pop_front() {
            let path =
                strip_prefix(&word.text, "@").filter(|path| self.expands_files && !word.in_file && !path.is_empty());
            let Some(path) = path else { return Ok(Some(word)) };
            if path.as_bytes().starts_with(b"@") {
                return Ok(Some(Word { text: path.to_owned(), ..word }));
            }
            for text in argument_file::read(path.as_ref())?.into_iter().rev() {
                self.queue.push_front(Word { text, in_environment: word.in_environment, in_file: true });
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::super::text::words;
    use super::*;

    fn resolve(arguments: Vec<OsString>, release: u32) -> (Vec<OsString>, Program) {
        let mut line = CommandLine::parse(Vec::new(), arguments).unwrap();
        let Some(Action::Run(program)) = line.resolve(Release::of(release).unwrap()).unwrap() else {
            panic!("nothing to run")
        };
        (line.options, program)
    }

    fn error(environment: &str, arguments: &str) -> String {
        CommandLine::parse(words(environment), words(arguments))
            .and_then(|mut line| line.resolve(Release::of(17).unwrap()))
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn options_become_single_words_and_end_at_the_main_class() {
        let (options, program) = resolve(words("-cp a -p mods --add-opens m/p=n -server -mx8m Main -ea @none"), 17);
        assert_eq!(options[..4], words("-Djava.class.path=a --module-path=mods --add-opens=m/p=n -Xmx8m"));
        assert_eq!(options[4], "-Dsun.java.command=Main -ea @none");
        assert_eq!(program, Program { mode: LaunchMode::Class, name: "Main".into(), arguments: words("-ea @none") });
    }

    #[test]
    fn a_module_ends_the_options_too() {
        let (options, program) = resolve(words("--module=app/app.Main --help"), 17);
        assert_eq!(options[0], "-Djdk.module.main=app");
        assert_eq!(
            program,
            Program { mode: LaunchMode::Module, name: "app/app.Main".into(), arguments: words("--help") }
        );
    }

    #[test]
    fn a_source_file_is_the_first_argument_of_the_releases_launcher() {
        for (release, class) in [(17, "Main"), (21, "Main"), (25, "SourceLauncher")] {
            let (options, program) = resolve(words("--source 17 script a"), release);
            assert_eq!(options[..2], words("-Djdk.internal.javac.source=17 --add-modules=ALL-DEFAULT"));
            assert_eq!(program.name, *format!("jdk.compiler/com.sun.tools.javac.launcher.{class}"));
            assert_eq!(program.arguments, words("script a"));
        }
        assert_eq!(resolve(words("Missing.java"), 17).1.mode, LaunchMode::Class);
    }

    #[test]
    fn a_file_may_hold_the_main_class_and_any_bytes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"-Dname=\xe9 Main @nested").unwrap();
        let (options, program) = resolve(vec![prefixed("@", file.path()), OsStr::from_bytes(b"@@\xff").into()], 17);
        assert_eq!(options[0].as_bytes(), b"-Dname=\xe9");
        assert_eq!(program.arguments, [OsStr::new("@nested"), OsStr::from_bytes(b"@@\xff")]);
        assert_eq!(resolve(words("@@Main"), 17).1.name, "@Main");
        assert_eq!(resolve(words("--disable-@files @Main"), 17).1.name, "@Main");
    }

    #[test]
    fn mistakes_get_javas_messages() {
        assert_eq!(error("", "-cp -ea Main"), "Error: -cp requires class path specification");
        assert_eq!(error("", "-jar"), "Error: -jar requires jar file specification");
        assert_eq!(error("", "--source 17 -jar a.jar"), "Error: Option -jar is not allowed with --source");
        assert_eq!(error("-jar a", ""), "Error: Option -jar is not allowed in environment variable JDK_JAVA_OPTIONS");
        assert_eq!(error("-ea Main", ""), "Error: Cannot specify main class in environment variable JDK_JAVA_OPTIONS");
    }
}
