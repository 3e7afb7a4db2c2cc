//! What every collector does around its work: verifying, timing, publishing events and keeping the soft references' clock.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use super::collector::{Extent, collector, max_heap_size, occupancy};
use super::pending;
use super::references::{self, Discovery};
use crate::events::{self, Cause, Collection, Event, Kind, Phases, Times, Work, uptime};
use crate::flags::flags;
use crate::memory::MB;
use crate::thread::World;

static PAUSES: AtomicU32 = AtomicU32::new(0);
static NEXT_ID: AtomicU32 = AtomicU32::new(0);
/// When the last pause ended, and how much of the heap was in use then.
static LAST: Mutex<(Duration, usize)> = Mutex::new((Duration::ZERO, 0));

/// How many pauses there have been.
pub fn count() -> u32 {
    PAUSES.load(Relaxed)
}

/// The number of a new collection or concurrent cycle.
pub fn next_id() -> u32 {
    NEXT_ID.fetch_add(1, Relaxed)
}

/// Collections that run back to back.
pub struct Pause<'a> {
    pub world: &'a World<'a>,
    /// How long the program ran before this pause.
    pub running: Duration,
    /// How many threads have allocated since the last pause, and so are likely to be waiting for this one.
    pub waiting: usize,
    collections: Vec<Collection>,
}

impl Pause<'_> {
    pub fn run<T>(world: &World, work: impl FnOnce(&mut Pause) -> T) -> T {
        PAUSES.fetch_add(1, Relaxed);
        let waiting = world.threads().iter().filter(|thread| !thread.tlab.end.get().is_null()).count().max(1);
        world.threads().iter().for_each(|thread| thread.tlab.retire());
        verify_if(flags().verify_before_gc, world, "before");
        let mut pause = Pause { world, running: uptime() - LAST.lock().0, waiting, collections: Vec::new() };
        let result = work(&mut pause);
        let now = uptime();
        *LAST.lock() = (now, occupancy().heap().used);
        references::set_clock(now.as_millis() as i64);
        events::publish(Event::Paused(&pause.collections));
        verify_if(flags().verify_after_gc, world, "after");
        pending::announce();
        result
    }

    /// Runs one collection on up to `threads` threads, and publishes it.
    pub fn measure(
        &mut self,
        kind: Kind,
        cause: Cause,
        threads: usize,
        work: impl FnOnce(&Pause) -> Work,
    ) -> &Collection {
        self.measure_as(next_id(), kind, cause, threads, work)
    }

    /// As [`Pause::measure`], for a step of the concurrent cycle that has this number.
    pub fn measure_as(
        &mut self,
        id: u32,
        kind: Kind,
        cause: Cause,
        threads: usize,
        work: impl FnOnce(&Pause) -> Work,
    ) -> &Collection {
        events::publish(Event::CollectionStarted { id, kind, cause });
        let before = occupancy();
        let (work, Times { started, real_time, user_time, system_time }) = timed(|| work(self));
        let after = occupancy();
        let collection =
            Collection { id, kind, cause, threads, work, before, after, started, real_time, user_time, system_time };
        events::publish(Event::Collected(&collection));
        self.collections.push_mut(collection)
    }
}

/// A soft reference keeps its referent for as long after its last use as the free memory justifies.
pub fn discovery(extent: Extent) -> Discovery {
    let (ended, used) = *LAST.lock();
    let lifetime =
        (max_heap_size().saturating_sub(used) / MB) as i64 * i64::from(flags().soft_ref_lru_policy_ms_per_mb);
    Discovery::new(if extent == Extent::WholeAndSoft { i64::MAX } else { ended.as_millis() as i64 - lifetime })
}

/// Runs and publishes a phase of the concurrent cycle `id`.
pub fn concurrent_phase<T>(id: u32, name: &'static str, work: impl FnOnce() -> T) -> T {
    events::publish(Event::ConcurrentPhaseStarted { id, name });
    let (result, times) = timed(work);
    events::publish(Event::ConcurrentPhaseEnded { id, name, times });
    result
}

/// Times the phases of a collection, each from the end of the one before.
pub struct PhaseClock {
    last: Duration,
    pub phases: Phases,
}

impl PhaseClock {
    pub fn start() -> PhaseClock {
        PhaseClock { last: uptime(), phases: Vec::new() }
    }

    pub fn end(&mut self, phase: &'static str) {
        let now = uptime();
        self.phases.push((phase, now - std::mem::replace(&mut self.last, now)));
    }
}

/// Ends the process if the heap is damaged.
fn verify_if(is_wanted: bool, world: &World, when: &str) {
    if is_wanted && let Err(fault) = collector().verify(world) {
        eprintln!("Heap verification failed {when} a collection: {fault}");
        std::process::abort();
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Times) {
    let (started, [user, system]) = (uptime(), processor_times());
    let result = work();
    let (real_time, [user_after, system_after]) = (uptime() - started, processor_times());
    let (user_time, system_time) = (user_after.saturating_sub(user), system_after.saturating_sub(system));
    (result, Times { started, real_time, user_time, system_time })
}

/// The user and system time of the process.
fn processor_times() -> [Duration; 2] {
    // SAFETY: zeros are a valid `rusage`, which the call fills in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
}
