//! Bypassing Eden. While nearly all that a program allocates survives, copying it is wasted work, so Parallel Scavenge has
//! the threads take their buffers from the old generation for a while. Then it tries Eden again. Each stretch is at most
//! half of what has survived in a row, which bounds the garbage that a change of behaviour can leave in the old generation.
//!
//! The young generation is empty throughout, so no card matters, and it is safe that level 2 marks none for a new object.
//! A stretch therefore ends in a pause, which also makes the new objects walkable.
//!
//! Fresh memory would now cost the program its page faults, so another thread takes them a little ahead.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::allocation::take_with_buffer;
use super::scan::{CACHE_LINE, object_at, prefetch};
use super::{filler, workers};
use crate::flags::flags;
use crate::heap::layout::HEADER_SIZE;
use crate::heap::{Generations, Space, Tlab, card_table};
use crate::memory::{self, Address, MB};
use crate::thread::World;

const LONGEST_STRETCH: usize = 128 * MB;
const POPULATION_STEP: usize = 8 * MB;
const LINES_AHEAD: usize = 3;

#[derive(Default)]
pub struct Bypass {
    /// The table of starts knows the objects below this.
    unrecorded: AtomicUsize,
    /// The use of the old generation at the start of the stretch, and at its end. The latter is zero while Eden is in use.
    start: AtomicUsize,
    end: AtomicUsize,
    /// How much of the old generation has been used or is being populated.
    populated: AtomicUsize,
}

impl Bypass {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.end.load(Relaxed) != 0
    }

    /// Begins a stretch if the young generation is empty, and the old one has room for more than Eden holds.
    pub fn open(&self, heap: &Generations, survived_in_a_row: usize) {
        let size = (survived_in_a_row / 2).min(LONGEST_STRETCH).min(heap.old.end() - heap.old.top());
        if size >= heap.eden.capacity() && heap.spaces()[1..].iter().all(|young| young.used() == 0) {
            self.unrecorded.store(heap.old.top().0, Relaxed);
            self.populated.store(heap.old.touched().next_multiple_of(POPULATION_STEP), Relaxed);
            self.start.store(heap.old.used(), Relaxed);
            self.end.store(heap.old.used() + size, Relaxed);
        }
    }

    pub fn take(&self, heap: &Generations, tlab: &Tlab, size: usize) -> Option<Address> {
        self.populate_ahead(&heap.old);
        let has_room = heap.old.used() < self.end.load(Relaxed);
        has_room.then(|| take_with_buffer(tlab, size, heap.old.top(), |least, most| heap.old.allocate(least, most)))?
    }

    fn populate_ahead(&self, old: &Space) {
        let is_due = |populated| populated < old.capacity().min(old.used() + POPULATION_STEP);
        if let Ok(from) = self.populated.fetch_update(Relaxed, Relaxed, |it| is_due(it).then_some(it + POPULATION_STEP))
            && flags().parallel_threads() > 1
        {
            let (start, size) = (old.start() + from, POPULATION_STEP.min(old.capacity() - from));
            workers::spawn("GC Pager".to_owned(), move || memory::populate(start, size));
        }
    }

    /// Records the objects allocated so far, and covers the unused ends of buffers, which are still zero, with fillers.
    pub fn make_walkable(&self, world: &World, heap: &Generations) {
        if !self.is_open() {
            return;
        }
        world.threads().iter().for_each(|thread| thread.tlab.retire());
        let top = heap.old.top();
        // SAFETY: the word lies in the space.
        let is_unused = |word: Address| word < top && unsafe { word.read::<u64>() } == 0;
        let mut next = Address(self.unrecorded.swap(top.0, Relaxed));
        while next < top {
            let start = next;
            while is_unused(next) {
                next = next + HEADER_SIZE;
            }
            if next > start {
                filler::fill_old(start..next);
            } else {
                next = start + object_at(start).size();
                (1..=LINES_AHEAD).for_each(|line| prefetch(next + line * CACHE_LINE));
                heap.old_starts.record(start, next - start);
            }
        }
    }

    /// Ends the stretch, if there is one, and returns its size.
    pub fn close(&self, world: &World, heap: &Generations) -> usize {
        self.make_walkable(world, heap);
        if self.end.swap(0, Relaxed) == 0 {
            return 0;
        }
        card_table::clean_exactly(heap.old.objects());
        heap.old.used() - self.start.load(Relaxed)
    }
}
