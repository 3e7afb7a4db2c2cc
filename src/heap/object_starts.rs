//! For each card of the old generation, the object that covers its first byte: where scanning a dirty card begins.

use std::sync::atomic::Ordering::Relaxed;

use super::card_table::CARD_SHIFT;
use super::layout::{compress, expand};
use super::space::Space;
use crate::memory::{Address, MapError, Table};

pub struct ObjectStarts {
    first_card: usize,
    objects: Table<std::sync::atomic::AtomicU32>,
}

impl ObjectStarts {
    pub(super) fn new(space: &Space) -> Result<ObjectStarts, MapError> {
        let objects = Table::new("object start table", space.max_capacity() >> CARD_SHIFT)?;
        Ok(ObjectStarts { first_card: space.start().0 >> CARD_SHIFT, objects })
    }

    #[inline]
    pub fn record(&self, object: Address, size: usize) {
        let card_at_or_after = |address: Address| address.0.div_ceil(1 << CARD_SHIFT) - self.first_card;
        let (first, end) = (card_at_or_after(object), card_at_or_after(object + size));
        if first != end {
            self.objects[first..end].iter().for_each(|entry| entry.store(compress(object), Relaxed));
        }
    }

    /// Where [`ObjectStarts::covering`] will read.
    #[inline]
    pub fn entry(&self, address: Address) -> Address {
        Address::of(&self.objects[(address.0 >> CARD_SHIFT) - self.first_card])
    }

    /// The object that covers the first byte of the card of `address`, which is below the space's top.
    #[inline]
    pub fn covering(&self, address: Address) -> Address {
        expand(self.objects[(address.0 >> CARD_SHIFT) - self.first_card].load(Relaxed))
    }
}
