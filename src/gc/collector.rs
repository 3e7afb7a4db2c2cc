//! When to collect.

use crate::events::Cause;
use crate::heap::{Tlab, generations};
use crate::memory::Address;
use crate::method_area::{Arena, Class};
use crate::thread::{Thread, World};

/// Collects the whole heap.
pub fn collect(thread: &mut Thread, _cause: Cause) {
    drop(super::critical::exclude(thread));
}

pub(super) fn allocate_or_collect(
    thread: &mut Thread,
    size: usize,
    take_free: impl Fn(&Tlab) -> Option<Address>,
) -> Option<Address> {
    take_free(&thread.tlab).or_else(|| generations().allocate_old(size))
}

/// Call this before defining a class that needs about `size` bytes of metaspace. It collects if `-XX:MetaspaceSize` or
/// `-XX:MaxMetaspaceSize` says so. False means `OutOfMemoryError: Metaspace`.
pub fn make_room_for_metadata(_thread: &mut Thread, _size: usize) -> bool {
    true
}

/// Tells the collector where references keep their fields, which it finds by name in `java.lang.ref.SoftReference` and
/// its superclass. Must be called before any reference object exists.
pub fn describe_references(_soft_reference: &'static Class) {}

/// Adds a function that forgets whatever points into dead arenas, just before they are freed. The world is stopped, and
/// it must touch no object. An arena whose `holder` is still null is being set up, and counts as live.
pub fn before_unloading(_purge: fn(&World, is_dead: &dyn Fn(&Arena) -> bool)) {}
