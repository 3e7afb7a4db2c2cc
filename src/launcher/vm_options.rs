//! Sorts the VM's options into those for the class library, which go into the [`Launch`], and the flags.
//!
//! The module system is written in Java, and gets its options as system properties.

#![forbid(unsafe_code)]

use std::env::split_paths;
use std::ffi::{OsStr, OsString};

use super::Launch;
use super::text::{split_once, strip_prefix};
use crate::flags::{self, FlagError, Parsed};
use crate::jdk::release::Release;
use crate::jdk::{AssertionDirective, AssertionScope};

/// An option `name=value` that the library reads from a property.
struct LibraryOption {
    name: &'static str,
    /// One that ends in a dot is repeatable: each value gets the next number, from 0.
    property: &'static str,
    is_known_to: fn(&Release) -> bool,
}

const fn option(name: &'static str, property: &'static str) -> LibraryOption {
    LibraryOption { name, property, is_known_to: |_| true }
}

const fn restriction(name: &'static str, property: &'static str) -> LibraryOption {
    LibraryOption { name, property, is_known_to: |release| release.restricts_access }
}

const LIBRARY_OPTIONS: &[LibraryOption] = &[
    option("--module-path", "jdk.module.path"),
    option("--upgrade-module-path", "jdk.module.upgrade.path"),
    option("--limit-modules", "jdk.module.limitmods"),
    option("--add-modules", "jdk.module.addmods."),
    option("--add-reads", "jdk.module.addreads."),
    option("--add-exports", "jdk.module.addexports."),
    option("--add-opens", "jdk.module.addopens."),
    option("--patch-module", "jdk.module.patch."),
    option("--enable-native-access", "jdk.module.enable.native.access."),
    restriction("--illegal-native-access", "jdk.module.illegal.native.access"),
    restriction("--sun-misc-unsafe-memory-access", "sun.misc.unsafe.memory.access"),
];

/// The launcher defines these for every program, so they don't count as its input.
const IMPLIED_PROPERTIES: [&str; 3] = ["-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"];

/// Whether the command line may give this option's value as the next word.
pub(super) fn takes_separate_value(name: &str) -> bool {
    LIBRARY_OPTIONS.iter().any(|option| option.name == name)
}

/// Applies `options` in order to `launch`, and returns the flags among them.
pub(super) fn apply(options: impl Iterator<Item = OsString>, launch: &mut Launch) -> Result<Parsed, FlagError> {
    let mut flag_options = Vec::new();
    let mut warnings = Vec::new();
    for option in options {
        if let Some(definition) = strip_prefix(&option, "-D") {
            let (name, value) = split_once(definition, b'=');
            match objection_to_property(&name.to_string_lossy()) {
                Some(reason) => warnings.push(format!("Ignoring -D{}: {reason}", name.display())),
                None => launch.define(name, value.unwrap_or_default()),
            }
        } else if let Some(path) = strip_prefix(&option, "-Xbootclasspath/a:") {
            launch.append_to_boot_class_path(path);
        } else if let Some(directive) = assertion_directive(&option.to_string_lossy()) {
            launch.assertions.push(directive);
        } else if let (name, Some(value)) = split_once(&option, b'=')
            && let Some(known) = LIBRARY_OPTIONS.iter().find(|known| name == known.name)
            && (known.is_known_to)(launch.jdk.traits())
        {
            launch.set_library_option(known, value);
        } else {
            flag_options.push(option.to_string_lossy().into_owned());
        }
        if !IMPLIED_PROPERTIES.iter().any(|prefix| strip_prefix(&option, prefix).is_some()) {
            launch.input_arguments.push(option);
        }
    }
    let mut parsed = flags::parse(&flag_options)?;
    parsed.warnings.append(&mut warnings);
    Ok(parsed)
}

/// Why `-Dname` can't do what the user expects.
fn objection_to_property(name: &str) -> Option<String> {
    let mut reserved = LIBRARY_OPTIONS.iter().filter(|option| option.property.starts_with("jdk.module."));
    reserved.find(|option| name.starts_with(option.property)).map(|option| format!("use {} instead", option.name))
}

fn assertion_directive(option: &str) -> Option<AssertionDirective> {
    let (switch, name) = option.split_once(':').unwrap_or((option, ""));
    let scope = match (switch, name) {
        ("-esa" | "-enablesystemassertions" | "-dsa" | "-disablesystemassertions", "") => AssertionScope::SystemClasses,
        ("-ea" | "-enableassertions" | "-da" | "-disableassertions", _) => match name.strip_suffix("...") {
            Some(package) => AssertionScope::Package(package.replace('/', ".")),
            None if name.is_empty() => AssertionScope::UserClasses,
            None => AssertionScope::Class(name.replace('/', ".")),
        },
        _ => return None,
    };
    Some(AssertionDirective { scope, enabled: switch.starts_with("-e") })
}

