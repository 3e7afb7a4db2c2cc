//! The stream of events. The VM's parts publish what they do here, and every log, counter and bean listens.
//!
//! A listener runs on the publishing thread, perhaps while the world is stopped, so it touches no object.

use std::fmt::Display;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use crate::method_area::{Class, CompiledMethod, MethodCode, Note, Reason};

pub enum Event<'a> {
    /// A class or interface was defined. The source is as `-verbose:class` shows it: `jrt:/java.base`, a URL, or the
    /// name of whatever made the class.
    ClassLoaded {
        class: &'static Class,
        source: &'a dyn Display,
    },
    ClassUnloaded(&'a Class),
    /// A method was compiled. Level 1 takes notes only for a listing or a report.
    Compiled {
        code: &'a CompiledMethod,
        time: Duration,
        notes: &'a [Note],
    },
    /// The optimiser gave up on a method.
    Refused(&'static MethodCode),
    /// Level 2 code has guessed wrong, and is out of use.
    Invalidated(&'a CompiledMethod, Reason),
    /// The publishing thread has this name from now on.
    ThreadNamed(&'a str),
    /// An `OutOfMemoryError` with this message is about to be thrown.
    OutOfMemory(&'static str),
    CollectionStarted {
        id: u32,
        kind: Kind,
        cause: Cause,
    },
    Collected(&'a Collection),
    /// These collections, each already reported, ran back to back: a minor one, a full one, or a minor and then a full.
    Paused(&'a [Collection]),
    /// A part of a collection that runs beside the program, named as `-Xlog` does.
    ConcurrentPhaseStarted {
        id: u32,
        name: &'static str,
    },
    ConcurrentPhaseEnded {
        id: u32,
        name: &'static str,
        times: Times,
    },
    /// CMS has swept. The cycle counts as a collection of the old generation, whose times are those of its two pauses.
    CycleEnded(&'a Collection),
    /// The VM is about to end the process.
    Exiting,
}

/// What a collection sets out to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Young,
    /// G1: a young collection that starts a concurrent cycle.
    ConcurrentStart,
    /// G1: the last young collection before the mixed ones.
    PrepareMixed,
    /// G1: the young regions and some old ones.
    Mixed,
    Full,
    /// The pauses of a concurrent cycle, which move nothing.
    InitialMark,
    Remark,
    Cleanup,
}

impl Kind {
    pub fn is_part_of_cycle(self) -> bool {
        matches!(self, Kind::InitialMark | Kind::Remark | Kind::Cleanup)
    }
}

/// Why a collection ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    AllocationFailure,
    /// `System.gc()`, which `-XX:+DisableExplicitGC` turns off.
    Explicit,
    DiagnosticCommand,
    HeapInspection,
    HeapDump,
    MetadataThreshold,
    MetadataExhausted,
    Stress,
    /// The old generation is full enough for a concurrent cycle.
    Occupancy,
    /// The old generation filled up before the concurrent cycle ended.
    ConcurrentModeFailure,
    /// G1 tells three kinds of allocation failure apart: of an ordinary object, of a humongous one, and after a collection.
    Evacuation,
    HumongousAllocation,
    Compaction,
}

impl Cause {
    /// The name in HotSpot's logs and beans.
    pub fn name(self) -> &'static str {
        match self {
            Cause::AllocationFailure => "Allocation Failure",
            Cause::Explicit => "System.gc()",
            Cause::DiagnosticCommand => "Diagnostic Command",
            Cause::HeapInspection => "Heap Inspection Initiated GC",
            Cause::HeapDump => "Heap Dump Initiated GC",
            Cause::MetadataThreshold => "Metadata GC Threshold",
            Cause::MetadataExhausted => "Metadata GC Clear Soft References",
            Cause::Stress => "StressGC",
            Cause::Occupancy => "Occupancy Threshold",
            Cause::ConcurrentModeFailure => "Concurrent Mode Failure",
            Cause::Evacuation => "G1 Evacuation Pause",
            Cause::HumongousAllocation => "G1 Humongous Allocation",
            Cause::Compaction => "G1 Compaction Pause",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Collection {
    /// Collections of all kinds are numbered together, from zero. The steps of a concurrent cycle share a number.
    pub id: u32,
    pub kind: Kind,
    pub cause: Cause,
    /// How many threads were asked to work.
    pub threads: usize,
    pub work: Work,
    pub before: Occupancy,
    pub after: Occupancy,
    /// The [`uptime`] at its start.
    pub started: Duration,
    pub real_time: Duration,
    pub user_time: Duration,
    pub system_time: Duration,
}

/// When something ran, and the time that it and the rest of the process took meanwhile.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub started: Duration,
    pub real_time: Duration,
    pub user_time: Duration,
    pub system_time: Duration,
}

/// The name and time of each phase of a collection.
pub type Phases = Vec<(&'static str, Duration)>;

#[derive(Clone, Debug)]
pub enum Work {
    Minor(Tenuring),
    /// A minor collection that did nothing, because the old generation was unlikely to hold what it would promote.
    Declined,
    /// A minor collection that filled the old generation midway, or under G1 the last region.
    PromotionFailed,
    Full(Phases),
    /// A pause of a concurrent cycle.
    Marking(Phases),
}

impl Collection {
    pub fn is_full(&self) -> bool {
        self.kind == Kind::Full
    }
}

/// The ages of a minor collection's survivors, and the threshold that follows from them.
#[derive(Clone, Debug)]
pub struct Tenuring {
    pub bytes_by_age: [usize; 16],
    pub desired_survivor_size: usize,
    pub threshold: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub used: usize,
    pub committed: usize,
}

impl std::ops::Add for Usage {
    type Output = Usage;

    fn add(self, other: Usage) -> Usage {
        Usage { used: self.used + other.used, committed: self.committed + other.committed }
    }
}

/// How full each area is at one moment. The survivor space that stays empty is left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occupancy {
    pub eden: Usage,
    pub survivor: Usage,
    pub old: Usage,
    pub metaspace: Usage,
    pub code_cache: Usage,
    pub regions: RegionCounts,
}

/// How many of G1's regions have each role.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegionCounts {
    pub eden: usize,
    pub survivor: usize,
    pub old: usize,
    pub humongous: usize,
}

impl Occupancy {
    pub fn young(&self) -> Usage {
        self.eden + self.survivor
    }

    pub fn heap(&self) -> Usage {
        self.young() + self.old
    }
}

/// The name of the concurrent phase that holds all others of a cycle of G1.
pub const MARK_CYCLE: &str = "Concurrent Mark Cycle";

type Listener = Box<dyn Fn(&Event) + Send + Sync>;

static LISTENERS: RwLock<Vec<Listener>> = RwLock::new(Vec::new());

pub fn subscribe(listener: impl Fn(&Event) + Send + Sync + 'static) {
    LISTENERS.write().push(Box::new(listener));
}

pub fn publish(event: Event) {
    LISTENERS.read().iter().for_each(|listener| listener(&event));
}

/// The time since the VM started, which is when this was first called.
pub fn uptime() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
