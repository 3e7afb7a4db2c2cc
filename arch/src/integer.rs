//! Integer arithmetic, on 32 or 64 bits unless a method says otherwise.

use dynasmrt::DynasmApi;

use crate::{Assembler, Cc, Features, Mem, RCX, Reg, Size, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Cmp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Left,
    Right,
    RightUnsigned,
    RotateLeft,
    RotateRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Ones,
    LeadingZeros,
    TrailingZeros,
}

macro_rules! each_alu {
    ($op:expr, $form:ident!($($arguments:tt)*)) => {
        match $op {
            Alu::Add => $form!(add, $($arguments)*),
            Alu::Sub => $form!(sub, $($arguments)*),
            Alu::And => $form!(and, $($arguments)*),
            Alu::Or => $form!(or, $($arguments)*),
            Alu::Xor => $form!(xor, $($arguments)*),
            Alu::Cmp => $form!(cmp, $($arguments)*),
        }
    };
}

macro_rules! each_shift {
    ($op:expr, $asm:ident, $size:expr, $reg:expr, $($count:tt)*) => {
        match $op {
            Shift::Left => on_register!($asm, shl, $size, $reg, $($count)*),
            Shift::Right => on_register!($asm, sar, $size, $reg, $($count)*),
            Shift::RightUnsigned => on_register!($asm, shr, $size, $reg, $($count)*),
            Shift::RotateLeft => on_register!($asm, rol, $size, $reg, $($count)*),
            Shift::RotateRight => on_register!($asm, ror, $size, $reg, $($count)*),
        }
    };
}

impl Assembler {
    /// `destination = destination op source`.
    #[inline]
    pub fn alu(&mut self, op: Alu, size: Size, destination: Reg, source: impl Into<Value>) {
        self.emit_alu(op, size, destination, source.into());
    }

    fn emit_alu(&mut self, op: Alu, size: Size, destination: Reg, source: Value) {
        macro_rules! form {
            ($mnemonic:ident, $asm:ident) => {
                match source {
                    Value::Imm(value) => {
                        let start = $asm.position();
                        on_register!($asm, $mnemonic, size, destination, DWORD value);
                        $asm.shorten_immediate(start, value);
                    }
                    Value::Pointer(address) => {
                        on_register!($asm, $mnemonic, size, destination, DWORD address as i32);
                        $asm.relocate_pointer(0);
                    }
                    _ => integer!($asm, $mnemonic, size, destination, source),
                }
            };
        }
        let asm = self;
        each_alu!(op, form!(asm));
    }

    pub fn cmp(&mut self, size: Size, left: Reg, right: impl Into<Value>) {
        match right.into() {
            Value::Imm(0) => self.test(size, left, left),
            right => self.emit_alu(Alu::Cmp, size, left, right),
        }
    }

    /// Compares memory, which may be a byte, with a constant.
    pub fn cmp_memory(&mut self, size: Size, mem: Mem, right: impl Into<Value>) {
        let (start, right, asm) = (self.position(), right.into(), self);
        let value = match right {
            Value::Imm(value) => value,
            Value::Pointer(address) => address as i32,
            _ => unreachable!("{right:?} is no constant"),
        };
        match size {
            Size::Byte => return with_memory!(asm, mem, [cmp BYTE] [, value as i8], 1),
            Size::Qword => with_memory!(asm, mem, [cmp QWORD] [, DWORD value], 4),
            _ => with_memory!(asm, mem, [cmp DWORD] [, DWORD value], 4),
        }
        if let Value::Pointer(_) = right { asm.relocate_pointer(0) } else { asm.shorten_immediate(start, value) }
    }

    pub fn add_to_memory(&mut self, size: Size, mem: Mem, amount: i32) {
        let (start, asm) = (self.position(), self);
        match size {
            Size::Qword => with_memory!(asm, mem, [add QWORD] [, DWORD amount], 4),
            _ => with_memory!(asm, mem, [add DWORD] [, DWORD amount], 4),
        }
        asm.shorten_immediate(start, amount);
    }

    pub fn test(&mut self, size: Size, left: Reg, right: impl Into<Value>) {
        let asm = self;
        match right.into() {
            Value::Imm(mask) => on_register!(asm, test, size, left, DWORD mask),
            right => integer!(asm, test, size, left, right),
        }
    }

