//! Calls from Rust into Java.

use smallvec::SmallVec;

use super::engine;
use crate::classfile::{Kind, MethodDescriptor};
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::Method;
use crate::thread::{Result, Thread};

/// An argument or a result.
#[derive(Clone, Copy)]
pub enum Value {
    /// A primitive as a frame slot holds it: small integers widened to `int`, floats as their bits. The upper half of an
    /// `int` that is not negative is zero. `void` is any bits.
    Bits(u64),
    Reference(Option<Handle>),
}

/// A Rust type that stands for a Java value in a frame slot.
pub trait Primitive: Copy {
    fn from_bits(bits: u64) -> Self;
    fn into_bits(self) -> u64;
}

macro_rules! primitives {
    ($($ty:ty: |$bits:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Primitive for $ty {
            #[inline]
            fn from_bits($bits: u64) -> $ty {
                $from
            }

            #[inline]
            fn into_bits(self) -> u64 {
                let $value = self;
                $into
            }
        }
    )*};
}

primitives! {
    bool: |bits| bits as u8 != 0, |value| value.into();
    i8: |bits| bits as i8, |value| value as u32 as u64;
    u16: |bits| bits as u16, |value| value.into();
    i16: |bits| bits as i16, |value| value as u32 as u64;
    i32: |bits| bits as i32, |value| value as u32 as u64;
    i64: |bits| bits as i64, |value| value as u64;
    f32: |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    f64: |bits| f64::from_bits(bits), |value| value.to_bits();
}

impl<T: Primitive> From<T> for Value {
    fn from(value: T) -> Value {
        Value::Bits(value.into_bits())
    }
}

impl From<Handle> for Value {
    fn from(handle: Handle) -> Value {
        Value::Reference(Some(handle))
    }
}

impl From<Option<Handle>> for Value {
    fn from(handle: Option<Handle>) -> Value {
        Value::Reference(handle)
    }
}

impl Value {
    pub const NULL: Value = Value::Reference(None);

    /// What a frame slot would hold. For a reference it is good only until the next safepoint.
    #[inline]
    pub fn bits(self) -> u64 {
        match self {
            Value::Bits(bits) => bits,
            Value::Reference(handle) => handle.map_or(0, |handle| handle.cell().address().0 as u64),
        }
    }

    /// The inverse of [`Value::bits`]. `kind` is `None` for `void`.
    ///
    /// # Safety
    /// If `kind` is a reference, `bits` is null or a current object address.
    #[inline]
    pub unsafe fn from_bits(thread: &Thread, kind: Option<Kind>, bits: u64) -> Value {
        if kind != Some(Kind::Reference) {
            return Value::Bits(bits);
        }
        // SAFETY: the caller's promise.
        Value::Reference(unsafe { Object::at(Address(bits as usize)) }.map(|object| thread.handle(object)))
    }

    pub fn primitive<T: Primitive>(self) -> T {
        T::from_bits(self.bits())
    }

    /// The object, or `None` for null and for primitives.
    pub fn reference(self) -> Option<Handle> {
        match self {
            Value::Reference(handle) => handle,
            Value::Bits(_) => None,
        }
    }
}

/// Runs exactly `method`, whose class is linked. The arguments match its descriptor: the receiver first, and one value
/// for each parameter, `long` and `double` too.
pub fn call(thread: &mut Thread, method: &'static Method, arguments: &[Value]) -> Result<Value> {
    let descriptor = MethodDescriptor(method.descriptor());
    debug_assert_eq!(arguments.len(), descriptor.parameters().count() + usize::from(!method.is_static()));
    let arguments: SmallVec<[u64; 8]> = arguments.iter().map(|argument| argument.bits()).collect();
    let result = engine::enter(thread, method, arguments)?;
    // SAFETY: the method returned a value of its result type, and no safepoint has passed since.
    Ok(unsafe { Value::from_bits(thread, descriptor.result().basic.kind(), result) })
}
