//! The image space: the objects of the boot image, which never move or die, and belong to no generation.
//!
//! They were the whole old generation of the process that built the image, so at first they refer only to each other. Their
//! cards are never cleaned: the dirty ones hold every reference that leads out, and are roots of every collection.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::card_table::{CARD_SHIFT, CARD_SIZE};
use super::generations;
use super::layout::{compress, expand};
use crate::memory::{Address, HEAP, MB};
use crate::method_area::{Arena, Link, List};

pub const CAPACITY: usize = 256 * MB;

bromo_arch::kept! {
    static SIZE: AtomicUsize = AtomicUsize::new(0);
    /// For each card, the object that covers its first byte.
    static STARTS: Link<List<u32>> = Link::null();
}

/// Empty without an image.
pub fn objects() -> Range<Address> {
    Address(HEAP.start)..Address(HEAP.start + SIZE.load(Relaxed))
}

/// The object that covers the first byte of the card of `address`.
pub(super) fn covering(address: Address) -> Address {
    expand(STARTS.get().expect("the address lies in the image")[(address.0 - HEAP.start) >> CARD_SHIFT])
}

/// Declares the old generation, which lies in this space and holds every object, to be the image. Nothing may be allocated
/// or collected afterwards.
pub fn freeze() {
    let heap = generations();
    assert!(heap.old.start().0 == HEAP.start && heap.spaces()[1..].iter().all(|young| young.used() == 0));
    let cards = (HEAP.start..heap.old.top().0).step_by(CARD_SIZE);
    STARTS.set(Some(Arena::permanent_list(cards.map(|card| compress(heap.covering(Address(card)))).collect())));
    SIZE.store(heap.old.used(), Relaxed);
}
