//! The live threads. One is listed from the moment that it is started, which is before its OS thread runs.

use std::collections::BTreeMap;

use parking_lot::{Condvar, Mutex};

use crate::heap::{GLOBAL_HANDLES, Handle, Object, ReferenceCell};
use crate::thread::Thread;

struct Live {
    /// By identifier.
    threads: BTreeMap<i64, &'static ReferenceCell>,
    /// How many of them are no daemons.
    users: usize,
    started: usize,
    peak: usize,
}

/// Its holder never reaches a safepoint.
static LIVE: Mutex<Live> = Mutex::new(Live { threads: BTreeMap::new(), users: 0, started: 0, peak: 0 });
static FEW_USERS: Condvar = Condvar::new();

pub(super) fn add(java_thread: Object) {
    let mut live = LIVE.lock();
    live.threads.insert(super::id(java_thread), GLOBAL_HANDLES.create(Some(java_thread)));
    live.users += usize::from(!super::is_daemon(java_thread));
    live.started += 1;
    live.peak = live.peak.max(live.threads.len());
}

pub(super) fn remove(java_thread: Object) {
    let mut live = LIVE.lock();
    live.threads.remove(&super::id(java_thread)).inspect(|cell| GLOBAL_HANDLES.destroy(cell));
    live.users -= usize::from(!super::is_daemon(java_thread));
    if live.users <= 1 {
        FEW_USERS.notify_all();
    }
}

pub(super) fn find(thread: &Thread, id: i64) -> Option<Object<'_>> {
    LIVE.lock().threads.get(&id)?.get(thread)
}

pub fn all(thread: &Thread) -> Vec<Handle> {
    LIVE.lock().threads.values().filter_map(|cell| cell.get(thread)).map(|object| thread.handle(object)).collect()
}

/// Waits until all other threads are daemons. The caller is none.
pub fn await_last_user_thread(thread: &mut Thread) {
    let own = usize::from(super::parker(super::current(thread).get(thread)).is_some());
    thread.blocked(|| FEW_USERS.wait_while(&mut LIVE.lock(), |live| live.users > own));
}

pub struct Census {
    pub live: usize,
    pub daemons: usize,
    pub started: usize,
    /// The most that have been live at once, since the start or [`reset_peak`].
    pub peak: usize,
}

pub fn census() -> Census {
    let Live { ref threads, users, started, peak } = *LIVE.lock();
    Census { live: threads.len(), daemons: threads.len() - users, started, peak }
}

pub fn reset_peak() {
    let mut live = LIVE.lock();
    live.peak = live.threads.len();
}
