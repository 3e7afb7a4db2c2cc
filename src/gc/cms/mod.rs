//! CMS, an old generation that is collected while the program runs, and whose objects stay where they are:
//!
//! ```text
//! initial mark | concurrent mark | preclean | remark | concurrent sweep
//!    pause                                    pause
//! ```
//!
//! If the generation fills up before the sweep has made room, or is too fragmented for an object, that is a *concurrent
//! mode failure*, and a full collection compacts it.

mod free_lists;
mod space;

use std::ops::Range;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use self::space::SweptSpace;
use super::bitmap::Bitmap;
use super::cards::Cards;
use super::collector::occupancy;
use super::concurrent::Cycle;
use super::generational::{Aftermath, OldGeneration};
use super::marker::Within;
use super::pause::{self, Pause, concurrent_phase};
use super::scan::{Run, for_each_marked, for_each_old_run, for_each_run};
use super::young::Remembered;
use super::{sizing, workers};
use crate::events::{self, Cause, Collection, Event, Kind, Work};
use crate::flags::flags;
use crate::heap::{Generations, card_table};
use crate::memory::{Address, MapError};
use crate::thread::{Thread, World};

/// Without `-XX:CMSInitiatingOccupancyFraction`, the percentages at which the first cycle starts, and any at the latest.
const FIRST_OCCUPANCY: f64 = 50.0;
const HIGHEST_OCCUPANCY: f64 = 92.0;
/// Other cycles start when the room left is so many times what was promoted during the last one.
const MARGIN: usize = 2;

pub struct Cms {
    heap: &'static Generations,
    cycle: Cycle,
    /// Nobody reaches a safepoint while holding it.
    space: Mutex<SweptSpace>,
    history: Mutex<History>,
    /// The cards that the minor collection in progress has cleaned, if the cycle must hear of them.
    dirty_while_marking: Mutex<Option<Vec<Range<Address>>>>,
}

#[derive(Default)]
struct History {
    /// The bytes that were promoted since the last cycle started, until it ended.
    promoted_in_cycle: Option<usize>,
    initial_mark_time: Duration,
    /// A sweep has ended since the last minor collection.
    has_swept: bool,
    is_cycle_requested: bool,
}

impl Cms {
    pub fn new(heap: &'static Generations) -> Result<Cms, MapError> {
        let space = Mutex::new(SweptSpace::new(&heap.old));
        Ok(Cms {
            heap,
            cycle: Cycle::new(heap.extent())?,
            space,
            history: Mutex::default(),
            dirty_while_marking: Mutex::new(None),
        })
    }

    fn scope_below(&self, end: Address) -> Within<'_> {
        Within(&self.cycle.live, self.heap.old.start(), end)
    }

    fn is_cycle_due(&self, promoted_in_cycle: Option<usize>, promoted: usize) -> bool {
        let (used, capacity) = (self.used(), sizing::shown_old_size(self.heap));
        let is_above = |percent: f64| used as f64 * 100.0 >= capacity as f64 * percent;
        match (flags().cms_initiating_occupancy_fraction, promoted_in_cycle) {
            (percent @ 0.0.., _) => is_above(percent),
            (_, None) => is_above(FIRST_OCCUPANCY),
            (_, Some(bytes)) => is_above(HIGHEST_OCCUPANCY) || used + MARGIN * (bytes + promoted) >= capacity,
        }
    }

    fn initial_mark(&'static self, pause: &mut Pause) -> Duration {
        let id = pause::next_id();
        let initial_mark = pause.measure_as(id, Kind::InitialMark, Cause::Occupancy, 1, |pause| {
            let (old, survivors) = (self.scope_below(self.heap.eden.start()), self.heap.survivor_from().objects());
            self.cycle.start(pause.world, old, [survivors], move |thread| _ = self.run_cycle(thread, id));
            Work::Marking(Vec::new())
        });
        initial_mark.real_time
    }

    /// `None` means that a full collection has aborted it.
    fn run_cycle(&self, thread: &mut Thread, id: u32) -> Option<()> {
        let old = self.scope_below(self.heap.eden.start());
        thread.blocked(|| self.cycle.live.prepare(self.heap.old.objects()));
        concurrent_phase(id, "Concurrent Mark", || self.cycle.mark(thread, old))?;
        concurrent_phase(id, "Concurrent Preclean", || self.cycle.preclean(thread, old))?;
        let remark = |world: &World| self.cycle.is_marking().then(|| Pause::run(world, |pause| self.remark(pause, id)));
        let remark = thread.stop_the_world(remark)?;
        concurrent_phase(id, "Concurrent Sweep", || {
            while self.space.lock().sweep(&self.cycle.live) {
                thread.poll();
            }
        });
        let mut history = self.history.lock();
        history.has_swept = true;
        let real_time = history.initial_mark_time + remark.real_time;
        events::publish(Event::CycleEnded(&Collection { kind: Kind::Full, after: occupancy(), real_time, ..remark }));
        Some(())
    }

    fn remark(&self, pause: &mut Pause, id: u32) -> Collection {
        let (whole, threads) = (self.scope_below(self.heap.extent().end), flags().parallel_threads());
        let remark = pause.measure_as(id, Kind::Remark, Cause::Occupancy, threads, |pause| {
            let dirty = card_table::dirty_in(self.heap.old.objects());
            let phases = self.cycle.remark(pause.world, whole, threads, &dirty);
            self.space.lock().start_sweep();
            Work::Marking(phases)
        });
        remark.clone()
    }
}

