//! What a collector must do, and the ways into it: a request, an allocation that does not fit, and a metaspace that has grown.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::critical;
use super::pause::{self, Pause};
use crate::events::{Cause, Occupancy, Usage};
use crate::flags::flags;
use crate::heap::{Bounds, Regions, Tlab, generations};
use crate::memory::{Address, MB, PAGE_SIZE};
use crate::method_area::{code_cache, metaspace};
use crate::thread::{Thread, World};

const DEFAULT_METASPACE_SIZE: usize = 21 * MB;
/// Under `-XX:StressGC`, one collection in so many is a full one.
const STRESS_FULL_INTERVAL: u32 = 16;

static COLLECTOR: OnceLock<&dyn Collector> = OnceLock::new();
/// The use of the metaspace that the last collection for it allows.
static METASPACE_THRESHOLD: AtomicUsize = AtomicUsize::new(0);

/// The least that a pause collects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Young,
    Whole,
    /// The whole heap, with every softly reachable object: the last resort.
    WholeAndSoft,
}

pub(super) trait Collector: Sync {
    /// How full Eden, the survivors and the old generation are. Any thread may ask at any time, also from within a pause.
    fn pools(&self) -> [Usage; 3];

    /// The first and the largest size of the same three.
    fn pool_bounds(&self) -> [Bounds; 3];

    /// The most that the heap can hold.
    fn max_heap_size(&self) -> usize {
        self.pool_bounds().iter().map(|pool| pool.max).sum()
    }

    /// Takes zeroed memory for an object, if there is some without a collection.
    fn take_free(&self, tlab: &Tlab, size: usize) -> Option<Address>;

    /// What to collect first when an object of this size does not fit.
    fn first_extent(&self, size: usize) -> Extent;

    /// No thread is in a critical region.
    fn collect(&'static self, pause: &mut Pause, extent: Extent, cause: Cause);

    /// Takes zeroed memory wherever there is any, growing the heap if need be.
    fn allocate_anywhere(&self, world: &World, size: usize) -> Option<Address>;

    /// Checks the heap's invariants, and names the first that is broken.
    fn verify(&self, world: &World) -> Result<(), String>;
}

pub(super) fn install(collector: impl Collector + 'static) {
    COLLECTOR.get_or_init(|| Box::leak(Box::new(collector)));
}

#[inline]
pub(super) fn collector() -> &'static dyn Collector {
    *COLLECTOR.get().expect("the collector starts with the heap")
}

pub fn occupancy() -> Occupancy {
    let ([eden, survivor, old], (code, _)) = (collector().pools(), code_cache::usage());
    let metaspace = Usage { used: metaspace::used(), committed: metaspace::committed() };
    let code_cache = Usage { used: code, committed: code.next_multiple_of(PAGE_SIZE) };
    let regions = generations().regions.as_ref().map(Regions::counts).unwrap_or_default();
    Occupancy { eden, survivor, old, metaspace, code_cache, regions }
}

/// The first and the largest size of Eden, the survivors and the old generation. Zeros mean that a pool has no share of
/// its own, but borrows the old generation's.
pub fn pool_bounds() -> [Bounds; 3] {
    collector().pool_bounds()
}

/// The most that the heap can hold, which leaves out a survivor space that stays empty.
pub fn max_heap_size() -> usize {
    collector().max_heap_size()
}

/// Collects the whole heap, or as much as the cause asks for, unless the calling thread is in a critical region.
pub fn collect(thread: &mut Thread, cause: Cause) {
    let extent = match cause {
        Cause::Explicit if flags().disable_explicit_gc => return,
        Cause::Stress if !pause::count().is_multiple_of(STRESS_FULL_INTERVAL) => Extent::Young,
        Cause::Evacuation => Extent::Young,
        Cause::MetadataExhausted => Extent::WholeAndSoft,
        _ => Extent::Whole,
    };
    if let Some(_exclusive) = critical::exclude(thread) {
        thread.stop_the_world(|world| Pause::run(world, |pause| collector().collect(pause, extent, cause)));
    }
}

/// Takes zeroed memory for an object, collecting as much as is needed.
pub(super) fn allocate_or_collect(thread: &mut Thread, size: usize) -> Option<Address> {
    let (collector, tlab) = (collector(), &thread.block().tlab);
    loop {
        let pauses = pause::count();
        if let Some(object) = collector.take_free(tlab, size) {
            return Some(object);
        }
        let exclusive = critical::exclude(thread);
        // Another thread has collected while this one waited for its turn.
        if pause::count() != pauses {
            continue;
        }
        return thread.stop_the_world(|world| {
            let anywhere = || collector.allocate_anywhere(world, size).inspect(|_| tlab.count(size));
            let allocate = || collector.take_free(tlab, size).or_else(anywhere);
            if exclusive.is_none() {
                return allocate();
            }
            [collector.first_extent(size), Extent::WholeAndSoft].into_iter().find_map(|extent| {
                Pause::run(world, |pause| collector.collect(pause, extent, Cause::AllocationFailure));
                allocate()
            })
        });
    }
}

/// Call this before defining a class that needs about `size` bytes of metaspace. It collects if `-XX:MetaspaceSize` or
/// `-XX:MaxMetaspaceSize` says so. False means `OutOfMemoryError: Metaspace`.
pub fn make_room_for_metadata(thread: &mut Thread, size: usize) -> bool {
    // The rest of the range is for what classes need after they are defined, and for fragmentation.
    let limit = flags().max_metaspace_size.unwrap_or(usize::MAX).min(metaspace::reserved() / 2);
    let threshold = METASPACE_THRESHOLD.load(Relaxed).max(flags().metaspace_size.unwrap_or(DEFAULT_METASPACE_SIZE));
    let needed = || metaspace::used() + size;
    counted_metadata() + size <= threshold && needed() <= limit
        || [Cause::MetadataThreshold, Cause::MetadataExhausted].into_iter().any(|cause| {
            collect(thread, cause);
            reset_metaspace_threshold(size);
            needed() <= limit
        })
}

/// Unless the user set the threshold, what no collection could free does not count toward it.
fn counted_metadata() -> usize {
    if flags().metaspace_size.is_some() { metaspace::used() } else { metaspace::unloadable() }
}

/// Lets the metaspace double before its next collection, once `pending` more bytes are in it.
pub(super) fn reset_metaspace_threshold(pending: usize) {
    METASPACE_THRESHOLD.store(2 * (counted_metadata() + pending), Relaxed);
}
