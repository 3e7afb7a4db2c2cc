//! The compactor: slides marked objects down, on one thread or on several, as a list of [`Move`]s says.
//!
//! No object holds its new address. A table has that of the first live word of each block, and counting mark bits gives
//! the rest. So a worker can update the references of a move's objects at any time. If earlier moves still have objects in
//! the way, it copies them once those are done; otherwise one pass does both.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::bitmap::{BLOCK_SIZE, Bitmap};
use super::roots;
use super::scan::{CACHE_LINE, Run, for_each_image_run, for_each_run, move_object, object_at, prefetch};
use super::workers::{self, Patience};
use crate::heap::layout::{compress, expand};
use crate::memory::{Address, MapError, Table};
use crate::method_area::Arena;
use crate::thread::World;

/// The marked objects of `source` go side by side from `destination` on, which is not above them. All objects that start
/// in one block belong to the same move.
pub struct Move {
    pub source: Range<Address>,
    pub destination: Address,
}

/// For each block of the heap, the reference that its first live word would become.
pub struct Forwarding(Table<AtomicU32>);

impl Forwarding {
    pub fn new(heap: Range<Address>) -> Result<Forwarding, MapError> {
        Table::new("forwarding table", (heap.end - heap.start) / BLOCK_SIZE).map(Forwarding)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// The marked objects in a range that starts with one of them or with a gap, each with its size.
#[inline(always)]
fn marked(live: &Bitmap, range: Range<Address>) -> impl Iterator<Item = (Address, usize)> {
    let mut next = live.find(range.clone(), true);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let object = Some(next).filter(|&object| object < range.end)?;
            let size = object_at(object).size();
            next = live.find(object + size..range.end, true);
            prefetch(next);
            prefetch(next + 2 * CACHE_LINE);
            Some((object, size))
        },
    )
}

/// The first place from the start of a block, `at`, where a move may end. No marked object reaches across `from`.
pub fn boundary(live: &Bitmap, from: impl FnOnce() -> Address, at: Address) -> Address {
    let last = live.get(at).then(|| marked(live, from()..at).last()).flatten();
    last.map_or(at, |(object, size)| at.max(object + size))
}

/// The longest start of `source` that can be a move into `room` bytes, and its size.
pub fn fitting(live: &Bitmap, source: Range<Address>, room: usize) -> (Range<Address>, usize) {
    let size = live.count(source.clone());
    if size <= room {
        return (source, size);
    }
    let (mut fits, mut total, mut block) = ((source.start..source.start, 0), 0, None);
    for (object, size) in marked(live, source.clone()) {
        if block.replace(object.0 / BLOCK_SIZE) != block {
            fits = (source.start..object, total);
        }
        total += size;
        if total > room {
            break;
        }
    }
    fits
}

pub struct Compactor<'a> {
    live: &'a Bitmap,
    forwarding: &'a [AtomicU32],
    moves: &'a [Move],
    /// Objects below this stay.
    first_moved: Address,
    threads: usize,
}

impl<'a> Compactor<'a> {
    /// The moves are in the order of their sources, and hold every marked object from the first on.
    pub fn new(live: &'a Bitmap, forwarding: &'a mut Forwarding, moves: &'a [Move], threads: usize) -> Compactor<'a> {
        let forwarding = &forwarding.0[..];
        workers::for_each(threads, moves.len(), |index| {
            let Move { source, destination } = &moves[index];
            let end = moves.get(index + 1).map_or(usize::MAX, |next| live.locate(next.source.start).0);
            let mut next = compress(*destination) - live.rank_in_block(source.start).1;
            for block in live.blocks_of(source).take_while(|&block| block < end) {
                forwarding[block].store(next, Relaxed);
                next = next.wrapping_add(live.block(block).count_ones());
            }
        });
        let first_moved = moves.first().map_or(Address(usize::MAX), |first| first.source.start);
        Compactor { live, forwarding, moves, first_moved, threads }
    }

    /// The new address of a marked object; null stays null.
    #[inline(always)]
    fn destination(&self, object: Address) -> Address {
        if object < self.first_moved {
            return object;
        }
        let (block, rank) = self.live.rank_in_block(object);
        expand(self.forwarding[block].load(Relaxed) + rank)
    }

    /// Updates everything outside the heap. Marking has cleared the weak roots of dead objects, and the dead arenas
    /// must be gone.
    pub fn update_roots(&self, world: &World) {
        let destination = |object| self.destination(object);
        roots::for_each_strong(world, &mut |cell| roots::update(cell, destination));
        Arena::all().flat_map(Arena::roots).for_each(|root| roots::update(root.cell(), destination));
        for_each_image_run(|run| self.update(run, |_, _| ()));
        roots::sweep_weak(false, destination);
    }

    /// Updates slots, and tells `remember` the address and new content of each that leads into a move.
    #[inline(always)]
    pub fn update(&self, run: Run, remember: impl Fn(Address, Address)) {
        for slot in run.filter(|slot| slot.load() >= self.first_moved) {
            let destination = self.destination(slot.load());
            slot.store(destination);
            remember(slot.address(), destination);
        }
    }

    /// Updates and moves the objects. `placed` learns each one's new address and size, and `remember` new addresses too.
    pub fn move_objects(&self, placed: impl Fn(Address, usize) + Sync, remember: impl Fn(Address, Address) + Sync) {
        let done: Vec<AtomicBool> = self.moves.iter().map(|_| AtomicBool::new(false)).collect();
        workers::for_each(self.threads, self.moves.len(), |index| {
            let Move { source, destination } = &self.moves[index];
            let first_in_way = self.moves.partition_point(|other| other.source.end <= *destination);
            let is_clear_to = |end: Address| {
                let mut in_way = (first_in_way..index).take_while(|&other| self.moves[other].source.start < end);
                in_way.all(|other| done[other].load(Acquire))
            };
            let (is_clear, mut end) = (is_clear_to(*destination + (source.end - source.start)), *destination);
            for (object, size) in marked(self.live, source.clone()) {
                let distance = object - end;
                for_each_run(
                    object_at(object),
                    #[inline(always)]
                    |run| self.update(run, |slot, target| remember(slot - distance, target)),
                );
                if is_clear && distance > 0 {
                    move_object(object, end, size);
                }
                placed(end, size);
                end = end + size;
            }
            if !is_clear {
                let mut patience = Patience::default();
                while !is_clear_to(end) {
                    patience.wait();
                }
                self.copy(source.clone(), *destination);
            }
            done[index].store(true, Release);
        });
    }

    /// Neighbouring objects go in one piece.
    fn copy(&self, mut source: Range<Address>, mut destination: Address) {
        while let start = self.live.find(source.clone(), true)
            && start < source.end
        {
            source.start = self.live.find(start..source.end, false);
            if start != destination {
                move_object(start, destination, source.start - start);
            }
            destination = destination + (source.start - start);
        }
    }
}
