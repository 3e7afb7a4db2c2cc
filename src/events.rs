//! The stream of events. The VM's parts publish what they do here, and every log, counter and bean listens.
//!
//! A listener runs on the publishing thread, perhaps while the world is stopped, so it touches no object.

use std::fmt::Display;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use crate::method_area::Class;

pub enum Event<'a> {
    /// A class or interface was defined. The source is as `-verbose:class` shows it: `jrt:/java.base`, a URL, or the
    /// name of whatever made the class.
    ClassLoaded {
        class: &'static Class,
        source: &'a dyn Display,
    },
    ClassUnloaded(&'a Class),
    /// A method was compiled, which took this long.
    Compiled(Duration),
    CollectionStarted {
        id: u32,
        is_full: bool,
        cause: Cause,
    },
    Collected(&'a Collection),
    /// These collections, each already reported, ran back to back: a minor one, a full one, or a minor and then a full.
    Paused(&'a [Collection]),
    /// The VM is about to end the process.
    Exiting,
}

/// Why a collection ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    AllocationFailure,
    /// `System.gc()`, which `-XX:+DisableExplicitGC` turns off.
    Explicit,
    MetadataThreshold,
    MetadataExhausted,
    Stress,
}

impl Cause {
    /// The name in HotSpot's logs and beans.
    pub fn name(self) -> &'static str {
        match self {
            Cause::AllocationFailure => "Allocation Failure",
            Cause::Explicit => "System.gc()",
            Cause::MetadataThreshold => "Metadata GC Threshold",
            Cause::MetadataExhausted => "Metadata GC Clear Soft References",
            Cause::Stress => "StressGC",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Collection {
    /// Collections of both kinds are numbered together, from zero.
    pub id: u32,
    pub cause: Cause,
    pub work: Work,
    pub before: Occupancy,
    pub after: Occupancy,
    /// The [`uptime`] at its start.
    pub started: Duration,
    pub real_time: Duration,
    pub user_time: Duration,
    pub system_time: Duration,
}

#[derive(Clone, Debug)]
pub enum Work {
    Minor(Tenuring),
    /// A minor collection that did nothing, because the old generation was unlikely to hold what it would promote.
    Declined,
    /// A minor collection that filled the old generation midway.
    PromotionFailed,
    /// A full collection, with the name and time of each phase.
    Full(Vec<(&'static str, Duration)>),
}

impl Collection {
    pub fn is_full(&self) -> bool {
        matches!(self.work, Work::Full(_))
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
}

impl Occupancy {
    pub fn young(&self) -> Usage {
        self.eden + self.survivor
    }

    pub fn heap(&self) -> Usage {
        self.young() + self.old
    }
}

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
