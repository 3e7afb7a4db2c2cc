//! JNI's functions on the pending exception.

use std::ffi::CStr;

use jni_sys::{JNI_ERR, JNI_OK};

use super::adapter::enter;
use super::references::Reference;
use crate::call_virtual;
use crate::heap::Handle;
use crate::jdk::{crash, threads};
use crate::method_area::Class;
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::{known, strings};
use crate::thread::{Result, Thread, ThreadBlock};

pub fn throw_object(thread: &Thread, exception: Reference) -> i32 {
    exception.get(thread).map(|exception| thread.throw(exception)).map_or(JNI_ERR, |_| JNI_OK)
}

/// It always throws, and so returns zero, which is `JNI_OK`.
pub fn throw_new(thread: &mut Thread, class: &'static Class, message: Option<&CStr>) -> Result<()> {
    let descriptor = if message.is_some() { "(Ljava/lang/String;)V" } else { "()V" };
    let Some(constructor) = class.declared_method(b"<init>", descriptor.as_bytes()) else {
        let message = format!("{}: method <init>{descriptor} not found", class.java_name());
        return Err(throw(thread, "java/lang/NoSuchMethodError", message));
    };
    let message = message.map(|text| strings::from_modified_utf8(thread, text.to_bytes())).transpose()?;
    let exception = known::construct(thread, constructor, message.map(Value::from).as_slice())?;
    Err(thread.throw(exception.get(thread)))
}

pub fn occurred(thread: &Thread) -> Reference {
    Reference::local(thread, thread.exception.get(thread))
}

/// A collection may move the exception but never makes it null, so the thread need not run for this.
pub unsafe extern "C" fn check(environment: usize) -> bool {
    let block = environment - std::mem::offset_of!(ThreadBlock, native_stack);
    // SAFETY: an environment lies within its thread's block.
    unsafe { &*(block as *const ThreadBlock) }.check_exception().is_err()
}

pub fn clear(thread: &Thread) {
    thread.exception.set(None);
}

pub extern "C" fn describe() {
    enter(|thread| {
        thread.scope(|thread| {
            if let Err(pending) = thread.check_exception() {
                let exception = thread.catch(pending);
                // Nothing can be done about a failure to print.
                let _ = print(thread, exception);
                clear(thread);
            }
        });
        0
    });
}

fn print(thread: &mut Thread, exception: Handle) -> Result<Value> {
    eprint!("Exception in thread \"{}\" ", threads::name(threads::current(thread).get(thread)));
    call_virtual!(thread, "java/lang/Throwable", "printStackTrace", "()V", exception)
}

pub fn fatal_error(_: &Thread, message: Option<&CStr>) {
    crash::fatal(&format!("FATAL ERROR in native method: {}", message.unwrap_or_default().to_string_lossy()))
}
