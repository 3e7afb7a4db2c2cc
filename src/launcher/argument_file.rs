//! `@files`: words between white space, with `#` comments. Quotes group, and end with their line at the latest.
//! Only inside quotes does a backslash escape, or join the next line without its indentation.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use super::error::LaunchError;
use crate::flags::read_file;

pub(super) fn read(path: &Path) -> Result<Vec<OsString>, LaunchError> {
    read_file(path).map(|text| split(&text)).map_err(|cause| LaunchError::ArgumentFile { path: path.into(), cause })
}

fn split(text: &[u8]) -> Vec<OsString> {
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied().peekable();
    let is_line_end = |byte: u8| byte == b'\n' || byte == b'\r';
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            _ if is_line_end(byte) => {
                quote = None;
                words.extend(word.take());
            }
            (None, _) if byte.is_ascii_whitespace() => words.extend(word.take()),
            (None, b'#') => while bytes.next_if(|&next| !is_line_end(next)).is_some() {},
            (None, b'"' | b'\'') => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (Some(open), _) if byte == open => quote = None,
            (Some(_), b'\\') => match bytes.next() {
                Some(next) if is_line_end(next) => while bytes.next_if(u8::is_ascii_whitespace).is_some() {},
                escaped => word.get_or_insert_default().extend(escaped.map(unescape)),
            },
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

fn unescape(byte: u8) -> u8 {
    match byte {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'f' => b'\x0c',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_gives_the_same_words() {
        let text =
            "\u{feff}-cp 'my lib' # note\n\"x\\ty\\qz\" 'a\"b' a\\tb \"\" \"one \\\n   two\" \"open\np\"q r\"s \"#é\"";
        for ending in ["\n", "\r\n", "\r"] {
            assert_eq!(
                split(text.replace('\n', ending).as_bytes()),
                ["-cp", "my lib", "x\tyqz", "a\"b", "a\\tb", "", "one two", "open", "pq rs", "#é"]
            );
        }
    }

    #[test]
    fn utf16_is_refused_by_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"\xff\xfeM\0a\0i\0n\0").unwrap();
        assert!(read(file.path()).unwrap_err().to_string().ends_with("as UTF-16 does; save it as UTF-8"));
    }
}
