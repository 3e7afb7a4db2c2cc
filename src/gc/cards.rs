//! Dirty cards, divided into parts that workers claim.

use std::ops::Range;

use super::scan::{CACHE_LINE, prefetch};
use crate::heap::card_table::CARD_SIZE;
use crate::heap::generations;
use crate::memory::Address;

const LONGEST_RANGE: usize = 16 * CARD_SIZE;
/// The slots of a part are gathered before any is followed, so that their objects are fetched together.
const RANGES_PER_PART: usize = 16;
/// How many ranges ahead memory is fetched.
const LOOKAHEAD: usize = 4;

pub struct Cards(Vec<Range<Address>>);

impl Cards {
    /// The ranges lie in the old generation, and each begins on a card.
    pub fn new(ranges: impl IntoIterator<Item = Range<Address>>) -> Cards {
        let pieces = |range: Range<Address>| {
            let starts = (range.start.0..range.end.0).step_by(LONGEST_RANGE).map(Address);
            starts.map(move |start| start..range.end.min(start + LONGEST_RANGE))
        };
        Cards(ranges.into_iter().flat_map(pieces).collect())
    }

    pub fn parts(&self) -> usize {
        self.0.len().div_ceil(RANGES_PER_PART)
    }

    #[inline]
    pub fn ranges(&self, part: usize) -> impl Iterator<Item = Range<Address>> {
        let starts = &generations().old_starts;
        (part * RANGES_PER_PART..self.0.len()).take(RANGES_PER_PART).map(|index| {
            if let Some(far_ahead) = self.0.get(index + 3 * LOOKAHEAD) {
                prefetch(starts.entry(far_ahead.start));
            }
            if let Some(ahead) = self.0.get(index + LOOKAHEAD) {
                prefetch(starts.covering(ahead.start));
                (0..CARD_SIZE).step_by(CACHE_LINE).for_each(|offset| prefetch(ahead.start + offset));
            }
            self.0[index].clone()
        })
    }
}
