//! Which image a run can use. Each thing that an image depends on is either part of its key, or redone by a restore, or
//! such that a run which sets it boots cold.

use std::ffi::{CStr, OsStr, OsString};
use std::fs;
use std::hash::BuildHasher;
use std::os::unix::ffi::OsStrExt;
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
    /// If not, few runs will have this key, so none of them waits for a boot image. Their programs still get images.
    pub is_common: bool,
}

#[derive(Debug, PartialEq)]
enum Property {
    /// Nothing in an image has read it, or a restore reads it again.
    OfRun,
    /// The library reads it as it starts, and few values are in use, so each gets an image.
    OfImage,
    /// Likewise, but many values are in use.
    OfProgram,
    Unsupported,
}

/// The first words of the names of all properties that `java.base` may read as it starts.
const LIBRARY_PREFIXES: [&str; 12] =
    ["java", "jdk", "sun", "user", "file", "path", "line", "os", "native", "stdin", "stdout", "stderr"];

/// Only parts of the library that no image has initialised read these.
const LATE_PREFIXES: [&str; 14] = [
    "java.awt.",
    "java.naming.",
    "java.net.",
    "java.rmi.",
    "java.util.concurrent.",
    "java.util.logging.",
    "java.util.prefs.",
    "jdk.httpclient.",
    "jdk.tls.",
    "jdk.xml.",
    "sun.awt.",
    "sun.java2d.",
    "sun.net.",
    "sun.rmi.",
];

/// Whether the property is an option that changes the JDK's modules and names no file. The module system takes it out.
pub(super) fn is_module_option(name: &str) -> bool {
    ["jdk.module.add", "jdk.module.enable.native.access.", "jdk.module.illegal."].iter().any(|it| name.starts_with(it))
}

fn classify(name: &str, value: &[u8]) -> Property {
    match name {
        "java.class.path"
        | "java.library.path"
        | "sun.java.command"
        | "sun.java.launcher"
        | "user.home"
        | "user.name"
        | "user.timezone"
        | "java.security.egd"
        | "jdk.internal.javac.source"
        | "sun.java.launcher.mode" => Property::OfRun,
        // Otherwise the library warns as it starts.
        "java.io.tmpdir" if Path::new(OsStr::from_bytes(value)).is_dir() => Property::OfRun,
        _ if LATE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => Property::OfRun,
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
        "jdk.reflect.useDirectMethodHandle" | "sun.misc.unsafe.memory.access" => Property::OfProgram,
        _ if is_module_option(name) => Property::OfProgram,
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
    pub fn of(run: &Run, features: Features) -> Option<Key> {
        if !allows_image(run.flags) || run.assertions.iter().any(|it| it.scope != AssertionScope::UserClasses) {
            return None;
        }
        let (mut properties, mut is_common) = (Vec::new(), true);
        for (name, value) in run.properties {
            match classify(&name.to_string_lossy(), value.as_encoded_bytes()) {
                Property::OfRun => {}
                Property::Unsupported => return None,
                part_of_key => {
                    properties.push((name.clone(), value.clone()));
                    is_common &= part_of_key == Property::OfImage;
                }
            }
        }
        properties.sort();
        let stamp = |file: &Path| fs::metadata(file).ok().map(|metadata| identity(&metadata));
        let (bromo, library) = (stamp("/proc/self/exe".as_ref())?, stamp(&run.jdk_home.join("lib/modules"))?);
        let (compiles, homes) = (run.flags.compiles(), [run.jdk_home, run.java_home]);
        let facts = format!("{bromo} {library} {homes:?} {features:?} {compiles} {properties:?} ");
        let text = [facts.as_bytes(), run.jdk_description, &locales()].concat();
        let name = Key::name("boot", run.release, &text);
        Some(Key { name, text, properties, compiles, is_common })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flags::parse;
    use crate::image::program::Program;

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
        assert_eq!(classify("jdk.module.addmods.0", b"java.sql"), Property::OfProgram);
    }

    #[test]
    fn code_for_another_processor_has_another_key() {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir_all(home.path().join("lib/modules")).unwrap();
        let run = Run {
            jdk_home: home.path(),
            jdk_description: b"",
            release: 17,
            java_home: home.path(),
            properties: &[("java.class.path".into(), "app.jar".into())],
            assertions: &[],
            flags: &Flags::default(),
            main: Some(Main::Jar),
        };
        let keys = |features| {
            let boot = Key::of(&run, features).unwrap();
            [Program::of(&run, &boot, home.path()).unwrap().key.text, boot.text]
        };
        let here = Features::get();
        assert_eq!(keys(here), keys(here));
        for other in
            [Features { vectors: !here.vectors, ..here }, Features { bit_manipulation: !here.bit_manipulation, ..here }]
        {
            assert!(keys(here).iter().zip(keys(other)).all(|(own, other)| *own != other));
        }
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
