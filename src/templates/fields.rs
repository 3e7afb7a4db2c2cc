//! Reading and writing the heap: fields, the write barrier, and `Unsafe`'s atomic operations.

use std::mem::offset_of;

use bromo_arch::{Alu, Cc, Mem, RBX, Reg, Shift, Size, Value, at};

use super::registers::{RAX, RDX, THREAD};
use super::{Templates, register, size_of_kind};
use crate::classfile::{BasicType, Kind};
use crate::heap::card_table::{CARD_SHIFT, DIRTY};
use crate::heap::layout::{HASH_OFFSET, REFERENCE_SHIFT};
use crate::memory::CARD_TABLE;
use crate::thread::ThreadBlock;

impl Templates<'_> {
    /// `base + offset`. An offset in memory has `offset_size`, and the address then needs RAX.
    pub fn address(&mut self, base: Reg, offset: Value, offset_size: Size) -> Mem {
        match offset {
            Value::Imm(offset) => Mem::Based(base, offset),
            Value::Reg(offset) => Mem::Indexed(base, offset, Size::Byte, 0),
            _ if base == RAX => {
                self.asm.mov(offset_size, RDX, offset);
                self.asm.alu(Alu::Add, Size::Qword, RAX, RDX);
                at(RAX, 0)
            }
            _ => Mem::Indexed(base, self.in_register(offset_size, offset, RAX), Size::Byte, 0),
        }
    }

    /// Loads the object that a root of the method area holds.
    pub fn load_root(&mut self, result: Reg, root: Value) {
        let cell = match root {
            Value::Pointer(address) => Mem::Absolute(address),
            _ => at(self.in_register(Size::Dword, root, RAX), 0),
        };
        self.asm.mov(Size::Qword, result, cell);
    }

    pub fn load(&mut self, ty: BasicType, result: Reg, place: Mem) {
        match ty {
            BasicType::Boolean => self.asm.zero_extend(Size::Byte, result, place),
            BasicType::Reference => {
                self.asm.mov(Size::Dword, result, place);
                self.asm.shift(Shift::Left, Size::Qword, result, REFERENCE_SHIFT);
            }
            _ => self.narrow(ty, result, place.into()),
        }
    }

    /// The place may use RAX, but not RDX.
    pub fn store(&mut self, ty: BasicType, place: Mem, value: Value) {
        match (ty, value) {
            (BasicType::Boolean, Value::Imm(value)) => self.asm.store(Size::Byte, place, value & 1),
            (BasicType::Boolean, _) => {
                self.narrow(ty, RDX, value);
                self.asm.store(Size::Byte, place, RDX);
            }
            (BasicType::Reference, Value::Reg(_)) => {
                self.store_reference_without_barrier(place, value);
                self.write_barrier(place);
            }
            _ => self.asm.store(Size::of_bytes(ty.size()), place, value),
        }
    }

    pub fn store_reference_without_barrier(&mut self, place: Mem, value: Value) {
        self.compress(RDX, value);
        self.asm.store(Size::Dword, place, RDX);
    }

    fn compress(&mut self, result: Reg, reference: Value) {
        self.asm.mov(Size::Qword, result, reference);
        self.asm.shift(Shift::RightUnsigned, Size::Qword, result, REFERENCE_SHIFT);
    }

    /// Dirties the card of the field that was written. It overwrites only RDX.
    fn write_barrier(&mut self, field: Mem) {
        self.asm.lea(Size::Qword, RDX, field);
        self.asm.shift(Shift::RightUnsigned, Size::Qword, RDX, CARD_SHIFT);
        self.asm.store(Size::Byte, at(RDX, CARD_TABLE.start), i32::from(DIRTY));
    }

    /// Every load on x86-64 is as ordered as a volatile one must be.
    pub(super) fn get(&mut self, ty: BasicType, result: Reg, base: Reg, offset: Value, offset_size: Size) {
        let place = self.address(base, offset, offset_size);
        self.load(ty, result, place);
    }

    pub(super) fn put(
        &mut self,
        ty: BasicType,
        base: Reg,
        offset: Value,
        offset_size: Size,
        value: Value,
        is_volatile: bool,
    ) {
        let place = self.address(base, offset, offset_size);
        self.store(ty, place, value);
        if is_volatile {
            self.asm.fence();
        }
    }

    pub(super) fn compare_and_exchange(&mut self, kind: Kind, result: Reg, inputs: &[Value], gives_value: bool) {
        let (size, is_reference) = (Size::of_bytes(kind.basic_type().size()), kind == Kind::Reference);
        let place = self.address(register(inputs[0]), inputs[1], Size::Qword);
        self.asm.lea(Size::Qword, RDX, place);
        // The scratch registers hold the address and the expected value, so the new one borrows a third.
        self.asm.push_register(RBX);
        for (reg, value) in [(RAX, inputs[2]), (RBX, inputs[3])] {
            if is_reference { self.compress(reg, value) } else { self.asm.mov(size, reg, value) }
        }
        self.asm.compare_exchange(size, at(RDX, 0), RBX);
        self.asm.pop_register(RBX);
        match (gives_value, is_reference) {
            (false, _) => self.asm.set_if(Cc::Equal, result),
            (true, false) => self.asm.mov(size, result, RAX),
            (true, true) => {
                self.asm.mov(size, result, RAX);
                self.asm.shift(Shift::Left, Size::Qword, result, REFERENCE_SHIFT);
            }
        }
        if is_reference {
            self.write_barrier(at(RDX, 0));
        }
    }

    pub(super) fn get_and_add(&mut self, kind: Kind, result: Reg, base: Reg, offset: Value, amount: Value) {
        let (size, place) = (size_of_kind(kind), self.address(base, offset, Size::Qword));
        self.asm.mov(size, RDX, amount);
        self.asm.fetch_add(size, place, RDX);
        self.asm.mov(size, result, RDX);
    }

    pub(super) fn known_hash(&mut self, result: Reg, object: Reg) {
        self.asm.mov(Size::Qword, result, object);
        self.asm.cmp(Size::Qword, result, 0);
        let is_null = self.asm.skip_if(Cc::Equal);
        self.asm.mov(Size::Dword, result, at(result, HASH_OFFSET));
        self.asm.land(is_null);
    }

    pub(super) fn current_thread(&mut self, result: Reg) {
        self.asm.mov(Size::Qword, result, at(THREAD, offset_of!(ThreadBlock, java_thread)));
    }
}
