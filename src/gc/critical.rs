//! Critical regions, in which native code holds the address of an object. No collection starts while a thread is in one,
//! and no thread enters one while a collection waits.

use std::cell::Cell;

use parking_lot::lock_api::RawRwLock as _;
use parking_lot::{RwLock, RwLockWriteGuard};

use crate::thread::Thread;

/// Shared by the threads in critical regions, and exclusive to the thread that collects.
static OBJECTS_STAY: RwLock<()> = RwLock::new(());

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Keeps every object where it is until the matching [`leave_critical`]. Take addresses after this call. Regions nest.
pub fn enter_critical(thread: &mut Thread) {
    if DEPTH.replace(DEPTH.get() + 1) == 0 {
        std::mem::forget(OBJECTS_STAY.try_read().unwrap_or_else(|| thread.blocked(|| OBJECTS_STAY.read())));
    }
}

/// Ends the calling thread's innermost critical region, if it is in one.
pub fn leave_critical() {
    if DEPTH.replace(DEPTH.get().saturating_sub(1)) == 1 {
        // SAFETY: this thread forgot a read guard when it entered its outermost region.
        unsafe { OBJECTS_STAY.raw().unlock_shared() };
    }
}

/// Waits for the sole right to move objects. A thread that is itself in a critical region cannot have it.
pub(super) fn exclude(thread: &mut Thread) -> Option<RwLockWriteGuard<'static, ()>> {
    (DEPTH.get() == 0).then(|| OBJECTS_STAY.try_write().unwrap_or_else(|| thread.blocked(|| OBJECTS_STAY.write())))
}
