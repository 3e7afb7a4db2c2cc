//! What differs between the class libraries of JDK 17, 21 and 25. No other module compares release numbers.
//!
//! A native that one release merely renames needs no entry here, since the natives table takes both names. Nor does a
//! field that only some releases have, which `optional_field!` finds.

use std::sync::OnceLock;

use crate::runtime::loading::Dialect;

/// What the VM must know about one release.
#[derive(Debug)]
pub struct Release {
    pub number: u32,
    /// Whether a thread's group, priority, status and so on are in its `FieldHolder`, which its constructor makes.
    pub has_thread_holder: bool,
    /// Whether a `ThreadGroup` lists its threads, so that the VM must add those that it attaches.
    pub groups_list_threads: bool,
    /// The identifier of the first thread after the main one, in the releases that leave the counter to the VM.
    pub first_thread_id: i64,
    /// Whether reflection is built on method handles, and so needs them ready before the program runs.
    pub reflects_through_handles: bool,
    /// What JNI's `GetVersion` returns.
    pub jni_version: i32,
    /// Whether a `NoSuchFieldError` also names the class and the field's type.
    pub describes_missing_fields: bool,
    /// Whether a diagnostic command names the permission that it needs.
    pub commands_have_permissions: bool,
    /// The main class of the part of javac that runs a source file.
    pub source_launcher: &'static str,
    /// Whether the library wants to be told when it runs a source file.
    pub names_launch_mode: bool,
    /// Whether the library reads the options that restrict native access and `Unsafe`.
    pub restricts_access: bool,
    pub main_method: MainMethodReport,
    pub stack_walk: StackWalkProtocol,
}

/// How `LauncherHelper` says which kind of `main` it found.
#[derive(Clone, Copy, Debug)]
pub enum MainMethodReport {
    /// There is only `static void main(String[])`.
    None,
    /// Bits in the field `mainType`.
    TypeBits,
    /// The fields `isStaticMain` and `noArgMain`.
    Booleans,
}

/// How `StackWalker` takes its frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackWalkProtocol {
    /// A batch is sized in frames and reported by its end. It holds classes, or frames with a `MemberName` each.
    MemberNames,
    /// A batch is sized by its end and reported in frames. Its frames get a class or a `ResolvedMethodName`.
    ResolvedMethods,
}

const JDK_17: Release = Release {
    number: 17,
    jni_version: jni_sys::JNI_VERSION_10,
    has_thread_holder: false,
    groups_list_threads: true,
    first_thread_id: 2,
    reflects_through_handles: false,
    describes_missing_fields: false,
    commands_have_permissions: true,
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.Main",
    names_launch_mode: false,
    restricts_access: false,
    main_method: MainMethodReport::None,
    stack_walk: StackWalkProtocol::MemberNames,
};

const JDK_21: Release = Release {
    number: 21,
    jni_version: jni_sys::JNI_VERSION_21,
    has_thread_holder: true,
    groups_list_threads: false,
    reflects_through_handles: true,
    describes_missing_fields: true,
    main_method: MainMethodReport::TypeBits,
    ..JDK_17
};

const JDK_25: Release = Release {
    number: 25,
    jni_version: jni_sys::JNI_VERSION_24,
    first_thread_id: 4,
    commands_have_permissions: false,
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher",
    names_launch_mode: true,
    restricts_access: true,
    main_method: MainMethodReport::Booleans,
    stack_walk: StackWalkProtocol::ResolvedMethods,
    ..JDK_21
};

static CURRENT: OnceLock<&Release> = OnceLock::new();

impl Release {
    /// `None` for a release that Bromo doesn't support.
    pub fn of(number: u32) -> Option<&'static Release> {
        [&JDK_17, &JDK_21, &JDK_25].into_iter().find(|release| release.number == number)
    }

    /// Makes this the release of the process.
    pub fn select(&'static self) {
        CURRENT.get_or_init(|| self);
    }

    /// What the runtime, which lies below this module, must know of the release.
    pub fn dialect(&self) -> Dialect {
        Dialect {
            class_file_version: self.class_file_version(),
            describes_missing_fields: self.describes_missing_fields,
        }
    }

    /// The highest major version of a class file.
    pub fn class_file_version(&self) -> u16 {
        44 + self.number as u16
    }
}

/// The release of the class library in use.
#[inline]
pub fn release() -> &'static Release {
    CURRENT.get().expect("boot selects the release")
}
