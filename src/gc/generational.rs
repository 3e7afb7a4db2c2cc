//! The collectors with Eden, two survivor spaces and an old generation: Serial, ParNew, Parallel and CMS. They differ in
//! how many threads do a minor and a full collection, in `sizing`, and in their [`OldGeneration`].
//!
//! A minor collection runs only under the *promotion guarantee*: the old generation has room for everything young, or at
//! least for what is usually promoted. A full one follows in the same pause if the guarantee fails, if promotion does, or
//! if the old generation asks for one.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use super::allocation::take_with_buffer;
use super::average::Average;
use super::bitmap::Bitmap;
use super::bypass::Bypass;
use super::cards::Cards;
use super::collector::{Collector, Extent, occupancy};
use super::full::MarkCompact;
use super::pause::{self, Pause};
use super::sizing::{self, Sizing};
use super::staffing::Staffing;
use super::verifier::{self, Layout};
use super::young::{self, Remembered};
use super::{filler, workers};
use crate::events::{Cause, Kind, Tenuring, Usage, Work, uptime};
use crate::flags::flags;
use crate::heap::{Bounds, Generations, SPACE_GRAIN, Tlab};
use crate::memory::{Address, MapError};
use crate::thread::World;

/// About what a full collection, or a first minor one, gets through in a nanosecond on one thread.
const BYTES_PER_NANOSECOND: usize = 8;
/// The weight of the latest minor collection in what is usually promoted, and the deviations that are added to that.
const PROMOTION_WEIGHT: f64 = 0.1;
const PROMOTION_CAUTION: f64 = 3.0;

/// What is to follow a minor collection.
#[derive(PartialEq, Eq)]
pub enum Aftermath {
    Nothing,
    /// The old generation was collected since the last one, so the sizes are out of date.
    Resize,
    Full,
}

/// How the old generation is allocated in, and when it is collected.
pub trait OldGeneration: Sync {
    fn used(&self) -> usize;

    /// Whether so many more bytes fit at its largest size.
    fn has_room_for(&self, size: usize) -> bool;

    /// Takes zeroed memory for one object, without growing.
    fn allocate(&self, size: usize) -> Option<Address>;

    /// Takes at least and at most so many bytes for promotion.
    fn lend(&self, least: usize, most: usize) -> Option<Range<Address>>;

    fn take_back(&self, unused: Range<Address>);

    /// What a minor collection must scan, given the cards that it has cleaned.
    fn remembered(&self, dirty: Vec<Range<Address>>, threads: usize) -> Remembered;

    /// The minor collection has copied everything.
    fn scavenged(&self, _threads: usize) {}

    /// The marks, at times when only the marked objects may be read.
    fn marks(&self) -> Option<&Bitmap> {
        None
    }

    fn after_minor(&'static self, pause: &mut Pause, promoted: usize, has_grown: bool) -> Aftermath;

    /// Asks for a concurrent cycle after the next minor collection. False if this generation has none.
    fn request_cycle(&self) -> bool {
        false
    }

    /// What to report as the cause of a full collection that starts now.
    fn cause_of_full(&self, cause: Cause) -> Cause {
        cause
    }

    /// It is about to be compacted.
    fn before_full(&self) {}
}

/// The plain old generation is filled from the bottom, and is compacted whenever it had to grow.
impl OldGeneration for Generations {
    fn used(&self) -> usize {
        self.old.used()
    }

    fn has_room_for(&self, size: usize) -> bool {
        self.old.used() + size <= self.old.max_capacity()
    }

    fn allocate(&self, size: usize) -> Option<Address> {
        let object = self.old.allocate(size, size)?.start;
        self.old_starts.record(object, size);
        Some(object)
    }

    fn lend(&self, least: usize, most: usize) -> Option<Range<Address>> {
        self.old.lend(least, most, self.old.limit())
    }

    fn take_back(&self, unused: Range<Address>) {
        if !self.old.take_back(&unused) {
            filler::fill_old(unused);
        }
    }

