//! Calls of C functions that implement native methods. Where each argument goes is worked out once, at binding.

use bromo_arch::foreign::{self, Place, Placer};
use smallvec::SmallVec;

use super::references::Reference;
use super::table;
use crate::classfile::{BasicType, MethodDescriptor};
use crate::heap::Object;
use crate::memory::Address;
use crate::method_area::Method;
use crate::runtime::native::{Arguments, Binding};
use crate::thread::{Result, Thread};

struct Downcall {
    function: Address,
    /// For each argument in the frame, its place and whether it is a reference.
    moves: Box<[(Place, bool)]>,
    words: usize,
    result: BasicType,
}

/// A binding of `method` to the JNI function at `function`.
pub fn binding(method: &Method, function: Address) -> Binding {
    let descriptor = MethodDescriptor(method.descriptor());
    let mut placer = Placer::default();
    let (_environment, receiver) = (placer.place(false), placer.place(false));
    let parameters = descriptor
        .parameters()
        .map(|parameter| (placer.place(is_floating(parameter.basic)), parameter.basic == BasicType::Reference));
    let moves: Box<[_]> = (!method.is_static()).then_some((receiver, true)).into_iter().chain(parameters).collect();
    let words = Place::words_for(moves.iter().map(|&(place, _)| place));
    let downcall = Box::leak(Box::new(Downcall { function, moves, words, result: descriptor.result().basic }));
    Binding { function: call, data: Address::of(downcall).0 }
}

fn is_floating(ty: BasicType) -> bool {
    matches!(ty, BasicType::Float | BasicType::Double)
}

/// What a frame slot holds for a primitive from C, which leaves the upper bits of a small type undefined.
#[inline]
pub fn widen(ty: BasicType, bits: u64) -> u64 {
    match ty {
        BasicType::Boolean => u64::from(bits as u8 != 0),
        BasicType::Byte => bits as i8 as u32 as u64,
        BasicType::Char => bits as u16 as u64,
        BasicType::Short => bits as i16 as u32 as u64,
        BasicType::Int | BasicType::Float => bits as u32 as u64,
        BasicType::Long | BasicType::Double | BasicType::Reference | BasicType::Void => bits,
    }
}

fn call(thread: &mut Thread, method: &'static Method, arguments: Arguments, downcall: usize) -> Result<u64> {
    // SAFETY: `binding` leaked it.
    let downcall: &Downcall = unsafe { Address(downcall).as_ref() };
    let mut words = SmallVec::from_buf([0; Place::REGISTERS]);
    if downcall.words > Place::REGISTERS {
        words.resize(downcall.words, 0);
    }
    let words = words.as_mut_slice();
    words[0] = table::environment(thread).0 as u64;
    words[1] = Reference::borrowed(Some(method.class().mirror())).bits();
    for (index, &(place, is_reference)) in downcall.moves.iter().enumerate() {
        words[place.index()] =
            if is_reference { Reference::borrowed(arguments.reference(index)).bits() } else { arguments.bits(index) };
    }

    // SAFETY: the library bound this function to a method with these parameters.
    let results = thread.in_native(|| unsafe { foreign::call(downcall.function.0, words) });
    thread.check_exception()?;
    Ok(match downcall.result {
        // SAFETY: the function returned a reference, and its local references last until the scope of this call ends.
        BasicType::Reference => {
            Object::address_of(unsafe { Reference::from_bits(results.integers[0]) }.get(thread)).0 as u64
        }
        ty if is_floating(ty) => results.floats[0],
        ty => widen(ty, results.integers[0]),
    })
}
