//! `java.lang.Thread` objects, and the OS threads that run them.
//!
//! A thread is alive while its field `eetop` is not zero. It holds the address of the thread's [`Parker`], which may be
//! signalled at any time, so interrupting and unparking need no lock.

mod life;
pub(super) mod operations;
pub(super) mod registry;
pub mod services;
pub(super) mod stacks;

pub use life::{adopt, adopt_as_service, exit, spawn};
pub(super) use life::{create_first, end};
pub(super) use registry::await_last_user_thread;

use super::release::release;
use crate::field;
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::runtime::strings;
use crate::thread::{Parker, Thread};

pub const THREAD: &str = "java/lang/Thread";
const HOLDER: &str = "java/lang/Thread$FieldHolder";

/// The offset of a field in the [`holder`] of a thread.
macro_rules! held {
    ($name:literal) => {
        if release().has_thread_holder { field!(HOLDER, $name) } else { field!(THREAD, $name) }
    };
}
use held;

/// The object that has a thread's group, priority, status, stack size and daemon flag.
fn holder(java_thread: Object<'_>) -> Object<'_> {
    let holder = release().has_thread_holder.then(|| java_thread.reference(field!(THREAD, "holder")));
    holder.map_or(java_thread, |holder| holder.expect("a thread that runs has a holder"))
}

/// The calling thread's object.
pub fn current(thread: &Thread) -> Handle {
    thread.java_thread.handle().expect("a thread that runs Java code has an object")
}

pub fn name(java_thread: Object) -> String {
    java_thread.reference(field!(THREAD, "name")).map(strings::to_string).unwrap_or_default()
}

pub fn id(java_thread: Object) -> i64 {
    java_thread.get(field!(THREAD, "tid"))
}

pub fn priority(java_thread: Object) -> i32 {
    holder(java_thread).get(held!("priority"))
}

pub fn is_daemon(java_thread: Object) -> bool {
    holder(java_thread).get::<u8>(held!("daemon")) != 0
}

/// The bits of a [`Status`](crate::thread::Status), or zero before the thread starts.
pub fn status(java_thread: Object) -> i32 {
    holder(java_thread).get(held!("threadStatus"))
}

pub fn is_alive(java_thread: Object) -> bool {
    parker(java_thread).is_some()
}

/// `None` unless the thread is alive.
fn parker(java_thread: Object) -> Option<&'static Parker> {
    // SAFETY: only `set_parker` writes the field, and parkers are never freed.
    unsafe { java_thread.get::<Address>(field!(THREAD, "eetop")).pointer::<Parker>().as_ref() }
}

fn set_parker(java_thread: Object, parker: Option<&'static Parker>) {
    java_thread.set(field!(THREAD, "eetop"), parker.map_or(Address::NULL, |parker| Address::of(parker)));
}
