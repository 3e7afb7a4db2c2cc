//! The young or mixed pause: copies what is alive in the collection set to other regions, and frees the set.
//!
//! Humongous objects are never copied. They start young, so that the next pause frees those that are dead. An array of
//! primitives gets a few such chances, and a very long one of references none.
//!
//! If free regions run out, evacuation *fails*: the objects that are left stay where they are, and their regions turn old.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use parking_lot::Mutex;

use super::State;
use super::allocator::Allocator;
use super::candidates::{Card, Taken};
use super::cycle::Stage;
use super::policy::{self, Sample};
use crate::events::{Kind, Work};
use crate::flags::flags;
use crate::gc::cards::Cards;
use crate::gc::collector::Extent;
use crate::gc::filler;
use crate::gc::pause::{self, Pause};
use crate::gc::scan::{Run, Slot, object_at};
use crate::gc::scavenger::{self, Evacuation, Scavenged, Target};
use crate::heap::card_table::{self, CARD_SIZE};
use crate::heap::layout::{AGE_MASK, AGE_SHIFT};
use crate::heap::{Object, Region, Regions, Role};
use crate::memory::{Address, MB};
use crate::method_area::Shape;
use crate::thread::World;

/// The age at which a humongous array of primitives turns old. Until then the cards that refer to it stay dirty.
const HUMONGOUS_TENURING_AGE: u8 = 4;
/// A larger object with references would take too long to scan in a pause.
const LARGEST_YOUNG_WITH_REFERENCES: usize = 4 * MB;

#[derive(Clone)]
struct CollectionSet<'a> {
    state: &'a State,
    regions: &'a Regions,
    /// By region.
    is_collected: &'a [bool],
    has_old: bool,
    has_candidates: bool,
    survivors: &'a Allocator,
    cards: &'a Cards,
    /// The cards that have changed their remembered set: this worker's, and those of all who have finished.
    moved: Vec<Card>,
    all_moved: &'a Mutex<Vec<Card>>,
}

impl CollectionSet<'_> {
    fn allocator(&self, target: Target) -> &Allocator {
        if target == Target::Survivor { self.survivors } else { &self.state.old }
    }
}

impl Evacuation for CollectionSet<'_> {
    #[inline(always)]
    fn collects(&self, object: Address) -> bool {
        self.is_collected[self.regions.containing(object).0]
    }

    #[inline(always)]
    fn is_young(&self, object: Address) -> bool {
        self.regions.role_at(object).is_young()
    }

    fn collects_old(&self) -> bool {
        self.has_old
    }

    fn take(&mut self, target: Target, least: usize, most: usize) -> Option<Range<Address>> {
        self.allocator(target).take(least, most)
    }

    fn give_back(&mut self, _: Target, unused: Range<Address>) {
        if !self.regions.give_back(&unused) {
            filler::fill_old(unused);
        }
    }

    #[inline(always)]
    fn promoted(&mut self, copy: Address, size: usize) {
        self.state.heap.old_starts.record(copy, size);
    }

    #[inline(always)]
    fn remember(&mut self, slot: Slot, object: Address) {
        if !self.is_young(slot.address()) && self.is_young(object) {
            card_table::dirty(slot.address());
        }
    }

    #[inline(always)]
    fn pass_over(&mut self, slot: Slot, object: Address) {
        if self.has_candidates {
            self.state.candidates.note(slot.address(), object, &mut self.moved);
        }
    }

    fn remembered_parts(&self) -> usize {
        self.cards.parts()
    }

    #[inline(always)]
    fn scan_remembered(&self, part: usize, mut visit: impl FnMut(Run)) {
        self.cards.ranges(part).for_each(|range| self.state.for_each_live_run(range, &mut visit));
    }

    fn finish(self) {
        self.all_moved.lock().extend(self.moved);
    }
}

fn has_references(object: Object) -> bool {
    object.class().shape != Shape::PrimitiveArray
}

impl State {
    /// The size of the regions that the program has taken since the last pause.
    fn allocated(&self) -> usize {
        self.size_of(Role::is_young).saturating_sub(self.young_after_pause)
    }

