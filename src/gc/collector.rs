//! The ways into the collector: a request, an allocation that does not fit, and a metaspace that has grown.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use parking_lot::Mutex;

use super::allocation::{belongs_in_old, take_free};
use super::critical;
use super::serial::{Extent, Serial};
use crate::events::Cause;
use crate::flags::flags;
use crate::heap::{Generations, generations};
use crate::memory::{Address, MB, METASPACE, MapError};
use crate::method_area::metaspace;
use crate::thread::{Thread, World};

const DEFAULT_METASPACE_SIZE: usize = 21 * MB;
/// The rest of the range is for what classes need after they are defined, and for fragmentation.
const METASPACE_LIMIT: usize = (METASPACE.end - METASPACE.start) / 2;
/// Under `-XX:StressGC`, one collection in so many is a full one.
const STRESS_FULL_INTERVAL: u32 = 16;

static COLLECTOR: OnceLock<Mutex<Serial>> = OnceLock::new();
/// Lets a thread that waited for its turn see that another has collected meanwhile.
static PAUSES: AtomicU32 = AtomicU32::new(0);
/// A copy of [`Serial::is_tight`] that allocating threads can read.
static IS_TIGHT: AtomicBool = AtomicBool::new(false);
/// The use of the metaspace that the last collection for it allows.
static METASPACE_THRESHOLD: AtomicUsize = AtomicUsize::new(0);

pub(super) fn start(heap: &'static Generations) -> Result<(), MapError> {
    let serial = Serial::new(heap)?;
    COLLECTOR.get_or_init(|| Mutex::new(serial));
    Ok(())
}

/// Stops the world for `operation`. The caller has excluded critical regions, and so other collections.
fn pause<T>(thread: &mut Thread, operation: impl FnOnce(&mut Serial, &World) -> T) -> T {
    thread.stop_the_world(|world| {
        PAUSES.fetch_add(1, Relaxed);
        let mut collector = COLLECTOR.get().expect("the collector starts with the heap").lock();
        let result = operation(&mut collector, world);
        IS_TIGHT.store(collector.is_tight(), Relaxed);
        result
    })
}

/// Collects the whole heap, unless the calling thread is in a critical region.
pub fn collect(thread: &mut Thread, cause: Cause) {
    let extent = match cause {
        Cause::Explicit if flags().disable_explicit_gc => return,
        Cause::Stress if !PAUSES.load(Relaxed).is_multiple_of(STRESS_FULL_INTERVAL) => Extent::Young,
        Cause::MetadataExhausted => Extent::WholeAndSoft,
        _ => Extent::Whole,
    };
    if let Some(_exclusive) = critical::exclude(thread) {
        pause(thread, |collector, world| collector.collect(world, extent, cause));
    }
}

/// Takes zeroed memory for an object, collecting as much as is needed.
pub(super) fn allocate_or_collect(thread: &mut Thread, size: usize) -> Option<Address> {
    let tlab = &thread.block().tlab;
    loop {
        let pauses = PAUSES.load(Relaxed);
        if let Some(object) = take_free(tlab, size) {
            return Some(object);
        }
        // Otherwise a full collection would run for each of the last objects that fit.
        if IS_TIGHT.load(Relaxed)
            && let Some(piece) = generations().survivor_from().allocate(size, size)
        {
            tlab.count(size);
            return Some(piece.start);
        }
        let exclusive = critical::exclude(thread);
        if PAUSES.load(Relaxed) != pauses {
            continue;
        }
        return pause(thread, |collector, world| {
            let allocate = |collector: &mut Serial| {
                take_free(tlab, size).or_else(|| collector.allocate_anywhere(size).inspect(|_| tlab.count(size)))
            };
            if exclusive.is_none() {
                return allocate(collector);
            }
            let first = if belongs_in_old(size) { Extent::Whole } else { Extent::Young };
            [first, Extent::WholeAndSoft].into_iter().find_map(|extent| {
                collector.collect(world, extent, Cause::AllocationFailure);
                allocate(collector)
            })
        });
    }
}

/// Call this before defining a class that needs about `size` bytes of metaspace. It collects if `-XX:MetaspaceSize` or
/// `-XX:MaxMetaspaceSize` says so. False means `OutOfMemoryError: Metaspace`.
pub fn make_room_for_metadata(thread: &mut Thread, size: usize) -> bool {
    let limit = flags().max_metaspace_size.unwrap_or(usize::MAX).min(METASPACE_LIMIT);
    let threshold = METASPACE_THRESHOLD.load(Relaxed).max(flags().metaspace_size.unwrap_or(DEFAULT_METASPACE_SIZE));
    let needed = || metaspace::used() + size;
    // Unless the user set the threshold, what no collection could free does not count toward it.
    let counted = || if flags().metaspace_size.is_some() { needed() } else { metaspace::unloadable() + size };
    counted() <= threshold && needed() <= limit
        || [Cause::MetadataThreshold, Cause::MetadataExhausted].into_iter().any(|cause| {
            collect(thread, cause);
            METASPACE_THRESHOLD.store(2 * counted(), Relaxed);
            needed() <= limit
        })
}
