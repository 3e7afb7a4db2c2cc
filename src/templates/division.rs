//! Integer division. A constant divisor becomes shifts or a multiplication (Granlund and Montgomery, 1994).

use bromo_arch::{Alu, Cc, Reg, Shift, Size, Value};

use super::Templates;
use super::registers::{RAX, RDX};

impl Templates<'_> {
    pub(super) fn divide(&mut self, wants_remainder: bool, size: Size, result: Reg, dividend: Reg, divisor: Value) {
        let Value::Imm(divisor) = divisor else {
            self.divide_by_register(size, dividend, super::register(divisor));
            return self.asm.mov(size, result, if wants_remainder { RDX } else { RAX });
        };
        match divisor.unsigned_abs() {
            0 => return self.always_slow(),
            1 => self.asm.mov(size, RAX, dividend),
            magnitude if magnitude.is_power_of_two() => {
                self.divide_by_power_of_two(size, dividend, magnitude.ilog2() as u8)
            }
            magnitude => self.divide_by_reciprocal(size, dividend, magnitude),
        }
        if divisor < 0 {
            self.asm.negate(size, RAX);
        }
        if wants_remainder {
            self.asm.multiply_by(size, RAX, RAX, divisor);
            self.asm.mov(size, result, dividend);
            self.asm.alu(Alu::Sub, size, result, RAX);
        } else {
            self.asm.mov(size, result, RAX);
        }
    }

    /// Leaves the quotient in RAX and the remainder in RDX. Dividing the smallest number by -1 would trap.
    fn divide_by_register(&mut self, size: Size, dividend: Reg, divisor: Reg) {
        self.asm.cmp(size, divisor, 0);
        self.slow_if(Cc::Equal);
        self.asm.mov(size, RAX, dividend);
        self.asm.cmp(size, divisor, -1);
        let ordinary = self.asm.skip_if(Cc::NotEqual);
        self.asm.negate(size, RAX);
        self.asm.mov(size, RDX, 0);
        let done = self.asm.skip();
        self.asm.land(ordinary);
        self.asm.divide(size, divisor);
        self.asm.land(done);
    }

    /// Leaves the quotient in RAX. A negative dividend is first raised by the divisor less one, to round toward zero.
    fn divide_by_power_of_two(&mut self, size: Size, dividend: Reg, exponent: u8) {
        self.asm.mov(size, RAX, dividend);
        if exponent > 1 {
            self.asm.shift(Shift::Right, size, RAX, size.bits() - 1);
        }
        self.asm.shift(Shift::RightUnsigned, size, RAX, size.bits() - exponent);
        self.asm.alu(Alu::Add, size, RAX, dividend);
        self.asm.shift(Shift::Right, size, RAX, exponent);
    }

    /// Leaves the quotient in RAX. The product rounds down, so a negative dividend's is raised by one.
    fn divide_by_reciprocal(&mut self, size: Size, dividend: Reg, divisor: u32) {
        let exponent = divisor.ilog2() as u8 + 1;
        let reciprocal = ((1u128 << (size.bits() - 1 + exponent)) / u128::from(divisor) + 1) as u64;
        self.asm.mov_bits(RAX, reciprocal);
        if size == Size::Qword {
            // The reciprocal has its top bit set, and so multiplies as 2^64 less than it is.
            self.asm.multiply_wide(size, dividend);
            self.asm.alu(Alu::Add, size, RDX, dividend);
            self.asm.shift(Shift::Right, size, RDX, exponent - 1);
        } else {
            self.asm.sign_extend(size, RDX, dividend);
            self.asm.multiply(Size::Qword, RDX, RAX);
            self.asm.shift(Shift::Right, Size::Qword, RDX, size.bits() - 1 + exponent);
        }
        self.asm.mov(size, RAX, dividend);
        self.asm.shift(Shift::RightUnsigned, size, RAX, size.bits() - 1);
        self.asm.alu(Alu::Add, size, RAX, RDX);
    }
}
