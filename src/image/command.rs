//! `bromo cache`, which lists the boot images and programs, removes them, or waits for those that are being built.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::process::ExitCode;

use super::file::open_sealed;
use super::folder::{Entry, cache_folder};
use crate::memory::MB;

pub fn run_command(arguments: &[OsString]) -> ExitCode {
    let outcome = match arguments {
        [] => show(),
        [verb] if verb == "clear" => clear(),
        [verb] if verb == "wait" => await_builds(),
        _ => Err(io::Error::other("use `bromo cache`, `bromo cache clear` or `bromo cache wait`")),
    };
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "Error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn megabytes(size: u64) -> String {
    format!("{:.1} MB", size as f64 / MB as f64)
}

fn summary(entries: &[Entry]) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (images, size) =
        (entries.iter().filter(|entry| entry.is_of_kind("boot")).count(), entries.iter().map(Entry::size).sum());
    format!("{} and {}, {}", counted(images, "boot image"), counted(entries.len() - images, "program"), megabytes(size))
}

fn show() -> io::Result<()> {
    let (cache, mut output) = (cache_folder()?, io::stdout());
    let entries = Entry::all(&cache)?;
    writeln!(output, "{}: {}", cache.display(), summary(&entries))?;
    for entry in entries.into_iter().filter(|entry| !entry.is_of_kind("source")) {
        let log = fs::read_to_string(entry.log()).unwrap_or_default();
        let state = match (open_sealed(&entry), log.lines().next()) {
            (Ok(_), _) => megabytes(entry.size()),
            (Err(_), Some(cause)) => format!("could not be built: {cause}"),
            (Err(_), None) => "not built yet".to_owned(),
        };
        let title =
            fs::read(entry.title()).map(|title| format!("  {}", String::from_utf8_lossy(&title).escape_debug()));
        writeln!(
            output,
            "  {}  {state}{}",
            entry.folder.file_name().unwrap_or_default().display(),
            title.unwrap_or_default()
        )?;
    }
    Ok(())
}

fn clear() -> io::Result<()> {
    let entries = Entry::all(&cache_folder()?)?;
    let summary = summary(&entries);
    entries.iter().try_for_each(Entry::remove)?;
    writeln!(io::stdout(), "Removed {summary}.")
}

/// A builder holds the lock on its log until it ends.
pub fn await_builds() -> io::Result<()> {
    Entry::all(&cache_folder()?)?.iter().filter_map(|entry| File::open(entry.log()).ok()).try_for_each(|log| log.lock())
}
