//! Which image a run can use. Each thing that an image depends on is either part of its key, or redone by a restore, or
//! such that a run which sets it boots cold.

use std::ffi::{CStr, OsString};
use std::fs;
use std::hash::BuildHasher;
use std::path::Path;

use bromo_arch::Features;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::folder::identity;
use super::program::Main;
use crate::flags::{Flags, Mode};
use crate::jdk::{AssertionDirective, AssertionScope};

/// What the user asked for.
pub struct Run<'a> {
    pub jdk_home: &'a Path,
    /// The text of the JDK's `release` file.
    pub jdk_description: &'a [u8],
    pub release: u32,
    pub java_home: &'a Path,
    pub properties: &'a [(OsString, OsString)],
    pub assertions: &'a [AssertionDirective],
    pub flags: &'a Flags,
    /// `None` if no program is to run.
    pub main: Option<Main>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Key {
    /// The name of the image's folder.
    pub name: String,
    /// All of the key, which the image's file repeats.
    pub text: Vec<u8>,
    /// The properties that the image is built with.
    pub properties: Vec<(OsString, OsString)>,
    pub compiles: bool,
}

#[derive(Debug, PartialEq)]
enum Property {
    /// Nothing in an image has read it, or a restore reads it again.
    OfRun,
    /// The library reads it as it starts, and few values are in use, so each gets an image.
    OfImage,
    Unsupported,
}

/// The first words of the names of all properties that `java.base` may read as it starts.
const LIBRARY_PREFIXES: [&str; 12] =
    ["java", "jdk", "sun", "user", "file", "path", "line", "os", "native", "stdin", "stdout", "stderr"];

fn classify(name: &str, value: &[u8]) -> Property {
    match name {
        "java.class.path"
        | "java.library.path"
        | "sun.java.command"
        | "sun.java.launcher"
        | "user.home"
        | "user.name"
        | "user.timezone"
        | "java.awt.headless"
        | "java.net.preferIPv4Stack"
        | "java.security.egd"
        | "jdk.internal.javac.source"
        | "sun.java.launcher.mode" => Property::OfRun,
        _ if name.starts_with("java.util.logging.") => Property::OfRun,
        "file.encoding"
        | "stdout.encoding"
        | "stderr.encoding"
        | "sun.stdout.encoding"
        | "sun.stderr.encoding"
        | "user.language"
        | "user.country"
        | "user.variant" => Property::OfImage,
        // The JDK's tools and its source launcher. A main module without a module path is one of the JDK's.
        "jdk.module.addmods.0" if value == b"ALL-DEFAULT" => Property::OfImage,
        "jdk.module.main" if value.starts_with(b"jdk.") => Property::OfImage,
        _ if name.split_once('.').is_some_and(|(first, _)| LIBRARY_PREFIXES.contains(&first)) => Property::Unsupported,
        _ => Property::OfRun,
    }
}

/// Whether the library would have been loaded, checked and counted the same way under these flags.
fn allows_image(flags: &Flags) -> bool {
    let logs_only_collections = |specification: &String| {
        let selections = specification.split(':').next().unwrap_or_default();
        selections.split(',').all(|selection| selection.starts_with("gc"))
    };
    flags.uses_caches
        && flags.mode != Mode::Compiled
        && flags.compile_threshold == Flags::USUAL_COMPILE_THRESHOLD
        && !flags.enable_preview
        && flags.restrict_contended
        && !flags.traces_bytecodes()
        && !flags.bytecode_verification_local
        && flags.log_specifications.iter().all(logs_only_collections)
}

/// The locales that the environment selects, as the library's own native code is about to find them.
fn locales() -> Vec<u8> {
    // SAFETY: the process has one thread, and a query always returns a string.
    unsafe {
        libc::setlocale(libc::LC_ALL, c"".as_ptr());
        CStr::from_ptr(libc::setlocale(libc::LC_ALL, std::ptr::null())).to_bytes().to_vec()
    }
}

impl Key {
    pub fn name(kind: &str, release: u32, text: &[u8]) -> String {
        format!("{kind}-{release}-{:016x}", FxBuildHasher.hash_one(text))
    }

    /// `None` if no image can serve the run.
    pub fn of(run: &Run) -> Option<Key> {
        if !allows_image(run.flags) || run.assertions.iter().any(|it| it.scope != AssertionScope::UserClasses) {
            return None;
        }
        let mut properties = Vec::new();
        for (name, value) in run.properties {
            match classify(&name.to_string_lossy(), value.as_encoded_bytes()) {
                Property::OfRun => {}
                Property::OfImage => properties.push((name.clone(), value.clone())),
                Property::Unsupported => return None,
            }
        }
        properties.sort();
        let stamp = |file: &Path| fs::metadata(file).ok().map(|metadata| identity(&metadata));
        let (bromo, library) = (stamp("/proc/self/exe".as_ref())?, stamp(&run.jdk_home.join("lib/modules"))?);
        let (compiles, features, homes) = (run.flags.compiles(), Features::get(), [run.jdk_home, run.java_home]);
        let facts = format!("{bromo} {library} {homes:?} {features:?} {compiles} {properties:?} ");
        let text = [facts.as_bytes(), run.jdk_description, &locales()].concat();
        let name = Key::name("boot", run.release, &text);
        Some(Key { name, text, properties, compiles })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flags::parse;

    #[test]
    fn unknown_properties_of_the_library_rule_an_image_out() {
        for name in
            ["java.security.manager", "java.system.class.loader", "jdk.module.path", "line.separator", "user.dir"]
        {
            assert_eq!(classify(name, b"x"), Property::Unsupported, "{name}");
        }
        for name in ["java.class.path", "maven.home", "javax.net.debug", "user"] {
            assert_eq!(classify(name, b"x"), Property::OfRun, "{name}");
        }
        assert_eq!(classify("jdk.module.addmods.0", b"ALL-DEFAULT"), Property::OfImage);
        assert_eq!(classify("jdk.module.addmods.0", b"java.sql"), Property::Unsupported);
    }

    #[test]
    fn flags_that_watch_or_change_the_boot_rule_an_image_out() {
        let allows = |option: &str| allows_image(&parse(&[option]).unwrap().flags);
        for option in [
            "-Xshare:off",
            "-Xcomp",
            "-verbose:class",
            "-Xlog:gc,class+load",
            "-Xlog:",
            "-Xverify:all",
            "-XX:+TraceBytecodes",
        ] {
            assert!(!allows(option), "{option}");
        }
        for option in ["-Xshare:auto", "-Xint", "-Xmx8m", "-Xlog:gc*:stderr:uptime,tags", "-XX:StressGC=9"] {
            assert!(allows(option), "{option}");
        }
    }
}
