//! The rules for field access, calls and the initialisation of objects.

use super::Hierarchy;
use super::error::{Fault, Step, ensure};
use super::frame::BAD_OPERAND;
use super::method::{Algorithm, Method};
use super::types::{Signature, Type};
use crate::classfile::instruction::{Bytecode, InvokeKind, decode};
use crate::classfile::{MemberRef, MethodDescriptor, Tag, Version, mnemonic};

/// A field or method reference, with the type of its class and its parsed descriptor.
pub(super) struct Target<'a> {
    member: MemberRef<'a>,
    owner: Type,
    signature: Signature,
}

impl<'a, H: Hierarchy> Method<'_, 'a, H> {
    #[inline]
    fn target(&mut self, index: u16, is_allowed: impl FnOnce(Tag) -> bool) -> Step<Target<'a>> {
        let member = self.types.pool.member(index).filter(|member| is_allowed(member.tag));
        let member = member.ok_or_else(|| self.types.bad_constant(index))?;
        let owner = self.types.class_constant(member.class_index)?;
        Ok(Target { member, owner, signature: self.types.signature(member.descriptor) })
    }

    #[inline]
    pub fn field(&mut self, bytecode: Bytecode<'a>, index: u16) -> Step<Target<'a>> {
        let field = self.target(index, |tag| tag == Tag::Field)?;
        // A static field of an array fails only when it is resolved.
        let is_static = matches!(bytecode, Bytecode::GetStatic(_) | Bytecode::PutStatic(_));
        ensure!(is_static || !field.owner.is_array(), "Expecting reference to class at constant pool index {index}");
        Ok(field)
    }

    pub fn access_field(&mut self, bytecode: Bytecode<'a>, index: u16) -> Step {
        let field = self.field(bytecode, index)?;
        let value = field.signature.result.unwrap_or(Type::Top);
        let is_write = matches!(bytecode, Bytecode::PutField(_) | Bytecode::PutStatic(_));
        if is_write {
            self.pop(value)?;
        }
        if matches!(bytecode, Bytecode::GetField(_) | Bytecode::PutField(_)) {
            let mut receiver = self.pop_slot()?;
            // A constructor may set its class's own fields before it calls the superclass's.
            if receiver == Type::UninitializedThis && is_write && self.is_own_field(&field)? {
                receiver = self.types.current;
            }
            self.expect(receiver, field.owner, BAD_OPERAND)?;
            self.check_protected(&field, receiver)?;
        }
        if !is_write {
            self.push(value);
        }
        Ok(())
    }

    fn is_own_field(&mut self, field: &Target<'a>) -> Step<bool> {
        let MemberRef { name, descriptor, .. } = field.member;
        let mut fields = self.types.class.fields();
        self.spend(fields.len())?;
        Ok(field.owner == self.types.current && fields.any(|own| own.name == name && own.descriptor == descriptor))
    }

    fn check_protected(&mut self, target: &Target<'a>, receiver: Type) -> Step {
        if self.types.passes_protected_check(&target.member, target.owner, receiver)? {
            return Ok(());
        }
        let phrase = match target.member.name {
            b"<init>" if target.member.tag != Tag::Field => "Bad access to protected <init> method".into(),
            _ => format!("Bad access to protected data in {}", mnemonic(self.code.bytecode[self.bci])),
        };
        Err(self.types.mismatch(&phrase, receiver, self.types.current))
    }

    /// The method that an instruction of this kind may call.
    #[inline]
    pub fn callee(&mut self, kind: InvokeKind, index: u16) -> Step<Target<'a>> {
        let has_interface_bodies = self.types.class.version.major >= Version::JAVA_8;
        let callee = self.target(index, |tag| match kind {
            InvokeKind::Interface => tag == Tag::InterfaceMethod,
            InvokeKind::Virtual => tag == Tag::Method,
            _ => tag == Tag::Method || tag == Tag::InterfaceMethod && has_interface_bodies,
        })?;
        if callee.member.name.starts_with(b"<") {
            ensure!(kind == InvokeKind::Special && callee.member.name == b"<init>", "Illegal call to internal method");
        } else if kind == InvokeKind::Special {
            self.check_special_owner(&callee)?;
        } else if kind == InvokeKind::Interface {
            let (count, zero) = (self.code.bytecode[self.bci + 3], self.code.bytecode[self.bci + 4]);
            let slots = 1 + MethodDescriptor(callee.member.descriptor).parameter_slots();
            ensure!(usize::from(count) == slots, "Inconsistent args count operand in invokeinterface");
            ensure!(zero == 0, "Fourth operand byte of invokeinterface must be zero");
        }
        Ok(callee)
    }

    /// `invokespecial` reaches only the current class, its superclasses and its direct superinterfaces.
    fn check_special_owner(&mut self, callee: &Target<'a>) -> Step {
        let (class, owner) = (self.types.class, callee.member.class);
        if callee.owner == self.types.current || class.super_name() == Some(owner) {
            return Ok(());
        }
        if self.algorithm == Algorithm::Inference {
            ensure!(self.types.is_superclass(owner), "Illegal use of nonvirtual function call");
            return Ok(());
        }
        self.spend(class.interfaces.len())?;
        if !class.interface_names().any(|name| name == owner) {
            ensure!(
                self.types.is_assignable(self.types.current, callee.owner)?,
                "Bad invokespecial instruction: current class isn't assignable to reference class."
            );
            ensure!(
                callee.member.tag != Tag::InterfaceMethod,
                "Bad invokespecial instruction: interface method reference is in an indirect superinterface."
            );
        }
        Ok(())
    }

    pub fn invoke(&mut self, kind: InvokeKind, index: u16) -> Step {
        let callee = self.callee(kind, index)?;
        self.pop_arguments(&callee.signature)?;
        match kind {
            InvokeKind::Static => {}
            InvokeKind::Special if callee.member.name == b"<init>" => self.initialize(&callee)?,
            InvokeKind::Special => _ = self.pop(self.types.current)?,
            InvokeKind::Interface => _ = self.pop(callee.owner)?,
            InvokeKind::Virtual => {
                let receiver = self.pop(callee.owner)?;
                self.check_protected(&callee, receiver)?;
            }
        }
        self.push_result(&callee.signature);
        Ok(())
    }

    pub fn call_site(&mut self, index: u16) -> Step<Signature> {
        let pool = self.types.pool;
        let site = pool.dynamic(index).filter(|_| pool.tag(index) == Some(Tag::InvokeDynamic));
        let site = site.ok_or_else(|| self.types.bad_constant(index))?;
        let padding = &self.code.bytecode[self.bci + 3..self.bci + 5];
        ensure!(padding == [0, 0], "Third and fourth operand bytes of invokedynamic must be zero");
        ensure!(!site.name.starts_with(b"<"), "Illegal call to internal method");
        Ok(self.types.signature(site.descriptor))
    }

    pub fn invoke_dynamic(&mut self, index: u16) -> Step {
        let signature = self.call_site(index)?;
        self.pop_arguments(&signature)?;
        self.push_result(&signature);
        Ok(())
    }

    #[inline]
    fn pop_arguments(&mut self, signature: &Signature) -> Step {
        signature.parameters.clone().rev().try_for_each(|index| self.pop(self.types.parameters[index]).map(drop))
    }

    #[inline]
    fn push_result(&mut self, signature: &Signature) {
        if let Some(result) = signature.result {
            self.push(result);
        }
    }

    /// What a call of this method would initialise, if it is a constructor.
    pub fn constructor_receiver(&self, index: u16) -> Option<Type> {
        let constructor = self.types.pool.member(index).filter(|callee| callee.name == b"<init>")?;
        self.frame.stack.iter().nth_back(MethodDescriptor(constructor.descriptor).parameter_slots()).copied()
    }

    /// A call of a constructor turns every copy of its receiver into an instance.
    fn initialize(&mut self, constructor: &Target<'a>) -> Step {
        let receiver = self.pop_slot()?;
        let instance = match receiver {
            Type::UninitializedThis => {
                let is_super = self.types.class.super_name() == Some(constructor.member.class);
                ensure!(is_super || constructor.owner == self.types.current, "Bad <init> method call");
                self.frame.this_uninitialized = false;
                self.types.current
            }
            Type::Uninitialized(bci) => {
                let Ok((Bytecode::New(class), _)) = decode(self.code.bytecode, bci.into()) else {
                    return Err(Fault::new("Expecting new instruction"));
                };
                ensure!(self.types.class_constant(class)? == constructor.owner, "Call to wrong <init> method");
                self.check_protected(constructor, constructor.owner)?;
                constructor.owner
            }
            _ => return Err(Fault::new("Bad operand type when invoking <init>")),
        };
        self.spend(self.frame.locals.len() + self.frame.stack.len())?;
        self.frame.slots_mut().filter(|slot| **slot == receiver).for_each(|slot| *slot = instance);
        self.handlers_are_stale = true;
        Ok(())
    }
}
