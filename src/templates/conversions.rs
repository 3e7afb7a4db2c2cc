//! Conversions between primitive types.

use bromo_arch::{Alu, Cc, FloatOp, Reg, Size, Value};

use super::registers::FLOAT_SCRATCH;
use super::{Templates, size_of_kind};
use crate::classfile::{BasicType, Kind};

impl Templates<'_> {
    pub(super) fn convert(&mut self, from: Kind, to: BasicType, result: Reg, value: Reg) {
        let (from_size, to_size) = (size_of_kind(from), Size::of_bytes(to.size()));
        match (from.is_floating(), result.is_xmm(), to) {
            (true, true, _) => {
                self.asm.mov(from_size, result, value);
                self.asm.float(FloatOp::ChangePrecision, from_size, result, result);
            }
            (false, true, _) => self.asm.integer_to_float(to_size, result, from_size, value),
            (true, false, _) => self.truncate_float(to_size, result, from_size, value),
            (.., BasicType::Long) => self.asm.sign_extend(Size::Dword, result, value),
            (.., BasicType::Int) => self.asm.zero_extend(Size::Dword, result, value),
            _ => self.narrow(to, result, value.into()),
        }
    }

    /// Makes an `int` a value of a smaller type, or copies any other value.
    pub fn narrow(&mut self, ty: BasicType, result: Reg, value: Value) {
        match (ty, value) {
            (BasicType::Void, _) => {}
            (BasicType::Boolean, Value::Imm(value)) => self.asm.mov(Size::Dword, result, value & 1),
            (BasicType::Boolean, _) => {
                self.asm.mov(Size::Dword, result, value);
                self.asm.alu(Alu::And, Size::Dword, result, 1);
            }
            (BasicType::Byte | BasicType::Short | BasicType::Char, Value::Imm(_)) => {
                self.asm.mov(Size::Dword, result, value);
                self.narrow(ty, result, result.into());
            }
            (BasicType::Byte | BasicType::Short, _) => self.asm.sign_extend(Size::of_bytes(ty.size()), result, value),
            (BasicType::Char, _) => self.asm.zero_extend(Size::Word, result, value),
            (BasicType::Int | BasicType::Float, _) => self.asm.mov(Size::Dword, result, value),
            _ => self.asm.mov(Size::Qword, result, value),
        }
    }

    /// The processor gives the smallest integer for NaN and on overflow, where Java wants zero or the nearest limit.
    fn truncate_float(&mut self, size: Size, result: Reg, from: Size, value: Reg) {
        self.asm.float_to_integer(size, result, from, value);
        self.asm.cmp(size, result, 1);
        let in_range = self.asm.skip_if(Cc::NoOverflow);
        self.asm.mov(from, FLOAT_SCRATCH, 0);
        self.asm.float(FloatOp::Compare, from, value, FLOAT_SCRATCH);
        let is_number = self.asm.skip_if(Cc::NoParity);
        self.asm.mov(size, result, 0);
        self.asm.land(is_number);
        let is_not_positive = self.asm.skip_if(Cc::Below);
        self.asm.alu(Alu::Sub, size, result, 1);
        self.asm.land(is_not_positive);
        self.asm.land(in_range);
    }
}
