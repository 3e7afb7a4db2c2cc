//! x86-64 for Bromo: a macro-assembler over `dynasm`, and a disassembler. This crate knows no Java class.

// `dynasm!` converts every register number, whatever its type.
#![allow(clippy::useless_conversion)]

#[macro_use]
mod encode;

mod assembler;
pub mod ciphers;
mod control;
mod disassemble;
mod features;
mod float;
pub mod foreign;
pub mod guarded;
mod integer;
pub mod kept;
mod moves;
mod operand;
mod parallel_move;
mod vector;

pub use assembler::{Assembler, Label, Relocation, RelocationKind, Skip, Target};
pub use disassemble::disassemble;
pub use features::Features;
pub use float::{FloatOp, Rounding};
pub use integer::{Alu, Count, Shift};
pub use operand::*;
pub use parallel_move::Move;
pub use vector::{VECTOR_BYTES, VectorOp};