impl Launch {
    fn define(&mut self, name: impl AsRef<OsStr>, value: &OsStr) {
        self.properties.retain(|(defined, _)| defined != name.as_ref());
        self.properties.push((name.as_ref().to_owned(), value.to_owned()));
    }

    fn append_to_boot_class_path(&mut self, path: &OsStr) {
        self.boot_class_path.extend(split_paths(path).filter(|entry| !entry.as_os_str().is_empty()));
        let entries: Vec<&OsStr> = self.boot_class_path.iter().map(|entry| entry.as_os_str()).collect();
        self.define("jdk.boot.class.path.append", &entries.join(":".as_ref()));
    }

    fn set_library_option(&mut self, option: &LibraryOption, value: &OsStr) {
        // The VM finds the boot loader's classes itself, so it must know the patches too.
        if let ("--patch-module", (module, Some(path))) = (option.name, split_once(value, b'=')) {
            self.module_patches.push((module.to_string_lossy().into_owned(), split_paths(path).collect()));
        }
        if option.property.ends_with('.') {
            let earlier = self.properties.iter().filter(|(name, _)| strip_prefix(name, option.property).is_some());
            self.define(format!("{}{}", option.property, earlier.count()), value);
        } else {
            self.define(option.property, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::super::text::words;
    use super::*;

    fn launch(options: &str, release: u32) -> Result<(Launch, Parsed), FlagError> {
        let mut launch = Launch::default();
        launch.jdk.release = release;
        apply(words(options).into_iter(), &mut launch).map(|parsed| (launch, parsed))
    }

    fn properties(launch: &Launch) -> Vec<String> {
        launch.properties.iter().map(|(name, value)| format!("{}={}", name.display(), value.display())).collect()
    }

    #[test]
    fn the_later_property_wins_and_all_count_as_input() {
        let (launch, parsed) = launch("-Da=1 -Db -Xmx8m -Da=x=y -Djava.class.path=.", 17).unwrap();
        assert_eq!(properties(&launch), ["b=", "a=x=y", "java.class.path=."]);
        assert_eq!(launch.input_arguments, words("-Da=1 -Db -Xmx8m -Da=x=y"));
        assert_eq!(parsed.flags.max_heap_size, Some(8 << 20));
    }

    #[test]
    fn module_options_become_numbered_properties() {
        let options =
            "--add-opens=a/p=b --module-path=x -Djdk.module.addopens.1=z --add-opens=c/q=d --patch-module=m=e:f";
        let (launch, parsed) = launch(options, 17).unwrap();
        assert_eq!(
            properties(&launch),
            [
                "jdk.module.addopens.0=a/p=b",
                "jdk.module.path=x",
                "jdk.module.addopens.1=c/q=d",
                "jdk.module.patch.0=m=e:f"
            ]
        );
        assert_eq!(launch.module_patches, [("m".to_owned(), vec!["e".into(), "f".into()])]);
        assert_eq!(parsed.warnings, ["Ignoring -Djdk.module.addopens.1: use --add-opens instead"]);
    }

    #[test]
    fn an_option_of_a_later_release_is_unknown() {
        assert!(launch("--illegal-native-access=deny", 25).is_ok());
        assert!(matches!(launch("--illegal-native-access=deny", 21), Err(FlagError::UnknownOption(_))));
    }

    #[test]
    fn the_boot_class_path_accumulates() {
        let (launch, _) = launch("-Xbootclasspath/a:a:b -Xbootclasspath/a:c", 17).unwrap();
        assert_eq!(launch.boot_class_path, ["a", "b", "c"].map(PathBuf::from));
        assert_eq!(properties(&launch), ["jdk.boot.class.path.append=a:b:c"]);
    }

    #[test]
    fn assertion_directives_keep_their_order() {
        use AssertionScope::*;
        let (launch, _) = launch("-ea -da:a.b... -enableassertions:... -ea:a.B -dsa", 17).unwrap();
        let directives: Vec<_> = launch.assertions.into_iter().map(|it| (it.scope, it.enabled)).collect();
        let (package, unnamed, class) = (Package("a.b".into()), Package("".into()), Class("a.B".into()));
        assert_eq!(
            directives,
            [(UserClasses, true), (package, false), (unnamed, true), (class, true), (SystemClasses, false)]
        );
    }
}
