//! Turns typed Rust functions into functions that C calls with a `JNIEnv`.
//!
//! The adapter makes the thread run, opens a handle scope, converts the arguments, and makes a local reference of a returned
//! object. A parameter declared as `Handle`, `&Class` or `&CStr` throws `NullPointerException` for null. A function that
//! throws returns zero, or `JNI_ERR` if its result is a [`Status`].

use std::ffi::{CStr, c_char};

use bromo_arch::foreign::Scalar;
use jni_sys::{JNI_ERR, JNI_OK};

use super::references::Reference;
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::{Class, Field, Method};
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw_null_pointer;
use crate::thread::{Result, Thread};

/// The registers that any of these functions takes its arguments from, after the environment. Only a last argument is ever
/// floating-point.
#[derive(Clone, Copy)]
pub struct Registers {
    pub integers: [u64; 4],
    pub float: f64,
}

/// Runs `body` for native code that has called the VM. Anything that it returns has been converted for C.
#[inline]
pub fn enter(body: impl FnOnce(&mut Thread) -> u64) -> u64 {
    // SAFETY: the thread is in native code, so its other `Thread` is borrowed by the call that led there.
    let thread = unsafe { Thread::current() };
    thread
        .unwrap_or_else(|| crate::jdk::crash::fatal("a JNI function was called on a thread that is not attached"))
        .out_of_native(body)
}

/// Runs `body` in a scope of its own. An exception that was pending before is so again afterwards, unless `body` throws.
#[inline]
pub fn serve<R: Outcome>(thread: &mut Thread, body: impl FnOnce(&mut Thread) -> Result<R>) -> u64 {
    let handles = thread.handle_count();
    let earlier = thread.check_exception().err().map(|pending| thread.catch(pending));
    let result = body(thread).map(Outcome::into_value);
    if let (Some(earlier), Ok(_)) = (earlier, &result) {
        thread.throw(earlier.get(thread));
    }
    let object = result.as_ref().ok().and_then(|value| value.reference()).map(|handle| handle.get(thread));
    thread.truncate_handles(handles);
    match result {
        Ok(Value::Bits(bits)) => bits,
        Ok(Value::Reference(_)) => Reference::local(thread, object).bits(),
        Err(_) => R::FAILURE,
    }
}

pub trait Argument: Sized {
    /// `None` if the argument is a null that this type excludes.
    ///
    /// # Safety
    /// `word` is a value of the C type that this type stands for.
    unsafe fn read(thread: &Thread, word: u64, float: f64) -> Option<Self>;
}

macro_rules! arguments {
    ($($ty:ty: |$thread:pat_param, $word:ident, $float:pat_param| $read:expr;)*) => {$(
        impl Argument for $ty {
            #[inline]
            unsafe fn read($thread: &Thread, $word: u64, $float: f64) -> Option<Self> {
                $read
            }
        }
    )*};
}

// SAFETY: in each case, the caller's promise.
arguments! {
    i32: |_, word, _| Some(word as i32);
    i64: |_, word, _| Some(word as i64);
    Address: |_, word, _| Some(Address(word as usize));
    Scalar: |_, word, float| Some(Scalar { integer: word, float });
    Reference: |_, word, _| Some(unsafe { Reference::from_bits(word) });
    Option<Handle>: |thread, word, _| Some(unsafe { Reference::from_bits(word) }.handle(thread));
    Handle: |thread, word, _| unsafe { Reference::from_bits(word) }.handle(thread);
    &'static Class: |thread, word, _| unsafe { Reference::from_bits(word) }.get(thread).map(Object::mirrored_class);
    &'static Method: |_, word, _| unsafe { (word as *const Method).as_ref() };
    &'static Field: |_, word, _| unsafe { (word as *const Field).as_ref() };
    &CStr: |_, word, _| (word != 0).then(|| unsafe { CStr::from_ptr(word as *const c_char) });
    Option<&CStr>: |thread, word, float| Some(unsafe { <&CStr>::read(thread, word, float) });
    Out<u8>: |_, word, _| Some(Out(word as *mut u8));
    Out<Address>: |_, word, _| Some(Out(word as *mut Address));
    Out<i32>: |_, word, _| Some(Out(word as *mut i32));
}

