//! Modified UTF-8 (JVMS 4.4.7): each UTF-16 unit is encoded by itself, and the zero unit takes two bytes.
//!
//! Java strings may hold lone surrogates, which Rust's strings and the CESU-8 crates can't, so the exact conversions
//! go through UTF-16.

use std::borrow::Cow;
use std::iter;

const REPLACEMENT: u16 = char::REPLACEMENT_CHARACTER as u16;

/// The first unit and the length of its encoding.
#[inline]
fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let bits = |byte: u8, mask: u8| u16::from(byte & mask);
    match *bytes {
        [a @ 0x01..=0x7F, ..] => Some((a.into(), 1)),
        [a @ 0xC0..=0xDF, b @ 0x80..=0xBF, ..] => Some((bits(a, 0x1F) << 6 | bits(b, 0x3F), 2)),
        [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ..] => {
            Some((bits(a, 0x0F) << 12 | bits(b, 0x3F) << 6 | bits(c, 0x3F), 3))
        }
        _ => None,
    }
}

/// How many bytes encode a unit.
#[inline]
pub fn encoded_length(unit: u16) -> usize {
    match unit {
        0x01..=0x7F => 1,
        0 | 0x80..=0x7FF => 2,
        _ => 3,
    }
}

/// The UTF-16 units. A malformed byte gives U+FFFD.
#[inline]
pub fn decode(mut bytes: &[u8]) -> impl Iterator<Item = u16> + Clone {
    iter::from_fn(move || {
        let (unit, length) = first_unit(bytes).unwrap_or((REPLACEMENT, 1));
        bytes = bytes.get(length..)?;
        Some(unit)
    })
}

pub fn encode(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let units = units.into_iter();
    let mut bytes = Vec::with_capacity(units.size_hint().0);
    for unit in units {
        let continuation = |shift: u16| 0x80 | (unit >> shift) as u8 & 0x3F;
        match encoded_length(unit) {
            1 => bytes.push(unit as u8),
            2 => bytes.extend([0xC0 | (unit >> 6) as u8, continuation(0)]),
            _ => bytes.extend([0xE0 | (unit >> 12) as u8, continuation(6), continuation(0)]),
        }
    }
    bytes
}

pub fn from_str(text: &str) -> Cow<'_, [u8]> {
    if text.bytes().all(|byte| matches!(byte, 0x01..=0xEF)) {
        Cow::Borrowed(text.as_bytes())
    } else {
        Cow::Owned(encode(text.encode_utf16()))
    }
}

/// The text, for messages and file names. A lone surrogate or a malformed byte gives U+FFFD.
pub fn to_string(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => char::decode_utf16(decode(bytes)).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
    }
}

/// Whether the bytes are well formed. Class files before version 48 may use `overlong` encodings.
pub fn is_valid(mut bytes: &[u8], overlong: bool) -> bool {
    // Without a branch per byte, this test vectorises.
    if bytes.iter().fold(true, |plain, &byte| plain & (byte as i8 > 0)) {
        return true;
    }
    while let Some((unit, length)) = first_unit(bytes) {
        if !overlong && length != encoded_length(unit) {
            return false;
        }
        bytes = &bytes[length..];
    }
    bytes.is_empty()
}
