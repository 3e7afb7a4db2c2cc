//! The System V calling convention, for calls to and from C whose signatures are known only at run time.
//!
//! Every argument is one 64-bit word with a [`Place`]:
//!
//! ```text
//! place  0   1   2   3   4  5   6 ... 13        14    15 ...
//!        rdi rsi rdx rcx r8 r9  xmm0 ... xmm7   rax   the stack, upwards
//! ```

use std::arch::naked_asm;
use std::mem::offset_of;

use dynasm::dynasm;
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, VecAssembler};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

pub const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
const VECTOR_SIZE: usize = 16;
const WORD: usize = 8;

/// Where an argument travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(u32);

impl Place {
    const FIRST_FLOAT: usize = INTEGER_REGISTERS;
    const RAX: usize = Place::FIRST_FLOAT + FLOAT_REGISTERS;
    /// How many places are registers.
    pub const REGISTERS: usize = Place::RAX + 1;

    /// The general register with this encoding, if it carries arguments.
    pub fn integer_register(encoding: u32) -> Option<Place> {
        let index = [7, 6, 2, 1, 8, 9].iter().position(|&register| register == encoding);
        index.or((encoding == 0).then_some(Place::RAX)).map(|index| Place(index as u32))
    }

    pub fn float_register(number: u32) -> Option<Place> {
        (number < FLOAT_REGISTERS as u32).then(|| Place(Place::FIRST_FLOAT as u32 + number))
    }

    pub fn stack(byte_offset: u32) -> Place {
        Place(Place::REGISTERS as u32 + byte_offset / WORD as u32)
    }

    /// The index among the words of a [`call`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// How many words a [`call`] with arguments in these places needs.
    pub fn words_for(places: impl IntoIterator<Item = Place>) -> usize {
        places.into_iter().map(|place| place.index() + 1).fold(Place::REGISTERS, usize::max)
    }
}

/// Gives scalar arguments their places, from left to right.
#[derive(Default)]
pub struct Placer {
    integers: u32,
    floats: u32,
    stacked: u32,
}

impl Placer {
    pub fn place(&mut self, is_float: bool) -> Place {
        let (used, first) = match is_float {
            true if self.floats < FLOAT_REGISTERS as u32 => (&mut self.floats, Place::FIRST_FLOAT),
            false if self.integers < INTEGER_REGISTERS as u32 => (&mut self.integers, 0),
            _ => (&mut self.stacked, Place::REGISTERS),
        };
        *used += 1;
        Place(first as u32 + *used - 1)
    }
}

/// The registers that carry results: `rax` and `rdx`, and the low halves of `xmm0` and `xmm1`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Results {
    pub integers: [u64; 2],
    pub floats: [u64; 2],
}

/// A scalar result of any type. As the result of a C function it travels in both `rax` and `xmm0`, so one function can
/// serve callers that expect either.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scalar {
    pub integer: u64,
    pub float: f64,
}

impl From<u64> for Scalar {
    #[inline]
    fn from(bits: u64) -> Scalar {
        Scalar { integer: bits, float: f64::from_bits(bits) }
    }
}

/// Calls a C function. `words` has one word for each place, and covers at least the registers.
///
/// # Safety
/// `function` is a C function that may be called with these arguments.
#[inline]
pub unsafe fn call(function: usize, words: &[u64]) -> Results {
    let mut results = Results::default();
    let stacked = words.len().checked_sub(Place::REGISTERS).expect("a word for each register");
    // SAFETY: the trampoline reads just `words`; the rest is the caller's promise.
    unsafe { trampoline(function, words.as_ptr(), stacked, &mut results) };
    results
}

/// As [`call`], for a function with a scalar result whose arguments all travel in integer registers.
///
/// # Safety
/// As for [`call`].
#[inline]
pub unsafe fn call_with_integers(function: usize, words: &[u64]) -> Scalar {
    type Function = extern "C" fn(u64, u64, u64, u64, u64, u64) -> Scalar;
    // SAFETY: a callee ignores the registers that it has no parameters for; the rest is the caller's promise.
    let function = unsafe { std::mem::transmute::<usize, Function>(function) };
    function(words[0], words[1], words[2], words[3], words[4], words[5])
}

