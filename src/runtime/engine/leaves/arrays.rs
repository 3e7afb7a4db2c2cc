//! Copying, filling and comparing arrays.

use bromo_arch::guarded;

use super::adapter::Reference;
use super::array::Array;
use super::scan::{common_prefix, widely};
use crate::classfile::BasicType;
use crate::heap::card_table;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::memory::{Address, Plain};
use crate::method_area::Shape;

/// `System.arraycopy`, unless it throws.
#[inline(always)]
pub(super) fn copy(source: Reference, from: u32, target: Reference, to: u32, count: u32) -> Option<()> {
    let (class, from, to, count) = (target.class(), from as usize, to as usize, count as usize);
    let is_same = source.class() == class;
    let are_arrays =
        class.is_array() && (is_same || class.shape == Shape::ObjectArray && source.class().shape == class.shape);
    if !are_arrays || from + count > source.length() || to + count > target.length() {
        return None;
    }
    if !is_same && !source.class().is_subtype_of(class) {
        return copy_checked(source, from, target, to, count);
    }
    let size = class.element_type.size();
    target.copy_from(ELEMENTS_OFFSET + to * size, source, ELEMENTS_OFFSET + from * size, count * size);
    Some(())
}

/// Between different arrays, so the method's own body can copy again what came before an element that doesn't fit.
#[inline(never)]
fn copy_checked(source: Reference, from: usize, target: Reference, to: usize, count: usize) -> Option<()> {
    let component = target.class().component.get()?;
    let offset = |index: usize| ELEMENTS_OFFSET + index * BasicType::Reference.size();
    for index in 0..count {
        let element = source.reference(offset(from + index));
        element.is_none_or(|element| element.class().is_subtype_of(component)).then_some(())?;
        target.set_reference(offset(to + index), element);
    }
    Some(())
}

/// What is left of `System.arraycopy` once level 2 has checked it: the addresses of the first elements, and the bytes.
#[inline(always)]
pub(super) fn move_bytes(to: u64, from: u64, size: u64) {
    // SAFETY: the checks have put both ranges within arrays of one type.
    unsafe { crate::memory::move_bytes(Address(from as usize), Address(to as usize), size as usize) }
}

#[inline(always)]
pub(super) fn move_references(to: u64, from: u64, size: u64) {
    move_bytes(to, from, size);
    card_table::dirty_range(Address(to as usize), size as usize);
}

/// `Unsafe.copyMemory` of ranges that lie apart. After a fault, the method's own body meets it again.
#[inline(always)]
pub(super) fn copy_memory(source: u64, from: u64, target: u64, to: u64, size: u64) -> Option<()> {
    let (from, to) = (source.wrapping_add(from), target.wrapping_add(to));
    // SAFETY: the Java caller vouches for both ranges, and the library checks that neither holds references.
    (from.abs_diff(to) >= size && unsafe { guarded::copy(from as *const u8, to as *mut u8, size as usize) })
        .then_some(())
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
