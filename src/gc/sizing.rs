//! How large the spaces are.
//!
//! After a full collection the old generation keeps between `-XX:MinHeapFreeRatio` and `-XX:MaxHeapFreeRatio` percent
//! free, and the young one follows it by `-XX:NewRatio`. These are the sizes that logs and memory pools show.
//!
//! Where the user has set no size, the collector uses only as much of them as pays for itself. Eden starts at about the
//! size of a cache, and doubles while minor collections take more than a small share of the time, unless nearly
//! everything survives and there is no sign that a larger Eden would change that. The old generation is collected
//! when it outgrows its live data, even if that is far below its initial size.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::events::Usage;
use crate::flags::flags;
use crate::heap::{Generations, SPACE_GRAIN, Space};
use crate::memory::MB;

const SMALLEST_EDEN: usize = 4 * MB;
const SMALLEST_OLD: usize = 64 * MB;
/// The shares of the time in minor collections above which Eden grows, and below which it shrinks.
const COSTLY: f64 = 0.02;
const NEGLIGIBLE: f64 = 0.002;
/// If more than this share survives, Eden stays within [`FUTILE_EDEN`].
const HIGH_SURVIVAL: f64 = 0.75;
const FUTILE_EDEN: usize = 16 * MB;
/// The weight of the latest collection in the averages.
const WEIGHT: f64 = 0.25;
/// Eden grows to hold this many objects of a size that did not fit.
const LARGE_OBJECTS_PER_EDEN: usize = 4;

/// The size of the young generation as it is shown. Eden may use less.
static YOUNG_SIZE: AtomicUsize = AtomicUsize::new(0);

/// How full Eden, the survivors and the old generation are, with their sizes as shown.
pub fn pools(heap: &Generations) -> [Usage; 3] {
    let usage = |space: &Space, shown: usize| Usage { used: space.used(), committed: space.capacity().max(shown) };
    [usage(&heap.eden, shown_eden_size(heap)), usage(heap.survivor_from(), 0), usage(&heap.old, heap.sizes.old.initial)]
}

fn shown_eden_size(heap: &Generations) -> usize {
    heap.sizes.eden(YOUNG_SIZE.load(Relaxed)).min(heap.eden.max_capacity())
}

/// The size at which `used` bytes leave `free_percent` free.
fn size_leaving(free_percent: u32, used: usize) -> usize {
    (used * 100).checked_div(100 - free_percent as usize).map_or(usize::MAX, |size| size.next_multiple_of(SPACE_GRAIN))
}

pub(super) struct Sizing {
    heap: &'static Generations,
    wanted_eden: usize,
    /// Decaying sums, in seconds, of minor pauses and of the time between them.
    paused: f64,
    running: f64,
    /// The last full collection found much garbage beside live data that would fit in Eden.
    promotes_too_early: bool,
}

impl Sizing {
    pub fn new(heap: &'static Generations) -> Sizing {
        let wanted_eden = if heap.sizes.adaptive { SMALLEST_EDEN } else { usize::MAX };
        let mut sizing = Sizing { heap, wanted_eden, paused: 0.0, running: 0.0, promotes_too_early: false };
        sizing.after_full(0);
        sizing
    }

    /// The bytes of survivors above which the tenuring threshold drops.
    pub fn desired_survivor_size(&self) -> usize {
        let capacity = self.heap.survivor_to().capacity();
        let in_proportion = self.wanted_eden / flags().survivor_ratio as usize;
        capacity.min(in_proportion) * flags().target_survivor_ratio as usize / 100
    }

    /// `running` is how long the program ran before this pause, and `survival` the share of the young bytes that lived.
    pub fn after_minor(&mut self, pause: Duration, running: Duration, survival: f64) {
        if !self.heap.sizes.adaptive {
            return;
        }
        self.paused += WEIGHT * (pause.as_secs_f64() - self.paused);
        self.running += WEIGHT * (running.as_secs_f64() - self.running);
        let eden = self.heap.eden.capacity();
        if survival > HIGH_SURVIVAL && eden >= FUTILE_EDEN && !self.promotes_too_early {
            return;
        } else if self.paused > COSTLY * self.running && pause.as_secs_f64() > COSTLY * running.as_secs_f64() {
            self.resize_eden(2 * eden);
        } else if self.paused < NEGLIGIBLE * self.running {
            self.resize_eden(eden / 2);
        } else {
            return;
        }
        // The share is the inverse of Eden's size, as far as one can tell before measuring again.
        self.running *= self.heap.eden.capacity() as f64 / eden as f64;
    }

    pub fn after_full(&mut self, used_before: usize) {
        let (old, sizes) = (&self.heap.old, &self.heap.sizes);
        let floor = if sizes.adaptive { sizes.old.initial.min(SMALLEST_OLD) } else { sizes.old.initial };
        let least = size_leaving(flags().min_heap_free_ratio, old.used());
        let most = size_leaving(flags().max_heap_free_ratio, old.used());
        old.resize(old.capacity().clamp(least, most).max(floor));
        old.release_beyond(old.capacity());

        let by_ratio = old.capacity().max(sizes.old.initial) / flags().new_ratio as usize;
        let has_overflowed = self.heap.eden.used() > 0;
        let young = if has_overflowed { sizes.young.max } else { by_ratio - by_ratio % SPACE_GRAIN };
        let young = young.clamp(sizes.young.initial, sizes.young.max);
        YOUNG_SIZE.store(young, Relaxed);
        self.promotes_too_early = old.used() < shown_eden_size(self.heap).min(used_before / 4 * 3);
        for survivor in [self.heap.survivor_from(), self.heap.survivor_to()] {
            survivor.resize(sizes.survivor(young));
            survivor.release_beyond(survivor.capacity());
        }
        self.resize_eden(if has_overflowed { usize::MAX } else { self.wanted_eden });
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
        if self.heap.sizes.adaptive {
            self.wanted_eden = wanted.max(SMALLEST_EDEN).min(shown);
        }
        eden.resize(self.wanted_eden.min(shown));
        eden.release_beyond(eden.capacity());
    }
}
