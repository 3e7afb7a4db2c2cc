//! The side table from objects to their monitors. It is keyed by identity hash, so moving an object does not disturb it.
//!
//! Monitors are freed only while the world is stopped, so a running thread may keep one until its next safepoint.

use std::cell::Cell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use hashbrown::HashTable;
use parking_lot::Mutex;

use super::inflated::Monitor;
use crate::heap::layout::{HASH_OFFSET, INFLATED, LOCK_MASK, THIN_LOCKED};
use crate::heap::{Object, ReferenceCell};
use crate::thread::{Thread, World};

const SHARDS: usize = 16;
const CACHE_SIZE: usize = 16;

struct Entry {
    hash: u32,
    monitor: &'static Monitor,
}

static TABLE: [Mutex<HashTable<Entry>>; SHARDS] = [const { Mutex::new(HashTable::new()) }; SHARDS];

/// The monitors that a thread used last, by identity hash.
#[derive(Default)]
pub(super) struct Cache([Cell<Option<&'static Monitor>>; CACHE_SIZE]);

fn shard(hash: u32) -> &'static Mutex<HashTable<Entry>> {
    &TABLE[(hash >> 24) as usize % SHARDS]
}

/// The hash table uses both ends of a 64-bit hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 40 | u64::from(hash)
}

fn look_up(entries: &HashTable<Entry>, hash: u32, object: Object) -> Option<&'static Monitor> {
    entries.find(widen(hash), |entry| entry.monitor.object.address() == object.address()).map(|entry| entry.monitor)
}

pub(super) fn find(object: Object) -> Option<&'static Monitor> {
    let hash = object.get(HASH_OFFSET);
    look_up(&shard(hash).lock(), hash, object)
}

/// The object's monitor, which this inflates if need be.
#[inline]
pub(super) fn monitor_of(thread: &Thread, object: Object) -> &'static Monitor {
    let hash = thread.identity_hash(object);
    let cached = &thread.monitors.cache.0[hash as usize % CACHE_SIZE];
    cached.get().filter(|monitor| monitor.object.address() == object.address()).unwrap_or_else(|| {
        let monitor = find_or_inflate(hash, object);
        cached.set(Some(monitor));
        monitor
    })
}

/// The lock bits change under the shard's lock, so whoever sees them finds the monitor.
#[cold]
fn find_or_inflate(hash: u32, object: Object) -> &'static Monitor {
    let mut entries = shard(hash).lock();
    look_up(&entries, hash, object).unwrap_or_else(|| {
        let before = object.flags().update(AcqRel, Acquire, |flags| flags & !LOCK_MASK | INFLATED);
        let monitor = &*Box::leak(Box::new(Monitor::new(object, before & LOCK_MASK == THIN_LOCKED)));
        entries.insert_unique(widen(hash), Entry { hash, monitor }, |entry| widen(entry.hash));
        monitor
    })
}

pub(super) fn for_each(mut visit: impl FnMut(&Monitor)) {
    TABLE.iter().for_each(|shard| shard.lock().iter().for_each(|entry| visit(entry.monitor)));
}

/// Frees the monitors that nobody holds or waits for. The collector calls it first, before any object has moved.
pub fn deflate_idle(world: &World) {
    let mut deflated = false;
    for shard in &TABLE {
        shard.lock().retain(|&mut Entry { monitor, .. }| {
            if !monitor.is_idle() {
                return true;
            }
            // SAFETY: the object was a root of the last collection, or was locked since.
            let object = unsafe { Object::at(monitor.object.address()) }.expect("a monitor has an object");
            object.flags().fetch_and(!LOCK_MASK, Relaxed);
            // SAFETY: inflation leaked the box; only the threads' caches, cleared below, still refer to it.
            drop(unsafe { Box::from_raw(std::ptr::from_ref(monitor).cast_mut()) });
            deflated = true;
            false
        });
    }
    if deflated {
        world.threads().iter().flat_map(|thread| &thread.monitors.cache.0).for_each(|cached| cached.set(None));
    }
}

/// Shows the collector the objects of the monitors still in use, which are strong roots.
pub fn for_each_root(_stopped: &World, mut visit: impl FnMut(&ReferenceCell)) {
    for_each(|monitor| visit(&monitor.object));
}
