//! Comparing and searching the values of strings: byte arrays of Latin-1 (`u8`) or UTF-16 (`u16`) units.

use super::array::Array;
use super::scan::{BLOCK, common_prefix_of_words, count_until, find_byte, split_by_size};
use crate::memory::Plain;

const NOT_FOUND: i32 = -1;

#[inline(always)]
pub(super) fn equals(left: Array<u8>, right: Array<u8>) -> bool {
    left.len() == right.len()
        && split_by_size(
            left.words().len(),
            #[inline(always)]
            move || common_prefix_of_words(left.words(), right.words()) >= left.len(),
        )
}

#[inline(always)]
pub(super) fn compare<T: Plain + Into<i32>>(left: Array<T, u8>, right: Array<T, u8>) -> i32 {
    split_by_size(
        left.words().len().min(right.words().len()),
        #[inline(always)]
        move || {
            let same = common_prefix_of_words(left.words(), right.words()) / size_of::<T>();
            match (left.all().get(same), right.all().get(same)) {
                (Some(&left), Some(&right)) => left.into() - right.into(),
                _ => left.len() as i32 - right.len() as i32,
            }
        },
    )
}

#[inline(always)]
fn index(from: u32, found: Option<usize>) -> i32 {
    found.map_or(NOT_FOUND, |offset| from as i32 + offset as i32)
}

#[inline(always)]
pub(super) fn find_latin1_char(value: Array<u8>, wanted: u32, from: u32, to: u32) -> Option<i32> {
    let (units, wanted) = (value.between(from, to)?, u8::try_from(wanted).ok()?);
    Some(index(from, find_byte(units, wanted)))
}

#[inline(always)]
pub(super) fn find_utf16_char(value: Array<u16, u8>, wanted: u32, from: u32, to: u32) -> Option<i32> {
    let (units, wanted) = (value.between(from, to)?, u16::try_from(wanted).ok()?);
    Some(index(from, Some(count_until(units, |unit| unit == wanted)).filter(|&offset| offset < units.len())))
}

/// Skips the blocks of starts at none of which both the first and the last unit match. Unlike the searches that prepare
/// tables, it costs nothing to begin, and most matches are near.
#[inline(always)]
pub(super) fn find<T: Plain + Eq + From<Part>, Part: Plain>(
    value: Array<T, u8>,
    length: u32,
    part: Array<Part, u8>,
    part_length: u32,
    from: u32,
) -> Option<i32> {
    let (units, part) = (value.between(from, length)?, part.range(0, part_length)?);
    let (first, last) = (T::from(*part.first()?), T::from(*part.last()?));
    let lasts = units.get(part.len() - 1..).unwrap_or_default();
    let mut start = 0;
    while start < lasts.len() {
        let blocks = units[start..].as_chunks::<BLOCK>().0.iter().zip(lasts[start..].as_chunks::<BLOCK>().0);
        let is_clear = |(firsts, lasts): &(&[T; BLOCK], &[T; BLOCK])| {
            !firsts.iter().zip(*lasts).fold(false, |any, (&a, &b)| any | (a == first) & (b == last))
        };
        start += blocks.take_while(is_clear).count() * BLOCK;
        let end = lasts.len().min(start + BLOCK);
        for start in start..end {
            if units[start] == first && units[start..].iter().zip(part).all(|(&unit, &wanted)| unit == wanted.into()) {
                return Some(index(from, Some(start)));
            }
        }
        start = end;
    }
    Some(NOT_FOUND)
}
