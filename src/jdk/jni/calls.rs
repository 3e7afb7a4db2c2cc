//! Calls from C into Java: `NewObject` and the `Call..Method` family.
//!
//! A method's descriptor gives the types, and a result goes back in both kinds of register, so each function here serves
//! every result type. What is left to vary is the [`Mode`], and how the arguments come: variadic, as a `va_list` or in an array.

use std::marker::PhantomData;

use bromo_arch::foreign::{self, Callee, Incoming, Scalar, VaList};
use smallvec::SmallVec;

use super::adapter::{Argument, enter, serve};
use super::downcall::widen;
use super::references::Reference;
use crate::classfile::{BasicType, MethodDescriptor};
use crate::heap::Handle;
use crate::jdk::reflect::calls::instantiate;
use crate::method_area::{Class, Method};
use crate::runtime::call::{Value, call};
use crate::runtime::exceptions::throw_null_pointer;
use crate::runtime::initialization::initialize;
use crate::runtime::resolve;
use crate::thread::{Result, Thread};

/// One family of functions.
pub trait Mode {
    /// How many arguments come between the environment and the Java ones. The last of them is the method.
    const NAMED: usize = 2;

    /// `target` is the object or class, and `values` has room for the receiver in front.
    fn invoke(thread: &mut Thread, target: Handle, method: &'static Method, values: &mut [Value]) -> Result<Value>;
}

pub struct Virtual;
pub struct Nonvirtual;
pub struct Static;
pub struct New;
/// `CallVoidMethod` and its kin, which make no local reference whatever the method returns.
pub struct Void<M>(PhantomData<M>);

impl Mode for Virtual {
    fn invoke(thread: &mut Thread, object: Handle, method: &'static Method, values: &mut [Value]) -> Result<Value> {
        let class = object.get(thread).class();
        let selected = if method.name() == b"<init>" { method } else { resolve::select(thread, class, method)? };
        Nonvirtual::invoke(thread, object, selected, values)
    }
}

impl Mode for Nonvirtual {
    const NAMED: usize = 3;

    fn invoke(thread: &mut Thread, object: Handle, method: &'static Method, values: &mut [Value]) -> Result<Value> {
        values[0] = object.into();
        call(thread, method, values)
    }
}

impl Mode for Static {
    fn invoke(thread: &mut Thread, _: Handle, method: &'static Method, values: &mut [Value]) -> Result<Value> {
        initialize(thread, method.class())?;
        call(thread, method, &values[1..])
    }
}

impl Mode for New {
    fn invoke(thread: &mut Thread, class: Handle, method: &'static Method, values: &mut [Value]) -> Result<Value> {
        let class: &Class = class.get(thread).mirrored_class();
        let object = instantiate(thread, class)?;
        Nonvirtual::invoke(thread, object, method, values).map(|_| object.into())
    }
}

impl<M: Mode> Mode for Void<M> {
    const NAMED: usize = M::NAMED;

    fn invoke(thread: &mut Thread, target: Handle, method: &'static Method, values: &mut [Value]) -> Result<Value> {
        M::invoke(thread, target, method, values).map(|_| ().into())
    }
}

/// # Safety
/// `named` starts with a reference and the method comes where `M` says; `next` yields arguments of the method's types.
unsafe fn call_java<M: Mode>(named: [u64; 4], next: &mut dyn FnMut(BasicType) -> u64) -> u64 {
    let body = |thread: &mut Thread| {
        // SAFETY: the caller's promise.
        let (target, method) =
            unsafe { (Handle::read(thread, named[0], 0.0), <&Method>::read(thread, named[M::NAMED - 1], 0.0)) };
        let (target, method) = target.zip(method).ok_or_else(|| throw_null_pointer(thread))?;
        let mut values = SmallVec::<[Value; 8]>::new();
        values.push(Value::NULL);
        for parameter in MethodDescriptor(method.descriptor()).parameters() {
            values.push(match parameter.basic {
                // SAFETY: the caller's promise.
                BasicType::Reference => {
                    unsafe { Reference::from_bits(next(BasicType::Reference)) }.handle(thread).into()
                }
                ty => Value::Bits(widen(ty, next(ty))),
            });
        }
        M::invoke(thread, target, method, &mut values)
    };
    enter(|thread| serve(thread, body))
}

/// # Safety
/// As for [`call_java`], with the arguments in `list`.
unsafe fn call_with_list<M: Mode>(named: [u64; 4], mut list: VaList) -> u64 {
    // SAFETY: the caller's promise. C promotes a variadic `float` to `double`.
    unsafe {
        call_java::<M>(named, &mut |ty| match ty {
            BasicType::Float => (f64::from_bits(list.next(true)) as f32).to_bits().into(),
            _ => list.next(ty == BasicType::Double),
        })
    }
}

struct Variadic<M>(PhantomData<M>);

impl<M: Mode> Callee for Variadic<M> {
    unsafe extern "C" fn receive(call: &mut Incoming) {
        let (mut list, mut named) = (call.arguments(), [0; 4]);
        // SAFETY: C passes the environment, the named arguments, and then the method's.
        let result = unsafe {
            list.next(false);
            named[..M::NAMED].fill_with(|| list.next(false));
            call_with_list::<M>(named, list)
        };
        call.set_result(result);
    }
}

unsafe extern "C" fn with_list<M: Mode>(_: usize, a: u64, b: u64, c: u64, d: u64) -> Scalar {
    let named = [a, b, c, d];
    // SAFETY: a `va_list` follows the named arguments.
    unsafe { call_with_list::<M>(named, (*(named[M::NAMED] as *const VaList)).clone()) }.into()
}

unsafe extern "C" fn with_array<M: Mode>(_: usize, a: u64, b: u64, c: u64, d: u64) -> Scalar {
    let named = [a, b, c, d];
    let mut values = (0..).map(|index| (named[M::NAMED] as *const u64).wrapping_add(index));
    // SAFETY: an array of `jvalue`, one for each parameter, follows the named arguments.
    unsafe { call_java::<M>(named, &mut |_| values.next().map_or(0, |value| value.read())) }.into()
}

/// The three functions of a mode, in the table's order.
pub const fn family<M: Mode>() -> [*const (); 3] {
    [foreign::entry::<Variadic<M>> as *const (), with_list::<M> as *const (), with_array::<M> as *const ()]
}
