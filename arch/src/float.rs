//! Scalar floating point. `Size::Dword` is single and `Size::Qword` double precision.

use dynasmrt::DynasmApi;

use crate::{Assembler, Mem, Reg, Size, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// The square root of the source.
    Sqrt,
    /// Sets the flags as an unsigned comparison would, or `Equal`, `Below` and `Parity` if either is NaN.
    Compare,
    /// The source, in the other precision.
    ChangePrecision,
}

/// Numbered as `roundsd` takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Down,
    Up,
}

impl Assembler {
    /// `destination = destination op source`.
    pub fn float(&mut self, op: FloatOp, size: Size, destination: Reg, source: impl Into<Value>) {
        let (asm, source) = (self, source.into());
        match op {
            FloatOp::Add => scalar!(asm, addss addsd, size, destination, source),
            FloatOp::Sub => scalar!(asm, subss subsd, size, destination, source),
            FloatOp::Mul => scalar!(asm, mulss mulsd, size, destination, source),
            FloatOp::Div => scalar!(asm, divss divsd, size, destination, source),
            FloatOp::Sqrt => scalar!(asm, sqrtss sqrtsd, size, destination, source),
            FloatOp::Compare => scalar!(asm, ucomiss ucomisd, size, destination, source),
            FloatOp::ChangePrecision => scalar!(asm, cvtss2sd cvtsd2ss, size, destination, source),
        }
    }

    /// Flips the sign of `reg`, or clears it. Overwrites the XMM register `scratch`.
    pub fn change_sign(&mut self, size: Size, reg: Reg, clear: bool, scratch: Reg) {
        let (asm, value, mask) = (self, reg.code(), scratch.code());
        x64!(asm; pcmpeqd Rx(mask), Rx(mask));
        match (size, clear) {
            (Size::Qword, false) => x64!(asm; psllq Rx(mask), 63; xorps Rx(value), Rx(mask)),
            (Size::Qword, true) => x64!(asm; psrlq Rx(mask), 1; andps Rx(value), Rx(mask)),
            (_, false) => x64!(asm; pslld Rx(mask), 31; xorps Rx(value), Rx(mask)),
            (_, true) => x64!(asm; psrld Rx(mask), 1; andps Rx(value), Rx(mask)),
        }
    }

    /// Rounds a double in place. Needs [`Features::rounding`](crate::Features::rounding).
    pub fn round(&mut self, rounding: Rounding, reg: Reg) {
        let asm = self;
        x64!(asm; roundsd Rx(reg.code()), Rx(reg.code()), rounding as i8);
    }

    /// `sum += left * right`, rounded once. Needs [`Features::fused_multiply_add`](crate::Features::fused_multiply_add).
    pub fn fused_multiply_add(&mut self, size: Size, sum: Reg, left: Reg, right: Reg) {
        let asm = self;
        match size {
            Size::Qword => x64!(asm; vfmadd231sd Rx(sum.code()), Rx(left.code()), Rx(right.code())),
            _ => x64!(asm; vfmadd231ss Rx(sum.code()), Rx(left.code()), Rx(right.code())),
        }
    }

    pub fn integer_to_float(&mut self, to: Size, destination: Reg, from: Size, source: Reg) {
        let (asm, float, integer) = (self, destination.code(), source.code());
        // The conversion writes only part of the register, and would wait for the rest.
        asm.mov(to, destination, 0);
        match (to, from) {
            (Size::Qword, Size::Qword) => x64!(asm; cvtsi2sd Rx(float), Rq(integer)),
            (Size::Qword, _) => x64!(asm; cvtsi2sd Rx(float), Rd(integer)),
            (_, Size::Qword) => x64!(asm; cvtsi2ss Rx(float), Rq(integer)),
            _ => x64!(asm; cvtsi2ss Rx(float), Rd(integer)),
        }
    }

    /// Rounds toward zero. NaN and values out of range give the most negative integer.
    pub fn float_to_integer(&mut self, to: Size, destination: Reg, from: Size, source: Reg) {
        let (asm, integer, float) = (self, destination.code(), source.code());
        match (to, from) {
            (Size::Qword, Size::Qword) => x64!(asm; cvttsd2si Rq(integer), Rx(float)),
            (Size::Qword, _) => x64!(asm; cvttss2si Rq(integer), Rx(float)),
            (_, Size::Qword) => x64!(asm; cvttsd2si Rd(integer), Rx(float)),
            _ => x64!(asm; cvttss2si Rd(integer), Rx(float)),
        }
    }
}
