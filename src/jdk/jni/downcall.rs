//! Calls of C functions that implement native methods. Where each argument goes is worked out once, at binding.

use bromo_arch::foreign::{self, INTEGER_REGISTERS, Place, Placer, Scalar};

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
    /// A bit for each of the first arguments that is a reference.
    references: u8,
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
    let is_direct = moves.iter().all(|(place, _)| place.index() < INTEGER_REGISTERS);
    let references =
        moves.iter().take(INTEGER_REGISTERS).rev().fold(0, |bits, &(_, is_one)| bits << 1 | u8::from(is_one));
    let downcall =
        Box::leak(Box::new(Downcall { function, moves, words, references, result: descriptor.result().basic }));
    Binding { function: if is_direct { call_directly } else { call }, data: Address::of(downcall).0 }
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

#[inline(always)]
fn word(arguments: Arguments, index: usize, is_reference: bool) -> u64 {
    if is_reference { Reference::borrowed(arguments.reference(index)).bits() } else { arguments.bits(index) }
}

/// The environment and the class, which a receiver replaces.
#[inline(always)]
fn leading_words(thread: &Thread, method: &Method) -> [u64; 2] {
    [table::environment(thread).0 as u64, Reference::borrowed(Some(method.class().mirror())).bits()]
}

impl Downcall {
    #[inline(always)]
    fn run(&self, thread: &mut Thread, invoke: impl FnOnce() -> Scalar) -> Result<u64> {
        let result = thread.in_native(invoke);
        thread.check_exception()?;
        Ok(match self.result {
            BasicType::Reference => {
                // SAFETY: the function returned a reference, and its local ones last until the scope of this call ends.
                Object::address_of(unsafe { Reference::from_bits(result.integer) }.get(thread)).0 as u64
            }
            ty if is_floating(ty) => result.float.to_bits(),
            ty => widen(ty, result.integer),
        })
    }
}

/// The common case, in which every argument travels in an integer register. They then come in order, and never touch memory.
fn call_directly(thread: &mut Thread, method: &'static Method, arguments: Arguments, downcall: usize) -> Result<u64> {
    // SAFETY: `binding` leaked it.
    let downcall: &Downcall = unsafe { Address(downcall).as_ref() };
    let [environment, class] = leading_words(thread, method);
    let next = |index: usize| {
        if index < downcall.moves.len() { word(arguments, index, downcall.references >> index & 1 != 0) } else { 0 }
    };
    let words: [u64; INTEGER_REGISTERS] = if method.is_static() {
        [environment, class, next(0), next(1), next(2), next(3)]
    } else {
        [environment, next(0), next(1), next(2), next(3), next(4)]
    };
    // SAFETY: the library bound this function to a method with these parameters.
    downcall.run(thread, || unsafe { foreign::call_with_integers(downcall.function.0, &words) })
}

fn call(thread: &mut Thread, method: &'static Method, arguments: Arguments, downcall: usize) -> Result<u64> {
    // SAFETY: `binding` leaked it.
    let downcall: &Downcall = unsafe { Address(downcall).as_ref() };
    let (mut few, mut many) = ([0; Place::REGISTERS + 6], Vec::new());
    let words = few.get_mut(..downcall.words).unwrap_or_else(|| {
        many.resize(downcall.words, 0);
        &mut many
    });
    words[..2].copy_from_slice(&leading_words(thread, method));
    for (index, &(place, is_reference)) in downcall.moves.iter().enumerate() {
        words[place.index()] = word(arguments, index, is_reference);
    }
    downcall.run(thread, || {
        // SAFETY: as in `call_directly`.
        let results = unsafe { foreign::call(downcall.function.0, words) };
        Scalar { integer: results.integers[0], float: f64::from_bits(results.floats[0]) }
    })
}
