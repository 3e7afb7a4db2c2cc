//! Arithmetic.

use bromo_arch::{Alu, Cc, Count, FloatOp, Mem, Reg, Rounding, Shift, Size, Value};

use super::registers::{FLOAT_SCRATCH, RAX, RDX};
use super::{Templates, size_of_kind};
use crate::bytecode::{Op, PairOp, UnaryOp};
use crate::classfile::Kind;
use crate::classfile::instruction::BinaryOp;

impl Templates<'_> {
    /// Fits `result = left op right` to an instruction that overwrites its first operand.
    #[inline]
    fn two_address(&mut self, op: Op, result: Reg, left: Reg, right: Value, emit: impl FnOnce(&mut Self, Reg, Value)) {
        if left == result || !right.uses(result) {
            self.asm.mov(Size::Qword, result, left);
            emit(self, result, right);
        } else if op.is_commutative() && right == Value::Reg(result) {
            emit(self, result, left.into());
        } else {
            let scratch = if result.is_xmm() { FLOAT_SCRATCH } else { RAX };
            self.asm.mov(Size::Qword, scratch, left);
            emit(self, scratch, right);
            self.asm.mov(Size::Qword, result, scratch);
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, kind: Kind, result: Reg, left: Reg, right: Value) {
        let (size, whole) = (size_of_kind(kind), Op::Binary(op, kind));
        if kind.is_floating() {
            let op = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div][op as usize];
            return self.two_address(whole, result, left, right, |this, to, from| this.asm.float(op, size, to, from));
        }
        let alu = match (op, right) {
            (BinaryOp::Add, Value::Imm(amount)) if result != left => {
                return self.asm.lea(size, result, Mem::Based(left, amount));
            }
            (BinaryOp::Sub, Value::Imm(amount)) if result != left && amount != i32::MIN => {
                return self.asm.lea(size, result, Mem::Based(left, -amount));
            }
            (BinaryOp::Add, Value::Reg(right)) if result != left && result != right => {
                return self.asm.lea(size, result, Mem::Indexed(left, right, Size::Byte, 0));
            }
            (BinaryOp::Mul, Value::Imm(factor)) => return self.multiply_by_constant(size, result, left, factor),
            (BinaryOp::Mul, _) => {
                return self
                    .two_address(whole, result, left, right, |this, to, from| this.asm.multiply(size, to, from));
            }
            (BinaryOp::Div | BinaryOp::Rem, _) => return self.divide(op == BinaryOp::Rem, size, result, left, right),
            (BinaryOp::Shl, _) => return self.shift(Shift::Left, size, result, left, right),
            (BinaryOp::Shr, _) => return self.shift(Shift::Right, size, result, left, right),
            (BinaryOp::Ushr, _) => return self.shift(Shift::RightUnsigned, size, result, left, right),
            (BinaryOp::Add, _) => Alu::Add,
            (BinaryOp::Sub, _) => Alu::Sub,
            (BinaryOp::And, _) => Alu::And,
            (BinaryOp::Or, _) => Alu::Or,
            (BinaryOp::Xor, _) => Alu::Xor,
        };
        self.two_address(whole, result, left, right, |this, to, from| this.asm.alu(alu, size, to, from));
    }

    fn multiply_by_constant(&mut self, size: Size, result: Reg, value: Reg, factor: i32) {
        match factor {
            3 | 5 | 9 => self.asm.lea(size, result, Mem::Indexed(value, value, Size::of_bytes(factor as usize - 1), 0)),
            2.. if factor.count_ones() == 1 => {
                self.shift(Shift::Left, size, result, value, Value::Imm(factor.ilog2() as i32))
            }
            _ => self.asm.multiply_by(size, result, value, factor),
        }
    }

    /// The processor masks the distance just as Java does.
    fn shift(&mut self, op: Shift, size: Size, result: Reg, value: Reg, distance: Value) {
        if let Value::Imm(distance) = distance {
            self.asm.mov(size, result, value);
            self.asm.shift(op, size, result, distance as u8);
        } else {
            self.asm.shift_by(op, size, result, value, super::register(distance), [RAX, RDX]);
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, kind: Kind, result: Reg, value: Reg) {
        let size = size_of_kind(kind);
        match op {
            UnaryOp::BitCount => return self.asm.count(Count::Ones, size, result, value),
            UnaryOp::LeadingZeros => return self.asm.count(Count::LeadingZeros, size, result, value),
            UnaryOp::TrailingZeros => return self.asm.count(Count::TrailingZeros, size, result, value),
            _ => self.asm.mov(size, result, value),
        }
        match op {
            UnaryOp::Negate | UnaryOp::Abs if kind.is_floating() => {
                self.asm.change_sign(size, result, op == UnaryOp::Abs, FLOAT_SCRATCH)
            }
            UnaryOp::Negate => self.asm.negate(size, result),
            UnaryOp::Abs => {
                self.asm.mov(size, RAX, result);
                self.asm.negate(size, result);
                self.asm.move_if(Cc::Sign, size, result, RAX);
            }
            UnaryOp::Sqrt => self.asm.float(FloatOp::Sqrt, size, result, result),
            UnaryOp::Floor => self.asm.round(Rounding::Down, result),
            UnaryOp::Ceil => self.asm.round(Rounding::Up, result),
            UnaryOp::Rint => self.asm.round(Rounding::Nearest, result),
            UnaryOp::ReverseBytes => self.asm.reverse_bytes(size, result),
            _ => {}
        }
    }

    pub(super) fn pair(&mut self, op: PairOp, kind: Kind, result: Reg, left: Reg, right: Value) {
        let size = size_of_kind(kind);
        match op {
            PairOp::RotateLeft => self.shift(Shift::RotateLeft, size, result, left, right),
            PairOp::RotateRight => self.shift(Shift::RotateRight, size, result, left, right),
            PairOp::MultiplyHigh => {
                self.asm.mov(size, RAX, right);
                self.asm.multiply_wide(size, left);
                self.asm.mov(size, result, RDX);
            }
            PairOp::Min | PairOp::Max => {
                let right = self.in_register(size, right, RDX);
                self.two_address(Op::Pair(op, kind), result, left, right.into(), |this, to, from| {
                    this.asm.cmp(size, to, from);
                    this.asm.move_if(
                        if op == PairOp::Min { Cc::Greater } else { Cc::Less },
                        size,
                        to,
                        super::register(from),
                    );
                });
            }
        }
    }

    pub(super) fn fused_multiply_add(&mut self, kind: Kind, result: Reg, [left, right, addend]: [Reg; 3]) {
        let size = size_of_kind(kind);
        self.asm.mov(size, FLOAT_SCRATCH, addend);
        self.asm.fused_multiply_add(size, FLOAT_SCRATCH, left, right);
        self.asm.mov(size, result, FLOAT_SCRATCH);
    }

    /// Loads a number, given as its bits, into a register of either class.
    pub fn literal(&mut self, result: Reg, bits: u64) {
        match (result.is_xmm(), bits) {
            (false, _) => self.asm.mov_bits(result, bits),
            (true, 0) => self.asm.mov(Size::Qword, result, 0),
            (true, _) => {
                self.asm.mov_bits(RAX, bits);
                self.asm.mov(Size::Qword, result, RAX);
            }
        }
    }
}
