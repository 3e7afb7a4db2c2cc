//! How large the spaces are.
//!
//! After a full collection the old generation keeps between `-XX:MinHeapFreeRatio` and `-XX:MaxHeapFreeRatio` percent
//! free, and the young one follows it by `-XX:NewRatio`. These are the sizes that logs and memory pools show.
//!
//! Where the user has set no size, the collector uses only as much of them as pays for itself. Eden starts at about the
//! size of a cache, and doubles while minor collections take more of the time than `-XX:GCTimeRatio` allows and have added up
//! to the price of the memory, unless nearly everything survives and there is no sign that a larger Eden would change that.
//! The old generation is collected when it outgrows its live data, even if that is far below its initial size.
//!
//! Eden halves when a pause exceeds `-XX:MaxGCPauseMillis`. Parallel Scavenge alone also grows the young generation as a
//! whole, past its share of the old one, for the sake of throughput.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::pause::Pause;
use crate::events::Usage;
use crate::flags::{Collector, flags};
use crate::heap::{Generations, SPACE_GRAIN, Space};
use crate::memory::MB;

pub(super) const SMALLEST_EDEN: usize = 4 * MB;
const SMALLEST_OLD: usize = 64 * MB;
pub(super) const DEFAULT_TIME_RATIO: u32 = 49;
/// Memory has a price: past [`FUTILE_EDEN`], each megabyte more must be paid for by so many seconds of pauses.
const PRICE_OF_MEGABYTE: f64 = 0.001;
/// Eden shrinks when minor collections take less than this part of the time that they may.
pub(super) const NEGLIGIBLE: f64 = 0.1;
/// If more than this share survives, Eden stays within [`FUTILE_EDEN`].
const HIGH_SURVIVAL: f64 = 0.75;
const FUTILE_EDEN: usize = 16 * MB;
/// If more than this share survives, Eden serves no purpose.
const WHOLE_SURVIVAL: f64 = 0.9;
/// The weight of the latest collection in the averages.
const WEIGHT: f64 = 0.25;
/// Eden grows to hold this many objects of a size that did not fit.
const LARGE_OBJECTS_PER_EDEN: usize = 4;

/// The size of the young generation as it is shown. Eden may use less.
static YOUNG_SIZE: AtomicUsize = AtomicUsize::new(0);

/// How full Eden, the survivors and the old generation are, with their sizes as shown.
pub fn pools(heap: &Generations, old_used: usize) -> [Usage; 3] {
    let usage = |space: &Space, shown: usize| Usage { used: space.used(), committed: space.capacity().max(shown) };
    let old = Usage { used: old_used, committed: shown_old_size(heap) };
    [usage(&heap.eden, shown_eden_size(heap)), usage(heap.survivor_from(), 0), old]
}

pub fn shown_old_size(heap: &Generations) -> usize {
    heap.old.capacity().max(heap.sizes.old.initial)
}

fn shown_eden_size(heap: &Generations) -> usize {
    heap.sizes.eden(YOUNG_SIZE.load(Relaxed)).min(heap.eden.max_capacity())
}

/// The size at which `used` bytes leave `free_percent` free.
fn size_leaving(free_percent: u32, used: usize) -> usize {
    (used * 100).checked_div(100 - free_percent as usize).map_or(usize::MAX, |size| size.next_multiple_of(SPACE_GRAIN))
}

/// Whether so many seconds of pauses, at this size of Eden, are worth twice the memory.
pub(super) fn is_doubling_paid_for(eden: usize, paid: f64) -> bool {
    eden < FUTILE_EDEN || paid >= PRICE_OF_MEGABYTE * (eden / MB) as f64
}

pub(super) struct Sizing {
    heap: &'static Generations,
    wanted_eden: usize,
    /// Whether Eden may be smaller than it is shown, to save memory.
    is_frugal: bool,
    /// In seconds.
    pause_goal: f64,
    /// Decaying sums, in seconds, of minor pauses and of the time between them.
    paused: f64,
    running: f64,
    /// The seconds that threads have waited in minor pauses since Eden last changed its size.
    paid: f64,
    /// The last full collection found much garbage beside live data that would fit in Eden.
    promotes_too_early: bool,
}

impl Sizing {
    pub fn new(heap: &'static Generations) -> Sizing {
        let flags = flags();
        let is_frugal = flags.use_adaptive_size_policy && heap.sizes.adaptive;
        let mut sizing = Sizing {
            heap,
            wanted_eden: if is_frugal { SMALLEST_EDEN } else { usize::MAX },
            is_frugal,
            pause_goal: flags.max_gc_pause_millis.map_or(f64::INFINITY, |millis| f64::from(millis) / 1000.0),
            paused: 0.0,
            running: 0.0,
            paid: 0.0,
            promotes_too_early: false,
        };
        sizing.after_old_collection(0, 0);
        sizing
    }

