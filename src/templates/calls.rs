//! Calls. One first *selects* its method into the method register, which may take the slow path; the runtime then
//! selects, and resumes after that part. The tier passes the arguments, and then calls.

use std::mem::offset_of;

use bromo_arch::{Alu, Cc, Mem, RDI, RSI, Reg, Size, Value, at};

use super::registers::{ARGUMENTS, METHOD, RAX, RDX, slot};
use super::stubs::{self, RuntimeFunction};
use super::{Linkage, Templates, Variant};
use crate::bytecode::{CallKind, Leaf, Slot};
use crate::classfile::BasicType;
use crate::classfile::instruction::InvokeKind;
use crate::method_area::{Class, InterfaceTable, Method, ReceiverProfile};

impl Templates<'_> {
    /// Whether selection reads the call's first input, which then faults if it is null.
    pub fn has_receiver(kind: CallKind) -> bool {
        !matches!(kind, CallKind::Adapter | CallKind::Invoke(InvokeKind::Static) | CallKind::LinkTo(InvokeKind::Static))
    }

    /// `member` is the last input of a `LinkTo` call. A virtual or interface call adds to the `profile`, if there is one.
    pub fn select(&mut self, kind: CallKind, link: &Linkage, receiver: Reg, member: Value, profile: Option<Mem>) {
        let [form, vmentry, ..] = link.words;
        match (kind, link.variant) {
            (_, Variant::Runtime) => self.always_slow(),
            (CallKind::Basic, _) => {
                self.get(BasicType::Reference, RAX, receiver, form, Size::Dword);
                self.get(BasicType::Reference, RAX, RAX, vmentry, Size::Dword);
                self.load_named_method(link);
            }
            (CallKind::LinkTo(kind), _) => self.select_named_method(kind, link, receiver, member),
            (_, Variant::Direct) => {
                if Templates::has_receiver(kind) {
                    self.check_null(receiver);
                }
                self.asm.mov(Size::Dword, METHOD, link.words[0]);
            }
            (_, variant) => {
                self.load_class(RAX, receiver);
                if let Some(profile) = profile {
                    self.profile_receiver(profile);
                }
                self.select_by_class(variant, link.words[0]);
            }
        }
    }

    /// Faults if the object is null.
    pub fn check_null(&mut self, object: Reg) {
        self.asm.test(Size::Dword, RAX, at(object, 0));
    }

    /// Replaces the class in RAX by its method for a vtable offset, or for an interface method.
    pub fn select_by_class(&mut self, variant: Variant, key: Value) {
        if variant == Variant::Virtual {
            return self.get(BasicType::Int, METHOD, RAX, key, Size::Dword);
        }
        self.asm.mov(Size::Dword, RAX, at(RAX, offset_of!(Class, interface_table)));
        self.asm.mov(Size::Dword, RDX, key);
        self.asm.alu(Alu::And, Size::Dword, RDX, at(RAX, 0));
        self.asm.alu(Alu::Add, Size::Dword, RAX, RDX);
        self.asm.mov(Size::Dword, RDX, key);
        let entry = at(RAX, InterfaceTable::ENTRIES_OFFSET);
        let probe = self.asm.here();
        self.asm.cmp(Size::Dword, RDX, entry);
        let found = self.asm.skip_if(Cc::Equal);
        self.asm.cmp_memory(Size::Dword, entry, 0);
        self.slow_if(Cc::Equal);
        self.asm.alu(Alu::Add, Size::Dword, RAX, InterfaceTable::ENTRY_SIZE as i32);
        self.asm.jump(probe);
        self.asm.land(found);
        self.asm.mov(Size::Dword, METHOD, entry.plus(size_of::<u32>()));
    }

    /// Replaces the `MemberName` in RAX by its method.
    fn load_named_method(&mut self, link: &Linkage) {
        let [.., method, vmtarget] = link.words;
        self.get(BasicType::Reference, RAX, RAX, method, Size::Dword);
        self.get(BasicType::Int, METHOD, RAX, vmtarget, Size::Dword);
    }

    fn select_named_method(&mut self, kind: InvokeKind, link: &Linkage, receiver: Reg, member: Value) {
        if kind != InvokeKind::Static {
            self.check_null(receiver);
        }
        self.asm.mov(Size::Qword, RAX, member);
        self.load_named_method(link);
        match kind {
            InvokeKind::Static | InvokeKind::Special => {}
            InvokeKind::Virtual => {
                self.asm.mov(Size::Dword, RDX, at(RAX, offset_of!(Method, vtable_index)));
                // A virtual call may name a method that its class inherits from an interface.
                self.asm.cmp(Size::Dword, RDX, Method::NOT_VIRTUAL as i32);
                let has_no_slot = self.asm.skip_if(Cc::Equal);
                self.load_class(RAX, receiver);
                self.asm.lea(Size::Dword, RAX, Mem::Indexed(RAX, RDX, Size::Dword, 0));
                self.asm.mov(Size::Dword, METHOD, at(RAX, Class::VTABLE_OFFSET));
                let selected = self.asm.skip();
                self.asm.land(has_no_slot);
                self.select_named_interface_method(receiver);
                self.asm.land(selected);
            }
            InvokeKind::Interface => self.select_named_interface_method(receiver),
        }
    }

    /// Replaces the interface method in RAX by the one that it selects.
    fn select_named_interface_method(&mut self, receiver: Reg) {
        // The look-up needs both scratch registers, so the key waits in the frame's unused header word.
        let key = Mem::Based(bromo_arch::RBP, crate::thread::frame::PROGRAM_COUNTER_OFFSET);
        self.asm.store(Size::Dword, key, RAX);
        self.load_class(RAX, receiver);
        self.select_by_class(Variant::Interface, key.into());
    }

    /// Notes the class in RAX.
    pub fn profile_receiver(&mut self, profile: Mem) {
        self.asm.cmp(Size::Dword, RAX, profile.plus(offset_of!(ReceiverProfile, first)));
        let is_first = self.asm.skip_if(Cc::Equal);
        self.asm.lea(Size::Dword, RDX, profile);
        self.asm.call(stubs::get().profile_receiver);
        self.asm.land(is_first);
    }

    /// The stub that notes the class in RAX, which is not the first, in the profile at RDX. Races only blur the counts.
    pub(super) fn profile_receiver_stub(&mut self) {
        let asm = &mut *self.asm;
        for class in [offset_of!(ReceiverProfile, first), offset_of!(ReceiverProfile, second)] {
            asm.cmp_memory(Size::Dword, at(RDX, class), 0);
            let is_taken = asm.skip_if(Cc::NotEqual);
            asm.store(Size::Dword, at(RDX, class), RAX);
            if class == offset_of!(ReceiverProfile, first) {
                asm.ret();
            }
            asm.land(is_taken);
        }
        asm.cmp(Size::Dword, RAX, at(RDX, offset_of!(ReceiverProfile, second)));
        let is_other = asm.skip_if(Cc::NotEqual);
        asm.add_to_memory(Size::Dword, at(RDX, offset_of!(ReceiverProfile, second_count)), 1);
        asm.ret();
        asm.land(is_other);
        asm.add_to_memory(Size::Dword, at(RDX, offset_of!(ReceiverProfile, other_count)), 1);
        asm.ret();
    }

    pub fn call_selected(&mut self) {
        self.asm.mov(Size::Dword, RDX, at(METHOD, offset_of!(Method, entry)));
        self.asm.call_to(RDX);
    }

    /// Calls a native method's function. Its arguments are in the slots from `first` on.
    pub fn call_native(&mut self, method: Value, first: Slot) {
        self.asm.mov(Size::Dword, RSI, method);
        self.asm.lea(Size::Qword, RDX, slot(first));
        self.asm.call(stubs::get().native);
    }

    /// The arguments are in place as for a Java method.
    pub fn call_leaf(&mut self, leaf: Leaf) {
        const { assert!(ARGUMENTS[0].0 == RDI.0 && ARGUMENTS[1].0 == RSI.0, "only the third differs from C's") };
        self.asm.mov(Size::Qword, RDX, ARGUMENTS[2]);
        self.call_runtime(RuntimeFunction::Leaf(leaf));
    }
}
