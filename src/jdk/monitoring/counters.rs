//! The counters that `jps`, `jstat` and VisualVM read, under HotSpot's names. They are sampled, so no part of the VM
//! ever waits for the file, and the file is made only once a run has lasted long enough for someone to look.

use std::ffi::OsStr;
use std::fs::File;
use std::time::Duration;

use crate::classfile::modified_utf8;
use crate::events::{Collection, Occupancy, Usage, Work, uptime};
use crate::flags::{Collector, flags};
use crate::gc;
use crate::heap::Bounds;
use crate::jdk::lang::properties::initial_property;
use crate::jdk::threads::registry;
use crate::jdk::{lifecycle, settings};
use crate::memory::METASPACE;
use crate::method_area::code_cache;
use crate::observe::counters::{Compilations, Counters, counters};
use crate::observe::perf_data::Reading::{Bytes, Constant, Events, Hertz, Number, Text, Time};
use crate::observe::perf_data::{Note, Sheet, TICKS_PER_SECOND};
use crate::observe::{calendar, presence};

const DELAY: Duration = Duration::from_millis(100);
/// If there is no file by then, none could be made.
const LATEST: Duration = Duration::from_secs(5);
const INTERVAL: Duration = Duration::from_millis(50);
const AGES: usize = 16;

pub struct Publisher {
    /// The uptime of the next sample, unless there is to be none.
    due: Option<Duration>,
    sheet: Option<Sheet>,
}

fn are_shared() -> bool {
    flags().use_perf_data && !flags().perf_disable_shared_mem
}

/// For a program that reads its own counters: gives the first sample its time, if that is still to come.
pub(super) fn await_first_sample() {
    while are_shared() && uptime() < LATEST && !presence::open_counters(std::process::id()).is_ok_and(is_filled) {
        std::thread::sleep(INTERVAL / 10);
    }
}

fn is_filled(file: File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() > 0)
}

impl Publisher {
    pub fn new() -> Publisher {
        Publisher { due: are_shared().then_some(DELAY), sheet: None }
    }

    /// Takes a sample if one is due, and returns the time until the next.
    pub fn advance(&mut self) -> Option<Duration> {
        let now = uptime();
        if now >= self.due? {
            self.due = self.sample().ok().map(|()| now + INTERVAL);
        }
        Some(self.due? - now)
    }

    /// As on HotSpot, a program runs on in silence where the file can't be made.
    #[cold]
    fn sample(&mut self) -> std::io::Result<()> {
        match &self.sheet {
            Some(sheet) => sheet.update(),
            None if lifecycle::has_started() => {
                self.sheet = Some(Sheet::create(&presence::create_counters()?, note_readings, note_constants)?);
            }
            None => {}
        }
        Ok(())
    }
}

/// The VM's options, as one line.
pub(super) fn vm_arguments() -> String {
    settings().input_arguments.join(OsStr::new(" ")).to_string_lossy().into_owned()
}

fn note_constants(note: Note) {
    let of_vm = ["name", "version", "vendor", "info", "specification.version"].map(|name| format!("java.vm.{name}"));
    for name in of_vm.iter().map(String::as_str).chain(["java.home", "java.class.path", "java.library.path"]) {
        note(&format_args!("java.property.{name}"), Constant(&initial_property(name)));
    }
    note(&"java.property.java.version", Constant(settings().java_version()));
    note(&"java.rt.vmArgs", Constant(&vm_arguments()));
    note(&"java.rt.vmFlags", Constant(""));
    note(&"sun.rt.javaCommand", Constant(&initial_property("sun.java.command")));
    // The first character says whether tools can attach.
    note(&"sun.rt.jvmCapabilities", Constant(&format!("{:0<64}", u8::from(!flags().disable_attach_mechanism))));
    note(&"sun.rt.createVmBeginTime", Number(calendar::since_epoch().saturating_sub(uptime()).as_millis() as u64));
    note(&"sun.os.hrt.frequency", Hertz(TICKS_PER_SECOND));
    // The boot image's classes count as loaded ones.
    note(&"java.cls.sharedLoadedClasses", Events(0));
    note(&"java.cls.sharedUnloadedClasses", Events(0));
    note(&"sun.cls.sharedLoadedBytes", Bytes(0));
    note(&"sun.cls.sharedUnloadedBytes", Bytes(0));
    note(&"sun.gc.policy.name", Constant(gc::names().collector));
    note(&"sun.gc.policy.collectors", Number(collector_names().count() as u64));
    note(&"sun.gc.policy.generations", Number(2));
    note(&"sun.gc.policy.maxTenuringThreshold", Number(flags().max_tenuring_threshold.into()));
    note(&"sun.gc.generation.0.agetable.size", Number(AGES as u64));
    for (index, name) in collector_names().enumerate() {
        note(&format_args!("sun.gc.collector.{index}.name"), Constant(name));
    }
    for (index, (name, spaces)) in [("new", &["eden", "s0", "s1"][..]), ("old", &["old"])].into_iter().enumerate() {
        note(&format_args!("sun.gc.generation.{index}.name"), Constant(name));
        note(&format_args!("sun.gc.generation.{index}.spaces"), Number(spaces.len() as u64));
        for (space, name) in spaces.iter().enumerate() {
            note(&format_args!("sun.gc.generation.{index}.space.{space}.name"), Constant(name));
        }
    }
}

fn collector_names() -> impl Iterator<Item = &'static str> {
    // The cycles of CMS count among its full collections.
    let is_concurrent = flags().collector() == Collector::G1;
    gc::names().counters.into_iter().chain(is_concurrent.then_some("Pauses of concurrent cycles"))
}

