//! Lets the executable stand in for `libjvm.so`: the JDK's libraries ask for that name, and for versioned `JVM_*` symbols.

use std::path::PathBuf;
use std::{env, fs, io};

const EXPORTS: [&str; 3] = ["JVM_*", "JNI_*", "jio_*"];

fn main() -> io::Result<()> {
    let script = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("libjvm.map");
    fs::write(&script, format!("SUNWprivate_1.1 {{ global: {}; }};\n", EXPORTS.join("; ")))?;
    let exports = EXPORTS.map(|pattern| format!("--export-dynamic-symbol={pattern}"));
    for option in [format!("--version-script={}", script.display()), "-soname=libjvm.so".into()].iter().chain(&exports)
    {
        // Not `-Wl,`, which would split a path at its commas.
        println!("cargo::rustc-link-arg-bins=-Xlinker\ncargo::rustc-link-arg-bins={option}");
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
