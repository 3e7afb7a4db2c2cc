//! Frames, indirect jumps and atomic instructions.

use dynasmrt::DynasmApi;

use crate::{Assembler, Mem, Reg, Size, Value};

impl Assembler {
    /// Pushes the frame pointer, and points it at the new frame.
    pub fn enter(&mut self) {
        let asm = self;
        x64!(asm; push rbp; mov rbp, rsp);
    }

    pub fn leave(&mut self) {
        let asm = self;
        x64!(asm; leave);
    }

    pub fn ret(&mut self) {
        let asm = self;
        x64!(asm; ret);
    }

    /// Marks code that is never reached.
    pub fn trap(&mut self) {
        let asm = self;
        x64!(asm; ud2);
    }

    /// Jumps to the 64-bit address in a register or in memory.
    pub fn jump_to(&mut self, address: impl Into<Value>) {
        let asm = self;
        match address.into() {
            Value::Reg(reg) => x64!(asm; jmp Rq(reg.code())),
            Value::Mem(mem) => with_memory!(asm, mem, [jmp QWORD] []),
            constant => unreachable!("{constant:?} is a direct target"),
        }
    }

    /// Calls the 64-bit address in a register or in memory.
    pub fn call_to(&mut self, address: impl Into<Value>) {
        let asm = self;
        match address.into() {
            Value::Reg(reg) => x64!(asm; call Rq(reg.code())),
            Value::Mem(mem) => with_memory!(asm, mem, [call QWORD] []),
            constant => unreachable!("{constant:?} is a direct target"),
        }
    }

    /// Stores `new` if memory equals RAX. Leaves the value found in RAX, and sets `Equal` on success.
    pub fn compare_exchange(&mut self, size: Size, mem: Mem, new: Reg) {
        let asm = self;
        match size {
            Size::Byte => with_memory!(asm, mem, [lock cmpxchg BYTE] [, Rb(new.code())]),
            Size::Word => with_memory!(asm, mem, [lock cmpxchg WORD] [, Rw(new.code())]),
            Size::Dword => with_memory!(asm, mem, [lock cmpxchg DWORD] [, Rd(new.code())]),
            Size::Qword => with_memory!(asm, mem, [lock cmpxchg QWORD] [, Rq(new.code())]),
        }
    }

    /// As [`Assembler::compare_exchange`] on a byte, but several times faster and not atomic: it may overwrite what another
    /// core has just stored.
    pub fn compare_exchange_unlocked(&mut self, mem: Mem, new: Reg) {
        let asm = self;
        with_memory!(asm, mem, [cmpxchg BYTE] [, Rb(new.code())]);
    }

    /// Adds `amount` to memory, and leaves the old value in it.
    pub fn fetch_add(&mut self, size: Size, mem: Mem, amount: Reg) {
        let asm = self;
        match size {
            Size::Qword => with_memory!(asm, mem, [lock xadd QWORD] [, Rq(amount.code())]),
            _ => with_memory!(asm, mem, [lock xadd DWORD] [, Rd(amount.code())]),
        }
    }

    /// Orders earlier stores before later loads. It is faster than `mfence`.
    pub fn fence(&mut self) {
        let asm = self;
        x64!(asm; lock add DWORD [BYTE rsp - 64], BYTE 0);
    }
}
