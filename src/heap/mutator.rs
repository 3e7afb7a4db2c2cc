//! A thread as the heap sees it: its allocation buffer and its local handles.

use std::cell::{Cell, UnsafeCell};
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Handle, Object, ReferenceCell};
use crate::memory::Address;

const HANDLES_PER_BLOCK: usize = 128;

/// A thread-local allocation buffer. The memory from `top` to `end` is zeroed, so allocating is moving `top` and writing
/// a header. Generated code takes its slow path when the new top would pass `end`.
#[derive(Default)]
#[repr(C)]
pub struct Tlab {
    pub top: Cell<Address>,
    pub end: Cell<Address>,
    /// The bytes that the thread has allocated, and those still free in the buffer.
    taken: Cell<usize>,
}

impl Tlab {
    /// The bytes that the thread has allocated in its life.
    pub fn allocated(&self) -> usize {
        self.taken.get() - (self.end.get() - self.top.get())
    }

    /// Counts an object that was allocated outside the buffer.
    pub fn count(&self, size: usize) {
        self.taken.set(self.taken.get() + size);
    }

    /// Extends the buffer with zeroed memory if that adjoins it, and replaces it otherwise.
    pub fn refill(&self, piece: Range<Address>) {
        if piece.start != self.end.get() {
            self.taken.set(self.allocated());
            self.top.set(piece.start);
        }
        self.end.set(piece.end);
        self.count(piece.end - piece.start);
    }

    pub fn retire(&self) {
        self.refill(Address::NULL..Address::NULL);
    }
}

#[repr(C)]
pub struct Mutator {
    pub tlab: Tlab,
    handle_count: Cell<usize>,
    /// Boxed, so that cells stay put when the list grows.
    handle_blocks: UnsafeCell<Vec<Box<[ReferenceCell]>>>,
    hash_state: Cell<u32>,
}

impl Default for Mutator {
    fn default() -> Mutator {
        bromo_arch::kept! { static SEEDS: AtomicU32 = AtomicU32::new(0x2545_F491); }
        Mutator {
            tlab: Tlab::default(),
            handle_count: Cell::new(0),
            handle_blocks: UnsafeCell::default(),
            hash_state: Cell::new(SEEDS.fetch_add(0x9E37_79B8, Relaxed)),
        }
    }
}

impl Mutator {
    /// A local handle in the current scope.
    #[inline]
    pub fn handle(&self, object: Object) -> Handle {
        let index = self.handle_count.replace(self.handle_count.get() + 1);
        // SAFETY: only the owning thread changes the list, and it is not iterating over it.
        let blocks = unsafe { &mut *self.handle_blocks.get() };
        if index / HANDLES_PER_BLOCK == blocks.len() {
            blocks.push((0..HANDLES_PER_BLOCK).map(|_| ReferenceCell::null()).collect());
        }
        let cell = &blocks[index / HANDLES_PER_BLOCK][index % HANDLES_PER_BLOCK];
        cell.set(Some(object));
        cell.handle().expect("the cell was just set")
    }

    /// How many local handles exist: the mark of a scope.
    #[inline]
    pub fn handle_count(&self) -> usize {
        self.handle_count.get()
    }

    /// Ends the scopes that began at `count` handles or more.
    #[inline]
    pub fn truncate_handles(&self, count: usize) {
        self.handle_count.set(count);
    }

    /// The local handles' cells, for the collector.
    pub fn handles(&self) -> impl Iterator<Item = &ReferenceCell> {
        // SAFETY: the owning thread is stopped, or is the collector.
        unsafe { &*self.handle_blocks.get() }.iter().flatten().take(self.handle_count.get())
    }

    /// The object's identity hash: 31 bits, never zero, kept in the header.
    #[inline]
    pub fn identity_hash(&self, object: Object) -> u32 {
        object.identity_hash(|| {
            // Xorshift never turns the odd seed into zero.
            let mut state = self.hash_state.get();
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            self.hash_state.set(state);
            (state >> 1).max(1)
        })
    }
}
