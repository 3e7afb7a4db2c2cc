//! Running totals of the events, for the management interface.

use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use crate::events::{Cause, Collection, Event, Kind, Occupancy, Usage};
use crate::gc;
use crate::method_area::MethodCode;

/// The compilations with one outcome.
#[derive(Clone, Copy, Default)]
pub struct Compilations {
    pub count: u64,
    /// The method, which may be unloaded once the counters are unlocked, and whether the code was for a loop.
    pub last: Option<(&'static MethodCode, bool)>,
}

impl Compilations {
    fn add(&mut self, code: &'static MethodCode, is_for_loop: bool) {
        *self = Compilations { count: self.count + 1, last: Some((code, is_for_loop)) };
    }
}

/// The collections of one kind.
#[derive(Clone, Default)]
pub struct Collections {
    pub count: u64,
    pub time: Duration,
    pub last: Option<Collection>,
}

#[derive(Clone, Default)]
pub struct Counters {
    pub classes_loaded: u64,
    pub classes_unloaded: u64,
    /// The sizes of the class files, without those of the boot image.
    pub class_bytes_loaded: usize,
    pub class_bytes_unloaded: usize,
    pub compile_time: Duration,
    pub compiled: Compilations,
    pub refused: Compilations,
    pub invalidated: Compilations,
    pub minor: Collections,
    pub full: Collections,
    /// The pauses of concurrent cycles.
    pub marking: Collections,
    /// Why the collection that is running does.
    pub current_cause: Option<Cause>,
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
        Event::ClassLoaded { class, .. } => {
            let mut counters = counters();
            counters.classes_loaded += 1;
            counters.class_bytes_loaded += class.file.len();
        }
        Event::ClassUnloaded(class) => {
            let mut counters = counters();
            counters.classes_unloaded += 1;
            counters.class_bytes_unloaded += class.file.len();
            let Counters { compiled, refused, invalidated, .. } = &mut *counters;
            for kind in [compiled, refused, invalidated] {
                kind.last.take_if(|(code, _)| code.method.class() == *class);
            }
        }
        Event::CollectionStarted { cause, .. } => counters().current_cause = Some(*cause),
        Event::Compiled { code, time, .. } => {
            let mut counters = counters();
            counters.compile_time += *time;
            counters.compiled.add(code.scopes[0].code, code.loop_header.is_some());
        }
        Event::Refused(code) => counters().refused.add(code, false),
        Event::Invalidated(code, _) => counters().invalidated.add(code.scopes[0].code, code.loop_header.is_some()),
        Event::Collected(collection) | Event::CycleEnded(collection) => counters().add(collection),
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
        self.current_cause = None;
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
