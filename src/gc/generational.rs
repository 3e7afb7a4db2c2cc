//! The Serial collector: one thread scavenges the young generation, or marks and compacts the whole heap.
//!
//! A minor collection runs only under the *promotion guarantee*: the old generation has room for everything young, or at
//! least for what is usually promoted. A full one follows in the same pause if the guarantee fails, if promotion does, or
//! if the old generation had to grow.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::allocation::take_with_buffer;
use super::collector::{Collector, Extent, occupancy};
use super::compactor::{Compactor, Ranks};
use super::marker::{self, Marks};
use super::pause::{self, Pause, PhaseClock};
use super::sizing::{self, Sizing};
use super::{dead_wood, scavenger, unloading, verifier};
use crate::events::{Cause, Kind, Tenuring, Usage, Work, uptime};
use crate::flags::flags;
use crate::heap::{Bounds, Generations, SPACE_GRAIN, Tlab};
use crate::memory::{Address, MapError};
use crate::thread::World;

/// A decaying average, padded by three times the average deviation from it.
#[derive(Default)]
struct PaddedAverage {
    samples: u32,
    mean: f64,
    deviation: f64,
}

impl PaddedAverage {
    fn sample(&mut self, value: usize) {
        self.samples = self.samples.saturating_add(1);
        let weight = (1.0 / f64::from(self.samples)).max(0.1);
        self.mean += weight * (value as f64 - self.mean);
        self.deviation += weight * ((value as f64 - self.mean).abs() - self.deviation);
    }

    fn padded(&self) -> usize {
        (self.mean + 3.0 * self.deviation) as usize
    }
}

pub struct Generational {
    heap: &'static Generations,
    /// The last pause left objects in Eden, so that trying a minor collection is pointless.
    is_tight: AtomicBool,
    state: Mutex<State>,
}

struct State {
    heap: &'static Generations,
    sizing: Sizing,
    marks: Marks,
    ranks: Ranks,
    tenuring_threshold: u32,
    promoted: PaddedAverage,
}

impl Generational {
    pub fn new(heap: &'static Generations) -> Result<Generational, MapError> {
        let state = State {
            heap,
            sizing: Sizing::new(heap),
            marks: Marks::new(heap)?,
            ranks: Ranks::new(heap)?,
            tenuring_threshold: flags().max_tenuring_threshold,
            promoted: PaddedAverage::default(),
        };
        Ok(Generational { heap, is_tight: AtomicBool::new(false), state: Mutex::new(state) })
    }

    /// Whether an object of this size is pretenured, or is too large for Eden.
    fn belongs_in_old(&self, size: usize) -> bool {
        (1..=size).contains(&flags().pretenure_size_threshold) || size > self.heap.eden.capacity()
    }
}

impl Collector for Generational {
    fn pools(&self) -> [Usage; 3] {
        sizing::pools(self.heap)
    }

    fn pool_bounds(&self) -> [Bounds; 3] {
        let sizes = &self.heap.sizes;
        let Bounds { initial, max } = sizes.young;
        let eden = Bounds { initial: sizes.eden(initial), max: sizes.eden(max) };
        [eden, Bounds { initial: sizes.survivor(initial), max: sizes.survivor(max) }, sizes.old]
    }

    fn take_free(&self, tlab: &Tlab, size: usize) -> Option<Address> {
        let eden = &self.heap.eden;
        let object = if self.belongs_in_old(size) {
            self.heap.allocate_old(size).inspect(|_| tlab.count(size))
        } else {
            take_with_buffer(tlab, size, eden.top(), |least, most| eden.allocate(least, most))
        };
        // Otherwise a full collection would run for each of the last objects that fit.
        let among_survivors = || self.heap.survivor_from().allocate(size, size).inspect(|_| tlab.count(size));
        object.or_else(|| Some(self.is_tight.load(Relaxed).then(among_survivors)??.start))
    }

    fn first_extent(&self, size: usize) -> Extent {
        if self.belongs_in_old(size) { Extent::Whole } else { Extent::Young }
    }

    fn collect(&self, pause: &mut Pause, extent: Extent, cause: Cause) {
        let mut state = self.state.lock();
        let mut needs_full = extent != Extent::Young || self.is_tight.load(Relaxed);
        if !needs_full {
            let old_capacity = self.heap.old.capacity();
            let minor = pause.measure(Kind::Young, cause, 1, |pause| state.collect_young(pause));
            needs_full = !matches!(minor.work, Work::Minor(_)) || self.heap.old.capacity() > old_capacity;
        }
        if needs_full {
            pause.measure(Kind::Full, cause, 1, |pause| state.collect_whole(pause.world, extent, cause));
        }
        if cause == Cause::Explicit {
            state.sizing.release_unused();
        }
        self.is_tight.store(self.heap.eden.used() > 0, Relaxed);
    }

