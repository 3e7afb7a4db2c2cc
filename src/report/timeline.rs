//! The memory areas over time. A collection takes effect at its end, as a step, and the recorder thread adds points between
//! collections.

#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::seconds;
use super::thinned::{Item, Thinned};
use crate::events::{Collection, Event, Kind, Occupancy, Work, uptime};
use crate::memory::KB;

/// Those of the page's charts: Eden, the two survivor spaces, the old generation, the metaspace and the code cache.
const AREAS: usize = 6;
const HEAP_AREAS: usize = 4;

/// The time, the kilobytes that each area uses and has, and how much of the time has gone on pauses.
#[derive(Clone, Serialize)]
struct Point(f64, [usize; AREAS], [usize; AREAS], f64);

#[derive(Clone, Serialize)]
struct Pause {
    id: u32,
    start: f64,
    length: f64,
    /// The length of all earlier pauses.
    earlier: f64,
    kind: &'static str,
    cause: &'static str,
    /// The bytes in the heap.
    before: usize,
    after: usize,
    /// The bytes of survivors of each age, from 1, and the age at which they are promoted next time.
    ages: Option<(Vec<usize>, u32)>,
}

/// Of all pauses of one kind, those that were thinned out included.
#[derive(Default, Serialize)]
struct Totals {
    count: u64,
    time: f64,
    longest: f64,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Timeline {
    points: Thinned<Point>,
    pauses: Thinned<Pause>,
    totals: BTreeMap<&'static str, Totals>,
    /// When an `OutOfMemoryError` with each message was first thrown, and the pauses until then.
    out_of_memory: BTreeMap<&'static str, (f64, f64)>,
    /// Which survivor space is in use. Each minor collection moves the survivors to the other.
    #[serde(skip)]
    survivor: usize,
    /// The spaces were changing until then, so an earlier look may have seen anything.
    #[serde(skip)]
    unsteady_until: Duration,
    #[serde(skip)]
    paused: Duration,
}

impl Item for Point {
    fn time(&self) -> f64 {
        self.0
    }

    fn height(&self) -> f64 {
        self.1[..HEAP_AREAS].iter().sum::<usize>() as f64
    }
}

impl Item for Pause {
    fn time(&self) -> f64 {
        self.start
    }

    fn height(&self) -> f64 {
        self.length
    }
}

impl Timeline {
    pub fn note(&mut self, event: &Event) {
        match event {
            Event::CollectionStarted { .. } => self.unsteady_until = Duration::MAX,
            Event::Collected(collection) => self.add_collection(collection),
            Event::OutOfMemory(message) => {
                _ = self.out_of_memory.entry(message).or_insert((seconds(uptime()), seconds(self.paused)))
            }
            _ => {}
        }
    }

    pub fn look(&mut self, time: Duration, occupancy: &Occupancy) {
        if time > self.unsteady_until {
            self.add_point(time, occupancy);
        }
    }

    pub fn add_point(&mut self, time: Duration, occupancy: &Occupancy) {
        let &Occupancy { eden, survivor, old, metaspace, code_cache, .. } = occupancy;
        let mut areas = [eden, survivor, survivor, old, metaspace, code_cache];
        areas[2 - self.survivor].used = 0;
        let kilobytes = |bytes: usize| bytes.div_ceil(KB);
        let (used, committed) = (areas.map(|area| kilobytes(area.used)), areas.map(|area| kilobytes(area.committed)));
        self.points.add(Point(seconds(time), used, committed, seconds(self.paused)));
    }

    fn add_collection(&mut self, collection: &Collection) {
        let Collection { id, started, real_time, ref before, ref after, .. } = *collection;
        self.unsteady_until = uptime();
        if matches!(collection.work, Work::Declined) {
            return;
        }
        self.add_point(started, before);
        let earlier = seconds(self.paused);
        self.paused += real_time;
        self.add_point(started + real_time, before);
        let ages = match &collection.work {
            Work::Minor(tenuring) => {
                self.survivor ^= 1;
                Some((tenuring.bytes_by_age[1..].to_vec(), tenuring.threshold))
            }
            _ => None,
        };
        let kind = match collection.kind {
            Kind::Young | Kind::ConcurrentStart | Kind::PrepareMixed => "minor",
            Kind::Mixed => "mixed",
            Kind::Full => "full",
            Kind::InitialMark | Kind::Remark | Kind::Cleanup => "marking",
        };
        self.add_point(started + real_time, after);
        let (start, length, cause) = (seconds(started), seconds(real_time), collection.cause.name());
        let (before, after) = (before.heap().used, after.heap().used);
        self.pauses.add(Pause { id, start, length, earlier, kind, cause, before, after, ages });
        let totals = self.totals.entry(kind).or_default();
        *totals = Totals { count: totals.count + 1, time: totals.time + length, longest: totals.longest.max(length) };
    }
}
