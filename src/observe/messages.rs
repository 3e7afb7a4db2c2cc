//! The events as `-Xlog` words them.

use std::fmt;
use std::time::Duration;

use super::selection::Level::{self, Debug, Info, Trace};
use super::unified::log;
use super::{heap_summary, regions};
use crate::events::{Cause, Collection, Event, Kind, MARK_CYCLE, Occupancy, Tenuring, Usage, Work};
use crate::flags::flags;
use crate::gc::names;
use crate::heap::{generations, physical_memory};
use crate::memory::{Address, KB, MB};

pub const TAG_SETS: [&str; 14] = [
    "class,load",
    "class,unload",
    "gc",
    "gc,age",
    "gc,cpu",
    "gc,heap",
    "gc,heap,exit",
    "gc,init",
    "gc,marking",
    "gc,metaspace",
    "gc,phases",
    "gc,promotion",
    "gc,start",
    "gc,task",
];

pub fn describe_start() {
    let sizes = &generations().sizes;
    log("gc", Info, format_args!("Using {}", names().collector));
    log("gc,init", Info, format_args!("Memory: {}M", physical_memory() / MB));
    log("gc,init", Info, "Compressed Oops: Enabled (Zero based)");
    if let Some(size) = sizes.region {
        let size = if size < MB { format!("{}K", size / KB) } else { format!("{}M", size / MB) };
        log("gc,init", Info, format_args!("Heap Region Size: {size}"));
    }
    let (initial, max) = (sizes.young.initial + sizes.old.initial, sizes.young.max + sizes.old.max);
    for (name, size) in [("Min", initial), ("Initial", initial), ("Max", max)] {
        log("gc,init", Info, format_args!("Heap {name} Capacity: {}M", size / MB));
    }
}

pub fn describe(event: &Event) {
    match *event {
        Event::ClassLoaded { class, source } => {
            log("class,load", Info, fmt::from_fn(|out| write!(out, "{} source: {source}", class.java_name())));
        }
        Event::ClassUnloaded(class) => {
            log(
                "class,unload",
                Info,
                format_args!("unloading class {} {:#018x}", class.java_name(), Address::of(class).0),
            );
        }
        Event::CollectionStarted { id, kind, cause } => {
            log("gc,start", Info, format_args!("GC({id}) {}", title(kind, cause)));
        }
        Event::Collected(collection) => describe_collection(collection),
        Event::ConcurrentPhaseStarted { id, name } => log(phase_tags(name), Info, format_args!("GC({id}) {name}")),
        Event::ConcurrentPhaseEnded { id, name, times } => {
            log(phase_tags(name), Info, format_args!("GC({id}) {name} {}", milliseconds(times.real_time)));
        }
        Event::Exiting => heap_summary::lines().iter().for_each(|line| log("gc,heap,exit", Info, line)),
        _ => {}
    }
}

fn has_regions() -> bool {
    generations().regions.is_some()
}

fn phase_tags(phase: &str) -> &'static str {
    if has_regions() && phase != MARK_CYCLE { "gc,marking" } else { "gc" }
}

fn title(kind: Kind, cause: Cause) -> String {
    let name = match kind {
        Kind::Young if has_regions() => "Young (Normal)",
        Kind::Young => "Young",
        Kind::ConcurrentStart => "Young (Concurrent Start)",
        Kind::PrepareMixed => "Young (Prepare Mixed)",
        Kind::Mixed => "Young (Mixed)",
        Kind::Full => "Full",
        Kind::InitialMark => "Initial Mark",
        Kind::Remark => "Remark",
        Kind::Cleanup => "Cleanup",
    };
    if kind.is_part_of_cycle() { format!("Pause {name}") } else { format!("Pause {name} ({})", cause.name()) }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.3}ms", time.as_secs_f64() * 1000.0)
}

/// A line for each age that has survivors, with the running total.
pub fn age_lines(tenuring: &Tenuring) -> impl Iterator<Item = String> {
    let mut total = 0;
    tenuring.bytes_by_age.iter().enumerate().filter(|&(_, &bytes)| bytes > 0).map(move |(age, bytes)| {
        total += bytes;
        format!("- age {age:3}: {bytes:10} bytes, {total:10} total")
    })
}

fn describe_collection(collection: &Collection) {
    let Collection { id, before, after, .. } = collection;
    let say = |tags: &str, level: Level, text: String| log(tags, level, format_args!("GC({id}) {text}"));
    if has_regions() && !collection.kind.is_part_of_cycle() {
        let job = if collection.is_full() { "full compaction" } else { "evacuation" };
        say(
            "gc,task",
            Info,
            format!("Using {} workers of {} for {job}", collection.threads, flags().parallel_threads()),
        );
    }
    match &collection.work {
        Work::Minor(tenuring) => {
            let threshold =
                format!("threshold {} (max threshold {})", tenuring.threshold, flags().max_tenuring_threshold);
            say(
                "gc,age",
                Debug,
                format!("Desired survivor size {} bytes, new {threshold}", tenuring.desired_survivor_size),
            );
            say("gc,age", Trace, format!("Age table with {threshold}"));
            age_lines(tenuring).for_each(|line| say("gc,age", Trace, line));
        }
        Work::Declined => {}
        Work::PromotionFailed if has_regions() => say("gc", Info, "To-space exhausted".into()),
        Work::PromotionFailed => say("gc,promotion", Info, "Promotion failed".into()),
        Work::Full(phases) | Work::Marking(phases) => {
            for (number, (name, time)) in (1..).zip(phases) {
                say("gc,phases", Info, format!("Phase {number}: {name} {}", milliseconds(*time)));
            }
        }
    }
    let change = |name: &str, area: fn(&Occupancy) -> Usage| {
        let [before, after] = [before, after].map(area).map(|it| format!("{}K({}K)", it.used / KB, it.committed / KB));
        format!("{name}: {before}->{after}")
    };
    if let Some(size) = generations().sizes.region {
        regions::changes(collection, size).into_iter().for_each(|line| say("gc,heap", Info, line));
    } else {
        let [young, old] = names().generations;
        let young = [change(young, Occupancy::young), change("Eden", |it| it.eden), change("From", |it| it.survivor)];
        say("gc,heap", Info, young.join(" "));
        say("gc,heap", Info, change(old, |it| it.old));
    }
    say("gc,metaspace", Info, change("Metaspace", |it| it.metaspace));

    let (title, time) = (title(collection.kind, collection.cause), milliseconds(collection.real_time));
    let [before, after, committed] = [before.heap().used, after.heap().used, after.heap().committed].map(|it| it / MB);
    say("gc", Info, format!("{title} {before}M->{after}M({committed}M) {time}"));
    let [user, system, real] =
        [collection.user_time, collection.system_time, collection.real_time].map(|time| time.as_secs_f64());
    say("gc,cpu", Info, format!("User={user:.2}s Sys={system:.2}s Real={real:.2}s"));
}
