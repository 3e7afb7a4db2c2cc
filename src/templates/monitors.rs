//! The fast paths of thin locks. [`crate::thread::monitor`] explains the protocol.

use std::mem::offset_of;

use bromo_arch::{Alu, Cc, Mem, Reg, Size, at};

use super::Templates;
use super::registers::{RAX, RDX, THREAD};
use crate::heap::layout::{LOCK_MASK, THIN_LOCKED};
use crate::thread::{LOCK_STACK_CAPACITY, ThreadBlock};

const DEPTH: Mem = at(THREAD, offset_of!(ThreadBlock, lock_stack.depth));

/// The entry of the lock stack that is `below` places under its first free one, once `locate_lock_stack` has run.
const fn entry(below: usize) -> Mem {
    at(RDX, offset_of!(ThreadBlock, lock_stack.objects) - below * size_of::<usize>())
}

impl Templates<'_> {
    fn locate_lock_stack(&mut self) {
        self.asm.mov(Size::Qword, RDX, DEPTH);
        self.asm.lea(Size::Qword, RDX, Mem::Indexed(THREAD, RDX, Size::Qword, 0));
    }

    pub(super) fn monitor_enter(&mut self, object: Reg) {
        self.asm.zero_extend(Size::Byte, RAX, at(object, 0));
        self.asm.cmp_memory(Size::Qword, DEPTH, LOCK_STACK_CAPACITY as i32);
        self.slow_if(Cc::AboveOrEqual);
        self.locate_lock_stack();
        self.asm.cmp(Size::Qword, object, entry(1));
        let is_recursive = self.asm.skip_if(Cc::Equal);
        self.asm.alu(Alu::And, Size::Dword, RAX, i32::from(!LOCK_MASK as i8));
        self.asm.lea(Size::Dword, RDX, at(RAX, THIN_LOCKED.into()));
        self.asm.compare_exchange(Size::Byte, at(object, 0), RDX);
        self.slow_if(Cc::NotEqual);
        self.locate_lock_stack();
        self.asm.land(is_recursive);
        self.asm.store(Size::Qword, entry(0), object);
        self.asm.add_to_memory(Size::Qword, DEPTH, 1);
    }

    pub(super) fn monitor_exit(&mut self, object: Reg) {
        self.asm.zero_extend(Size::Byte, RAX, at(object, 0));
        self.locate_lock_stack();
        self.asm.cmp(Size::Qword, object, entry(1));
        self.slow_if(Cc::NotEqual);
        self.asm.cmp(Size::Qword, object, entry(2));
        let is_recursive = self.asm.skip_if(Cc::Equal);
        self.asm.alu(Alu::And, Size::Dword, RAX, i32::from(!LOCK_MASK as i8));
        self.asm.mov(Size::Dword, RDX, RAX);
        self.asm.alu(Alu::Or, Size::Dword, RAX, i32::from(THIN_LOCKED));
        self.asm.compare_exchange_unlocked(at(object, 0), RDX);
        self.slow_if(Cc::NotEqual);
        self.asm.land(is_recursive);
        self.asm.add_to_memory(Size::Qword, DEPTH, -1);
    }
}
