//! Classes of objects, and subtype checks. [`Class`] explains the tables.

use std::mem::offset_of;

use bromo_arch::{Alu, Cc, Label, Mem, RCX, Reg, Size, Value, at};

use super::registers::{RAX, RDX, THREAD};
use super::{Linkage, Templates, Variant, stubs};
use crate::heap::layout::CLASS_MASK;
use crate::method_area::{Class, ClassState, PRIMARY_SUPERS, short_address};

impl Templates<'_> {
    pub fn load_class(&mut self, result: Reg, object: Reg) {
        self.asm.mov(Size::Dword, result, at(object, 0));
        self.asm.alu(Alu::And, Size::Dword, result, CLASS_MASK as i32);
    }

    pub fn check_initialized(&mut self, class: &Class) {
        self.asm.cmp_memory(Size::Byte, Mem::Absolute(short_address(&class.state)), ClassState::Initialized as i32);
        self.slow_if(Cc::NotEqual);
    }

    pub fn jump_if_initializing(&mut self, class: &Class, target: Label) {
        self.asm.cmp(Size::Qword, THREAD, Mem::Absolute(short_address(&class.initializing_thread)));
        self.asm.jump_if(Cc::Equal, target);
    }

    pub(super) fn get_class(&mut self, result: Reg, object: Reg) {
        self.load_class(RAX, object);
        self.asm.mov(Size::Qword, result, at(RAX, offset_of!(Class, mirror)));
    }

    /// Sets `Equal` if the object, which is not null, is an instance of the linked class. Where it is not, this may jump
    /// to `no` instead.
    pub fn test_instance(&mut self, object: Reg, link: &Linkage, no: Label) {
        if link.variant == Variant::OnlyNull {
            return self.always_slow();
        }
        let [class, position, ..] = link.words;
        self.load_class(RAX, object);
        match (link.variant, position) {
            (Variant::Exact, _) => self.asm.cmp(Size::Dword, RAX, class),
            (Variant::Primary, Value::Imm(offset)) => self.asm.cmp_memory(Size::Dword, Mem::Based(RAX, offset), class),
            (Variant::Primary, _) => {
                self.asm.alu(Alu::Add, Size::Dword, RAX, position);
                self.asm.mov(Size::Dword, RAX, at(RAX, 0));
                self.asm.cmp(Size::Dword, RAX, class);
            }
            _ => {
                if let Value::Imm(bit) = position {
                    self.asm.test_bit(at(RAX, offset_of!(Class, secondary_filter)), bit as u8);
                    self.asm.jump_if(Cc::AboveOrEqual, no);
                }
                self.asm.mov(Size::Dword, RDX, class);
                self.asm.call(stubs::get().secondary_subtype);
            }
        }
    }

    pub(super) fn check_cast(&mut self, object: Reg, link: &Linkage) {
        self.asm.cmp(Size::Qword, object, 0);
        let (is_null, slow) = (self.asm.skip_if(Cc::Equal), self.slow());
        self.test_instance(object, link, slow);
        self.slow_if(Cc::NotEqual);
        self.asm.land(is_null);
    }

    /// As [`Templates::test_instance`], where null is no instance.
    pub fn test_nullable_instance(&mut self, object: Reg, link: &Linkage, no: Label) {
        self.asm.cmp(Size::Qword, object, 0);
        self.asm.jump_if(Cc::Equal, no);
        self.test_instance(object, link, no);
    }

    /// Takes the slow path unless `instanceof` gives the answer that is wanted.
    pub fn require_instance(&mut self, object: Reg, link: &Linkage, wanted: bool) {
        let no = if wanted { self.slow() } else { self.asm.label() };
        self.test_nullable_instance(object, link, no);
        self.slow_if(if wanted { Cc::NotEqual } else { Cc::Equal });
        if !wanted {
            self.asm.bind(no);
        }
    }

    pub(super) fn instance_of(&mut self, result: Reg, object: Reg, link: &Linkage) {
        let no = self.asm.label();
        self.test_nullable_instance(object, link, no);
        self.asm.set_if(Cc::Equal, result);
        let done = self.asm.skip();
        self.asm.bind(no);
        self.asm.mov(Size::Dword, result, 0);
        self.asm.land(done);
    }

    /// Of two classes.
    pub fn is_subtype(&mut self, result: Reg, class: Reg, other: Reg) {
        self.asm.cmp(Size::Dword, class, other);
        let is_same = self.asm.skip_if(Cc::Equal);
        self.asm.mov(Size::Dword, RAX, class);
        self.asm.mov(Size::Dword, RDX, other);
        self.asm.call(stubs::get().subtype);
        self.asm.land(is_same);
        self.asm.set_if(Cc::Equal, result);
    }

    /// The stub that sets `Equal` if the class in RAX is a subtype of the one in RDX. It overwrites only RAX. Returns the
    /// offset of a second entry, for a supertype that is known to be secondary.
    pub(super) fn subtype_stub(&mut self) -> u32 {
        let asm = &mut *self.asm;
        asm.cmp_memory(Size::Dword, at(RDX, offset_of!(Class, depth)), PRIMARY_SUPERS as i32);
        let is_secondary = asm.skip_if(Cc::Equal);
        for _ in 0..size_of::<u32>() {
            asm.alu(Alu::Add, Size::Dword, RAX, at(RDX, offset_of!(Class, depth)));
        }
        asm.cmp(Size::Dword, RDX, at(RAX, offset_of!(Class, primary_supers)));
        asm.ret();

        asm.land(is_secondary);
        let secondary_entry = asm.position();
        let list = at(RAX, offset_of!(Class, secondary_supers));
        asm.push_register(RCX);
        asm.mov(Size::Dword, RCX, list.plus(size_of::<u32>()));
        asm.mov(Size::Dword, RAX, list);
        let next = asm.here();
        // When the count runs out, the borrow leaves `NotEqual`.
        asm.alu(Alu::Sub, Size::Dword, RCX, 1);
        let exhausted = asm.skip_if(Cc::Below);
        asm.cmp(Size::Dword, RDX, Mem::Indexed(RAX, RCX, Size::of_bytes(size_of::<&Class>()), 0));
        asm.jump_if(Cc::NotEqual, next);
        asm.land(exhausted);
        asm.pop_register(RCX);
        asm.ret();
        secondary_entry
    }
}
