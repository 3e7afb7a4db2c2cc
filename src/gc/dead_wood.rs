//! Dead wood: a little garbage at the bottom of the old generation that a full collection leaves in place, so that it need
//! not move everything above. Each gap becomes a filler object, which is marked like a live one.

use std::ops::Range;
use std::sync::LazyLock;

use super::bitmap::{BLOCK_SIZE, Bitmap};
use crate::classfile::BasicType;
use crate::heap::Generations;
use crate::heap::layout::{ELEMENTS_OFFSET, HEADER_SIZE, LENGTH_OFFSET, OBJECT_ALIGNMENT};
use crate::memory::Address;
use crate::method_area::{Arena, Class, Shape, short_address};

/// The most garbage that is left, as a part of the range that it lies in.
const DEAD_PERCENT: usize = 3;

/// The classes of a bare header and of an array, without references. No loader or arena lists them.
pub static FILLERS: LazyLock<[&Class; 2]> = LazyLock::new(|| {
    let arena = Arena::new(true);
    let (word, array) = (Class::allocate(arena, b"Filler", 0), Class::allocate(arena, b"[J", 0));
    word.instance_size = HEADER_SIZE as u32;
    (array.shape, array.element_type) = (Shape::PrimitiveArray, BasicType::Long);
    [word, array]
});

/// Fills the gaps in the longest bottom part of the old generation that is nearly all live.
pub fn fill_bottom(heap: &Generations, live: &mut Bitmap) {
    let objects = heap.old.objects();
    let end = nearly_live_end(live, &objects);
    let mut start = live.find(objects.start..end, false);
    while start < end {
        let size = live.find(start..end, true) - start;
        fill(start, size);
        heap.old_starts.record(start, size);
        live.set_range(start, size);
        start = live.find(start + size..end, false);
    }
}

fn fill(gap: Address, size: usize) {
    let [word, array] = *FILLERS;
    let elements = size.checked_sub(ELEMENTS_OFFSET);
    // SAFETY: the gap is garbage, and is long enough for what is written.
    unsafe {
        gap.write(u64::from(short_address(if elements.is_some() { array } else { word })));
        if let Some(bytes) = elements {
            (gap + LENGTH_OFFSET).write((bytes / size_of::<i64>()) as u32);
        }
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
