//! The pending list: the references that collections have cleared, linked through their `discovered` fields, which the
//! library's Reference Handler thread takes and enqueues.

use parking_lot::{Condvar, Mutex};

use crate::heap::{Object, ReferenceCell};
use crate::thread::Thread;

pub(super) static LIST: ReferenceCell = ReferenceCell::null();
static WAITING: Mutex<()> = Mutex::new(());
static FILLED: Condvar = Condvar::new();

pub fn is_empty() -> bool {
    LIST.address().is_null()
}

/// Empties the list, and returns its head. Only the Reference Handler calls this.
pub fn take(thread: &Thread) -> Option<Object<'_>> {
    LIST.get(thread).inspect(|_| LIST.set(None))
}

/// Waits until the list is not empty.
pub fn wait(thread: &mut Thread) {
    thread.blocked(|| FILLED.wait_while(&mut WAITING.lock(), |()| is_empty()));
}

/// Wakes the waiting thread if there is work for it.
pub(super) fn announce() {
    if !is_empty() {
        let _no_one_between_test_and_wait = WAITING.lock();
        FILLED.notify_all();
    }
}
