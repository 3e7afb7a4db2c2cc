//! The Serial collector: one thread scavenges the young generation, or marks and compacts the whole heap.
//!
//! A minor collection runs only under the *promotion guarantee*: the old generation has room for everything young, or at
//! least for what is usually promoted. A full one follows in the same pause if the guarantee fails, if promotion does, or
//! if the old generation had to grow.

use std::time::Duration;

use super::compactor::{Compactor, Ranks};
use super::marker::{self, Marks};
use super::references::{self, Discovery};
use super::sizing::{Sizing, max_heap_size, occupancy};
use super::{dead_wood, pending, scavenger, unloading, verifier};
use crate::events::{self, Cause, Collection, Event, Tenuring, Work, uptime};
use crate::flags::flags;
use crate::heap::{Generations, SPACE_GRAIN};
use crate::memory::{Address, MB, MapError};
use crate::thread::World;

/// The least that a pause collects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Young,
    Whole,
    /// The whole heap, with every softly reachable object: the last resort.
    WholeAndSoft,
}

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

pub struct Serial {
    heap: &'static Generations,
    sizing: Sizing,
    marks: Marks,
    ranks: Ranks,
    collections: u32,
    tenuring_threshold: u32,
    promoted: PaddedAverage,
    is_tight: bool,
    last_pause_end: Duration,
    free_after_last_pause: usize,
}

impl Serial {
    pub fn new(heap: &'static Generations) -> Result<Serial, MapError> {
        Ok(Serial {
            heap,
            sizing: Sizing::new(heap),
            marks: Marks::new(heap)?,
            ranks: Ranks::new(heap)?,
            collections: 0,
            tenuring_threshold: flags().max_tenuring_threshold,
            promoted: PaddedAverage::default(),
            is_tight: false,
            last_pause_end: uptime(),
            free_after_last_pause: max_heap_size(),
        })
    }

    /// Whether the last pause left objects in Eden, so that trying a minor collection is pointless.
    pub fn is_tight(&self) -> bool {
        self.is_tight
    }

    pub fn collect(&mut self, world: &World, extent: Extent, cause: Cause) {
        world.threads().iter().for_each(|thread| thread.tlab.retire());
        if flags().verify_before_gc {
            verifier::verify(world, self.heap, "before");
        }
        let mut collections = Vec::new();
        let mut needs_full = extent != Extent::Young || self.is_tight;
        if !needs_full {
            let old_capacity = self.heap.old.capacity();
            let minor = self.measure(false, cause, |serial| serial.collect_young(world));
            needs_full = !matches!(minor.work, Work::Minor(_)) || self.heap.old.capacity() > old_capacity;
            collections.push(minor);
        }
        if needs_full {
            collections.push(self.measure(true, cause, |serial| serial.collect_whole(world, extent, cause)));
        }
        if cause == Cause::Explicit {
            self.sizing.release_unused();
        }
        self.is_tight = self.heap.eden.used() > 0;
        self.last_pause_end = uptime();
        self.free_after_last_pause = max_heap_size() - occupancy().heap().used;
        references::set_clock(self.last_pause_end.as_millis() as i64);
        events::publish(Event::Paused(&collections));
        if flags().verify_after_gc {
            verifier::verify(world, self.heap, "after");
        }
        pending::announce();
    }

    /// Finds room for an object wherever there is any, growing the heap if need be. The world must be stopped.
    pub fn allocate_anywhere(&mut self, size: usize) -> Option<Address> {
        let Generations { old, eden, .. } = self.heap;
        self.sizing.expect_objects_of(size);
        if old.used() + size <= old.max_capacity() {
            old.resize(old.capacity().max((old.used() + size).next_multiple_of(SPACE_GRAIN)));
            return self.heap.allocate_old(size);
        }
        if eden.used() + size <= eden.max_capacity() {
            eden.resize(eden.max_capacity());
        }
        [eden, self.heap.survivor_from()].iter().find_map(|space| Some(space.allocate(size, size)?.start))
    }

    fn measure(&mut self, is_full: bool, cause: Cause, collect: impl FnOnce(&mut Serial) -> Work) -> Collection {
        let id = self.collections;
        self.collections = id.wrapping_add(1);
        events::publish(Event::CollectionStarted { id, is_full, cause });
        let (before, started, [user, system]) = (occupancy(), uptime(), processor_times());
        let work = collect(self);
        let (after, real_time, [user_after, system_after]) = (occupancy(), uptime() - started, processor_times());
        let (user_time, system_time) = (user_after - user, system_after - system);
        let collection = Collection { id, cause, work, before, after, started, real_time, user_time, system_time };
        events::publish(Event::Collected(&collection));
        collection
    }

    /// A soft reference keeps its referent for as long after its last use as the free memory justifies.
    fn discovery(&self, extent: Extent) -> Discovery {
        let lifetime = (self.free_after_last_pause / MB) as i64 * i64::from(flags().soft_ref_lru_policy_ms_per_mb);
        let recent_since = self.last_pause_end.as_millis() as i64 - lifetime;
        Discovery::new(if extent == Extent::WholeAndSoft { i64::MAX } else { recent_since })
    }

    fn is_promotion_guaranteed(&self) -> bool {
        let room = self.heap.old.max_capacity() - self.heap.old.used();
        let worst = occupancy().young().used;
        self.heap.survivor_to().used() == 0
            && (room >= worst || flags().handle_promotion_failure && room >= self.promoted.padded())
    }

    fn collect_young(&mut self, world: &World) -> Work {
        if !self.is_promotion_guaranteed() {
            return Work::Declined;
        }
        let (started, young_used) = (uptime(), occupancy().young().used);
        let scavenged = scavenger::scavenge(world, self.heap, self.tenuring_threshold, self.discovery(Extent::Young));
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
        self.sizing.after_minor(uptime() - started, started - self.last_pause_end, survival);
        let bytes_by_age = scavenged.bytes_by_age;
        Work::Minor(Tenuring { bytes_by_age, desired_survivor_size, threshold: self.tenuring_threshold })
    }

    fn collect_whole(&mut self, world: &World, extent: Extent, cause: Cause) -> Work {
        let (mut phases, mut last) = (Vec::new(), uptime());
        let mut end_phase = |name| {
            let now = uptime();
            phases.push((name, now - std::mem::replace(&mut last, now)));
        };
        let discovery = self.discovery(extent);
        marker::mark(world, &mut self.marks, discovery);
        unloading::unload_dead_arenas(world);
        end_phase("Mark live objects");
        // Whoever asks for a collection, or is short of memory, wants every byte back.
        let used_before = occupancy().heap().used;
        let has_room = used_before < self.heap.old.max_capacity();
        if has_room && cause != Cause::Explicit && extent != Extent::WholeAndSoft {
            dead_wood::fill_bottom(self.heap, &mut self.marks.live);
        }
        let compactor = Compactor::plan(self.heap, &self.marks, &mut self.ranks);
        end_phase("Compute new object addresses");
        compactor.update_roots(world);
        end_phase("Adjust pointers");
        compactor.move_objects();
        end_phase("Move objects");
        self.marks.clear();
        self.ranks.clear();
        self.sizing.after_full(used_before);
        Work::Full(phases)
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

/// The user and system time of the calling thread.
fn processor_times() -> [Duration; 2] {
    // SAFETY: zeros are a valid `rusage`, which the call fills in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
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