    fn allocate_anywhere(&self, _: &World, size: usize) -> Option<Address> {
        let Generations { old, eden, .. } = self.heap;
        self.state.lock().sizing.expect_objects_of(size);
        if old.used() + size <= old.max_capacity() {
            old.resize(old.capacity().max((old.used() + size).next_multiple_of(SPACE_GRAIN)));
            return self.heap.allocate_old(size);
        }
        if eden.used() + size <= eden.max_capacity() {
            eden.resize(eden.max_capacity());
        }
        [eden, self.heap.survivor_from()].iter().find_map(|space| Some(space.allocate(size, size)?.start))
    }

    fn verify(&self, world: &World) -> Result<(), String> {
        verifier::check(world, self.heap)
    }
}

impl State {
    fn is_promotion_guaranteed(&self) -> bool {
        let room = self.heap.old.max_capacity() - self.heap.old.used();
        let worst = occupancy().young().used;
        self.heap.survivor_to().used() == 0
            && (room >= worst || flags().handle_promotion_failure && room >= self.promoted.padded())
    }

    fn collect_young(&mut self, pause: &Pause) -> Work {
        if !self.is_promotion_guaranteed() {
            return Work::Declined;
        }
        let (started, young_used) = (uptime(), occupancy().young().used);
        let scavenged =
            scavenger::scavenge(pause.world, self.heap, self.tenuring_threshold, pause::discovery(Extent::Young));
        self.promoted.sample(scavenged.promoted);
        if scavenged.promotion_failed {
            return Work::PromotionFailed;
        }
        let survival = (scavenged.promoted + self.heap.survivor_to().used()) as f64 / young_used as f64;
        for space in [&self.heap.eden, self.heap.survivor_from()] {
            if flags().stress_gc != 0 {
                space.poison();
            }
            space.set_top(space.start());
        }
        self.heap.swap_survivors();
        let desired_survivor_size = self.sizing.desired_survivor_size();
        let threshold = age_exceeding(&scavenged.bytes_by_age, desired_survivor_size);
        self.tenuring_threshold = threshold.min(flags().max_tenuring_threshold);
        self.sizing.after_minor(uptime() - started, pause.running, survival);
        let bytes_by_age = scavenged.bytes_by_age;
        Work::Minor(Tenuring { bytes_by_age, desired_survivor_size, threshold: self.tenuring_threshold })
    }

    fn collect_whole(&mut self, world: &World, extent: Extent, cause: Cause) -> Work {
        let mut clock = PhaseClock::start();
        marker::mark(world, &mut self.marks, pause::discovery(extent));
        unloading::unload_dead_arenas(world);
        clock.end("Mark live objects");
        // Whoever asks for a collection, or is short of memory, wants every byte back.
        let used_before = occupancy().heap().used;
        let has_room = used_before < self.heap.old.max_capacity();
        if has_room && cause != Cause::Explicit && extent != Extent::WholeAndSoft {
            dead_wood::fill_bottom(self.heap, &mut self.marks.live);
        }
        let compactor = Compactor::plan(self.heap, &self.marks, &mut self.ranks);
        clock.end("Compute new object addresses");
        compactor.update_roots(world);
        clock.end("Adjust pointers");
        compactor.move_objects();
        clock.end("Move objects");
        self.marks.clear();
        self.ranks.clear();
        self.sizing.after_full(used_before);
        Work::Full(clock.phases)
    }
}

/// The lowest age at which the survivors of that age or less take more than `size`; past the oldest if there is none.
fn age_exceeding(bytes_by_age: &[usize], size: usize) -> u32 {
    let mut total = 0;
    let fits = |&&bytes: &&usize| {
        total += bytes;
        total <= size
    };
    bytes_by_age.iter().take_while(fits).count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_is_cumulative_over_ages() {
        assert_eq!(age_exceeding(&[0, 30, 30, 30], 50), 2);
        assert_eq!(age_exceeding(&[0, 60, 0, 0], 50), 1);
        assert_eq!(age_exceeding(&[0, 20, 20, 10], 50), 4);
    }
}
