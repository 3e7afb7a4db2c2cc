//! From options to [`Flags`]. Options apply from left to right, so the later one wins.

use super::foreign::{self, Fate};
use super::table::HONOURED;
use super::value::parse_size;
use super::{CompileAction, CompileCommand, Flags, Mode, commands};

/// Why the VM can't start with an option. The first words are HotSpot's, which scripts search for.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlagError {
    #[error("Unrecognized option: {0}")]
    UnknownOption(String),
    #[error("Unrecognized VM option '{flag}'{}", .suggestion.map(|name| format!("\nDid you mean '{name}'?")).unwrap_or_default())]
    UnknownFlag { flag: String, suggestion: Option<&'static str> },
    #[error("Improperly specified VM option '{flag}': {expected}")]
    BadValue { flag: String, expected: String },
    #[error("Invalid {what}: {option}")]
    BadSize { what: &'static str, option: String },
    #[error("Bromo does not support {what}: {option}")]
    Refused { what: &'static str, option: String },
    #[error("Multiple garbage collectors selected: -XX:+{0} and -XX:+{1}")]
    Collectors(&'static str, &'static str),
}

/// The outcome of parsing.
#[derive(Debug, Default)]
pub struct Parsed {
    pub flags: Flags,
    /// One line for each option that doesn't do what the user expects.
    pub warnings: Vec<String>,
    /// `-XX:CompileCommand=quiet`.
    is_quiet: bool,
}

/// Parses the VM's options, without those that the launcher turns into system properties.
pub fn parse(options: &[impl AsRef<str>]) -> Result<Parsed, FlagError> {
    let mut parsed = Parsed::default();
    let mut first_unknown = None;
    for option in options {
        match parsed.apply(option.as_ref()) {
            Err(error @ (FlagError::UnknownOption(_) | FlagError::UnknownFlag { .. })) => {
                first_unknown.get_or_insert(error);
            }
            other => other?,
        }
    }
    if parsed.flags.tiered_stop_at_level == 0 {
        parsed.flags.mode = Mode::Interpreted;
    }
    // JMH uses blackholes only on a VM that mentions the command unless it is told to be quiet.
    if parsed.flags.has_command(CompileAction::Blackhole) && !parsed.is_quiet {
        parsed.warnings.push("CompileCommand=blackhole applies only to methods that are static and empty".into());
    }
    parsed.flags.check_collectors()?;
    // The flag that excuses unknown options counts wherever it stands.
    match first_unknown {
        Some(error) if !parsed.flags.ignore_unrecognized_vm_options => Err(error),
        _ => Ok(parsed),
    }
}

impl Parsed {
    fn apply(&mut self, option: &str) -> Result<(), FlagError> {
        let flags = &mut self.flags;
        match option {
            "-Xint" => flags.mode = Mode::Interpreted,
            "-Xmixed" => flags.mode = Mode::Mixed,
            "-Xcomp" => flags.mode = Mode::Compiled,
            "-Xrs" => flags.reduce_signal_usage = true,
            "-Xbatch" => flags.background_compilation = false,
            "--enable-preview" => flags.enable_preview = true,
            "-Xshare:off" => flags.uses_caches = false,
            "-Xshare:auto" | "-Xshare:on" => flags.uses_caches = true,
            "-Xnoclassgc" | "-noclassgc" => flags.class_unloading = false,
            "-Xverify" | "-Xverify:all" | "-verify" => flags.verify(true, true),
            "-Xverify:remote" | "-verifyremote" => flags.verify(false, true),
            "-Xverify:none" | "-noverify" => flags.verify(false, false),
            "-Xlog" => flags.log("all"),
            "-verbose" | "-verbose:class" => flags.log("class+load,class+unload"),
            "-verbose:gc" | "-verbosegc" | "-XX:+PrintGC" => flags.log("gc"),
            "-verbose:jni" => flags.log("jni+resolve=debug"),
            "-verbose:module" => flags.log("module+load,module+unload"),
            "-XX:-PrintGC" => flags.log_specifications.retain(|specification| specification != "gc"),
            _ => return self.apply_with_value(option),
        }
        Ok(())
    }

    fn apply_with_value(&mut self, option: &str) -> Result<(), FlagError> {
        let flags = &mut self.flags;
        let invalid = |what| FlagError::BadSize { what, option: option.to_owned() };
        let positive = |text| parse_size(text).filter(|&size| size > 0);
        if let Some(flag) = option.strip_prefix("-XX:") {
            return self.apply_flag(option, flag);
        } else if let Some(size) = option.strip_prefix("-Xmx") {
            flags.max_heap_size = Some(positive(size).ok_or_else(|| invalid("maximum heap size"))?);
        } else if let Some(size) = option.strip_prefix("-Xms") {
            let size = parse_size(size).ok_or_else(|| invalid("initial heap size"))?;
            flags.initial_heap_size = (size > 0).then_some(size);
        } else if let Some(size) = option.strip_prefix("-Xmn") {
            flags.new_size = Some(positive(size).ok_or_else(|| invalid("initial young generation size"))?);
            flags.max_new_size = flags.new_size;
        } else if let Some(size) = option.strip_prefix("-Xss") {
            let size = parse_size(size).filter(|&size| size <= 1 << 30).ok_or_else(|| invalid("thread stack size"))?;
            flags.thread_stack_kilobytes = size.div_ceil(1024) as u32;
        } else if let Some(specification) = option.strip_prefix("-Xlog:") {
            flags.log(specification);
        } else if let Some(file) = option.strip_prefix("-Xloggc:") {
            flags.log(&format!("gc:file={file}"));
        } else {
            let is_debugger = option.starts_with("-agentlib:jdwp");
            let fate = foreign::fate_of_option(if is_debugger { "-Xrunjdwp" } else { option });
            return self.meet(fate.ok_or_else(|| FlagError::UnknownOption(option.to_owned()))?, option);
        }
        Ok(())
    }

    /// Applies `option`, which is `-XX:` and then `flag`.
    fn apply_flag(&mut self, option: &str, flag: &str) -> Result<(), FlagError> {
        let switch = match flag.as_bytes() {
            [b'+', ..] => Some("true"),
            [b'-', ..] => Some("false"),
            _ => None,
        };
        let flag = &flag[usize::from(switch.is_some())..];
        let (name, value) = flag.split_once(['=', ':']).map_or((flag, None), |(name, value)| (name, Some(value)));

        let Some(declaration) = HONOURED.iter().find(|declaration| declaration.name == name) else {
            let unknown = || FlagError::UnknownFlag { flag: flag.to_owned(), suggestion: closest_name(name) };
            let fate = foreign::fate_of_flag(name).ok_or_else(unknown)?;
            // Switching off what Bromo lacks asks for what happens anyway.
            return if switch == Some("false") { Ok(()) } else { self.meet(fate, option) };
        };
        let (text, excess) = if declaration.is_switch() { (switch, value) } else { (value, switch) };
        text.filter(|_| excess.is_none()).and_then(|text| (declaration.set)(&mut self.flags, text)).ok_or_else(
            || {
                let range = declaration.range.map(|range| format!(", from {range}")).unwrap_or_default();
                FlagError::BadValue {
                    flag: flag.to_owned(),
                    expected: format!("expected {}{range}", declaration.syntax()),
                }
            },
        )?;
        let bad_value = |expected: String| FlagError::BadValue { flag: flag.to_owned(), expected };
        let commands = match (name, value) {
            ("CompileCommand", Some(command)) => command.to_owned(),
            ("CompileCommandFile", Some(path)) => {
                let text = super::read_file(path.as_ref()).map_err(|cause| bad_value(cause.to_string()))?;
                String::from_utf8_lossy(&text).into_owned()
            }
            _ => return Ok(()),
        };
        self.is_quiet |= commands::lines(&commands).any(commands::is_quiet);
        for command in CompileCommand::parse_all(&commands) {
            match command {
                Ok(command) => self.flags.compile_commands.push(command),
                Err(line) => self.warnings.push(format!("Ignoring the compile command {line}: {}", commands::SYNTAX)),
            }
        }
        Ok(())
    }

    fn meet(&mut self, fate: Fate, option: &str) -> Result<(), FlagError> {
        match fate {
            Fate::Ignored => {}
            Fate::Warned(reason) => self.warnings.push(format!("Ignoring {option}: {reason}")),
            Fate::Refused(what) => return Err(FlagError::Refused { what, option: option.to_owned() }),
        }
        Ok(())
    }
}

impl Flags {
    fn verify(&mut self, boot_classes: bool, other_classes: bool) {
        self.bytecode_verification_local = boot_classes;
        self.bytecode_verification_remote = other_classes;
    }

    fn log(&mut self, specification: &str) {
        self.log_specifications.push(specification.to_owned());
    }
}

/// The known flag that `name` is most likely a slip for.
fn closest_name(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    let foreign = foreign::GROUPS.iter().flat_map(foreign::Group::flag_names);
    (HONOURED.iter().map(|declaration| declaration.name).chain(foreign))
        .map(|known| (strsim::sorensen_dice(&name, &known.to_ascii_lowercase()), known))
        .filter(|&(similarity, _)| similarity >= 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_line(line: &str) -> Result<Parsed, FlagError> {
        parse(&line.split(' ').collect::<Vec<_>>())
    }

    fn error(line: &str) -> String {
        parse_line(line).unwrap_err().to_string()
    }

    #[test]
    fn the_later_option_wins_over_its_alias() {
        let flags =
            parse_line("-Xmx1g -XX:MaxHeapSize=0x40m -Xmn10M -Xss1025 -Xint -Xcomp -XX:-UseTLAB").unwrap().flags;
        assert_eq!(flags.max_heap_size, Some(64 << 20));
        assert_eq!((flags.new_size, flags.max_new_size), (Some(10 << 20), Some(10 << 20)));
        assert_eq!(flags.thread_stack_size(), 2048);
        assert_eq!(flags.mode, Mode::Compiled);
        assert!(!flags.use_tlab);
    }

    #[test]
    fn bad_values_are_named() {
        for size in ["", "0", "1.5g", "12mb", "-1", "99999999999t", "é"] {
            assert_eq!(error(&format!("-Xmx{size}")), format!("Invalid maximum heap size: -Xmx{size}"));
        }
        assert_eq!(
            error("-XX:MaxTenuringThreshold=17"),
            "Improperly specified VM option 'MaxTenuringThreshold=17': \
             expected -XX:MaxTenuringThreshold=<count>, from 0 to 16"
        );
        for line in ["-XX:UseTLAB", "-XX:UseTLAB=true", "-XX:+NewRatio", "-XX:+NewRatio=2", "-XX:MaxRAMPercentage=NaN"]
        {
            assert!(matches!(parse_line(line), Err(FlagError::BadValue { .. })), "{line}");
        }
    }

    #[test]
    fn unknown_flags_get_a_suggestion_unless_excused() {
        assert_eq!(
            error("-XX:+PrintGCDetail"),
            "Unrecognized VM option 'PrintGCDetail'\nDid you mean 'PrintGCDetails'?"
        );
        assert_eq!(error("-XX:"), "Unrecognized VM option ''");
        assert_eq!(error("-Xnothing"), "Unrecognized option: -Xnothing");
        assert!(parse_line("-XX:+Nothing -Xnothing -XX:+IgnoreUnrecognizedVMOptions").is_ok());
    }

    #[test]
    fn foreign_options_are_ignored_warned_of_or_refused() {
        let quiet = parse_line("-XX:-OmitStackTraceInFastThrow -Xshare:auto -XX:-UseZGC -server").unwrap();
        assert_eq!((quiet.flags, quiet.warnings), (Flags::default(), vec![]));
        assert_eq!(
            parse_line("-XX:+UseZGC").unwrap().warnings,
            ["Ignoring -XX:+UseZGC: Bromo lacks that collector, and uses its default"]
        );
        assert_eq!(error("-javaagent:a.jar"), "Bromo does not support agents: -javaagent:a.jar");
        assert!(error("-agentlib:jdwp=transport=dt_socket").contains("the debugger"));
        assert!(error("-XX:+IgnoreUnrecognizedVMOptions -XX:StartFlightRecording:name=a").contains("Flight Recorder"));
    }

    #[test]
    fn no_name_is_declared_twice() {
        let foreign = foreign::GROUPS.iter().flat_map(foreign::Group::members);
        let mut seen = std::collections::HashSet::new();
        for name in HONOURED.iter().map(|declaration| declaration.name).chain(foreign) {
            assert!(seen.insert(name), "{name}");
        }
    }
}
