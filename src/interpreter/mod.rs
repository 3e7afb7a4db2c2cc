//! The interpreter: direct-threaded code over the slots of register code.
//!
//! Each instruction is [encoded](encoding) as 32-bit words, the first of which is its handler's address. A handler serves one
//! *shape* of instruction: an operation, the variant that linking chose, and where each input is. There are far more shapes
//! than any program uses, so [handlers] are generated from the shared templates when first needed.
//!
//! Besides its slot, the latest result stays in an *accumulator* register, which spares the next instruction a load.

#![forbid(unsafe_code)]

mod encoding;
mod handlers;
mod shape;

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::Size;
pub use encoding::{encode, relink, word_starts};
use handlers::{ACCUMULATOR, FLOAT_ACCUMULATOR, Handlers};
use shape::{Shape, Stage};

use crate::bytecode::Slot;
use crate::method_area::MethodCode;
use crate::templates::registers::METHOD;
use crate::templates::stubs::{self, PROGRAM_COUNTER, Registers};

/// The address at which calls enter the method.
pub fn entry(code: &MethodCode) -> u32 {
    Handlers::lock().entry(code.view().parameters.len())
}

/// Declares the handlers so far to be the boot image's, and returns where they end. None may be generated afterwards.
pub fn freeze() -> u32 {
    Handlers::lock().freeze()
}

/// Makes a trap resume the frame's interpretation at an instruction.
pub fn resume(registers: &mut Registers, read_slot: impl Fn(Slot) -> u64, code: &MethodCode, index: usize) {
    if let Some((_, slot)) = shape::accumulated(&code.view(), index) {
        (registers[ACCUMULATOR], registers[FLOAT_ACCUMULATOR]) = (read_slot(slot), read_slot(slot));
    }
    registers[PROGRAM_COUNTER] = code.word_address(index).into();
    registers.resume_at = code.words[code.word_starts[index] as usize].load(Relaxed).into();
}

/// Makes a trap resume at an instruction's slow path.
pub fn resume_in_runtime(registers: &mut Registers, code: &MethodCode, index: usize) {
    registers[PROGRAM_COUNTER] = code.word_address(index).into();
    registers.resume_at = stubs::get().interpreter_execute.into();
}

/// Makes a trap resume in the call at `index`, with the method that the runtime selected.
pub fn resume_call(registers: &mut Registers, code: &MethodCode, index: usize, method: u32) {
    registers[PROGRAM_COUNTER] = code.word_address(index).into();
    registers[METHOD] = method.into();
    registers.resume_at = Handlers::lock().handler(Shape::of_call(&code.view(), index, Stage::Selected)).into();
}

/// Where a callee returns to in an interpreted frame that is in the call at `index`.
pub fn return_address(code: &MethodCode, index: usize) -> u32 {
    Handlers::lock().handler(Shape::of_call(&code.view(), index, Stage::Returned))
}

const WORD: usize = 1 << Size::Dword as usize;
