//! Comparisons, switches, polls and frames.

use std::mem::offset_of;

use bromo_arch::{Alu, Cc, FloatOp, Label, Mem, RSP, Reg, Size, Target, Value, at};

use super::registers::{EXCEPTION, FLOAT_SCRATCH, METHOD, POLL_LIMIT, RAX, RDX, RESULT};
use super::{Templates, size_of_kind, stubs};
use crate::bytecode::Test;
use crate::classfile::instruction::Condition;
use crate::classfile::{BasicType, Kind};
use crate::method_area::{BranchProfile, Method};

/// A frame up to this size may be built below the stack limit, in the thread's reserve.
const SMALL_FRAME: u32 = 1024;
/// A loop that counts its iterations tells the runtime after this many, which is when a byte of the counter comes round.
pub const ITERATION_BATCH: u32 = 256;
/// Up to this many cases are tested one by one.
const FEW_CASES: usize = 4;

impl Templates<'_> {
    /// Sets the flags, and returns the condition under which the test holds.
    pub fn compare(&mut self, test: Test, left: Reg, right: Value) -> Cc {
        let size = size_of_kind(test.kind);
        if !test.kind.is_floating() {
            self.asm.cmp(size, left, right);
            return [Cc::Equal, Cc::NotEqual, Cc::Less, Cc::GreaterOrEqual, Cc::Greater, Cc::LessOrEqual]
                [test.condition as usize];
        }
        // A NaN compares as below, so the operands go in whichever order gives the answer wanted for it.
        let is_equality = matches!(test.condition, Condition::Eq | Condition::Ne);
        let in_order = is_equality || matches!(test.condition, Condition::Lt | Condition::Le) == test.holds_for_nan;
        if in_order {
            self.asm.float(FloatOp::Compare, size, left, right);
        } else {
            let right = self.in_register(size, right, FLOAT_SCRATCH);
            self.asm.float(FloatOp::Compare, size, right, left);
        }
        if is_equality && right == left.into() {
            return if test.condition == Condition::Eq { Cc::NoParity } else { Cc::Parity };
        } else if is_equality {
            self.asm.set_if(Cc::Equal, RAX);
            self.asm.set_if(Cc::NoParity, RDX);
            self.asm.test(Size::Dword, RAX, RDX);
        }
        let condition = if in_order { test.condition } else { test.swapped().condition };
        [Cc::NotEqual, Cc::Equal, Cc::Below, Cc::AboveOrEqual, Cc::Above, Cc::BelowOrEqual][condition as usize]
    }

    pub(super) fn three_way_compare(&mut self, kind: Kind, nan: i8, result: Reg, left: Reg, right: Value) {
        let size = size_of_kind(kind);
        let (greater, less) = if kind.is_floating() {
            self.asm.float(FloatOp::Compare, size, left, right);
            (Cc::Above, Cc::Below)
        } else {
            self.asm.cmp(size, left, right);
            (Cc::Greater, Cc::Less)
        };
        self.asm.set_if(greater, result);
        self.asm.set_if(less, RAX);
        if nan > 0 {
            self.asm.mov(Size::Dword, RDX, -1);
            self.asm.move_if(Cc::Parity, Size::Dword, RAX, RDX);
        }
        self.asm.alu(Alu::Sub, Size::Dword, result, RAX);
    }

    /// The inputs are the test's two, the integer or reference to take if it holds, and the one to take if not.
    pub fn select_value(&mut self, test: Test, result: Reg, inputs: &[Value]) {
        let holds = self.compare(test, super::register(inputs[0]), inputs[1]);
        match inputs[2..] {
            [Value::Imm(1), Value::Imm(0)] => return self.asm.set_if(holds, result),
            [Value::Imm(0), Value::Imm(1)] => return self.asm.set_if(holds.negated(), result),
            _ => {}
        }
        let (holds, chosen, other) = if inputs[2] == result.into() {
            (holds.negated(), inputs[3], inputs[2])
        } else {
            (holds, inputs[2], inputs[3])
        };
        let chosen = self.in_register(Size::Qword, chosen, RDX);
        self.asm.mov(Size::Qword, result, other);
        self.asm.move_if(holds, Size::Qword, result, chosen);
    }

    pub fn count(&mut self, counter: Mem) {
        self.asm.add_to_memory(Size::Dword, counter, 1);
    }

    /// Sets `Equal` if a backward branch, by its profile, has done another [`ITERATION_BATCH`].
    pub fn test_batch(&mut self, profile: Mem) {
        self.asm.cmp_memory(Size::Byte, profile.plus(offset_of!(BranchProfile, reached)), 0);
    }

    /// At a method's entry: traps once enough calls have been made.
    pub fn count_down(&mut self) {
        self.asm.add_to_memory(Size::Dword, at(METHOD, offset_of!(Method, execution.countdown)), -1);
        self.asm.jump_if(Cc::Sign, stubs::ENTER);
    }

    /// Jumps to the label of the case whose key matches. The keys ascend.
    pub fn switch(&mut self, key: Reg, cases: &[(i32, Label)], default: Label) {
        match cases {
            [(low, _), .., (high, _)] if cases.len() > FEW_CASES && high.abs_diff(*low) as usize / 4 < cases.len() => {
                self.asm.lea(Size::Dword, RAX, Mem::Based(key, low.wrapping_neg()));
                self.asm.cmp(Size::Dword, RAX, high.wrapping_sub(*low));
                self.asm.jump_if(Cc::Above, default);
                let mut rest = cases.iter().peekable();
                let targets =
                    (*low..=*high).map(|key| rest.next_if(|case| case.0 == key).map_or(default, |case| case.1));
                self.asm.jump_through_table(RAX, targets);
            }
            _ if cases.len() > FEW_CASES => {
                let (lower, upper) = cases.split_at(cases.len() / 2);
                let in_upper = self.asm.label();
                self.asm.cmp(Size::Dword, key, upper[0].0);
                self.asm.jump_if(Cc::GreaterOrEqual, in_upper);
                self.switch(key, lower, default);
                self.asm.bind(in_upper);
                self.switch(key, upper, default);
            }
            _ => {
                for &(value, label) in cases {
                    self.asm.cmp(Size::Dword, key, value);
                    self.asm.jump_if(Cc::Equal, label);
                }
                self.asm.jump(default);
            }
        }
    }

    /// Jumps to `target` if a safepoint is wanted, or with `wanted` false if none is. The jump ends the poll.
    pub fn poll(&mut self, wanted: bool, target: impl Into<Target>) {
        self.asm.cmp(Size::Qword, RSP, POLL_LIMIT);
        self.asm.long_jump_if(if wanted { Cc::Below } else { Cc::AboveOrEqual }, target);
    }

    /// One comparison serves for stack overflow and for safepoints. The frame's size is a constant or a word in memory.
    pub fn check_stack(&mut self, frame_size: Value) {
        if matches!(frame_size, Value::Imm(size) if size as u32 <= SMALL_FRAME) {
            return self.poll(true, stubs::ENTER);
        }
        self.asm.mov(Size::Dword, RDX, frame_size);
        self.asm.negate(Size::Qword, RDX);
        self.asm.alu(Alu::Add, Size::Qword, RDX, RSP);
        self.asm.cmp(Size::Qword, RDX, POLL_LIMIT);
        self.asm.long_jump_if(Cc::Below, stubs::ENTER);
    }

    pub fn build_frame(&mut self, frame_size: Value) {
        self.asm.enter();
        let size = if let Value::Imm(_) = frame_size {
            frame_size
        } else {
            self.in_register(Size::Dword, frame_size, RDX).into()
        };
        self.asm.alu(Alu::Sub, Size::Qword, RSP, size);
    }

    pub fn return_value(&mut self, ty: BasicType, inputs: &[Value]) {
        if let Some(&value) = inputs.first() {
            self.narrow(ty, RESULT, value);
        }
        self.asm.leave();
        self.asm.ret();
    }

    pub(super) fn catch(&mut self, result: Reg) {
        self.asm.mov(Size::Qword, result, EXCEPTION);
        self.asm.store(Size::Qword, EXCEPTION, 0);
    }
}
