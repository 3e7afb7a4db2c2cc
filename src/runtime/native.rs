//! Native methods. One has an ordinary Java frame, whose only work is to call the function that the method is bound to,
//! so its arguments are already visible to the collector and a `synchronized` one is already locked.
//!
//! The VM's own natives are typed Rust functions, which [`native!`] adapts:
//!
//! ```text
//! fn holds_lock(thread: &mut Thread, object: Option<Handle>) -> Result<bool>
//! ```
//!
//! A receiver comes first, as a `Handle`. A parameter declared as `Handle` throws `NullPointerException` for null.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::call::{Primitive, Value};
use crate::heap::{Handle, ReferenceCell};
use crate::memory::Address;
use crate::method_area::{Class, Method};
use crate::thread::{Result, Thread, Throw};

/// The slots of a native method's frame that hold its arguments, one for each, the receiver first.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Arguments(Address);

impl Arguments {
    /// # Safety
    /// `first` is slot 0 of the frame of the native method that these arguments are given to.
    pub unsafe fn at(first: Address) -> Arguments {
        Arguments(first)
    }

    #[inline]
    pub fn bits(self, index: usize) -> u64 {
        // SAFETY: slots descend from the first, and a native reads only those of its descriptor.
        unsafe { (self.0 - index * size_of::<u64>()).read() }
    }

    #[inline]
    pub fn reference(self, index: usize) -> Option<Handle> {
        // SAFETY: as above; the collector updates the slot while the frame lasts.
        unsafe { (self.0 - index * size_of::<u64>()).as_ref::<ReferenceCell>() }.handle()
    }
}

/// Returns the result's bits, as [`Value::bits`] gives them. The last parameter is [`Binding::data`].
pub type NativeFn = fn(&mut Thread, &'static Method, Arguments, usize) -> Result<u64>;

#[derive(Clone, Copy)]
pub struct Binding {
    pub function: NativeFn,
    /// For the function's own use, such as the address of a JNI function.
    pub data: usize,
}

/// What the layer that knows the natives supplies.
pub struct Binder {
    /// Finds the function for a method at its first call, or throws `UnsatisfiedLinkError`.
    pub find: fn(&mut Thread, &'static Method) -> Result<Binding>,
}

pub static BINDER: OnceLock<Binder> = OnceLock::new();

/// Methods hold an index into this, since the method area holds no pointer into the executable. Block `n` has `2^n` places.
static BINDINGS: [OnceLock<Box<[OnceLock<Binding>]>>; 32] = [const { OnceLock::new() }; 32];

#[inline]
fn place(index: u32) -> &'static OnceLock<Binding> {
    let block = index.ilog2() as usize;
    &BINDINGS[block].get_or_init(|| (0..1 << block).map(|_| OnceLock::new()).collect())[index as usize - (1 << block)]
}

pub fn bind(method: &Method, binding: Binding) {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    let index = NEXT.fetch_add(1, Relaxed);
    place(index).get_or_init(|| binding);
    method.native_binding.store(index, Release);
}

/// The next call looks for the method's function again.
pub fn unbind(method: &Method) {
    method.native_binding.store(0, Release);
}

/// Runs the function of a native method, in a handle scope of its own.
#[inline]
pub fn invoke(thread: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    thread.scope(|thread| {
        let binding = match method.native_binding.load(Acquire) {
            0 => {
                let binding = (BINDER.get().expect("boot sets the binder").find)(thread, method)?;
                bind(method, binding);
                binding
            }
            index => *place(index).get().expect("an index is published after its binding"),
        };
        (binding.function)(thread, method, arguments, binding.data)
    })
}

/// A parameter type of a typed native.
pub trait Parameter: Sized {
    /// `None` if the argument is a null that this type excludes.
    fn read(thread: &Thread, arguments: Arguments, index: usize) -> Option<Self>;
}

impl<T: Primitive> Parameter for T {
    #[inline]
    fn read(_: &Thread, arguments: Arguments, index: usize) -> Option<T> {
        Some(T::from_bits(arguments.bits(index)))
    }
}

impl Parameter for Handle {
    #[inline]
    fn read(_: &Thread, arguments: Arguments, index: usize) -> Option<Handle> {
        arguments.reference(index)
    }
}

impl Parameter for Option<Handle> {
    #[inline]
    fn read(_: &Thread, arguments: Arguments, index: usize) -> Option<Option<Handle>> {
        Some(arguments.reference(index))
    }
}

/// A `java.lang.Class` argument.
impl Parameter for &'static Class {
    #[inline]
    fn read(thread: &Thread, arguments: Arguments, index: usize) -> Option<&'static Class> {
        Some(arguments.reference(index)?.get(thread).mirrored_class())
    }
}

impl From<()> for Value {
    fn from((): ()) -> Value {
        Value::Bits(0)
    }
}

impl From<&'static Class> for Value {
    fn from(class: &'static Class) -> Value {
        class.mirror().into()
    }
}

impl From<Option<&'static Class>> for Value {
    fn from(class: Option<&'static Class>) -> Value {
        class.map(Class::mirror).into()
    }
}

/// A Rust function whose parameters and result have Java counterparts. It may leave out trailing parameters.
pub trait TypedNative<Parameters> {
    fn call(self, thread: &mut Thread, arguments: Arguments) -> Result<u64>;
}

#[cold]
fn null_argument(thread: &mut Thread) -> Throw {
    super::exceptions::throw_null_pointer(thread)
}

macro_rules! typed_natives {
    ($([$($parameter:ident $index:literal)*])*) => {$(
        impl<Function, Returned: Into<Value>, $($parameter: Parameter),*> TypedNative<($($parameter,)*)> for Function
        where
            Function: Fn(&mut Thread, $($parameter),*) -> Result<Returned>,
        {
            #[inline]
            #[allow(non_snake_case)]
            fn call(self, thread: &mut Thread, _arguments: Arguments) -> Result<u64> {
                $(let $parameter = $parameter::read(thread, _arguments, $index).ok_or_else(|| null_argument(thread))?;)*
                Ok(self(thread, $($parameter),*)?.into().bits())
            }
        }
    )*};
}

typed_natives! {
    []
    [A 0]
    [A 0 B 1]
    [A 0 B 1 C 2]
    [A 0 B 1 C 2 D 3]
    [A 0 B 1 C 2 D 3 E 4]
    [A 0 B 1 C 2 D 3 E 4 F 5]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9]
}

/// Adapts a typed Rust function to a [`NativeFn`].
#[macro_export]
macro_rules! native {
    ($function:expr) => {
        (|thread, _, arguments, _| $crate::runtime::native::TypedNative::call($function, thread, arguments))
            as $crate::runtime::native::NativeFn
    };
}
