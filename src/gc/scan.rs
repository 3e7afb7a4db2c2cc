//! Finding the references in objects, for every part of the collector.
//!
//! All of this runs on a thread that no collection can overtake, on addresses that came from roots, from other objects or
//! from the collector's own tables. That is the invariant behind each `unsafe` block here; `verifier` checks it.

use std::arch::x86_64::{__m128i, _MM_HINT_T0, _mm_prefetch};
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::bitmap::Bitmap;
use super::references;
use crate::heap::card_table::CARD_SIZE;
use crate::heap::layout::{ELEMENTS_OFFSET, compress, expand};
use crate::heap::{Object, card_table, generations, image_space};
use crate::memory::{Address, move_ends};
use crate::method_area::{ReferenceRun, Shape};

pub const CACHE_LINE: usize = 64;
const SLOT_SIZE: usize = size_of::<u32>();

/// A reference field or an element of a reference array.
#[derive(Clone, Copy)]
pub struct Slot(Address);

impl Slot {
    #[inline]
    pub fn of(object: Object, offset: usize) -> Slot {
        Slot(object.address() + offset)
    }

    #[inline]
    pub fn address(self) -> Address {
        self.0
    }

    #[inline]
    pub fn load(self) -> Address {
        // SAFETY: a slot lies in an object. It is read once, since the program may be writing it.
        expand(unsafe { self.0.as_ref::<AtomicU32>() }.load(Relaxed))
    }

    /// Stores without the write barrier.
    #[inline]
    pub fn store(self, object: Address) {
        // SAFETY: a slot lies in an object.
        unsafe { self.0.write(compress(object)) }
    }
}

/// Slots that lie side by side.
#[derive(Clone, Copy)]
pub struct Run {
    start: Address,
    end: Address,
}

impl Run {
    /// Tracers take longer runs in pieces of this many slots, so a huge array does not flood their stacks.
    const PIECE: usize = 64;

    #[inline]
    fn new(object: Object, offset: usize, count: usize) -> Run {
        let start = object.address() + offset;
        Run { start, end: start + count * SLOT_SIZE }
    }

    #[inline]
    pub fn within(self, range: &Range<Address>) -> Run {
        Run { start: self.start.max(range.start), end: self.end.min(range.end) }
    }

    /// Keeps the first half, and returns the second.
    pub fn split_off_half(&mut self) -> Run {
        let middle = self.start + (self.end - self.start) / (2 * SLOT_SIZE) * SLOT_SIZE;
        Run { start: middle, end: std::mem::replace(&mut self.end, middle) }
    }

    /// The first piece. The rest, if any, is put on `later`.
    #[inline]
    pub fn first_piece(self, later: &mut Vec<Run>) -> Run {
        let middle = self.start + Run::PIECE * SLOT_SIZE;
        if middle >= self.end {
            return self;
        }
        later.push(Run { start: middle, ..self });
        Run { end: middle, ..self }
    }
}

impl From<Slot> for Run {
    #[inline]
    fn from(Slot(start): Slot) -> Run {
        Run { start, end: start + SLOT_SIZE }
    }
}

impl Iterator for Run {
    type Item = Slot;

    #[inline]
    fn next(&mut self) -> Option<Slot> {
        let next = self.start + SLOT_SIZE;
        (self.start < self.end).then(|| Slot(std::mem::replace(&mut self.start, next)))
    }
}

/// The object at a non-null address.
#[inline]
pub fn object_at<'a>(address: Address) -> Object<'a> {
    // SAFETY: the module's invariant.
    unsafe { Object::at(address).unwrap_unchecked() }
}

/// Visits the object's strong references: all but the referent of a `java.lang.ref.Reference`.
#[inline(always)]
pub fn for_each_strong_run(object: Object, mut visit: impl FnMut(Run)) {
    let class = object.class();
    let fields = |run: &ReferenceRun| Run::new(object, run.offset as usize, run.count as usize);
    for run in class.references.iter() {
        visit(fields(run));
    }
    match class.shape {
        Shape::ObjectArray => visit(Run::new(object, ELEMENTS_OFFSET, object.length())),
        Shape::Mirror => visit(fields(&object.mirrored_class().static_references)),
        Shape::Instance | Shape::Reference(_) | Shape::PrimitiveArray => {}
    }
}

/// Visits all of the object's references.
#[expect(clippy::redundant_closure, reason = "a call through `&mut` is not inlined")]
#[inline(always)]
pub fn for_each_run(object: Object, mut visit: impl FnMut(Run)) {
    for_each_strong_run(
        object,
        #[inline(always)]
        |run| visit(run),
    );
    if let Shape::Reference(_) = object.class().shape {
        visit(Run::new(object, references::referent_offset(), 1));
    }
}

/// Visits the references that lie in `range`, a part of the old generation or the image that begins on a card.
#[inline(always)]
pub fn for_each_old_run(range: Range<Address>, mut visit: impl FnMut(Run)) {
    let mut next = generations().covering(range.start);
    while next < range.end {
        let object = object_at(next);
        next = next + object.size();
        for_each_run(
            object,
            #[inline(always)]
            |run| visit(run.within(&range)),
        );
    }
}

/// Visits the marked objects that reach into `range`, a part of the old generation that begins on a card. It reads no others.
#[inline(always)]
pub fn for_each_marked(live: &Bitmap, range: Range<Address>, mut visit: impl FnMut(Object)) {
    debug_assert!(range.start.0.is_multiple_of(CARD_SIZE));
    let first = live.find(range.clone(), true);
    let mut next = if first == range.start { generations().covering(first) } else { first };
    while next < range.end {
        let object = object_at(next);
        next = live.find(next + object.size()..range.end, true);
        visit(object);
    }
}

/// Visits the references of the image's objects that may lead out of the image.
pub fn for_each_image_run(mut visit: impl FnMut(Run)) {
    card_table::dirty_in(image_space::objects()).into_iter().for_each(|range| for_each_old_run(range, &mut visit));
}

#[inline]
pub fn prefetch(address: Address) {
    // SAFETY: a prefetch never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.pointer()) }
}

/// As [`prefetch`], and takes the line from other cores.
#[inline]
pub fn prefetch_to_write(address: Address) {
    // SAFETY: a prefetch never faults, and a processor that lacks this one ignores it.
    unsafe { std::arch::asm!("prefetchw [{}]", in(reg) address.0, options(nomem, nostack, preserves_flags)) }
}

/// Copies an object of `size` bytes to a place that may overlap it. Most objects are too small to be worth a call.
#[inline(always)]
pub fn move_object(from: Address, to: Address, size: usize) {
    // SAFETY: `from` is an object of this size, and the collector has set as much aside at `to`.
    unsafe {
        match size {
            ..16 => to.write(from.read::<u64>()),
            16..=32 => move_ends::<__m128i>(from, to, size),
            33..=64 => move_ends::<(__m128i, __m128i)>(from, to, size),
            _ => std::ptr::copy(from.pointer::<u8>(), to.pointer(), size),
        }
    }
}
