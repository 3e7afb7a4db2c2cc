//! The stream of events. The VM's parts publish what they do here, and every log, counter and bean listens.
//!
//! A listener runs on the publishing thread, perhaps while the world is stopped, so it touches no object.

use std::time::Duration;

use parking_lot::RwLock;

use crate::method_area::Class;

pub enum Event<'a> {
    /// A class or interface was defined. The source is as `-verbose:class` shows it: `jrt:/java.base`, a URL, or the
    /// name of whatever made the class.
    ClassLoaded {
        class: &'static Class,
        source: &'a dyn std::fmt::Display,
    },
    ClassUnloaded(&'a Class),
    Collected(&'a Collection),
}

/// Why a collection ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    AllocationFailure,
    /// `System.gc()`, which `-XX:+DisableExplicitGC` turns off.
    Explicit,
    MetadataThreshold,
    MetadataExhausted,
    CodeCacheFull,
    Stress,
}

pub struct Collection {
    pub cause: Cause,
    pub pause: Duration,
}

type Listener = Box<dyn Fn(&Event) + Send + Sync>;

static LISTENERS: RwLock<Vec<Listener>> = RwLock::new(Vec::new());

pub fn subscribe(listener: impl Fn(&Event) + Send + Sync + 'static) {
    LISTENERS.write().push(Box::new(listener));
}

pub fn publish(event: Event) {
    LISTENERS.read().iter().for_each(|listener| listener(&event));
}
