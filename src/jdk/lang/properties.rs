//! The system properties that the VM defines. Those of the platform come from the JDK's own library.

use std::ffi::{OsStr, OsString};

use crate::flags::{Mode, flags};
use crate::jdk::release::release;
use crate::jdk::{platform_strings, settings};
use crate::thread::Thread;

/// The tools that look for "OpenJDK" in this name expect HotSpot's flags, which Bromo takes.
pub const VM_NAME: &str = "Bromo 64-Bit VM for OpenJDK";

/// Where the JDK's own builds look for native libraries, and where Debian's do.
const LIBRARY_PATH: &str = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:\
    /usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";

/// The properties that `-D` cannot change.
const FIXED: [&str; 7] = [
    "java.vm.specification.name",
    "java.vm.specification.vendor",
    "java.vm.specification.version",
    "java.vm.name",
    "java.vm.vendor",
    "java.vm.version",
    "jdk.debug",
];

natives! {
    "jdk/internal/util/SystemProps$Raw" {
        "vmProperties" => |thread: &mut Thread| {
            with_properties(|all| platform_strings(thread, &Vec::from_iter(all.iter().flat_map(|&(name, value)| [name, value]))))
        },
    }
}

/// The value of `java.vm.info`.
pub fn vm_info() -> &'static str {
    match flags().mode {
        Mode::Mixed => "mixed mode",
        Mode::Interpreted => "interpreted mode",
        Mode::Compiled => "compiled mode",
    }
}

/// A property as the run began with it; empty if there is none.
pub fn initial_property(name: &str) -> String {
    with_properties(|all| {
        all.iter().rfind(|it| it.0 == name).map(|it| it.1.to_string_lossy().into()).unwrap_or_default()
    })
}

/// Shows `read` the names and values. Of two with one name, the later counts.
fn with_properties<T>(read: impl FnOnce(&[(&OsStr, &OsStr)]) -> T) -> T {
    let settings = settings();
    let specification = release().number.to_string();
    let library_path = library_path();
    let direct_memory = flags().max_direct_memory_size.map(|size| size.to_string());
    let mut properties: Vec<(&str, &OsStr)> = vec![
        ("java.vm.specification.name", "Java Virtual Machine Specification".as_ref()),
        ("java.vm.specification.vendor", "Oracle Corporation".as_ref()),
        ("java.vm.specification.version", specification.as_ref()),
        ("java.vm.name", VM_NAME.as_ref()),
        ("java.vm.vendor", "Bromo".as_ref()),
        ("java.vm.version", settings.version.as_ref()),
        ("java.vm.info", vm_info().as_ref()),
        ("java.vm.compressedOopsMode", "Zero based".as_ref()),
        ("jdk.debug", "release".as_ref()),
        ("java.home", settings.java_home.as_ref()),
        ("java.library.path", &library_path),
        ("sun.boot.library.path", settings.library_folder.as_ref()),
    ];
    if flags().mode != Mode::Interpreted {
        properties.push(("sun.management.compiler", "Bromo 64-Bit Tiered Compilers".as_ref()));
    }
    properties.extend(direct_memory.as_ref().map(|size| ("sun.nio.MaxDirectMemorySize", size.as_ref())));
    let own = properties.into_iter().map(|(name, value)| (name.as_ref(), value));
    let given = settings.properties.iter().filter(|(name, _)| !FIXED.iter().any(|fixed| name == fixed));
    let given = given.map(|(name, value)| (name.as_os_str(), value.as_os_str()));
    read(&Vec::from_iter(own.chain(given)))
}

fn library_path() -> OsString {
    match std::env::var_os("LD_LIBRARY_PATH") {
        Some(first) => [&*first, LIBRARY_PATH.as_ref()].join(OsStr::new(":")),
        None => LIBRARY_PATH.into(),
    }
}
