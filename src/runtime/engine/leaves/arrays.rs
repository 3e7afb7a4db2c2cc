//! Copying, filling and comparing arrays.

use super::adapter::Reference;
use super::array::Array;
use super::scan::{common_prefix, widely};
use crate::classfile::BasicType;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::memory::Plain;

/// `System.arraycopy`, where the source's class vouches for its elements.
#[inline(always)]
pub(super) fn copy(source: Reference, from: u32, target: Reference, to: u32, count: u32) -> Option<()> {
    let (class, from, to, count) = (target.class(), from as usize, to as usize, count as usize);
    let is_sound = class.is_array() && (source.class() == class || source.class().is_subtype_of(class));
    if !is_sound || from + count > source.length() || to + count > target.length() {
        return None;
    }
    let size = class.element_type.size();
    target.copy_from(ELEMENTS_OFFSET + to * size, source, ELEMENTS_OFFSET + from * size, count * size);
    Some(())
}

#[inline(always)]
pub(super) fn fill(array: Reference, bits: u64) -> Option<()> {
    fill_range(array, 0, array.length() as u32, bits)
}

#[inline(always)]
pub(super) fn fill_range(array: Reference, from: u32, to: u32, bits: u64) -> Option<()> {
    #[inline(always)]
    fn with<T: Plain>(array: Reference, from: u32, count: u32, value: T) -> Option<()> {
        Array::<T>::of(array)?.sole_target(from, count).map(|elements| {
            widely(
                #[inline(always)]
                move || elements.fill(value),
            )
        })
    }
    let count = to.checked_sub(from)?;
    let ty = array.class().element_type;
    match ty.size() {
        1 if ty == BasicType::Boolean => with(array, from, count, bits as u8 & 1),
        1 => with(array, from, count, bits as u8),
        2 => with(array, from, count, bits as u16),
        4 => with(array, from, count, bits as u32),
        _ => with(array, from, count, bits),
    }
}

/// `ArraysSupport.vectorizedMismatch`: the index of the first difference, or the complement of how many elements are left
/// to compare, which is none. Memory outside the heap can fault, so it is left to the bytecode.
#[inline(always)]
pub(super) fn mismatch(
    left: Reference,
    left_offset: u64,
    right: Reference,
    right_offset: u64,
    count: i32,
    scale: u32,
) -> Option<i32> {
    let size = usize::try_from(count).ok()? << scale;
    // SAFETY: as for `Unsafe`, which the bytecode uses, the caller vouches for the ranges.
    let bytes = |base: Reference, offset| unsafe {
        std::slice::from_raw_parts((base.address() + offset as usize).pointer(), size)
    };
    let same = common_prefix(bytes(left, left_offset), bytes(right, right_offset));
    Some(if same == size { !0 } else { (same >> scale) as i32 })
}
