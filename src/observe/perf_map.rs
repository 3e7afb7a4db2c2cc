//! The generated code by address, in the form from which Linux `perf` takes its names.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::presence::{SHARED_FOLDER, replace_file};
use crate::events::{self, Event};
use crate::method_area::code_cache::{self, CALL_STUB, HANDLERS, STUBS};

/// Where `perf` looks.
pub fn default_path() -> PathBuf {
    Path::new(SHARED_FOLDER).join(format!("perf-{}.map", std::process::id()))
}

/// The caller is a running thread, so no code is freed meanwhile.
pub fn write(path: &Path) -> io::Result<()> {
    let mut file = BufWriter::new(replace_file(path)?);
    let mut line = |code: &Range<u32>, name: &str| writeln!(file, "{:#x} {:#x} {name}", code.start, code.len());
    for (code, name) in [(STUBS, "Stubs"), (CALL_STUB, "Call stub"), (HANDLERS, "Interpreter")] {
        line(&code, name)?;
    }
    for compiled in code_cache::methods() {
        line(&compiled.code, &format!("{} [level {}]", compiled.method().short_name(), compiled.level))?;
    }
    file.flush()
}

pub(super) fn write_at_exit() {
    events::subscribe(|event| {
        if matches!(event, Event::Exiting)
            && let Err(error) = write(&default_path())
        {
            _ = writeln!(io::stderr(), "Bromo warning: cannot write {}: {error}", default_path().display());
        }
    });
}
