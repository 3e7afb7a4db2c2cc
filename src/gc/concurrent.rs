//! Marking the old generation while the program runs, by *incremental update*, with the card table as the only barrier.
//!
//! The program may store an unmarked object in one that was scanned already, but that dirties a card. Minor collections
//! clean cards, so they first copy the dirty ones to the *modified* set, whose marked objects are scanned again: most of
//! them concurrently, in *precleaning*, and the rest in the *remark* pause, with the roots and the cards that are still dirty.
//!
//! Young objects move, so only the remark traces through them. An object that is promoted meanwhile is marked at once,
//! and its cards count as modified.
//!
//! A cycle has a thread of its own, which holds off pauses except while it polls. So its work never overlaps a pause, and
//! a full collection can abort the cycle between any two of its steps.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::Mutex;

use super::bitmap::Bitmap;
use super::cards::Cards;
use super::collector::{self, Extent};
use super::marker::{Marker, Scope};
use super::pause::{self, PhaseClock};
use super::scan::{for_each_strong_run, object_at};
use super::{unloading, workers};
use crate::events::Phases;
use crate::flags::flags;
use crate::heap::card_table::CARD_SIZE;
use crate::memory::{Address, MapError};
use crate::thread::{Thread, World, is_stop_wanted};

/// Precleaning gives up after this many passes, if the program modifies cards as fast as they are scanned.
const MOST_PASSES: usize = 6;
/// The cards that are scanned between two polls.
const CARDS_PER_STEP: usize = 1024;

pub struct Cycle {
    /// The marks, which last until the cycle's thread ends.
    pub live: Bitmap,
    has_thread: AtomicBool,
    /// Present from the start to the remark.
    marking: Mutex<Option<Marking>>,
}

struct Marking {
    marker: Marker,
    modified: CardSet,
    is_precleaning: bool,
}

/// A bit for each card of the address space, as far as any is set.
#[derive(Default)]
struct CardSet(Vec<u64>);

impl CardSet {
    const BITS: usize = u64::BITS as usize;

    fn insert(&mut self, range: &Range<Address>) {
        let cards = range.start.0 / CARD_SIZE..range.end.0.div_ceil(CARD_SIZE);
        self.0.resize(self.0.len().max(cards.end.div_ceil(Self::BITS)), 0);
        cards.for_each(|card| self.0[card / Self::BITS] |= 1 << (card % Self::BITS));
    }

    /// Removes about `most` cards from the word `next` on, and advances it.
    fn take(&mut self, next: &mut usize, most: usize) -> Vec<Range<Address>> {
        let mut ranges = Vec::new();
        while ranges.len() < most
            && let Some(word) = self.0.get_mut(*next)
        {
            while *word != 0 {
                let start = Address((*next * Self::BITS + word.trailing_zeros() as usize) * CARD_SIZE);
                ranges.push(start..start + CARD_SIZE);
                *word &= *word - 1;
            }
            *next += 1;
        }
        ranges
    }
}

impl Cycle {
    pub fn new(heap: Range<Address>) -> Result<Cycle, MapError> {
        Ok(Cycle { live: Bitmap::new(heap)?, has_thread: AtomicBool::new(false), marking: Mutex::new(None) })
    }

    /// Whether the last cycle is over, so that another may start.
    pub fn is_idle(&self) -> bool {
        !self.has_thread.load(Acquire)
    }

    /// Whether a cycle is between its start and its remark.
    pub fn is_marking(&self) -> bool {
        self.marking.lock().is_some()
    }

    /// The initial mark, directly after a minor collection. `survivors` are all young objects, side by side. `rest` runs
    /// on the cycle's thread after the pause. If no thread can be made, there is no cycle.
    pub fn start(
        &'static self,
        world: &World,
        old: impl Scope,
        survivors: impl IntoIterator<Item = Range<Address>>,
        rest: impl FnOnce(&mut Thread) + Send + 'static,
    ) {
        let mut marker = Marker::new(pause::discovery(Extent::Whole));
        marker.add_roots(world, old);
        for mut objects in survivors {
            while !objects.is_empty() {
                let object = object_at(objects.start);
                for_each_strong_run(object, |run| run.for_each(|slot| marker.add(old, slot.load())));
                objects.start = objects.start + object.size();
            }
        }
        let has_thread = workers::spawn_concurrent("GC Marker", |thread| {
            rest(thread);
            thread.blocked(|| self.live.clear());
            self.has_thread.store(false, Release);
        });
        self.has_thread.store(has_thread, Relaxed);
        *self.marking.lock() =
            has_thread.then(|| Marking { marker, modified: CardSet::default(), is_precleaning: false });
    }

