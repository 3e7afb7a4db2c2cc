//! Allocation. A thread takes Eden in pieces small enough to stay in the first-level cache between being zeroed and
//! being used. A piece that adjoins the thread's buffer extends it, so a lone thread wastes nothing. Threads that
//! allocate at the same time take larger pieces, since neighbours on different cores take cache lines from each other.
//!
//! Nothing walks Eden from object to object, so the unused end of a buffer is simply abandoned, also when a thread ends.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::collector::{self, collector};
use super::pause;
use crate::events::Cause;
use crate::flags::flags;
use crate::heap::layout::{LENGTH_OFFSET, MIRROR_SIZE_OFFSET, OBJECT_ALIGNMENT, array_size};
use crate::heap::{Object, Tlab};
use crate::memory::{Address, KB};
use crate::method_area::{Class, Shape, short_address};
use crate::thread::Thread;

/// A thread's pieces grow with what it has allocated, so that many idle threads do not use up Eden.
const PIECE_SIZES: std::ops::RangeInclusive<usize> = KB..=16 * KB;
/// Beside other threads, a piece is this part of what the thread has allocated since the last pause, up to this size.
const CONTENDED_PART: usize = 16;
const LARGEST_CONTENDED_PIECE: usize = 256 * KB;

/// A zeroed instance or mirror of `size` bytes, with its header and a mirror's size written. `None` means that the heap
/// is full even after a collection that cleared soft references.
#[inline]
pub fn allocate<'a>(thread: &'a mut Thread, class: &'static Class, size: usize) -> Option<Object<'a>> {
    let object = take(thread, size)?;
    // SAFETY: the memory is this thread's, and with these words it is an object.
    unsafe {
        object.write(short_address(class));
        if class.shape == Shape::Mirror {
            (object + MIRROR_SIZE_OFFSET).write(size as u32);
        }
        Object::at(object)
    }
}

/// As [`allocate`], for an array of the array class `class`. The length is at most `i32::MAX`.
#[inline]
pub fn allocate_array<'a>(thread: &'a mut Thread, class: &'static Class, length: usize) -> Option<Object<'a>> {
    make_array(take(thread, array_size(class.element_type, length))?, class, length)
}

/// A zeroed instance that is no mirror, if there is room without a collection.
#[inline]
pub fn try_allocate<'a>(thread: &'a Thread, class: &'static Class) -> Option<Object<'a>> {
    let object = try_take(&thread.tlab, class.instance_size as usize)?;
    // SAFETY: the memory is this thread's, and with this word it is an object.
    unsafe {
        object.write(short_address(class));
        Object::at(object)
    }
}

/// As [`try_allocate`], for an array. A length that is negative, or near the limit, gives `None` too.
#[inline]
pub fn try_allocate_array<'a>(thread: &'a Thread, class: &'static Class, length: i32) -> Option<Object<'a>> {
    let length = (0..i32::MAX / 2).contains(&length).then_some(length as usize)?;
    make_array(try_take(&thread.tlab, array_size(class.element_type, length))?, class, length)
}

#[inline]
fn make_array<'a>(taken: Address, class: &'static Class, length: usize) -> Option<Object<'a>> {
    // SAFETY: the memory is this thread's, and with these words it is an array.
    unsafe {
        taken.write(short_address(class));
        (taken + LENGTH_OFFSET).write(length as u32);
        Object::at(taken)
    }
}

/// Under stress every allocation must be able to collect.
#[inline]
fn try_take(tlab: &Tlab, size: usize) -> Option<Address> {
    take_from_buffer(tlab, size).or_else(|| (flags().stress_gc == 0).then(|| collector().take_free(tlab, size))?)
}

#[inline]
fn take(thread: &mut Thread, size: usize) -> Option<Address> {
    take_from_buffer(&thread.tlab, size).or_else(|| take_slowly(thread, size))
}

#[inline]
fn take_from_buffer(tlab: &Tlab, size: usize) -> Option<Address> {
    debug_assert!(size.is_multiple_of(OBJECT_ALIGNMENT));
    let top = tlab.top.get();
    (top + size <= tlab.end.get()).then(|| tlab.top.replace(top + size))
}

#[inline(never)]
fn take_slowly(thread: &mut Thread, size: usize) -> Option<Address> {
    static ALLOCATIONS: AtomicU32 = AtomicU32::new(1);
    let interval = flags().stress_gc;
    if interval != 0 && ALLOCATIONS.fetch_add(1, Relaxed).is_multiple_of(interval) {
        collector::collect(thread, Cause::Stress);
    }
    collector::allocate_or_collect(thread, size)
}

/// Takes memory for an object from Eden, and refills the buffer along with it if that is worthwhile. `take_piece` gives at
/// least and at most so many zeroed bytes, most likely at `top`.
#[inline]
pub(super) fn take_with_buffer(
    tlab: &Tlab,
    size: usize,
    top: Address,
    take_piece: impl FnOnce(usize, usize) -> Option<Range<Address>>,
) -> Option<Address> {
    let adjoins = top == tlab.end.get();
    let spare = spare_size(tlab, adjoins);
    if spare == 0 || !adjoins && size > spare / 4 {
        return take_piece(size, size).map(|piece| piece.start).inspect(|_| tlab.count(size));
    }
    // What is left of an adjoining buffer goes toward the object, so no more than `spare` remains after it.
    let left = if adjoins { tlab.end.get() - tlab.top.get() } else { 0 };
    tlab.refill(take_piece(size, size.max(size + spare - left.min(spare)))?);
    Some(tlab.top.replace(tlab.top.get() + size))
}

/// How much a refill leaves in the buffer, for generated code to allocate from without asking.
fn spare_size(tlab: &Tlab, adjoins: bool) -> usize {
    let flags = flags();
    if !flags.use_tlab || flags.stress_gc != 0 {
        return 0;
    }
    let size = (tlab.allocated() / 4).clamp(*PIECE_SIZES.start(), *PIECE_SIZES.end());
    let size = if adjoins { size } else { size.max(allocated_since_pause(tlab) / CONTENDED_PART) };
    let size = size.min(LARGEST_CONTENDED_PIECE).min(flags.pretenure_size_threshold.wrapping_sub(1));
    size - size % OBJECT_ALIGNMENT
}

/// For the calling thread's own buffer.
fn allocated_since_pause(tlab: &Tlab) -> usize {
    thread_local! {
        /// The number of a pause, and what the thread had allocated by then.
        static MARK: Cell<(u32, usize)> = const { Cell::new((0, 0)) };
    }
    if MARK.get().0 != pause::count() {
        MARK.set((pause::count(), tlab.allocated()));
    }
    tlab.allocated().saturating_sub(MARK.get().1)
}
