//! A loop that does several iterations of a counted loop at a time.

use bromo_arch::{Alu, Cc, Mem, Reg, RegSet, Size, VECTOR_BYTES, Value, VectorOp};

use super::registers::{RAX, RDX};
use super::{Templates, register};
use crate::heap::layout::ELEMENTS_OFFSET;

/// The registers that a vector loop overwrites: one for each of its values.
pub const VECTOR_REGISTERS: RegSet = RegSet(0xFFFC_0000);

/// Arrays and invariants are named by their place among the loop's inputs, and values by the step that makes them.
#[derive(Clone, Copy)]
pub enum VectorStep {
    /// It comes before the loop.
    Broadcast(usize),
    Load(usize),
    Apply(VectorOp, usize, usize),
    /// The array, then the value.
    Store(usize, usize),
}

pub struct VectorLoop {
    pub lane: Size,
    pub steps: Vec<VectorStep>,
}

impl Templates<'_> {
    /// The first two inputs are the counter's first value and, as a `long`, the one at which it stops. The result is the first value that
    /// is left for the scalar loop.
    pub fn vector_loop(&mut self, VectorLoop { lane, steps }: &VectorLoop, result: Reg, inputs: &[Value]) {
        let (asm, lanes) = (&mut *self.asm, (VECTOR_BYTES / lane.bytes()) as i32);
        let registers: Vec<Reg> = VECTOR_REGISTERS.iter().collect();
        let elements = |array: usize| Mem::Indexed(register(inputs[array]), RAX, *lane, ELEMENTS_OFFSET as i8);
        let done = asm.label();
        asm.sign_extend(Size::Dword, RAX, inputs[0]);
        asm.lea(Size::Qword, RDX, Mem::Based(register(inputs[1]), -lanes));
        asm.cmp(Size::Qword, RAX, RDX);
        asm.jump_if(Cc::Greater, done);
        for (step, &reg) in steps.iter().zip(&registers) {
            if let VectorStep::Broadcast(input) = *step {
                asm.broadcast(*lane, reg, register(inputs[input]));
            }
        }
        let next = asm.here();
        for (step, &reg) in steps.iter().zip(&registers) {
            match *step {
                VectorStep::Broadcast(_) => {}
                VectorStep::Load(array) => asm.load_vector(reg, elements(array)),
                VectorStep::Apply(op, left, right) => asm.vector(op, *lane, reg, registers[left], registers[right]),
                VectorStep::Store(array, value) => asm.store_vector(elements(array), registers[value]),
            }
        }
        asm.alu(Alu::Add, Size::Qword, RAX, lanes);
        asm.cmp(Size::Qword, RAX, RDX);
        asm.jump_if(Cc::LessOrEqual, next);
        asm.end_vectors();
        asm.bind(done);
        asm.mov(Size::Dword, result, RAX);
    }
}
