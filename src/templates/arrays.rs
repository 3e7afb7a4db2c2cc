//! Array elements.

use std::mem::offset_of;

use bromo_arch::{Alu, Cc, Mem, Reg, Size, Value, at};

use super::registers::{RAX, RDX};
use super::{Templates, register, stubs};
use crate::classfile::BasicType;
use crate::heap::layout::{ELEMENTS_OFFSET, LENGTH_OFFSET};
use crate::method_area::Class;

impl Templates<'_> {
    pub(super) fn array_length(&mut self, result: Reg, array: Reg) {
        self.asm.mov(Size::Dword, result, at(array, LENGTH_OFFSET));
    }

    /// The place of an element whose index is in bounds.
    pub fn element(ty: BasicType, array: Reg, index: Value) -> Mem {
        match index {
            Value::Imm(index) => {
                Mem::Based(array, index.wrapping_mul(ty.size() as i32).wrapping_add(ELEMENTS_OFFSET as i32))
            }
            _ => Mem::Indexed(array, register(index), Size::of_bytes(ty.size()), ELEMENTS_OFFSET as i8),
        }
    }

    /// An unsigned comparison catches negative indices too. The two are not both constants.
    pub fn check_bounds(&mut self, index: Value, length: Value) {
        match (index, length) {
            (Value::Reg(index), _) => self.asm.cmp(Size::Dword, index, length),
            (_, Value::Mem(length)) => self.asm.cmp_memory(Size::Dword, length, index),
            _ => self.asm.cmp(Size::Dword, register(length), index),
        }
        self.slow_if(if let Value::Reg(_) = index { Cc::AboveOrEqual } else { Cc::BelowOrEqual });
    }

    fn checked_element(&mut self, ty: BasicType, array: Reg, index: Value) -> Mem {
        self.check_bounds(index, at(array, LENGTH_OFFSET).into());
        Templates::element(ty, array, index)
    }

    /// `result = array[index]`.
    pub(super) fn array_load(&mut self, ty: BasicType, result: Reg, array: Reg, index: Value) {
        let element = self.checked_element(ty, array, index);
        self.load(ty, result, element);
    }

    /// `array[index] = value`.
    pub(super) fn array_store(&mut self, ty: BasicType, array: Reg, index: Value, value: Value) {
        let element = self.checked_element(ty, array, index);
        match (ty, value) {
            (BasicType::Boolean, _) => return self.store_byte_or_boolean(array, element, value),
            (BasicType::Reference, Value::Reg(value)) => self.check_array_store(array, value),
            _ => {}
        }
        self.store(ty, element, value);
    }

    /// `bastore` serves both kinds of array, and keeps only one bit for booleans.
    pub fn store_byte_or_boolean(&mut self, array: Reg, element: Mem, value: Value) {
        self.load_class(RAX, array);
        self.asm.mov(Size::Dword, RDX, value);
        self.asm.cmp_memory(Size::Byte, at(RAX, offset_of!(Class, element_type)), BasicType::Boolean as i32);
        let is_byte = self.asm.skip_if(Cc::NotEqual);
        self.asm.alu(Alu::And, Size::Dword, RDX, 1);
        self.asm.land(is_byte);
        self.asm.store(Size::Byte, element, RDX);
    }

    /// Takes the slow path unless the array may hold the value. An `Object[]` is told without touching the value.
    pub fn check_array_store(&mut self, array: Reg, value: Reg) {
        self.load_class(RDX, array);
        self.asm.mov(Size::Dword, RDX, at(RDX, offset_of!(Class, component)));
        self.asm.cmp_memory(Size::Dword, at(RDX, offset_of!(Class, depth)), 0);
        let holds_anything = self.asm.skip_if(Cc::Equal);
        self.asm.cmp(Size::Qword, value, 0);
        let is_null = self.asm.skip_if(Cc::Equal);
        self.load_class(RAX, value);
        self.asm.cmp(Size::Dword, RAX, RDX);
        let is_exact = self.asm.skip_if(Cc::Equal);
        self.asm.call(stubs::get().subtype);
        self.slow_if(Cc::NotEqual);
        [holds_anything, is_null, is_exact].into_iter().for_each(|skip| self.asm.land(skip));
    }
}
