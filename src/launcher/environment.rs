//! Options from environment variables: words between white space, where quotes group and there are no escapes.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::Stream;
use super::error::LaunchError;

/// A variable that holds options.
pub(super) struct Environment {
    name: &'static str,
    /// How the note on standard error begins.
    note: &'static str,
}

impl Environment {
    pub const JAVA_TOOL_OPTIONS: Self = Self { name: "JAVA_TOOL_OPTIONS", note: "Picked up" };
    pub const JDK_JAVA_OPTIONS: Self = Self { name: "JDK_JAVA_OPTIONS", note: "NOTE: Picked up" };
    pub const JAVA_OPTIONS: Self = Self { name: "_JAVA_OPTIONS", note: "Picked up" };

    /// The variable's options. If it is set, the user is told, since they don't show on the command line.
    pub fn pick_up(self) -> Result<Vec<OsString>, LaunchError> {
        let Some(value) = std::env::var_os(self.name) else { return Ok(Vec::new()) };
        Stream::Error.print_line([format!("{} {}: ", self.note, self.name).as_bytes(), value.as_bytes()].concat());
        split(value.as_bytes()).ok_or(LaunchError::UnmatchedQuote(self.name))
    }
}

fn split(text: &[u8]) -> Option<Vec<OsString>> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    for &byte in text {
        match (quote, byte) {
            (None, _) if byte.is_ascii_whitespace() => words.extend(word.take()),
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if byte == open => quote = None,
            _ => word.get_or_insert_default().push(byte),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).map(OsString::from_vec).collect())
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn quotes_group_and_must_close() {
        assert_eq!(split(b" -Da='b \"c'd\t-Db=x\\y ").unwrap(), ["-Da=b \"cd", "-Db=x\\y"]);
        assert_eq!(split(b"-Da=\"b"), None);
    }
}