#[unsafe(naked)]
unsafe extern "C" fn trampoline(function: usize, words: *const u64, stacked: usize, results: &mut Results) {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa rsp, 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push rcx",
        "test dl, 1",
        "jnz 2f",
        "push rcx",
        "test rdx, rdx",
        "jz 3f",
        "2: push qword ptr [rsi + rdx * 8 + {rax}]",
        "dec rdx",
        "jnz 2b",
        "3: mov r11, rdi",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq xmm\\n, qword ptr [rsi + {floats} + \\n * 8]",
        ".endr",
        "mov rax, [rsi + {rax}]",
        "mov rdi, [rsi]",
        "mov rdx, [rsi + 16]",
        "mov rcx, [rsi + 24]",
        "mov r8, [rsi + 32]",
        "mov r9, [rsi + 40]",
        "mov rsi, [rsi + 8]",
        "call r11",
        "mov rcx, [rbp - 8]",
        "mov [rcx], rax",
        "mov [rcx + 8], rdx",
        "movq qword ptr [rcx + 16], xmm0",
        "movq qword ptr [rcx + 24], xmm1",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        floats = const Place::FIRST_FLOAT * WORD,
        rax = const Place::RAX * WORD,
    )
}

/// A call from C, as [`entry`] saves it. The registers are laid out as a `va_list`'s save area.
#[repr(C, align(16))]
pub struct Incoming {
    integers: [u64; INTEGER_REGISTERS],
    floats: [[u64; 2]; FLOAT_REGISTERS],
    stack: *const u64,
    /// The word that a [`closure`] was made with.
    pub context: usize,
    pub results: Results,
}

impl Incoming {
    /// # Safety
    /// The caller passed an argument in this place.
    #[inline]
    pub unsafe fn word(&self, place: Place) -> u64 {
        match place.index() {
            index @ ..Place::FIRST_FLOAT => self.integers[index],
            index @ ..Place::REGISTERS => self.floats[index - Place::FIRST_FLOAT][0],
            // SAFETY: the caller's promise.
            index => unsafe { *self.stack.add(index - Place::REGISTERS) },
        }
    }

    /// All the arguments, the named ones too. The list is good for as long as the call lasts.
    #[inline]
    pub fn arguments(&self) -> VaList {
        let saved = std::ptr::from_ref(self).cast();
        VaList { next_integer: 0, next_float: offset_of!(Incoming, floats) as u32, stack: self.stack, saved }
    }

    #[inline]
    pub fn set_result(&mut self, bits: u64) {
        self.results = Results { integers: [bits, 0], floats: [bits, 0] };
    }
}

/// C's `va_list`, which functions receive by pointer.
#[derive(Clone)]
#[repr(C)]
pub struct VaList {
    next_integer: u32,
    next_float: u32,
    stack: *const u64,
    saved: *const u8,
}

impl VaList {
    /// The next argument: an integer or pointer, or a `double`.
    ///
    /// # Safety
    /// There is one, of this class.
    #[inline]
    pub unsafe fn next(&mut self, is_float: bool) -> u64 {
        let (offset, step, end) = match is_float {
            true => (&mut self.next_float, VECTOR_SIZE, offset_of!(Incoming, stack)),
            false => (&mut self.next_integer, WORD, offset_of!(Incoming, floats)),
        };
        let place = if (*offset as usize) < end {
            *offset += step as u32;
            self.saved.wrapping_add(*offset as usize - step).cast()
        } else {
            self.stack = self.stack.wrapping_add(1);
            self.stack.wrapping_sub(1)
        };
        // SAFETY: the caller's promise.
        unsafe { place.read() }
    }
}

