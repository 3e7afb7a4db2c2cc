//! Buffers that a thread reuses from one job to the next.
//!
//! Native code may call Java from a destructor, when the thread's locals are already gone. A job then gets fresh buffers.

use std::cell::RefCell;
use std::thread::LocalKey;

pub fn with_scratch<T: Default, R>(buffers: &'static LocalKey<RefCell<T>>, job: impl FnOnce(&mut T) -> R) -> R {
    match buffers.try_with(|_| ()) {
        Ok(()) => buffers.with_borrow_mut(job),
        Err(_) => job(&mut T::default()),
    }
}
