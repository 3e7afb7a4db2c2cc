//! Fillers: objects without references that cover unused memory, so that a space can be walked from object to object.

use std::ops::Range;
use std::sync::LazyLock;

use crate::classfile::BasicType;
use crate::heap::generations;
use crate::heap::layout::{ELEMENTS_OFFSET, HEADER_SIZE, LENGTH_OFFSET};
use crate::memory::Address;
use crate::method_area::{Arena, Class, Shape, short_address};

/// The classes of a bare header and of an array. No loader or arena lists them.
pub static FILLERS: LazyLock<[&Class; 2]> = LazyLock::new(|| {
    let arena = Arena::new(true);
    let (word, array) = (Class::allocate(arena, b"Filler", 0), Class::allocate(arena, b"[J", 0));
    word.instance_size = HEADER_SIZE as u32;
    (array.shape, array.element_type) = (Shape::PrimitiveArray, BasicType::Long);
    [word, array]
});

/// Makes one filler of a gap in the heap, which is not empty and holds nothing live.
pub fn fill(gap: Range<Address>) {
    let [word, array] = *FILLERS;
    let elements = (gap.end - gap.start).checked_sub(ELEMENTS_OFFSET);
    // SAFETY: the gap is garbage, and is long enough for what is written.
    unsafe {
        gap.start.write(u64::from(short_address(if elements.is_some() { array } else { word })));
        if let Some(bytes) = elements {
            (gap.start + LENGTH_OFFSET).write((bytes / size_of::<i64>()) as u32);
        }
    }
}

/// As [`fill`], in the old generation, whose table of starts must know the filler.
pub fn fill_old(gap: Range<Address>) {
    generations().old_starts.record(gap.start, gap.end - gap.start);
    fill(gap);
}
