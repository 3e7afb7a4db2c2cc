//! A loop that does several iterations of a counted loop at a time.

use bromo_arch::{Alu, Cc, Mem, Reg, RegSet, Size, VECTOR_BYTES, Value, VectorOp};

use super::registers::{RAX, RDX};
use super::{Templates, register, size_of_kind};
use crate::classfile::{BasicType, Kind};
use crate::heap::layout::ELEMENTS_OFFSET;

/// The registers that a vector loop overwrites: one for each of its values.
pub const VECTOR_REGISTERS: RegSet = RegSet(0xFFFC_0000);

/// Arrays and invariants are named by their place among the loop's inputs, and values by the step that makes them.
#[derive(Clone, Copy)]
pub enum VectorStep {
    /// It comes before the loop.
    Broadcast(usize),
    /// Integers that are narrower than a lane are widened.
    Load(usize, BasicType),
    Apply(VectorOp, usize, usize),
    /// A comparison, the value where it holds, and the value where not.
    Choose(usize, usize, usize),
    /// Combines a value into a broadcast one, whose lanes are combined alike when the loop ends.
    Gather(VectorOp, usize, usize),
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
        let elements = |array: usize, size| Mem::Indexed(register(inputs[array]), RAX, size, ELEMENTS_OFFSET as i8);
        for (step, &reg) in steps.iter().zip(&registers) {
            if let VectorStep::Broadcast(input) = *step {
                asm.broadcast(*lane, reg, register(inputs[input]));
            }
        }
        let done = asm.label();
        asm.sign_extend(Size::Dword, RAX, inputs[0]);
        asm.lea(Size::Qword, RDX, Mem::Based(register(inputs[1]), -lanes));
        asm.cmp(Size::Qword, RAX, RDX);
        asm.jump_if(Cc::Greater, done);
        let next = asm.here();
        for (step, &reg) in steps.iter().zip(&registers) {
            match *step {
                VectorStep::Broadcast(_) => {}
                VectorStep::Load(array, ty) if ty.size() == lane.bytes() => {
                    asm.load_vector(reg, elements(array, *lane))
                }
                VectorStep::Load(array, ty) => {
                    let size = Size::of_bytes(ty.size());
                    asm.load_widened(*lane, reg, size, ty != BasicType::Char, elements(array, size))
                }
                VectorStep::Gather(op, total, value) => {
                    asm.vector(op, *lane, registers[total], registers[total], registers[value])
                }
                VectorStep::Apply(op, left, right) => asm.vector(op, *lane, reg, registers[left], registers[right]),
                VectorStep::Choose(mask, yes, no) => asm.blend(reg, registers[mask], registers[yes], registers[no]),
                VectorStep::Store(array, value) => asm.store_vector(elements(array, *lane), registers[value]),
            }
        }
        asm.alu(Alu::Add, Size::Qword, RAX, lanes);
        asm.cmp(Size::Qword, RAX, RDX);
        asm.jump_if(Cc::LessOrEqual, next);
        asm.bind(done);
        for (step, &unused) in steps.iter().zip(&registers) {
            if let VectorStep::Gather(op, total, _) = *step {
                asm.reduce(op, *lane, registers[total], unused);
            }
        }
        asm.end_vectors();
        asm.mov(Size::Dword, result, RAX);
    }

    /// What the loop just before has gathered in a step's register.
    pub fn vector_result(&mut self, kind: Kind, result: Reg, step: usize) {
        self.asm.mov(size_of_kind(kind), result, VECTOR_REGISTERS.iter().nth(step).expect("each step has a register"));
    }
}
