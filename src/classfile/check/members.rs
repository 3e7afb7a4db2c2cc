//! Checks fields and methods (JVMS 4.5, 4.6).

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::attributes::Owner;
use super::{Checker, Verdict, text};
use crate::classfile::{AccessFlags, Member, Tag};

const MAX_ARGUMENT_SLOTS: usize = 255;

impl<'a> Checker<'a> {
    pub(super) fn check_fields(&mut self) -> Verdict {
        self.check_members("field", self.class.fields(), Self::check_field_info)
    }

    pub(super) fn check_methods(&mut self) -> Verdict {
        self.check_members("method", self.class.methods(), Self::check_method_info)
    }

    fn check_members(
        &mut self,
        what: &str,
        members: impl ExactSizeIterator<Item = Member<'a>>,
        check: impl Fn(&mut Self, &Member<'a>) -> Verdict,
    ) -> Verdict {
        let mut seen = FxHashSet::with_capacity_and_hasher(members.len(), FxBuildHasher);
        for member in members {
            let (name, descriptor) = (member.name_index, member.descriptor_index);
            require!(self.is(name, Tag::Utf8), "Invalid constant pool index {name} for {what} name");
            require!(self.is(descriptor, Tag::Utf8), "Invalid constant pool index {descriptor} for {what} signature");
            check(self, &member)?;
            require!(
                seen.insert((self.identity(name), self.identity(descriptor))),
                "Duplicate {what} name \"{}\" with signature \"{}\"",
                text(member.name),
                text(member.descriptor)
            );
        }
        Ok(())
    }

    fn check_field_info(&mut self, field: &Member<'a>) -> Verdict {
        self.check_field_modifiers(field.access)?;
        self.check_field(field.name_index, field.descriptor_index)?;
        let is_static = field.access.contains(AccessFlags::STATIC);
        self.check_attributes(field.attributes, Owner::Field { is_static, descriptor: field.descriptor })
    }

    fn check_method_info(&mut self, method: &Member<'a>) -> Verdict {
        require!(!self.is_interface() || method.name != b"<init>", "Interface cannot have a method named <init>");
        let is_static = method.access.contains(AccessFlags::STATIC);
        let argument_slots = self.check_method(method.name_index, method.descriptor_index)? + usize::from(!is_static);
        if method.name == b"<clinit>" {
            require!(is_static, "Method <clinit> is not static");
        } else {
            self.check_method_modifiers(method)?;
        }
        require!(argument_slots <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");
        let has_code = method.attributes.find("Code").is_some();
        if method.access.intersects(AccessFlags::NATIVE | AccessFlags::ABSTRACT) {
            require!(!has_code, "Code attribute in native or abstract methods");
        } else {
            require!(has_code, "Absent Code attribute in method that is not native or abstract");
        }
        self.check_attributes(method.attributes, Owner::Method { argument_slots })
    }
}
