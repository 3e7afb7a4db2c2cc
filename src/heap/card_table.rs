//! The card table. Every store of a reference into an object dirties the card of the *field* that it wrote, so a clean
//! card in the old generation holds no pointer to a young object. Untouched pages of the table read as clean.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::memory::{self, Address, CARD_TABLE};

pub const CARD_SHIFT: u8 = 9;
pub const CARD_SIZE: usize = 1 << CARD_SHIFT;
pub const CLEAN: u8 = 0;
pub const DIRTY: u8 = 1;

#[inline]
pub fn card_of(field: Address) -> Address {
    Address(CARD_TABLE.start + (field.0 >> CARD_SHIFT))
}

/// The write barrier.
#[inline]
pub fn dirty(field: Address) {
    // SAFETY: the table is mapped with the heap and covers all of it.
    unsafe { card_of(field).write(DIRTY) }
}

/// The write barrier for `size` bytes of references.
#[inline]
pub fn dirty_range(start: Address, size: usize) {
    if size > 0 {
        let (first, last) = (card_of(start), card_of(start + (size - 1)));
        // SAFETY: as in `dirty`. Most ranges have no card between their ends, and so need no call.
        unsafe {
            first.write(DIRTY);
            last.write(DIRTY);
            if last - first > 1 {
                first.pointer::<u8>().write_bytes(DIRTY, last - first);
            }
        }
    }
}

pub fn is_dirty(field: Address) -> bool {
    // SAFETY: as in `dirty`.
    unsafe { card_of(field).read::<u8>() != CLEAN }
}

/// Cleans the cards of whole huge pages, and returns their memory to the system. The world must be stopped.
pub fn clean(range: Range<Address>) {
    // SAFETY: the cards of a huge page are one page of the table, which then reads as clean.
    unsafe { memory::release_pages(card_of(range.start), (range.end - range.start) / CARD_SIZE) }
}

/// Cleans the cards of a range that begins on one, and in which nobody stores meanwhile.
pub fn clean_exactly(range: Range<Address>) {
    // SAFETY: as in `dirty`.
    unsafe { card_of(range.start).pointer::<u8>().write_bytes(CLEAN, (range.end - range.start).div_ceil(CARD_SIZE)) }
}

/// Cleans the dirty cards of `objects`, the filled part of a space, and returns the ranges of it that they cover, in
/// order. The world must be stopped.
pub fn take_dirty(objects: Range<Address>) -> Vec<Range<Address>> {
    find_dirty(objects, true)
}

/// As [`take_dirty`], but the cards stay dirty.
pub fn dirty_in(objects: Range<Address>) -> Vec<Range<Address>> {
    find_dirty(objects, false)
}

/// About how many cards of the filled part of a region are dirty, while the program runs.
pub fn count_dirty(objects: Range<Address>) -> usize {
    let words = (objects.end - objects.start).div_ceil(CARD_SIZE * size_of::<u64>());
    // SAFETY: the cards of a region are whole, aligned words.
    let words: &[AtomicU64] = unsafe { std::slice::from_raw_parts(card_of(objects.start).pointer(), words) };
    words.iter().map(|cards| cards.load(Relaxed).count_ones() as usize).sum()
}

fn find_dirty(objects: Range<Address>, cleans: bool) -> Vec<Range<Address>> {
    /// Cards that are tested at once, with vector instructions. Nearly all are clean.
    const GROUP: usize = 256;
    let length = (objects.end - objects.start).div_ceil(CARD_SIZE).next_multiple_of(GROUP);
    // SAFETY: no other thread runs, and the cards of a space or a region are whole groups.
    let cards: &mut [u8] = unsafe { std::slice::from_raw_parts_mut(card_of(objects.start).pointer(), length) };
    let mut ranges: Vec<Range<Address>> = Vec::new();
    for (group, cards) in cards.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        if cards.iter().fold(CLEAN, |all, card| all | card) == CLEAN {
            continue;
        }
        for (word, &eight_cards) in cards.as_chunks::<8>().0.iter().enumerate() {
            // Each dirty card is a single bit.
            let mut bits = u64::from_le_bytes(eight_cards);
            while bits != 0 {
                let start = objects.start + (group * GROUP + word * 8 + bits.trailing_zeros() as usize / 8) * CARD_SIZE;
                let end = objects.end.min(start + CARD_SIZE);
                match ranges.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ if start < end => ranges.push(start..end),
                    _ => {}
                }
                bits &= bits - 1;
            }
        }
        if cleans {
            cards.fill(CLEAN);
        }
    }
    ranges
}
