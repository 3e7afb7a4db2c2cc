//! Dead wood: a little garbage at the bottom of the old generation that a full collection leaves in place, so that it need
//! not move everything above. Each gap becomes a filler object, which is marked like a live one.

use std::ops::Range;

use super::bitmap::{BLOCK_SIZE, Bitmap};
use super::scan::object_at;
use crate::classfile::BasicType;
use crate::heap::Generations;
use crate::heap::layout::{ELEMENTS_OFFSET, HEADER_SIZE, LENGTH_OFFSET, OBJECT_ALIGNMENT};
use crate::memory::Address;
use crate::method_area::{Arena, Class, Shape, short_address};

/// The most garbage that is left, as a part of the range that it lies in.
const DEAD_PERCENT: usize = 3;

/// Two classes that no loader knows, whose objects hold no references.
pub struct Fillers {
    word: &'static Class,
    array: &'static Class,
}

impl Fillers {
    pub fn new() -> Fillers {
        let arena = Arena::new(true);
        let (word, array) = (Class::allocate(arena, b"Filler", 0), Class::allocate(arena, b"[J", 0));
        word.instance_size = HEADER_SIZE as u32;
        (array.shape, array.element_type) = (Shape::PrimitiveArray, BasicType::Long);
        let fillers = Fillers { word, array };
        [fillers.word, fillers.array].into_iter().for_each(|class| arena.add_class(class));
        fillers
    }

    /// Fills the gaps in the longest bottom part of the old generation that is nearly all live.
    pub fn fill_bottom(&self, heap: &Generations, live: &mut Bitmap) {
        let objects = heap.old.objects();
        let end = nearly_live_end(live, &objects);
        let mut start = live.find(objects.start..end, false);
        while start < end {
            let gap = start..live.find(start..end, true);
            self.fill(&gap);
            heap.old_starts.record(start, gap.end - start);
            live.set_range(start, gap.end - start);
            start = live.find(gap.end..end, false);
        }
    }

    fn fill(&self, gap: &Range<Address>) {
        let elements = (gap.end - gap.start).checked_sub(ELEMENTS_OFFSET);
        let class = if elements.is_some() { self.array } else { self.word };
        // SAFETY: the gap is garbage, and at least a header long.
        unsafe { gap.start.write(u64::from(short_address(class))) };
        if let Some(bytes) = elements {
            object_at(gap.start).set(LENGTH_OFFSET, (bytes / size_of::<i64>()) as u32);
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