    /// Sets `Below` if the bit is one.
    pub fn test_bit(&mut self, mem: Mem, bit: u8) {
        let asm = self;
        with_memory!(asm, mem, [bt QWORD] [, BYTE bit as i8], 1);
    }

    pub fn negate(&mut self, size: Size, reg: Reg) {
        let asm = self;
        on_register!(asm, neg, size, reg);
    }

    pub fn reverse_bytes(&mut self, size: Size, reg: Reg) {
        let asm = self;
        on_register!(asm, bswap, size, reg);
    }

    pub fn multiply(&mut self, size: Size, destination: Reg, source: impl Into<Value>) {
        let asm = self;
        integer!(asm, imul, size, destination, source.into());
    }

    pub fn multiply_by(&mut self, size: Size, destination: Reg, source: Reg, factor: i32) {
        let asm = self;
        match size {
            Size::Qword => x64!(asm; imul Rq(destination.code()), Rq(source.code()), DWORD factor),
            _ => x64!(asm; imul Rd(destination.code()), Rd(source.code()), DWORD factor),
        }
    }

    /// `RDX:RAX = RAX * factor`, signed.
    pub fn multiply_wide(&mut self, size: Size, factor: Reg) {
        let asm = self;
        on_register!(asm, imul, size, factor);
    }

    /// Divides RAX, signed. The quotient goes to RAX and the remainder to RDX.
    pub fn divide(&mut self, size: Size, divisor: Reg) {
        let asm = self;
        match size {
            Size::Qword => x64!(asm; cqo; idiv Rq(divisor.code())),
            _ => x64!(asm; cdq; idiv Rd(divisor.code())),
        }
    }

    pub fn shift(&mut self, op: Shift, size: Size, reg: Reg, distance: u8) {
        let asm = self;
        each_shift!(op, asm, size, reg, BYTE(distance % size.bits()) as i8);
    }

    /// `destination = source shifted by distance`. It may overwrite the two `scratch` registers, which differ from RCX
    /// and from the operands.
    pub fn shift_by(&mut self, op: Shift, size: Size, destination: Reg, source: Reg, distance: Reg, scratch: [Reg; 2]) {
        let (asm, to, from, by) = (self, destination.code(), source.code(), distance.code());
        match (op, size, Features::get().bit_manipulation) {
            (Shift::Left, Size::Qword, true) => x64!(asm; shlx Rq(to), Rq(from), Rq(by)),
            (Shift::Left, _, true) => x64!(asm; shlx Rd(to), Rd(from), Rd(by)),
            (Shift::Right, Size::Qword, true) => x64!(asm; sarx Rq(to), Rq(from), Rq(by)),
            (Shift::Right, _, true) => x64!(asm; sarx Rd(to), Rd(from), Rd(by)),
            (Shift::RightUnsigned, Size::Qword, true) => x64!(asm; shrx Rq(to), Rq(from), Rq(by)),
            (Shift::RightUnsigned, _, true) => x64!(asm; shrx Rd(to), Rd(from), Rd(by)),
            _ => {
                let [value, saved] = scratch;
                asm.mov(size, value, source);
                asm.mov(Size::Qword, saved, RCX);
                asm.mov(Size::Dword, RCX, distance);
                each_shift!(op, asm, size, value, cl);
                asm.mov(Size::Qword, RCX, saved);
                asm.mov(size, destination, value);
            }
        }
    }

    /// Needs [`Features::bit_manipulation`].
    pub fn count(&mut self, what: Count, size: Size, destination: Reg, source: Reg) {
        let (asm, source) = (self, Value::Reg(source));
        match what {
            Count::Ones => integer!(asm, popcnt, size, destination, source),
            Count::LeadingZeros => integer!(asm, lzcnt, size, destination, source),
            Count::TrailingZeros => integer!(asm, tzcnt, size, destination, source),
        }
    }

    /// `destination = cc ? 1 : 0`, leaving the flags as they are.
    pub fn set_if(&mut self, cc: Cc, destination: Reg) {
        let asm = self;
        x64!(asm; seto Rb(destination.code()));
        asm.set_condition(cc);
        asm.zero_extend(Size::Byte, destination, destination);
    }

    pub fn move_if(&mut self, cc: Cc, size: Size, destination: Reg, source: Reg) {
        let asm = self;
        integer!(asm, cmovo, size, destination, Value::Reg(source));
        asm.set_condition(cc);
    }
}
