//! The compactor: slides the marked objects down, in order, into the old generation and then the young spaces.
//!
//! No object holds its new address. An object's *rank* is the number of live bytes below it: a table gives that for the
//! start of its block, and counting mark bits gives the rest. The rank gives the address, so a single pass can both
//! update an object's references and move it.
//!
//! The *dense prefix* of the old generation, up to the first dead word, stays where it is, and only those of its regions
//! that refer past it are read at all.

use std::ops::Range;

use super::bitmap::BLOCK_SIZE;
use super::marker::Marks;
use super::roots;
use super::scan::{
    CACHE_LINE, Run, for_each_image_run, for_each_old_run, for_each_run, move_object, object_at, prefetch,
};
use crate::heap::layout::OBJECT_ALIGNMENT;
use crate::heap::{Generations, card_table};
use crate::memory::{Address, MapError, Table};
use crate::method_area::Arena;
use crate::thread::World;

/// For each block of the heap, the live words below it.
pub struct Ranks(Table<u32>);

impl Ranks {
    pub fn new(heap: &Generations) -> Result<Ranks, MapError> {
        let extent = heap.extent();
        Table::new("forwarding table", (extent.end - extent.start) / BLOCK_SIZE).map(Ranks)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

pub struct Compactor<'a> {
    heap: &'a Generations,
    marks: &'a Marks,
    ranks: &'a [u32],
    dense_end: Address,
    /// The ranks that go to each of the heap's spaces.
    shares: [Range<usize>; 4],
}

impl<'a> Compactor<'a> {
    /// Decides where each marked object goes.
    pub fn plan(heap: &'a Generations, marks: &'a Marks, Ranks(ranks): &'a mut Ranks) -> Compactor<'a> {
        let mut words = 0;
        for block in heap.spaces().into_iter().flat_map(|space| marks.live.blocks_of(&space.objects())) {
            ranks[block] = words;
            words += marks.live.block(block).count_ones();
        }
        let total = words as usize * OBJECT_ALIGNMENT;
        let dense_end = marks.live.find(heap.old.objects(), false);
        let shares = [0..total, total..total, total..total, total..total];
        let mut compactor = Compactor { heap, marks, ranks, dense_end, shares };
        if total > heap.old.max_capacity() {
            compactor.shares = compactor.divide(total);
        }
        compactor
    }

    /// Shares the objects out when the old generation cannot hold them all. At worst an object stays in its own space.
    fn divide(&self, total: usize) -> [Range<usize>; 4] {
        let spaces = self.heap.spaces();
        let mut starts = [0, total, total, total, total];
        let mut space = 0;
        self.for_each_live(self.heap.eden.start(), |object, size| {
            let rank = self.rank(object);
            while rank + size - starts[space] > spaces[space].max_capacity() {
                space += 1;
                starts[space] = rank;
            }
        });
        std::array::from_fn(|space| starts[space]..starts[space + 1])
    }

    /// Visits each marked object from `start` on, with its size.
    #[inline(always)]
    fn for_each_live(&self, start: Address, mut visit: impl FnMut(Address, usize)) {
        for space in self.heap.spaces() {
            let top = space.top();
            let mut object = self.marks.live.find(start.max(space.start())..top, true);
            while object < top {
                let size = object_at(object).size();
                let next = self.marks.live.find(object + size..top, true);
                prefetch(next);
                prefetch(next + 2 * CACHE_LINE);
                visit(object, size);
                object = next;
            }
        }
    }

    #[inline(always)]
    fn rank(&self, object: Address) -> usize {
        let (block, bit) = self.marks.live.locate(object);
        let below_in_block = (self.marks.live.block(block) & !(u64::MAX << bit)).count_ones();
        (self.ranks[block] + below_in_block) as usize * OBJECT_ALIGNMENT
    }

    /// The new address of a marked object; null stays null.
    #[inline(always)]
    fn destination(&self, object: Address) -> Address {
        if object < self.dense_end {
            return object;
        }
        let rank = self.rank(object);
        if rank < self.shares[0].end { self.heap.old.start() + rank } else { self.young_destination(rank) }
    }

    #[cold]
    fn young_destination(&self, rank: usize) -> Address {
        let space = self.shares.partition_point(|share| share.end <= rank);
        self.heap.spaces()[space].start() + (rank - self.shares[space].start)
    }

    /// Updates everything outside the heap. Marking has cleared the weak roots of dead objects, and the dead arenas
    /// must be gone.
    pub fn update_roots(&self, world: &World) {
        let destination = |object| self.destination(object);
        roots::for_each_strong(world, &mut |cell| roots::update(cell, destination));
        Arena::all().flat_map(Arena::roots).for_each(|root| roots::update(root.cell(), destination));
        for_each_image_run(|run| self.update(run, 0));
        roots::sweep_weak(false, destination);
    }

    /// Updates and moves the objects, and rebuilds the tables of the old generation.
    pub fn move_objects(self) {
        card_table::clean(self.heap.extent());
        for region in self.marks.regions_reaching(self.dense_end) {
            for_each_old_run(region, |run| self.update(run, 0));
        }
        self.for_each_live(self.dense_end, |object, size| {
            let destination = self.destination(object);
            for_each_run(object_at(object), |run| self.update(run, object - destination));
            move_object(object, destination, size);
            if !self.heap.is_young(destination) {
                self.heap.old_starts.record(destination, size);
            }
        });
        for (space, share) in self.heap.spaces().into_iter().zip(self.shares) {
            space.set_top(space.start() + share.len());
        }
        if self.heap.survivor_from().used() < self.heap.survivor_to().used() {
            self.heap.swap_survivors();
        }
    }

    /// Updates slots that are about to move down by `distance` bytes.
    #[inline(always)]
    fn update(&self, run: Run, distance: usize) {
        for slot in run.filter(|slot| slot.load() >= self.dense_end) {
            let destination = self.destination(slot.load());
            slot.store(destination);
            if self.heap.is_young(destination) {
                card_table::dirty(slot.address() - distance);
            }
        }
    }
}