    fn remembered(&self, dirty: Vec<Range<Address>>, _: usize) -> Remembered {
        Remembered::Cards(Cards::new(dirty))
    }

    fn after_minor(&self, _: &mut Pause, _: usize, has_grown: bool) -> Aftermath {
        if has_grown { Aftermath::Full } else { Aftermath::Nothing }
    }
}

/// The most threads that work in each kind of collection.
#[derive(Clone, Copy)]
pub struct Threads {
    pub minor: usize,
    pub full: usize,
}

pub struct Generational {
    heap: &'static Generations,
    old: &'static dyn OldGeneration,
    full_threads: usize,
    bypass: Bypass,
    /// The last pause left objects in Eden, so that trying a minor collection is pointless.
    is_tight: AtomicBool,
    state: Mutex<State>,
}

struct State {
    sizing: Sizing,
    mark_compact: MarkCompact,
    tenuring_threshold: u32,
    last_promoted: usize,
    /// The bytes allocated since the last minor collection that was worth its cost.
    survived_in_a_row: usize,
    promoted: Average,
    staffing: Staffing,
}

impl Generational {
    pub fn new(
        heap: &'static Generations,
        old: &'static dyn OldGeneration,
        threads: Threads,
    ) -> Result<Generational, MapError> {
        let state = State {
            sizing: Sizing::new(heap),
            mark_compact: MarkCompact::new(heap)?,
            tenuring_threshold: flags().max_tenuring_threshold,
            last_promoted: 0,
            survived_in_a_row: 0,
            promoted: Average::new(PROMOTION_WEIGHT),
            staffing: Staffing::new(threads.minor),
        };
        Ok(Generational {
            heap,
            old,
            full_threads: threads.full,
            bypass: Bypass::default(),
            is_tight: AtomicBool::new(false),
            state: Mutex::new(state),
        })
    }

    /// Whether an object of this size is pretenured, or is too large for Eden.
    fn belongs_in_old(&self, size: usize) -> bool {
        (1..=size).contains(&flags().pretenure_size_threshold) || size > self.heap.eden.capacity()
    }

    fn is_promotion_guaranteed(&self, state: &State) -> bool {
        let worst = occupancy().young().used;
        let usual = state.promoted.padded(PROMOTION_CAUTION).unwrap_or(0.0) as usize;
        let needed = if flags().handle_promotion_failure { worst.min(usual) } else { worst };
        self.heap.survivor_to().used() == 0 && self.old.has_room_for(needed)
    }

    fn collect_young(&self, state: &mut State, pause: &mut Pause, cause: Cause) -> Aftermath {
        let (threads, old_capacity) =
            (state.staffing.threads(work_in(self.heap.eden.used())), self.heap.old.capacity());
        let minor = pause.measure(Kind::Young, cause, threads, |pause| self.scavenge(state, pause, threads));
        if !matches!(minor.work, Work::Minor(_)) {
            return Aftermath::Full;
        }
        self.old.after_minor(pause, state.last_promoted, self.heap.old.capacity() > old_capacity)
    }

    fn scavenge(&self, state: &mut State, pause: &Pause, threads: usize) -> Work {
        if self.bypass.is_open() {
            state.survived_in_a_row += self.bypass.close(pause.world, self.heap);
            let (desired_survivor_size, threshold) = (state.sizing.desired_survivor_size(), state.tenuring_threshold);
            return Work::Minor(Tenuring { bytes_by_age: Default::default(), desired_survivor_size, threshold });
        } else if !self.is_promotion_guaranteed(state) {
            return Work::Declined;
        }
        let (heap, started, young_used) = (self.heap, uptime(), occupancy().young().used);
        let discovery = pause::discovery(Extent::Young);
        let scavenged = young::scavenge(pause.world, heap, self.old, threads, state.tenuring_threshold, discovery);
        state.last_promoted = scavenged.promoted;
        state.promoted.sample(scavenged.promoted as f64);
        if !scavenged.self_forwarded.is_empty() {
            return Work::PromotionFailed;
        }
        let (time, copied) = (uptime() - started, scavenged.promoted + heap.survivor_to().used());
        state.staffing.record(threads, time, copied);
        let survival = copied as f64 / young_used as f64;
        for space in [&heap.eden, heap.survivor_from()] {
            if flags().stress_gc != 0 {
                space.poison();
            }
            space.set_top(space.start());
        }
        heap.swap_survivors();
        let mut tenuring = scavenged.tenuring(state.sizing.desired_survivor_size());
        state.sizing.after_minor(time, pause, survival);
        if state.sizing.is_eden_wasted(survival) {
            (tenuring.threshold, state.survived_in_a_row) = (0, state.survived_in_a_row + young_used);
            self.bypass.open(heap, state.survived_in_a_row);
        } else {
            state.survived_in_a_row = 0;
        }
        state.tenuring_threshold = tenuring.threshold;
        Work::Minor(tenuring)
    }