fn note_readings(note: Note) {
    let (occupancy, threads, totals) = (gc::occupancy(), registry::census(), counters().clone());
    note(&"sun.os.hrt.ticks", Time(uptime()));
    note(&"java.threads.started", Events(threads.started as u64));
    note(&"java.threads.live", Number(threads.live as u64));
    note(&"java.threads.livePeak", Number(threads.peak as u64));
    note(&"java.threads.daemon", Number(threads.daemons as u64));
    note(&"java.cls.loadedClasses", Events(totals.classes_loaded));
    note(&"java.cls.unloadedClasses", Events(totals.classes_unloaded));
    note(&"sun.cls.loadedBytes", Bytes(totals.class_bytes_loaded));
    note(&"sun.cls.unloadedBytes", Bytes(totals.class_bytes_unloaded));
    note(&"java.ci.totalTime", Time(totals.compile_time));
    note_compilations(note);
    note_spaces(note, &occupancy, totals.minor.count);
    note_collections(note, &totals);
}

fn note_compilations(note: Note) {
    let describe = |kind: Compilations| match kind.last {
        Some((code, is_for_loop)) => {
            let [class, name] = [code.method.class().name, code.method.name()].map(modified_utf8::to_string);
            (kind.count, format!("{class} {name}"), 1 + u64::from(is_for_loop), code.bytecode_length as usize)
        }
        None => (kind.count, String::new(), 0, 0),
    };
    let kinds = {
        let totals = counters();
        [totals.compiled, totals.refused, totals.invalidated].map(describe)
    };
    let names = [("Compiles", ""), ("Bailouts", "Failed"), ("Invalidates", "Invalidated")];
    for ((total, last), (count, method, kind, size)) in names.into_iter().zip(kinds) {
        note(&format_args!("sun.ci.total{total}"), Events(count));
        note(&format_args!("sun.ci.last{last}Method"), Text(&method));
        note(&format_args!("sun.ci.last{last}Type"), Number(kind));
        note(&format_args!("sun.ci.last{last}Size"), Bytes(size));
    }
}

fn note_spaces(note: Note, now: &Occupancy, minor_collections: u64) {
    let [.., whole] = gc::pool_bounds();
    let [eden, survivor, old] =
        gc::pool_bounds().map(|it| if it.max == 0 { Bounds { initial: 0, ..whole } } else { it });
    let (idle, is_regional) = (Usage { used: 0, ..now.survivor }, flags().use_g1_gc);
    // The survivor spaces swap at each minor collection. G1 has only one, shown as the second.
    let survivors = match minor_collections % 2 {
        _ if is_regional => [(Usage::default(), Bounds { initial: 0, max: 0 }), (now.survivor, survivor)],
        0 => [(now.survivor, survivor), (idle, survivor)],
        _ => [(idle, survivor), (now.survivor, survivor)],
    };
    let mut area = |name: &dyn std::fmt::Display, usage: Usage, least: (&str, usize), most: usize| {
        note(&format_args!("sun.gc.{name}.used"), Bytes(usage.used));
        note(&format_args!("sun.gc.{name}.capacity"), Bytes(usage.committed));
        note(&format_args!("sun.gc.{name}.{}Capacity", least.0), Bytes(least.1));
        note(&format_args!("sun.gc.{name}.maxCapacity"), Bytes(most));
    };
    for (index, spaces) in [&[(now.eden, eden), survivors[0], survivors[1]][..], &[(now.old, old)]].iter().enumerate() {
        let (mut total, mut least, mut most) = (Usage::default(), 0, 0);
        for (space, &(usage, Bounds { initial, max })) in spaces.iter().enumerate() {
            area(&format_args!("generation.{index}.space.{space}"), usage, ("init", initial), max);
            (total, least, most) = (total + usage, least + initial, most + max);
        }
        area(&format_args!("generation.{index}"), total, ("min", least), if is_regional { whole.max } else { most });
    }
    area(&"metaspace", now.metaspace, ("min", 0), flags().max_metaspace_size.unwrap_or(METASPACE.len()));
    area(&"codecache", now.code_cache, ("min", 0), code_cache::usage().1);
}

fn note_collections(note: Note, totals: &Counters) {
    let kinds = [&totals.minor, &totals.full, &totals.marking];
    for (index, kind) in kinds.iter().take(collector_names().count()).enumerate() {
        let (start, length) = kind.last.as_ref().map(|last| (last.started, last.real_time)).unwrap_or_default();
        note(&format_args!("sun.gc.collector.{index}.invocations"), Events(kind.count));
        note(&format_args!("sun.gc.collector.{index}.time"), Time(kind.time));
        note(&format_args!("sun.gc.collector.{index}.lastEntryTime"), Time(start));
        note(&format_args!("sun.gc.collector.{index}.lastExitTime"), Time(start + length));
    }
    let last: Option<&Collection> = kinds.iter().flat_map(|kind| &kind.last).max_by_key(|last| last.started);
    for (name, cause) in [("cause", totals.current_cause), ("lastCause", last.map(|last| last.cause))] {
        note(&format_args!("sun.gc.{name}"), Text(cause.map_or("No GC", |cause| cause.name())));
    }
    let (ages, desired, threshold) = match totals.minor.last.as_ref().map(|last| &last.work) {
        Some(Work::Minor(tenuring)) => (tenuring.bytes_by_age, tenuring.desired_survivor_size, tenuring.threshold),
        _ => ([0; AGES], 0, flags().max_tenuring_threshold),
    };
    note(&"sun.gc.policy.desiredSurvivorSize", Bytes(desired));
    note(&"sun.gc.policy.tenuringThreshold", Number(threshold.into()));
    for (age, bytes) in ages.into_iter().enumerate() {
        note(&format_args!("sun.gc.generation.0.agetable.bytes.{age:02}"), Bytes(bytes));
    }
}