    /// Must follow a minor collection that has cleaned these cards and promoted these runs of objects.
    /// This bounds the marker's work however busy the program is: the promoted objects count as live, and once
    /// precleaning has begun, each pause scans its own cards.
    pub fn keep_up(
        &self,
        old: impl Scope,
        threads: usize,
        mut dirty: Vec<Range<Address>>,
        promoted: Vec<Range<Address>>,
    ) {
        let Some(marking) = &mut *self.marking.lock() else { return };
        for Range { start, end } in promoted {
            self.live.set_range(start, end - start);
            dirty.push(start - start.0 % CARD_SIZE..end);
        }
        if marking.is_precleaning {
            marking.marker.rescan(old, threads, &Cards::new(dirty));
        } else {
            dirty.iter().for_each(|range| marking.modified.insert(range));
        }
    }

    /// For a full collection.
    pub fn abort(&self) {
        *self.marking.lock() = None;
    }

    /// Marks all that has been found so far. `None` means that the cycle was aborted.
    pub fn mark(&self, thread: &mut Thread, old: impl Scope) -> Option<()> {
        while !self.marking.lock().as_mut()?.marker.trace(old, flags().concurrent_threads(), is_stop_wanted) {
            thread.poll();
        }
        Some(())
    }

    /// Scans the modified cards until there are none. `None` means that the cycle was aborted.
    pub fn preclean(&self, thread: &mut Thread, old: impl Scope) -> Option<()> {
        self.marking.lock().as_mut()?.is_precleaning = true;
        for _ in 0..MOST_PASSES {
            let (mut next, pauses) = (0, pause::count());
            while self.marking.lock().as_mut()?.rescan(old, 1, &mut next, CARDS_PER_STEP) {
                thread.poll();
            }
            self.mark(thread, old)?;
            if pause::count() == pauses {
                break;
            }
        }
        Some(())
    }

    /// Completes the marks, settles references and unloads classes. `whole` covers young objects too, and `dirty` are the
    /// old generation's dirty cards. The cycle must still be marking.
    pub fn remark(&self, world: &World, whole: impl Scope, threads: usize, dirty: &[Range<Address>]) -> Phases {
        let mut clock = PhaseClock::start();
        let mut marking = self.marking.lock().take().expect("the caller has checked");
        dirty.iter().for_each(|range| marking.modified.insert(range));
        marking.marker.add_roots(world, whole);
        marking.rescan(whole, threads, &mut 0, usize::MAX);
        marking.marker.trace(whole, threads, || false);
        clock.end("Rescan");
        marking.marker.finish(world, whole, 1);
        clock.end("Process weak references");
        unloading::unload_dead_arenas(world);
        collector::reset_metaspace_threshold(0);
        clock.end("Unload classes");
        clock.phases
    }
}

impl Marking {
    /// Returns whether there were any cards.
    fn rescan(&mut self, scope: impl Scope, threads: usize, next: &mut usize, most: usize) -> bool {
        let cards = Cards::new(self.modified.take(next, most));
        self.marker.rescan(scope, threads, &cards);
        cards.parts() > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modified_cards_come_out_once_and_in_order() {
        let card = |index: usize| Address(index * CARD_SIZE);
        let mut set = CardSet::default();
        for range in [card(200)..card(201), card(63)..card(64) + 8, card(63)..card(64)] {
            set.insert(&range);
        }
        let mut next = 0;
        assert_eq!(set.take(&mut next, 2), [card(63)..card(64), card(64)..card(65)]);
        assert_eq!(set.take(&mut next, 2), vec![card(200)..card(201); 1]);
        assert_eq!(set.take(&mut 0, usize::MAX), []);
    }
}
