//! The pending list: the references that collections have cleared, linked through their `discovered` fields, which the
//! library's Reference Handler thread takes and enqueues.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::heap::{Object, ReferenceCell};
use crate::thread::Thread;

pub(super) static LIST: ReferenceCell = ReferenceCell::null();
/// Whether the Reference Handler is waiting, and so has enqueued all that it took.
static WAITING: Mutex<bool> = Mutex::new(false);
static FILLED: Condvar = Condvar::new();
static DRAINED: Condvar = Condvar::new();

pub fn is_empty() -> bool {
    LIST.address().is_null()
}

/// Empties the list, and returns its head. Only the Reference Handler calls this.
pub fn take(thread: &Thread) -> Option<Object<'_>> {
    LIST.get(thread).inspect(|_| LIST.set(None))
}

/// Waits until the list is not empty.
pub fn wait(thread: &mut Thread) {
    thread.blocked(|| {
        let mut waiting = WAITING.lock();
        *waiting = true;
        DRAINED.notify_all();
        FILLED.wait_while(&mut waiting, |_| is_empty());
        *waiting = false;
    });
}

/// Waits until the Reference Handler, which must have started, has enqueued every reference, or until the time is up.
pub fn await_enqueued(thread: &mut Thread, limit: Duration) {
    thread.blocked(|| DRAINED.wait_while_for(&mut WAITING.lock(), |waiting| !(*waiting && is_empty()), limit));
}

/// Wakes the waiting thread if there is work for it.
pub(super) fn announce() {
    if !is_empty() {
        let _no_one_between_test_and_wait = WAITING.lock();
        FILLED.notify_all();
    }
}
