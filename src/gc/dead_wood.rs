//! Dead wood: a little garbage at the bottom of the old generation that a full collection leaves in place, so that it need
//! not move everything above. Each gap becomes a filler object, which is marked like a live one.

use std::ops::Range;

use super::bitmap::{BLOCK_SIZE, Bitmap};
use super::filler;
use crate::heap::Generations;
use crate::heap::layout::OBJECT_ALIGNMENT;
use crate::memory::Address;

/// The most garbage that is left, as a part of the range that it lies in.
const DEAD_PERCENT: usize = 3;

/// Fills the gaps in the longest bottom part of the old generation that is nearly all live.
pub fn fill_bottom(heap: &Generations, live: &Bitmap) {
    let objects = heap.old.objects();
    let end = nearly_live_end(live, &objects);
    let mut start = live.find(objects.start..end, false);
    while start < end {
        let size = live.find(start..end, true) - start;
        filler::fill_old(start..start + size);
        live.set_range(start, size);
        start = live.find(start + size..end, false);
    }
}

fn nearly_live_end(live: &Bitmap, objects: &Range<Address>) -> Address {
    let (mut dead, mut length) = (0, 0);
    for (blocks, block) in (1..).zip(live.blocks_of(objects)) {
        dead += live.block(block).count_zeros() as usize * OBJECT_ALIGNMENT;
        // Ending on a wholly live block keeps a run of pure garbage from using up the allowance.
        if live.block(block) == u64::MAX && dead * 100 <= blocks * BLOCK_SIZE * DEAD_PERCENT {
            length = blocks * BLOCK_SIZE;
        }
    }
    objects.start + length
}
