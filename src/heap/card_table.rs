//! The card table. Every store of a reference into an object dirties the card of the *field* that it wrote, so a clean
//! card in the old generation holds no pointer to a young object. Untouched pages of the table read as clean.

use crate::memory::{Address, CARD_TABLE};

pub const CARD_SHIFT: u8 = 9;
pub const CLEAN: u8 = 0;
pub const DIRTY: u8 = 1;

#[inline]
pub fn card_of(field: Address) -> Address {
    Address(CARD_TABLE.start + (field.0 >> CARD_SHIFT))
}

/// The write barrier.
#[inline]
pub(super) fn dirty(field: Address) {
    // SAFETY: the table is mapped with the heap and covers all of it.
    unsafe { card_of(field).write(DIRTY) }
}

/// The write barrier for `size` bytes of references.
#[inline]
pub(super) fn dirty_range(start: Address, size: usize) {
    if size > 0 {
        let (first, last) = (card_of(start), card_of(start + (size - 1)));
        // SAFETY: as in `dirty`.
        unsafe { first.pointer::<u8>().write_bytes(DIRTY, last - first + 1) }
    }
}