impl OldGeneration for Cms {
    fn used(&self) -> usize {
        self.space.lock().used()
    }

    fn has_room_for(&self, size: usize) -> bool {
        let mut space = self.space.lock();
        while space.used() + size > self.heap.old.max_capacity() && space.sweep(&self.cycle.live) {}
        space.used() + size <= self.heap.old.max_capacity()
    }

    fn allocate(&self, size: usize) -> Option<Address> {
        let object = self.space.lock().take(&self.cycle.live, size, size, self.heap.old.end())?.start;
        // SAFETY: the memory was just taken for this thread.
        unsafe { object.pointer::<u8>().write_bytes(0, size) };
        self.heap.old_starts.record(object, size);
        Some(object)
    }

    fn lend(&self, least: usize, most: usize) -> Option<Range<Address>> {
        self.space.lock().lend(&self.cycle.live, least, most)
    }

    fn take_back(&self, unused: Range<Address>) {
        self.space.lock().give_back(unused);
    }

    /// Promotion fills chunks between the objects on dirty cards, so their slots are all gathered before it begins.
    fn remembered(&self, dirty: Vec<Range<Address>>, threads: usize) -> Remembered {
        *self.dirty_while_marking.lock() = self.cycle.is_marking().then(|| dirty.clone());
        let (cards, marks, young_start) = (Cards::new(dirty), self.marks(), self.heap.eden.start());
        let parts: Vec<OnceLock<_>> = (0..cards.parts()).map(|_| OnceLock::new()).collect();
        workers::for_each(threads, parts.len(), |part| {
            let mut slots = Vec::new();
            let mut gather = |run: Run| slots.extend(run.filter(|slot| slot.load() >= young_start));
            for range in cards.ranges(part) {
                match marks {
                    None => for_each_old_run(range, &mut gather),
                    Some(live) => for_each_marked(live, range.clone(), |object| {
                        for_each_run(object, |run| gather(run.within(&range)));
                    }),
                }
            }
            parts[part].get_or_init(|| slots);
        });
        Remembered::Slots(parts.into_iter().filter_map(OnceLock::into_inner).collect())
    }

    fn scavenged(&self, threads: usize) {
        let promoted = self.space.lock().end_pause();
        if let Some(dirty) = self.dirty_while_marking.lock().take() {
            self.cycle.keep_up(self.scope_below(self.heap.eden.start()), threads, dirty, promoted);
        }
    }

    fn marks(&self) -> Option<&Bitmap> {
        self.space.lock().is_sweeping().then_some(&self.cycle.live)
    }

    fn after_minor(&'static self, pause: &mut Pause, promoted: usize, _has_grown: bool) -> Aftermath {
        let mut history = self.history.lock();
        let is_requested = std::mem::take(&mut history.is_cycle_requested);
        // Occupancy means nothing until the sizes have followed the sweep.
        let has_swept = std::mem::take(&mut history.has_swept);
        if !self.cycle.is_idle() {
            history.promoted_in_cycle = history.promoted_in_cycle.map(|bytes| bytes + promoted);
        } else if is_requested || !has_swept && self.is_cycle_due(history.promoted_in_cycle, promoted) {
            history.promoted_in_cycle = Some(0);
            history.initial_mark_time = self.initial_mark(pause);
        }
        if has_swept { Aftermath::Resize } else { Aftermath::Nothing }
    }

    fn request_cycle(&self) -> bool {
        self.history.lock().is_cycle_requested = true;
        true
    }

    fn cause_of_full(&self, cause: Cause) -> Cause {
        let has_failed = cause == Cause::AllocationFailure && (self.cycle.is_marking() || self.marks().is_some());
        if has_failed { Cause::ConcurrentModeFailure } else { cause }
    }

    fn before_full(&self) {
        self.cycle.abort();
        *self.space.lock() = SweptSpace::new(&self.heap.old);
    }
}