    pub(super) fn evacuate(&mut self, pause: &Pause, kind: Kind, threads: usize) -> Work {
        let (started, regions, allocated) = (Instant::now(), self.regions, self.allocated());
        self.tenure_humongous_with_references(LARGEST_YOUNG_WITH_REFERENCES);
        let (most_work, most_live) = self.policy.old_allowance(allocated, self.size_of(|role| role == Role::Free));
        let old = if kind == Kind::Mixed { self.candidates.take(most_work, most_live) } else { Taken::default() };
        let collected: Vec<_> = regions.having(Role::is_young).chain(old.regions.iter().copied()).collect();
        collected.iter().for_each(|region| self.is_collected[region.0] = true);

        // The cards are all cleaned first, since promotion dirties some anew.
        let staying = regions.having(Role::is_old).filter(|region| !self.is_collected[region.0]);
        let dirty: Vec<_> = staying.flat_map(|region| card_table::take_dirty(regions.objects(region))).collect();
        let cards = dirty.iter().map(|range| (range.end - range.start).div_ceil(CARD_SIZE)).sum();
        let old_before = self.cycle.is_marking().then(|| self.objects_of(|role| role == Role::Old));

        let mut scavenged = self.scavenge(pause.world, threads, &dirty, !old.regions.is_empty());
        let has_failed = self.keep_in_place(&mut scavenged.self_forwarded);
        for region in collected {
            if std::mem::take(&mut self.is_collected[region.0]) {
                self.free(region);
            }
        }
        if let Some(before) = old_before {
            self.keep_marker_up(threads, dirty, &before);
        }

        let time = started.elapsed();
        self.young_after_pause = self.size_of(Role::is_young);
        self.progress.growth += scavenged.promoted;
        self.progress.started += time;
        self.stage = match self.stage {
            Stage::Rebuilt => Stage::Mixed,
            Stage::Mixed if self.candidates.is_empty() => Stage::Idle,
            stage => stage,
        };
        if has_failed {
            return Work::PromotionFailed;
        }
        let copied = scavenged.promoted + scavenged.bytes_by_age.iter().sum::<usize>();
        let (survived, work) = (copied.saturating_sub(old.live), policy::work(copied, cards));
        let (young_work, old_work) = (work.saturating_sub(old.work), old.work);
        self.staffing.record(threads, time, work);
        self.policy.record(&Sample { time, running: pause.running, allocated, survived, young_work, old_work });
        let survivor_size = self.policy.survivor_regions() * regions.size();
        let tenuring = scavenged.tenuring(survivor_size * flags().target_survivor_ratio as usize / 100);
        self.tenuring_threshold = tenuring.threshold;
        Work::Minor(tenuring)
    }

    fn scavenge(&mut self, world: &World, threads: usize, dirty: &[Range<Address>], has_old: bool) -> Scavenged {
        let all_moved = Mutex::default();
        let set = CollectionSet {
            state: self,
            regions: self.regions,
            is_collected: &self.is_collected,
            has_old,
            has_candidates: !self.candidates.is_empty(),
            survivors: &Allocator::new(self.regions, Role::Survivor, self.policy.survivor_regions()),
            cards: &Cards::new(dirty.iter().cloned()),
            moved: Vec::new(),
            all_moved: &all_moved,
        };
        let discovery = pause::discovery(Extent::Young);
        let scavenged = scavenger::scavenge(world, set, threads, self.tenuring_threshold, discovery);
        self.candidates.file(all_moved.into_inner());
        scavenged
    }

    pub(super) fn free(&self, region: Region) {
        if flags().stress_gc != 0 {
            self.regions.poison(region);
        }
        self.regions.free(region);
    }

    /// Takes the regions of objects that were not copied out of the collection set. Returns whether evacuation failed.
    fn keep_in_place(&mut self, objects: &mut [Address]) -> bool {
        let (regions, mut has_failed) = (self.regions, false);
        objects.sort_unstable();
        for objects in objects.chunk_by(|&one, &other| regions.containing(one) == regions.containing(other)) {
            let region = regions.containing(objects[0]);
            regions.with_tail(region).for_each(|region| self.is_collected[region.0] = false);
            if regions.role(region) != Role::YoungHumongous {
                self.make_old(region, objects);
                has_failed = true;
                continue;
            }
            let object = object_at(objects[0]);
            let age = (object.flags().fetch_add(1 << AGE_SHIFT, Relaxed) & AGE_MASK) >> AGE_SHIFT;
            if has_references(object) {
                object.remember_all_fields();
            }
            if has_references(object) || age + 1 == HUMONGOUS_TENURING_AGE {
                self.tenure_humongous(region);
            }
        }
        has_failed
    }

    /// Makes an old region of one in which only these objects are left. Their cards are dirty, so that the next pause
    /// learns what they refer to.
    fn make_old(&mut self, region: Region, objects: &[Address]) {
        let mut top = self.regions.bottom(region);
        self.regions.clean_cards(region);
        for &object in objects {
            if top < object {
                filler::fill_old(top..object);
            }
            let size = object_at(object).size();
            self.heap.old_starts.record(object, size);
            object_at(object).remember_all_fields();
            top = object + size;
        }
        self.regions.reassign(region, Role::Old, top - self.regions.bottom(region));
        self.progress.growth += self.regions.size();
    }

    /// Tenures those above a size. They are new, so their cards are dirty wherever they hold anything.
    pub(super) fn tenure_humongous_with_references(&mut self, largest_young: usize) {
        let regions = self.regions;
        for region in regions.having(|role| role == Role::YoungHumongous) {
            let object = object_at(regions.bottom(region));
            if has_references(object) && object.size() > largest_young {
                self.tenure_humongous(region);
            }
        }
    }

    fn tenure_humongous(&mut self, first: Region) {
        let object = self.regions.bottom(first);
        let size = object_at(object).size();
        self.heap.old_starts.record(object, size);
        self.regions.hold_humongous(object, size);
        self.progress.growth += size;
    }
}
