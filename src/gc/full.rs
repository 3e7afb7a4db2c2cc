//! The full collection of the generations: marks the whole heap, and compacts it into the old generation and then, if that
//! is full, the young spaces. On one thread it is Serial Old, and on several Parallel Old.
//!
//! The *dense prefix* of the old generation, up to the first dead word, stays where it is, and only those of its regions
//! that refer past it are read at all.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::bitmap::Bitmap;
use super::compactor::{self, Compactor, Forwarding, Move};
use super::marker::{self, Scope};
use super::pause::PhaseClock;
use super::references::Discovery;
use super::scan::{Slot, for_each_old_run};
use super::{dead_wood, workers};
use crate::events::Phases;
use crate::heap::{Generations, Object, card_table};
use crate::memory::{Address, KB, MapError, Table};
use crate::thread::World;

const REGION_SIZE: usize = 16 * KB;
/// A move stays in the second-level cache between being updated and being copied.
const MOVE_SIZE: usize = 128 * KB;
const NEARBY: usize = 8 * KB;

pub struct MarkCompact {
    heap: &'static Generations,
    live: Bitmap,
    /// For each region of the heap, the number of the highest region that it refers to, counted from address zero.
    reaches: Table<AtomicU32>,
    forwarding: Forwarding,
}

#[derive(Clone, Copy)]
struct WholeHeap<'a> {
    /// Below this lie only null and the image.
    start: Address,
    live: &'a Bitmap,
    reaches: &'a [AtomicU32],
}

impl WholeHeap<'_> {
    #[inline(always)]
    fn note_reach(&self, place: Address, region: u32) {
        let highest = &self.reaches[(place - self.start) / REGION_SIZE];
        if highest.load(Relaxed) < region {
            highest.fetch_max(region, Relaxed);
        }
    }
}

impl Scope for WholeHeap<'_> {
    #[inline(always)]
    fn bitmap(&self) -> &Bitmap {
        self.live
    }

    #[inline(always)]
    fn covers(&self, object: Address) -> bool {
        object >= self.start
    }

    #[inline(always)]
    fn saw(&self, slot: Slot, object: Address) {
        self.note_reach(slot.address(), (object.0 / REGION_SIZE) as u32);
    }

    fn saw_reference(&self, reference: Object) {
        self.note_reach(reference.address(), u32::MAX);
        self.note_reach(reference.address() + (reference.size() - 1), u32::MAX);
    }
}

impl MarkCompact {
    pub fn new(heap: &'static Generations) -> Result<MarkCompact, MapError> {
        let extent = heap.extent();
        let reaches = Table::new("region table", (extent.end - extent.start) / REGION_SIZE)?;
        Ok(MarkCompact { heap, live: Bitmap::new(extent.clone())?, reaches, forwarding: Forwarding::new(extent)? })
    }

    pub fn collect(&mut self, world: &World, threads: usize, discovery: Discovery, leaves_dead_wood: bool) -> Phases {
        let (heap, mut clock) = (self.heap, PhaseClock::start());
        heap.spaces().iter().for_each(|space| self.live.prepare(space.objects()));
        let scope = WholeHeap { start: heap.old.start(), live: &self.live, reaches: &self.reaches };
        marker::mark_in_pause(world, scope, threads, discovery);
        clock.end("Mark live objects");

        if leaves_dead_wood {
            dead_wood::fill_bottom(heap, &self.live);
        }
        let dense_end = self.live.find(heap.old.objects(), false);
        let (moves, tops) = self.plan(dense_end);
        let regions = self.regions_reaching(dense_end);
        let compactor = Compactor::new(&self.live, &mut self.forwarding, &moves, threads);
        clock.end("Compute new object addresses");

        compactor.update_roots(world);
        card_table::clean_exactly(heap.old.objects());
        let young_start = heap.eden.start();
        let remember = |slot, object| {
            if object >= young_start {
                card_table::dirty(slot);
            }
        };
        workers::for_each(threads, regions.len(), |index| {
            for_each_old_run(regions[index].clone(), |run| compactor.update(run, remember));
        });
        clock.end("Adjust pointers");

        let record = |object, size| {
            if object < young_start {
                heap.old_starts.record(object, size);
            }
        };
        compactor.move_objects(record, remember);
        heap.spaces().into_iter().zip(tops).for_each(|(space, top)| space.set_top(top));
        if heap.survivor_from().used() < heap.survivor_to().used() {
            heap.swap_survivors();
        }
        self.live.clear();
        self.reaches.clear();
        self.forwarding.clear();
        clock.end("Move objects");
        clock.phases
    }

    /// The moves, and each space's top after them. At worst an object stays in its own space.
    fn plan(&self, dense_end: Address) -> (Vec<Move>, [Address; 4]) {
        let spaces = self.heap.spaces();
        let (mut moves, mut tops, mut target) = (Vec::new(), spaces.map(|space| space.start().max(dense_end)), 0);
        for space in spaces {
            let mut rest = space.start().max(dense_end)..space.top();
            while !rest.is_empty() {
                let chunk = rest.start..self.end_of_chunk(&rest);
                let room = spaces[target].max_capacity() - (tops[target] - spaces[target].start());
                let (source, size) = compactor::fitting(&self.live, chunk.clone(), room);
                rest.start = source.end;
                moves.extend((size > 0).then_some(Move { source, destination: tops[target] }));
                tops[target] = tops[target] + size;
                target += usize::from(rest.start < chunk.end);
            }
        }
        (moves, tops)
    }

    /// Only the old generation has a table of starts. In the young one, a gap nearby saves walking the whole chunk.
    fn end_of_chunk(&self, rest: &Range<Address>) -> Address {
        let at = Address((rest.start.0 + 1).next_multiple_of(MOVE_SIZE));
        if at >= rest.end {
            return rest.end;
        }
        let from = || match self.live.find(rest.start.max(at - NEARBY)..at, false) {
            _ if at < self.heap.eden.start() => self.heap.old_starts.covering(at),
            gap if gap < at => gap,
            _ => rest.start,
        };
        compactor::boundary(&self.live, from, at)
    }

    /// The parts of the heap below `boundary` that may refer to an object at or above it.
    fn regions_reaching(&self, boundary: Address) -> Vec<Range<Address>> {
        let regions = (self.heap.old.start().0..boundary.0).step_by(REGION_SIZE).map(Address).zip(&*self.reaches);
        let reaching = regions.filter(|(_, highest)| highest.load(Relaxed) as usize >= boundary.0 / REGION_SIZE);
        reaching.map(|(start, _)| start..boundary.min(start + REGION_SIZE)).collect()
    }
}
