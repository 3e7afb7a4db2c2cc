//! Text that need not be UTF-8: taking arguments apart, and printing.

#![forbid(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;

/// Where a message goes. `java`'s options with one dash print to standard error, and those with two to standard output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

impl Stream {
    /// Prints as much as the reader takes.
    pub fn print_line(self, text: impl AsRef<[u8]>) {
        let line = [text.as_ref(), b"\n"].concat();
        let _ = match self {
            Stream::Output => io::stdout().write_all(&line),
            Stream::Error => io::stderr().write_all(&line),
        };
    }
}

pub(super) fn strip_prefix<'a>(text: &'a OsStr, prefix: &str) -> Option<&'a OsStr> {
    text.as_bytes().strip_prefix(prefix.as_bytes()).map(OsStr::from_bytes)
}

/// What stands before the first `separator`, and what follows it if there is one.
pub(super) fn split_once(text: &OsStr, separator: u8) -> (&OsStr, Option<&OsStr>) {
    let mut parts = text.as_bytes().splitn(2, |&byte| byte == separator).map(OsStr::from_bytes);
    (parts.next().unwrap_or_default(), parts.next())
}

pub(super) fn prefixed(prefix: &str, text: impl AsRef<OsStr>) -> OsString {
    [prefix.as_ref(), text.as_ref()].into_iter().collect()
}

#[cfg(test)]
pub(super) fn words(line: &str) -> Vec<OsString> {
    line.split_whitespace().map(OsString::from).collect()
}
