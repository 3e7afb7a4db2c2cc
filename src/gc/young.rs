//! The minor collection of the generations: evacuates Eden and the occupied survivor space into the other one and the old
//! generation. On one thread it is Serial's, and on several ParNew or Parallel Scavenge.

use std::ops::Range;

use super::cards::Cards;
use super::filler;
use super::generational::OldGeneration;
use super::references::Discovery;
use super::scan::{Run, Slot, for_each_old_run};
use super::scavenger::{self, Evacuation, Scavenged, Target};
use crate::heap::{Generations, card_table};
use crate::memory::Address;
use crate::thread::World;

/// Where the old generation may refer to the young one.
pub enum Remembered {
    Cards(Cards),
    Slots(Vec<Vec<Slot>>),
}

#[derive(Clone, Copy)]
struct Young<'a> {
    heap: &'a Generations,
    start: Address,
    old: &'a dyn OldGeneration,
    remembered: &'a Remembered,
}

/// The other survivor space must be empty. Eden and the occupied one keep their tops.
pub fn scavenge(
    world: &World,
    heap: &Generations,
    old: &dyn OldGeneration,
    threads: usize,
    tenuring_threshold: u32,
    discovery: Discovery,
) -> Scavenged {
    heap.old.sample_next_page();
    // The cards are all cleaned first, since promotion dirties some anew.
    let remembered = &old.remembered(card_table::take_dirty(heap.old.objects()), threads);
    let plan = Young { heap, start: heap.eden.start(), old, remembered };
    let scavenged = scavenger::scavenge(world, plan, threads, tenuring_threshold, discovery);
    old.scavenged(threads);
    // The top may have passed the end.
    heap.old.resize(heap.old.capacity());
    scavenged
}

impl Evacuation for Young<'_> {
    #[inline(always)]
    fn collects(&self, object: Address) -> bool {
        object >= self.start
    }

    #[inline(always)]
    fn is_young(&self, object: Address) -> bool {
        object >= self.start
    }

    fn take(&mut self, target: Target, least: usize, most: usize) -> Option<Range<Address>> {
        let to = self.heap.survivor_to();
        if target == Target::Survivor { to.lend(least, most, to.end()) } else { self.old.lend(least, most) }
    }

    fn give_back(&mut self, target: Target, unused: Range<Address>) {
        if target == Target::Old {
            self.old.take_back(unused);
        } else if !self.heap.survivor_to().take_back(&unused) {
            filler::fill(unused);
        }
    }

    #[inline(always)]
    fn promoted(&mut self, copy: Address, size: usize) {
        self.heap.old_starts.record(copy, size);
    }

    #[inline(always)]
    fn remember(&mut self, slot: Slot, object: Address) {
        if slot.address() < self.start && object >= self.start {
            card_table::dirty(slot.address());
        }
    }

    fn remembered_parts(&self) -> usize {
        match self.remembered {
            Remembered::Cards(cards) => cards.parts(),
            Remembered::Slots(parts) => parts.len(),
        }
    }

    #[expect(clippy::redundant_closure, reason = "a call through `&mut` is not inlined")]
    #[inline(always)]
    fn scan_remembered(&self, part: usize, mut visit: impl FnMut(Run)) {
        match self.remembered {
            Remembered::Cards(cards) => {
                for range in cards.ranges(part) {
                    for_each_old_run(
                        range,
                        #[inline(always)]
                        |run| visit(run),
                    );
                }
            }
            Remembered::Slots(parts) => parts[part].iter().for_each(|&slot| visit(slot.into())),
        }
    }
}