    /// The bytes of survivors above which the tenuring threshold drops.
    pub fn desired_survivor_size(&self) -> usize {
        let capacity = self.heap.survivor_to().capacity();
        let in_proportion = self.wanted_eden / flags().survivor_ratio as usize;
        capacity.min(in_proportion) * flags().target_survivor_ratio as usize / 100
    }

    /// `survival` is the share of the young bytes that lived through the collection, which took `time`.
    pub fn after_minor(&mut self, time: Duration, &Pause { running, waiting, .. }: &Pause, survival: f64) {
        if !flags().use_adaptive_size_policy {
            return;
        }
        let (pause, running) = (time.as_secs_f64(), running.as_secs_f64());
        self.paused += WEIGHT * (pause - self.paused);
        self.running += WEIGHT * (running - self.running);
        self.paid += pause * waiting as f64;
        let eden = self.heap.eden.capacity();
        let ratio = f64::from(flags().gc_time_ratio.unwrap_or(DEFAULT_TIME_RATIO));
        let is_costly = self.paused * ratio > self.running && pause * ratio > running;
        let is_futile = survival > HIGH_SURVIVAL && self.is_larger_eden_futile();
        if pause > self.pause_goal || self.is_frugal && self.paused * ratio < NEGLIGIBLE * self.running {
            self.resize_eden((eden / 2).next_multiple_of(SPACE_GRAIN));
        } else if is_costly
            && is_doubling_paid_for(eden, self.paid)
            && !is_futile
            && 2.0 * pause.max(self.paused) <= self.pause_goal
        {
            if flags().collector() == Collector::Parallel && eden == shown_eden_size(self.heap) {
                self.resize_young(2 * YOUNG_SIZE.load(Relaxed));
            }
            self.resize_eden(2 * eden);
        } else {
            return;
        }
        self.paid = 0.0;
        // The share is the inverse of Eden's size, as far as one can tell before measuring again.
        self.running *= self.heap.eden.capacity() as f64 / eden as f64;
    }

    fn is_larger_eden_futile(&self) -> bool {
        self.heap.eden.capacity() >= FUTILE_EDEN && !self.promotes_too_early
    }

    /// Whether Parallel Scavenge would do better without Eden, since this share of it survived.
    pub fn is_eden_wasted(&self, survival: f64) -> bool {
        let may_bypass = self.is_frugal && flags().collector() == Collector::Parallel;
        may_bypass && survival > WHOLE_SURVIVAL && self.is_larger_eden_futile()
    }

    /// `used` is what is left in the old generation, and `used_before` what the heap held.
    pub fn after_old_collection(&mut self, used: usize, used_before: usize) {
        let (old, sizes) = (&self.heap.old, &self.heap.sizes);
        let floor = if sizes.adaptive { sizes.old.initial.min(SMALLEST_OLD) } else { sizes.old.initial };
        let least = size_leaving(flags().min_heap_free_ratio, used);
        let most = size_leaving(flags().max_heap_free_ratio, used);
        old.resize(old.capacity().clamp(least, most).max(floor));
        old.release_beyond(old.capacity());

        let by_ratio = old.capacity().max(sizes.old.initial) / flags().new_ratio as usize;
        let has_overflowed = self.heap.eden.used() > 0;
        self.resize_young(if has_overflowed { sizes.young.max } else { by_ratio - by_ratio % SPACE_GRAIN });
        self.promotes_too_early = used < shown_eden_size(self.heap).min(used_before / 4 * 3);
        self.resize_eden(if has_overflowed { usize::MAX } else { self.wanted_eden });
    }

    fn resize_young(&self, wanted: usize) {
        let sizes = &self.heap.sizes;
        let young = wanted.clamp(sizes.young.initial, sizes.young.max);
        YOUNG_SIZE.store(young, Relaxed);
        for survivor in [self.heap.survivor_from(), self.heap.survivor_to()] {
            survivor.resize(sizes.survivor(young));
            survivor.release_beyond(survivor.capacity());
        }
    }

    /// Keeps a run of objects of this size from filling the old generation.
    pub fn expect_objects_of(&mut self, size: usize) {
        let wanted = size * LARGE_OBJECTS_PER_EDEN;
        if wanted > self.wanted_eden && size <= shown_eden_size(self.heap) {
            self.resize_eden(wanted.next_multiple_of(SPACE_GRAIN));
        }
    }

    /// After a collection that the program asked for, which may be a sign that it is about to be idle.
    pub fn release_unused(&self) {
        if self.heap.sizes.adaptive {
            self.heap.spaces().iter().for_each(|space| space.release_beyond(SMALLEST_EDEN));
        }
    }

    fn resize_eden(&mut self, wanted: usize) {
        let (eden, shown) = (&self.heap.eden, shown_eden_size(self.heap));
        let wanted = wanted.max(SMALLEST_EDEN);
        self.wanted_eden = if self.is_frugal || wanted < shown { wanted.min(shown) } else { usize::MAX };
        eden.resize(self.wanted_eden.min(shown));
        eden.release_beyond(eden.capacity());
    }
}
