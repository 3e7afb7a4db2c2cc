//! Moving data. None of these instructions changes the flags.

use dynasmrt::DynasmApi;

use crate::{Assembler, Mem, Reg, Size, Value};

impl Assembler {
    /// Copies 32 or 64 bits into a register of either class. A general register's upper half is cleared by a 32-bit move,
    /// unless it is to itself, which emits nothing.
    #[inline]
    pub fn mov(&mut self, size: Size, destination: Reg, source: impl Into<Value>) {
        let source = source.into();
        if source != Value::Reg(destination) {
            self.emit_move(size, destination, source);
        }
    }

    fn emit_move(&mut self, size: Size, destination: Reg, source: Value) {
        let (asm, to, wide) = (self, destination.code(), size == Size::Qword);
        match (destination.is_xmm(), source) {
            (false, Value::Reg(from)) if from.is_xmm() && wide => x64!(asm; movq Rq(to), Rx(from.code())),
            (false, Value::Reg(from)) if from.is_xmm() => x64!(asm; movd Rd(to), Rx(from.code())),
            (false, Value::Imm(value)) if wide && value < 0 => x64!(asm; mov Rq(to), DWORD value),
            (false, Value::Imm(value)) => x64!(asm; mov Rd(to), DWORD value),
            (false, Value::Pointer(address)) => {
                x64!(asm; mov Rd(to), DWORD address as i32);
                asm.relocate_pointer(0);
            }
            (false, _) => integer!(asm, mov, size, destination, source),
            (true, Value::Reg(from)) if from.is_xmm() => x64!(asm; movaps Rx(to), Rx(from.code())),
            (true, Value::Reg(from)) if wide => x64!(asm; movq Rx(to), Rq(from.code())),
            (true, Value::Reg(from)) => x64!(asm; movd Rx(to), Rd(from.code())),
            (true, Value::Imm(0)) => x64!(asm; xorps Rx(to), Rx(to)),
            (true, _) => scalar!(asm, movss movsd, size, destination, source),
        }
    }

    /// Loads any 64 bits into a general register.
    pub fn mov_bits(&mut self, destination: Reg, bits: u64) {
        let asm = self;
        match (u32::try_from(bits), i32::try_from(bits as i64)) {
            (Ok(low), _) => asm.mov(Size::Dword, destination, low as i32),
            (_, Ok(negative)) => asm.mov(Size::Qword, destination, negative),
            _ => x64!(asm; mov Rq(destination.code()), QWORD bits as i64),
        }
    }

    /// Widens a byte or a word to 32 bits, or 32 bits to 64, with zeros.
    pub fn zero_extend(&mut self, from: Size, destination: Reg, source: impl Into<Value>) {
        let (asm, to, source) = (self, destination.code(), source.into());
        match from {
            Size::Byte => from_register_or_memory!(asm, source, Rb BYTE, movzx Rd(to)),
            Size::Word => from_register_or_memory!(asm, source, Rw WORD, movzx Rd(to)),
            Size::Dword | Size::Qword => asm.emit_move(from, destination, source),
        }
    }

    /// Widens a byte or a word to 32 bits, or 32 bits to 64, with its sign.
    pub fn sign_extend(&mut self, from: Size, destination: Reg, source: impl Into<Value>) {
        let (asm, to, source) = (self, destination.code(), source.into());
        match from {
            Size::Byte => from_register_or_memory!(asm, source, Rb BYTE, movsx Rd(to)),
            Size::Word => from_register_or_memory!(asm, source, Rw WORD, movsx Rd(to)),
            Size::Dword => from_register_or_memory!(asm, source, Rd DWORD, movsxd Rq(to)),
            Size::Qword => asm.mov(from, destination, source),
        }
    }

    /// Stores a register of either class, or a constant.
    #[inline]
    pub fn store(&mut self, size: Size, destination: Mem, source: impl Into<Value>) {
        match source.into() {
            Value::Reg(source) => self.store_register(size, destination, source),
            Value::Imm(value) => self.store_immediate(size, destination, value),
            Value::Pointer(address) => {
                self.store_immediate(size, destination, address as i32);
                self.relocate_pointer(0);
            }
            Value::Mem(_) => unreachable!("no instruction moves memory to memory"),
        }
    }

    fn store_register(&mut self, size: Size, mem: Mem, source: Reg) {
        let (asm, from) = (self, source.code());
        match (size, source.is_xmm()) {
            (Size::Qword, true) => with_memory!(asm, mem, [movsd QWORD] [, Rx(from)]),
            (_, true) => with_memory!(asm, mem, [movss DWORD] [, Rx(from)]),
            (Size::Byte, _) => with_memory!(asm, mem, [mov BYTE] [, Rb(from)]),
            (Size::Word, _) => with_memory!(asm, mem, [mov WORD] [, Rw(from)]),
            (Size::Dword, _) => with_memory!(asm, mem, [mov DWORD] [, Rd(from)]),
            (Size::Qword, _) => with_memory!(asm, mem, [mov QWORD] [, Rq(from)]),
        }
    }

    fn store_immediate(&mut self, size: Size, mem: Mem, value: i32) {
        let asm = self;
        match size {
            Size::Byte => with_memory!(asm, mem, [mov BYTE] [, value as i8], 1),
            Size::Word => with_memory!(asm, mem, [mov WORD] [, value as i16], 2),
            Size::Dword => with_memory!(asm, mem, [mov DWORD] [, value], 4),
            Size::Qword => with_memory!(asm, mem, [mov QWORD] [, value], 4),
        }
    }

    pub fn lea(&mut self, size: Size, destination: Reg, mem: Mem) {
        let asm = self;
        match size {
            Size::Qword => with_memory!(asm, mem, [lea Rq(destination.code()),] []),
            _ => with_memory!(asm, mem, [lea Rd(destination.code()),] []),
        }
    }

    pub fn push_register(&mut self, reg: Reg) {
        let asm = self;
        x64!(asm; push Rq(reg.code()));
    }

    pub fn pop_register(&mut self, reg: Reg) {
        let asm = self;
        x64!(asm; pop Rq(reg.code()));
    }

    pub fn push_memory(&mut self, mem: Mem) {
        let asm = self;
        with_memory!(asm, mem, [push QWORD] []);
    }

    pub fn pop_memory(&mut self, mem: Mem) {
        let asm = self;
        with_memory!(asm, mem, [pop QWORD] []);
    }
}
