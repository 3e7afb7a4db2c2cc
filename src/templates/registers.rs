//! The roles of the registers, and the calling convention.
//!
//! A call passes the method in [`METHOD`], the first six arguments in [`ARGUMENTS`] and the rest on the stack, which the
//! caller owns. The result comes back in [`RESULT`]. Floats travel as their bits, so that one entry and one call sequence
//! serve every signature. A call preserves only [`THREAD`] and the frame.
//!
//! An `int` that is not negative has a zero upper half, in a register and in a slot, so a checked index needs no widening.

use std::mem::offset_of;

use bromo_arch::{Mem, R8, R9, R10, R12, R13, R14, R15, RBP, RBX, RCX, RDI, RSI, RSP, Reg, RegSet, at};
pub use bromo_arch::{RAX, RDX};

use crate::bytecode::Slot;
use crate::classfile::Kind;
use crate::thread::{ThreadBlock, frame};

pub const THREAD: Reg = R15;
pub const METHOD: Reg = RAX;
pub const RESULT: Reg = RAX;
pub const ARGUMENTS: [Reg; frame::REGISTER_ARGUMENTS] = [RDI, RSI, R10, RCX, R8, R9];

/// With RAX and RDX, the scratch registers.
pub const FLOAT_SCRATCH: Reg = Reg::xmm(15);

pub const ALLOCATABLE: RegSet = RegSet(u32::MAX).minus(RegSet::of(&[RAX, RDX, RSP, RBP, THREAD, FLOAT_SCRATCH]));

/// The allocatable registers that a C function preserves.
pub const KEPT_BY_C: RegSet = RegSet::of(&[RBX, R12, R13, R14]);

/// The registers that can hold a value of this kind.
#[inline]
pub fn allocatable_for(kind: Kind) -> RegSet {
    ALLOCATABLE.and(if kind.is_floating() { RegSet::XMM } else { RegSet::GENERAL })
}

#[inline]
pub const fn slot(slot: Slot) -> Mem {
    Mem::Based(RBP, frame::slot_offset(slot))
}

/// Where a caller puts an argument.
pub fn outgoing_argument(index: usize) -> bromo_arch::Value {
    ARGUMENTS.get(index).map_or_else(|| at(RSP, (index - ARGUMENTS.len()) * frame::SLOT_SIZE).into(), |&reg| reg.into())
}

/// Where a method that has built its frame finds an argument.
pub fn incoming_argument(index: usize) -> bromo_arch::Value {
    let on_stack = || Mem::Based(RBP, frame::STACK_ARGUMENTS_OFFSET).plus((index - ARGUMENTS.len()) * frame::SLOT_SIZE);
    ARGUMENTS.get(index).map_or_else(|| on_stack().into(), |&reg| reg.into())
}

pub(super) const POLL_LIMIT: Mem = at(THREAD, offset_of!(ThreadBlock, poll_limit));
pub(super) const EXCEPTION: Mem = at(THREAD, offset_of!(ThreadBlock, exception));
