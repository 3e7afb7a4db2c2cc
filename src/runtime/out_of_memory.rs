//! `OutOfMemoryError`, which must be thrown when nothing can be allocated. The first few errors come from a reserve that
//! has room for stack traces; later ones are shared, and have none.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::exceptions::THROWABLE;
use super::initialization::initialize;
use super::loading::boot_loader;
use super::{backtrace, objects, strings};
use crate::events::{self, Event};
use crate::flags::flags;
use crate::method_area::{Link, Root};
use crate::thread::{Result, Thread, Throw};
use crate::{class, field};

/// Errors that have room for a stack trace.
const RESERVE: usize = 4;
const MESSAGES: [&str; 3] = ["Java heap space", "Metaspace", "Requested array size exceeds VM limit"];

#[derive(Clone, Copy)]
pub enum Exhausted {
    Heap,
    Metaspace,
    ArrayLength,
}

bromo_arch::kept! {
    /// An array of the shared errors, in the order of their messages, and then the reserve.
    static ERRORS: Link<Root> = Link::null();
}
static NEXT_IN_RESERVE: AtomicUsize = AtomicUsize::new(MESSAGES.len());

type Witness = fn(&mut Thread, &str);
/// What to call, with the error's message, before the first error is thrown.
pub static ON_FIRST_ERROR: Mutex<Option<Witness>> = Mutex::new(None);

/// Makes the errors that must be thrown when nothing can be made. It comes once `java.lang.Throwable` can be initialised.
pub fn preallocate(thread: &mut Thread) -> Result<()> {
    let (class, overflow) =
        (class!(thread, "java/lang/OutOfMemoryError")?, class!(thread, "java/lang/StackOverflowError")?);
    initialize(thread, overflow)?;
    let errors = objects::array_of(thread, class, 0..MESSAGES.len() + RESERVE, |thread, index| {
        let error = objects::new_instance(thread, class)?;
        let (offset, value) = match MESSAGES.get(index) {
            Some(message) => (field!(THROWABLE, "detailMessage"), strings::from_str(thread, message)?),
            None => (field!(THROWABLE, "backtrace"), backtrace::reserve(thread)?),
        };
        error.get(thread).set_reference(offset, Some(value.get(thread)));
        Ok(Some(error))
    })?;
    let root = boot_loader().arena.new_root();
    root.set(Some(errors.get(thread)));
    ERRORS.set(Some(root));
    Ok(())
}

#[cold]
pub fn throw_out_of_memory(thread: &mut Thread, exhausted: Exhausted) -> Throw {
    let message = MESSAGES[exhausted as usize];
    events::publish(Event::OutOfMemory(message));
    // The lock is held throughout, so that no other thread's error ends the process meanwhile.
    if let Some(witness) = thread.lock(&ON_FIRST_ERROR).take() {
        witness(thread, message);
    }
    if flags().exit_on_out_of_memory_error {
        println!("Terminating due to java.lang.OutOfMemoryError: {message}");
        events::publish(Event::Exiting);
        std::process::exit(3);
    }
    let errors = ERRORS.get().and_then(|root| root.get(thread));
    let Some((errors, shared)) = errors.and_then(|errors| Some((errors, errors.element(exhausted as usize)?))) else {
        eprintln!("Error occurred during initialization of VM\njava.lang.OutOfMemoryError: {message}");
        std::process::exit(1);
    };
    let index = NEXT_IN_RESERVE.fetch_add(1, Relaxed);
    let Some(error) = (index < errors.length()).then(|| errors.element(index)).flatten() else {
        return thread.throw(shared);
    };
    errors.set_element(index, None);
    let detail = field!(THROWABLE, "detailMessage");
    error.set_reference(detail, shared.reference(detail));
    backtrace::fill_reserved(thread, error);
    thread.throw(error)
}
