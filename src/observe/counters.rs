//! Running totals of the events, for the management interface.

use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use crate::events::{Collection, Event, Kind, Occupancy, Usage};
use crate::gc;

/// The collections of one kind.
#[derive(Default)]
pub struct Collections {
    pub count: u64,
    pub time: Duration,
    pub last: Option<Collection>,
}

#[derive(Default)]
pub struct Counters {
    pub classes_loaded: u64,
    pub classes_unloaded: u64,
    pub compile_time: Duration,
    pub minor: Collections,
    pub full: Collections,
    /// The pauses of concurrent cycles.
    pub marking: Collections,
    /// The most that each area has held, as of the last collection or [`Counters::note_peaks`].
    pub peaks: Occupancy,
    /// The bytes that collections have reclaimed.
    freed: usize,
}

/// Nobody may reach a safepoint while holding the guard.
pub fn counters() -> MutexGuard<'static, Counters> {
    static COUNTERS: std::sync::LazyLock<Mutex<Counters>> = std::sync::LazyLock::new(Mutex::default);
    COUNTERS.lock()
}

pub(super) fn count(event: &Event) {
    match event {
        Event::ClassLoaded { .. } => counters().classes_loaded += 1,
        Event::ClassUnloaded(_) => counters().classes_unloaded += 1,
        Event::Compiled { time, .. } => counters().compile_time += *time,
        Event::Collected(collection) => counters().add(collection),
        _ => {}
    }
}

impl Counters {
    pub fn collections(&self, are_full: bool) -> &Collections {
        if are_full { &self.full } else { &self.minor }
    }

    /// The bytes that all threads have ever taken from the heap.
    pub fn allocated(&self) -> usize {
        self.freed + gc::occupancy().heap().used
    }

    pub fn note_peaks(&mut self, now: &Occupancy) {
        let raise = |peak: &mut Usage, now: Usage| {
            *peak = Usage { used: peak.used.max(now.used), committed: peak.committed.max(now.committed) };
        };
        raise(&mut self.peaks.eden, now.eden);
        raise(&mut self.peaks.survivor, now.survivor);
        raise(&mut self.peaks.old, now.old);
        raise(&mut self.peaks.metaspace, now.metaspace);
        raise(&mut self.peaks.code_cache, now.code_cache);
    }

    fn add(&mut self, collection: &Collection) {
        self.note_peaks(&collection.before);
        self.note_peaks(&collection.after);
        self.freed = (self.freed + collection.before.heap().used).saturating_sub(collection.after.heap().used);
        let kind = match collection.kind {
            Kind::Full => &mut self.full,
            kind if kind.is_part_of_cycle() => &mut self.marking,
            _ => &mut self.minor,
        };
        kind.count += 1;
        kind.time += collection.real_time;
        kind.last = Some(collection.clone());
    }
}