/// A place, or null, where C wants a result stored.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn set(self, value: T) {
        if !self.0.is_null() {
            // SAFETY: an `Out` is made only from an argument that is such a place.
            unsafe { self.0.write(value) }
        }
    }
}

pub trait Outcome {
    /// What C gets if the function throws.
    const FAILURE: u64 = 0;

    fn into_value(self) -> Value;
}

impl<T: Into<Value>> Outcome for T {
    #[inline]
    fn into_value(self) -> Value {
        self.into()
    }
}

/// `JNI_OK`.
pub struct Status;

impl Outcome for Status {
    const FAILURE: u64 = JNI_ERR as u64;

    fn into_value(self) -> Value {
        JNI_OK.into()
    }
}

impl Outcome for Address {
    #[inline]
    fn into_value(self) -> Value {
        Value::Bits(self.0 as u64)
    }
}

impl Outcome for Reference {
    #[inline]
    fn into_value(self) -> Value {
        Value::Bits(self.bits())
    }
}

/// A function that may throw or reach a safepoint: `fn(&mut Thread, ..) -> Result<R>`.
pub struct Full;

/// A function that does neither, and sees the pending exception and the local references just as C left them:
/// `fn(&Thread, ..) -> R`.
pub struct Leaf;

pub trait Typed<Signature> {
    /// # Safety
    /// The registers hold arguments of the function's types.
    unsafe fn call(self, thread: &mut Thread, registers: Registers) -> u64;
}

macro_rules! typed {
    ($([$($parameter:ident $index:literal)*])*) => {$(
        impl<Function, R: Outcome, $($parameter: Argument),*> Typed<(Full, $($parameter),*)> for Function
        where
            Function: Fn(&mut Thread, $($parameter),*) -> Result<R>,
        {
            #[inline]
            #[allow(non_snake_case)]
            unsafe fn call(self, thread: &mut Thread, _from: Registers) -> u64 {
                serve(thread, |thread| {
                    $(
                        // SAFETY: the caller's promise.
                        let $parameter = unsafe { $parameter::read(thread, _from.integers[$index], _from.float) };
                        let $parameter = $parameter.ok_or_else(|| throw_null_pointer(thread))?;
                    )*
                    self(thread, $($parameter),*)
                })
            }
        }

        impl<Function, R: Outcome, $($parameter: Argument),*> Typed<(Leaf, $($parameter),*)> for Function
        where
            Function: Fn(&Thread, $($parameter),*) -> R,
        {
            #[inline]
            unsafe fn call(self, thread: &mut Thread, _from: Registers) -> u64 {
                // SAFETY: the caller's promise.
                let call = || Some(self(thread, $(unsafe { $parameter::read(thread, _from.integers[$index], _from.float) }?),*));
                call().map_or(R::FAILURE, |result| result.into_value().bits())
            }
        }
    )*};
}

typed! {
    []
    [A 0]
    [A 0 B 1]
    [A 0 B 1 C 2]
    [A 0 B 1 C 2 D 3]
}

/// The address of a C function that calls a typed Rust one.
macro_rules! adapt {
    ($function:expr) => {{
        unsafe extern "C" fn adapted(
            _: usize,
            a: u64,
            b: u64,
            c: u64,
            d: u64,
            float: f64,
        ) -> bromo_arch::foreign::Scalar {
            use $crate::jdk::jni::adapter::{Registers, Typed, enter};
            let (function, registers) = ($function, Registers { integers: [a, b, c, d], float });
            // SAFETY: C passes the arguments that JNI specifies, and the function is declared to match.
            enter(|thread| unsafe { Typed::call(function, thread, registers) }).into()
        }
        adapted as *const ()
    }};
}