/// What runs when C calls [`entry`].
pub trait Callee {
    /// # Safety
    /// The arguments are those that the callee documents.
    unsafe extern "C" fn receive(call: &mut Incoming);
}

/// A C function of any signature, variadic ones too.
///
/// # Safety
/// As for [`Callee::receive`].
#[unsafe(naked)]
pub unsafe extern "C" fn entry<C: Callee>() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa rsp, 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "sub rsp, {size}",
        "mov [rsp], rdi",
        "mov [rsp + 8], rsi",
        "mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx",
        "mov [rsp + 32], r8",
        "mov [rsp + 40], r9",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movaps [rsp + {floats} + \\n * 16], xmm\\n",
        ".endr",
        "lea rax, [rbp + 16]",
        "mov [rsp + {stack}], rax",
        "mov [rsp + {context}], r10",
        "xorps xmm0, xmm0",
        "movaps [rsp + {results}], xmm0",
        "movaps [rsp + {results} + 16], xmm0",
        "mov rdi, rsp",
        "call {receive}",
        "mov rax, [rsp + {results}]",
        "mov rdx, [rsp + {results} + 8]",
        "movq xmm0, qword ptr [rsp + {results} + 16]",
        "movq xmm1, qword ptr [rsp + {results} + 24]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        size = const size_of::<Incoming>(),
        floats = const offset_of!(Incoming, floats),
        stack = const offset_of!(Incoming, stack),
        context = const offset_of!(Incoming, context),
        results = const offset_of!(Incoming, results),
        receive = sym C::receive,
    )
}

/// Defines an exported C function that is [`entry`] for a callee.
#[macro_export]
macro_rules! export_entry {
    ($name:ident, $callee:ty) => {
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!("jmp {}", sym $crate::foreign::entry::<$callee>)
        }
    };
}

/// Position-independent code for a C function that is [`entry`] with a context.
pub fn closure<C: Callee>(context: usize) -> Vec<u8> {
    let mut code = VecAssembler::<X64Relocation>::new(0);
    dynasm!(code
        ; .arch x64
        ; mov r10, QWORD context as i64
        ; mov r11, QWORD entry::<C> as *const () as i64
        ; jmp r11
    );
    code.finalize().expect("the code has no labels")
}

/// The instruction that `code` starts with, as text.
pub fn first_instruction(code: &[u8], address: u64) -> String {
    let mut text = String::new();
    IntelFormatter::new().format(&Decoder::with_ip(64, code, address, DecoderOptions::NONE).decode(), &mut text);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes a count, then that many pairs of an integer and a `double`, and sums their products.
    struct DotProduct;

    impl Callee for DotProduct {
        unsafe extern "C" fn receive(call: &mut Incoming) {
            let mut list = call.arguments();
            // SAFETY: as documented above.
            let mut next = |is_float| unsafe { list.next(is_float) };
            let sum: f64 = (0..next(false)).map(|_| next(false) as f64 * f64::from_bits(next(true))).sum();
            call.set_result(sum.to_bits());
        }
    }

    #[test]
    fn arguments_overflow_both_kinds_of_register_in_order() {
        for pairs in 1..=20u64 {
            let mut placer = Placer::default();
            let mut arguments = vec![(placer.place(false), pairs)];
            for n in 1..=pairs {
                arguments.extend([(placer.place(false), n), (placer.place(true), (n as f64 + 0.5).to_bits())]);
            }
            let mut words = vec![0; Place::words_for(arguments.iter().map(|&(place, _)| place))];
            arguments.iter().for_each(|&(place, bits)| words[place.index()] = bits);
            // SAFETY: the arguments are those of `DotProduct`.
            let results = unsafe { call(entry::<DotProduct> as *const () as usize, &words) };
            let expected: f64 = (1..=pairs).map(|n| n as f64 * (n as f64 + 0.5)).sum();
            assert_eq!(f64::from_bits(results.floats[0]), expected);
        }
    }
}
