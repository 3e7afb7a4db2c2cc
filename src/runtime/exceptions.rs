//! Throwing from the VM. If making the exception fails, that failure is what is pending.

use super::call::Value;
use super::{backtrace, known, loading, objects, out_of_memory, strings};
use crate::heap::{Handle, Object};
use crate::method_area::Class;
use crate::thread::{Result, Thread, Throw};
use crate::{call_virtual, class, field};

pub use out_of_memory::preallocate;

pub(super) const THROWABLE: &str = "java/lang/Throwable";

/// Throws a new exception of the boot loader's class with this internal name.
#[cold]
pub fn throw(thread: &mut Thread, class: &str, message: impl AsRef<str>) -> Throw {
    throw_named(thread, class, Some(message.as_ref()), None)
}

#[cold]
pub fn throw_without_message(thread: &mut Thread, class: &str) -> Throw {
    throw_named(thread, class, None, None)
}

#[cold]
pub fn throw_with_cause(thread: &mut Thread, class: &str, message: Option<&str>, cause: Handle) -> Throw {
    throw_named(thread, class, message, Some(cause))
}

#[cold]
pub fn throw_null_pointer(thread: &mut Thread) -> Throw {
    throw_without_message(thread, "java/lang/NullPointerException")
}

#[cold]
pub fn throw_class_cast(thread: &mut Thread, class: &Class, target: &Class) -> Throw {
    let origins = class.describe_with(thread, target);
    let message = format!("class {} cannot be cast to class {} ({origins})", class.java_name(), target.java_name());
    throw(thread, "java/lang/ClassCastException", message)
}

/// Runs no Java code.
#[cold]
pub fn throw_stack_overflow(thread: &mut Thread) -> Throw {
    throw_made(thread, |thread| {
        let class = class!(thread, "java/lang/StackOverflowError")?;
        let error = objects::allocate(thread, class)?;
        backtrace::fill_in(thread, error).map(|()| error)
    })
}

fn throw_named(thread: &mut Thread, class: &str, message: Option<&str>, cause: Option<Handle>) -> Throw {
    if thread.is_stack_exhausted() {
        return throw_stack_overflow(thread);
    }
    throw_made(thread, |thread| {
        let class = known::class(thread, class)?;
        let message = message.map(|message| strings::from_str(thread, message)).transpose()?;
        new_exception(thread, class, message, cause)
    })
}

/// Throws what `make` returns, in place of any exception that is pending.
pub(super) fn throw_made(thread: &mut Thread, make: impl FnOnce(&mut Thread) -> Result<Handle>) -> Throw {
    thread.exception.set(None);
    thread.scope(|thread| match make(thread) {
        Ok(exception) => thread.throw(exception.get(thread)),
        Err(pending) => pending,
    })
}

pub(super) fn new_exception(
    thread: &mut Thread,
    class: &'static Class,
    message: Option<Handle>,
    cause: Option<Handle>,
) -> Result<Handle> {
    let constructor = |descriptor: &[u8]| class.declared_method(b"<init>", descriptor);
    let exception = match (constructor(b"(Ljava/lang/String;)V"), constructor(b"()V")) {
        (_, Some(constructor)) if message.is_none() => known::construct(thread, constructor, &[])?,
        (Some(constructor), _) => known::construct(thread, constructor, &[Value::from(message)])?,
        // Such as `AssertionError`, or an error of the program's own that a failed resolution repeats.
        (None, _) => {
            let exception = objects::new_instance(thread, class)?;
            call_virtual!(thread, THROWABLE, "<init>", "(Ljava/lang/String;)V", exception, message)?;
            exception
        }
    };
    if let Some(cause) = cause {
        exception.get(thread).set_reference(field!(THROWABLE, "cause"), Some(cause.get(thread)));
    }
    Ok(exception)
}

/// An exception's class and message, read without running Java code.
pub fn summary(exception: Object) -> String {
    let message = exception.reference(field!(THROWABLE, "detailMessage")).map(strings::to_string);
    exception.class().java_name() + &message.map(|message| format!(": {message}")).unwrap_or_default()
}

/// Whether the object is an instance of the boot loader's class with this internal name.
pub fn is_instance(object: Object, class: &str) -> bool {
    loading::find_loaded(loading::boot_loader(), class.as_bytes())
        .is_some_and(|class| object.class().is_subtype_of(class))
}

/// Whether the pending exception is an instance of the boot loader's class with this internal name.
pub fn is_pending(thread: &Thread, class: &str) -> bool {
    thread.exception.get(thread).is_some_and(|exception| is_instance(exception, class))
}
