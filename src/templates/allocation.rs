//! Allocation from the thread's buffer, whose memory is already zero.

use std::mem::offset_of;

use bromo_arch::{Alu, Cc, Mem, Reg, Shift, Size, Value, at};

use super::Templates;
use super::registers::{RAX, RDX, THREAD};
use crate::classfile::BasicType;
use crate::heap::layout::{ELEMENTS_OFFSET, LENGTH_OFFSET, OBJECT_ALIGNMENT, array_size};
use crate::thread::ThreadBlock;

const TOP: Mem = at(THREAD, offset_of!(ThreadBlock, mutator.tlab.top));
const END: Mem = at(THREAD, offset_of!(ThreadBlock, mutator.tlab.end));

impl Templates<'_> {
    /// Takes as many bytes as RDX says, and leaves the object in RAX.
    fn allocate(&mut self, class: Value) {
        self.asm.mov(Size::Qword, RAX, TOP);
        self.asm.alu(Alu::Add, Size::Qword, RDX, RAX);
        self.asm.cmp(Size::Qword, RDX, END);
        self.slow_if(Cc::Above);
        self.asm.store(Size::Qword, TOP, RDX);
        let header =
            if let Value::Pointer(_) = class { class } else { self.in_register(Size::Dword, class, RDX).into() };
        self.asm.store(Size::Dword, at(RAX, 0), header);
    }

    pub(super) fn new_instance(&mut self, result: Reg, class: Value, size: Value) {
        self.asm.mov(Size::Dword, RDX, size);
        self.allocate(class);
        self.asm.mov(Size::Qword, result, RAX);
    }

    /// A negative length reads as a size that no buffer has. A constant one is small.
    pub(super) fn new_array(&mut self, ty: BasicType, result: Reg, class: Value, length: Value) {
        if let Value::Imm(length) = length {
            self.asm.mov(Size::Dword, RDX, array_size(ty, length as usize) as i32);
        } else {
            self.asm.mov(Size::Dword, RDX, length);
            if ty.size() > 1 {
                self.asm.shift(Shift::Left, Size::Qword, RDX, ty.size().ilog2() as u8);
            }
            self.asm.alu(Alu::Add, Size::Qword, RDX, (ELEMENTS_OFFSET + OBJECT_ALIGNMENT - 1) as i32);
            self.asm.alu(Alu::And, Size::Qword, RDX, -(OBJECT_ALIGNMENT as i32));
        }
        self.allocate(class);
        self.asm.store(Size::Dword, at(RAX, LENGTH_OFFSET), length);
        self.asm.mov(Size::Qword, result, RAX);
    }
}