    fn collect_whole(&self, state: &mut State, pause: &mut Pause, extent: Extent, cause: Cause) {
        let used_before = occupancy().heap().used;
        let threads = workers::worth(self.full_threads, work_in(used_before));
        // Whoever asks for a collection, or is short of memory, wants every byte back.
        let has_room = used_before < self.heap.old.max_capacity();
        let leaves_dead_wood = has_room && cause != Cause::Explicit && extent != Extent::WholeAndSoft;
        pause.measure(Kind::Full, self.old.cause_of_full(cause), threads, |pause| {
            self.bypass.close(pause.world, self.heap);
            self.old.before_full();
            let phases = state.mark_compact.collect(pause.world, threads, pause::discovery(extent), leaves_dead_wood);
            state.sizing.after_old_collection(self.heap.old.used(), used_before);
            Work::Full(phases)
        });
    }
}

impl Collector for Generational {
    fn pools(&self) -> [Usage; 3] {
        sizing::pools(self.heap, self.old.used())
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
            self.old.allocate(size).inspect(|_| tlab.count(size))
        } else if self.bypass.is_open() {
            self.bypass.take(self.heap, tlab, size)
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
        let is_left_to_cycle = cause == Cause::MetadataThreshold && self.old.request_cycle();
        let tries_minor = (extent == Extent::Young || is_left_to_cycle) && !self.is_tight.load(Relaxed);
        match if tries_minor { self.collect_young(&mut state, pause, cause) } else { Aftermath::Full } {
            Aftermath::Nothing => {}
            Aftermath::Resize => state.sizing.after_old_collection(self.old.used(), self.heap.old.used()),
            Aftermath::Full => self.collect_whole(&mut state, pause, extent, cause),
        }
        if cause == Cause::Explicit {
            state.sizing.release_unused();
        }
        self.is_tight.store(self.heap.eden.used() > 0, Relaxed);
    }

    fn allocate_anywhere(&self, world: &World, size: usize) -> Option<Address> {
        self.bypass.close(world, self.heap);
        let Generations { old, eden, .. } = self.heap;
        self.state.lock().sizing.expect_objects_of(size);
        if old.used() + size <= old.max_capacity() {
            old.resize(old.capacity().max((old.used() + size).next_multiple_of(SPACE_GRAIN)));
            return self.old.allocate(size);
        }
        if eden.used() + size <= eden.max_capacity() {
            eden.resize(eden.max_capacity());
        }
        [eden, self.heap.survivor_from()].iter().find_map(|space| Some(space.allocate(size, size)?.start))
    }

    fn verify(&self, world: &World) -> Result<(), String> {
        self.bypass.make_walkable(world, self.heap);
        verifier::check(world, self.heap, self)
    }
}

/// About how long one thread takes to collect so many bytes.
fn work_in(size: usize) -> Duration {
    Duration::from_nanos((size / BYTES_PER_NANOSECOND) as u64)
}

impl Layout for Generational {
    fn old(&self) -> Vec<(Range<Address>, Option<&Bitmap>)> {
        vec![(self.heap.old.objects(), self.old.marks())]
    }

    fn is_filled(&self, address: Address) -> bool {
        self.heap.spaces().iter().any(|space| space.objects().contains(&address))
    }
}
