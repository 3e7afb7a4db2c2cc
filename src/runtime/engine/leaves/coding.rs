//! Conversions between ASCII, Latin-1, UTF-16 and Base64. UTF-16 units are `Stored` in a `char[]` (`u16`), or in the `byte[]`
//! of a string (`u8`).

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::NO_PAD;

use super::array::Array;
use super::scan::{BLOCK, count_until};
use crate::classfile::BasicType;
use crate::memory::Plain;

#[inline(always)]
pub(super) fn has_negatives(bytes: Array<u8>, from: u32, count: u32) -> Option<bool> {
    Some(!bytes.range(from, count)?.is_ascii())
}

#[inline(always)]
pub(super) fn count_positives(bytes: Array<u8>, from: u32, count: u32) -> Option<usize> {
    let bytes = bytes.range(from, count)?;
    Some(if bytes.is_ascii() { bytes.len() } else { count_until(bytes, |byte| !byte.is_ascii()) })
}

#[inline(always)]
pub(super) fn inflate<Stored: Plain>(
    source: Array<u8>,
    from: u32,
    target: Array<u16, Stored>,
    to: u32,
    count: u32,
) -> Option<()> {
    let bytes = source.range(from, count)?;
    let units = target.target(to, count, bytes)?;
    units.iter_mut().zip(bytes).for_each(|(unit, &byte)| *unit = byte.into());
    Some(())
}

/// Converts up to the first unit above `MOST`, which is all ones, and gives how many came before it.
#[inline(always)]
pub(super) fn narrow<Stored: Plain, const MOST: u16>(
    source: Array<u16, Stored>,
    from: u32,
    target: Array<u8>,
    to: u32,
    count: u32,
) -> Option<usize> {
    let units = source.range(from, count)?;
    let (bytes, mut done) = (target.target(to, count, units)?, 0);
    for (&units, bytes) in units.as_chunks::<BLOCK>().0.iter().zip(bytes.as_chunks_mut::<BLOCK>().0) {
        if units.iter().fold(0, |bits, unit| bits | unit) > MOST {
            break;
        }
        *bytes = std::array::from_fn(|index| units[index] as u8);
        done += BLOCK;
    }
    while done < units.len() && units[done] <= MOST {
        bytes[done] = units[done] as u8;
        done += 1;
    }
    Some(done)
}

/// Releases differ in what they give for text that is not all Latin-1, so that is left to the bytecode.
#[inline(always)]
pub(super) fn compress<Stored: Plain>(
    source: Array<u16, Stored>,
    from: u32,
    target: Array<u8>,
    to: u32,
    count: u32,
) -> Option<usize> {
    narrow::<Stored, 0xFF>(source, from, target, to, count).filter(|&done| done == count as usize)
}

#[inline(always)]
pub(super) fn utf16_to_chars(value: Array<u16, u8>, from: u32, end: u32, chars: Array<u16>, to: u32) -> Option<()> {
    let units = value.between(from, end)?;
    chars.target(to, end - from, units).map(|chars| chars.copy_from_slice(units))
}

#[inline(always)]
pub(super) fn chars_to_utf16(chars: Array<u16>, from: u32, count: u32) -> Option<Array<u16, u8>> {
    let units = chars.range(from, count)?;
    let value = Array::new(BasicType::Byte, units.len())?;
    value.target(0, count, units)?.copy_from_slice(units);
    Some(value)
}

fn base64(is_url: bool) -> &'static Simd {
    static ENGINES: LazyLock<Box<[Simd; 2]>> =
        LazyLock::new(|| Box::new([Simd::standard(NO_PAD), Simd::url_safe(NO_PAD)]));
    &ENGINES[usize::from(is_url)]
}

/// Encodes whole groups of three bytes.
pub(super) fn encode_base64(
    source: Array<u8>,
    from: u32,
    end: u32,
    target: Array<u8>,
    to: u32,
    is_url: bool,
) -> Option<()> {
    let bytes = source.between(from, end).filter(|bytes| bytes.len().is_multiple_of(3))?;
    let digits = target.target(to, (end - from) / 3 * 4, bytes)?;
    base64(is_url).encode_slice(bytes, digits).ok().map(drop)
}

/// Decodes the whole groups of four before the first byte that is no digit, and gives how many bytes they make.
pub(super) fn decode_base64(
    source: Array<u8>,
    from: u32,
    end: u32,
    target: Array<u8>,
    to: u32,
    is_url: bool,
) -> Option<usize> {
    let (text, [plus, slash]) = (source.between(from, end)?, if is_url { *b"-_" } else { *b"+/" });
    let is_digit = |byte: u8| {
        ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == plus) | (byte == slash)
    };
    let groups = count_until(text, |byte| !is_digit(byte)) / 4;
    base64(is_url).decode_slice(&text[..groups * 4], target.target(to, groups as u32 * 3, text)?).ok()
}
