//! From typed functions to C functions of words. Floats come and go as their bits. A null for a parameter that is no
//! `Option` declines, and so does a result of `None`. A function may leave out trailing parameters.

use crate::bytecode::Leaf;
use crate::classfile::Kind;
use crate::heap::Object;
use crate::memory::Address;
use crate::method_area::Class;
use crate::thread::Thread;

/// Nothing moves during a leaf, which keeps no reference beyond its end.
pub(super) type Reference = Object<'static>;

/// The calling thread. It is only ever lent out shared, so it cannot reach a safepoint.
#[inline(always)]
pub(super) fn with_thread<T>(work: impl FnOnce(&Thread) -> Option<T>) -> Option<T> {
    // SAFETY: the thread's other `Thread` is borrowed by the call that runs the generated code.
    work(&unsafe { Thread::current() }?)
}

pub(super) trait Input: Sized {
    /// # Safety
    /// The word is a Java value of the type that `Self` stands for.
    unsafe fn read(word: u64) -> Option<Self>;
}

macro_rules! inputs {
    ($($type:ty: |$word:ident| $value:expr;)*) => {$(
        impl Input for $type {
            #[inline(always)]
            unsafe fn read($word: u64) -> Option<$type> {
                $value
            }
        }
    )*};
}

inputs! {
    bool: |word| Some(word as u32 != 0);
    i32: |word| Some(word as i32);
    u32: |word| Some(word as u32);
    u64: |word| Some(word);
    f32: |word| Some(f32::from_bits(word as u32));
    f64: |word| Some(f64::from_bits(word));
    // SAFETY: the caller's promise.
    Reference: |word| unsafe { Object::at(Address(word as usize)) };
    // SAFETY: the caller's promise.
    Option<Reference>: |word| Some(unsafe { Reference::read(word) });
    // SAFETY: the caller's promise.
    &'static Class: |word| unsafe { Reference::read(word) }.map(Object::mirrored_class);
}

pub(super) trait Output {
    const KIND: Kind;
    const DECLINED: u64 = if matches!(Self::KIND, Kind::Reference) { 0 } else { Leaf::DECLINED as u32 as u64 };
    fn word(self) -> u64;
}

macro_rules! outputs {
    ($($type:ty: $kind:ident, |$value:pat_param| $word:expr;)*) => {$(
        impl Output for $type {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn word(self) -> u64 {
                let $value = self;
                $word
            }
        }
    )*};
}

outputs! {
    (): Int, |()| 0;
    bool: Int, |value| value.into();
    i32: Int, |value| (value as u32).into();
    u32: Int, |value| value.into();
    usize: Int, |index| index as u64;
    f32: Float, |value| value.to_bits().into();
    f64: Double, |value| value.to_bits();
    Address: Reference, |object| object.0 as u64;
}

impl<T: Output> Output for Option<T> {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn word(self) -> u64 {
        self.map_or(T::DECLINED, T::word)
    }
}

pub(super) trait Typed<Inputs> {
    /// The address of a C function that calls this one.
    fn entry(self, result: Kind) -> usize;
}

macro_rules! typed {
    ($([$($input:ident)*])*) => {$(
        impl<Function: Fn($($input),*) -> R + Copy, R: Output, $($input: Input),*> Typed<($($input,)*)> for Function {
            fn entry(self, result: Kind) -> usize {
                #[allow(non_snake_case)]
                extern "C" fn call<Function: Fn($($input),*) -> R, R: Output, $($input: Input),*>($($input: u64),*) -> u64 {
                    const { assert!(size_of::<Function>() == 0) };
                    // SAFETY: the function has no state, and `entry` was given a copy of it. Translation passes a leaf
                    // the arguments of a method whose descriptor matches its parameters.
                    let run = || unsafe { Some(std::mem::zeroed::<Function>()($($input::read($input)?),*)) };
                    run().word()
                }
                debug_assert_eq!(R::KIND, result);
                call::<Function, R, $($input),*> as *const () as usize
            }
        }
    )*};
}

typed! {
    [A]
    [A B]
    [A B C]
    [A B C D]
    [A B C D E]
    [A B C D E F]
}
