//! Checks the constant pool (JVMS 4.4): first that each entry refers to entries of the right kinds, then its strings.

use super::names::Role;
use super::{Checker, Verdict};
use crate::classfile::{ReferenceKind, Tag, Version, modified_utf8};

impl Checker<'_> {
    pub(super) fn check_constants(&mut self) -> Verdict {
        let indices = 1..self.pool.len() as u16;
        indices.clone().try_for_each(|index| self.check_references(index))?;
        indices.into_iter().try_for_each(|index| self.check_strings(index))
    }

    /// An entry's tag and its first two operands. An entry with only one has a meaningless second.
    fn operands(&self, index: u16) -> Option<(Tag, u16, u16)> {
        let (tag, mut body) = self.pool.entry(index)?;
        let first = if tag == Tag::MethodHandle { body.u8()?.into() } else { body.u16()? };
        Some((tag, first, body.u16()?))
    }

    fn expect(&self, index: u16, tag: Tag) -> Verdict {
        require!(self.is(index, tag), "Invalid constant pool index {index}");
        Ok(())
    }

    fn check_references(&mut self, index: u16) -> Verdict {
        let Some((tag, first, second)) = self.operands(index) else { return Ok(()) };
        let since = match tag {
            Tag::MethodHandle | Tag::MethodType | Tag::InvokeDynamic => Version::JAVA_7,
            Tag::Dynamic => Version::JAVA_11,
            _ => Version::JAVA_1,
        };
        require!(self.major >= since, "Class file version does not support constant tag {}", tag as u8);
        match tag {
            Tag::Utf8 => {
                let overlong = self.major < Version::JAVA_1_4;
                require!(modified_utf8::is_valid(self.string(index), overlong), "Illegal UTF8 string in constant pool");
            }
            Tag::Integer | Tag::Float | Tag::Long | Tag::Double => {}
            Tag::Class | Tag::String | Tag::MethodType => self.expect(first, Tag::Utf8)?,
            Tag::Field | Tag::Method | Tag::InterfaceMethod => {
                self.expect(first, Tag::Class)?;
                self.expect(second, Tag::NameAndType)?;
            }
            Tag::NameAndType => {
                self.expect(first, Tag::Utf8)?;
                self.expect(second, Tag::Utf8)?;
            }
            Tag::MethodHandle => self.check_handle_target(index, first as u8, second)?,
            Tag::Dynamic | Tag::InvokeDynamic => {
                self.bootstraps_needed = self.bootstraps_needed.max(usize::from(first) + 1);
                self.expect(second, Tag::NameAndType)?;
            }
            Tag::Module | Tag::Package => require!(false, "Unknown constant tag {}", tag as u8),
        }
        Ok(())
    }

    fn check_handle_target(&self, index: u16, kind: u8, member: u16) -> Verdict {
        use ReferenceKind::*;
        let kind = ReferenceKind::from_byte(kind);
        require!(kind.is_some(), "Bad method handle kind at constant pool index {index}");
        let may_be_in_interface = self.major >= Version::JAVA_8 && self.is(member, Tag::InterfaceMethod);
        match kind {
            Some(GetField | GetStatic | PutField | PutStatic) => self.expect(member, Tag::Field),
            Some(InvokeStatic | InvokeSpecial) if may_be_in_interface => Ok(()),
            Some(InvokeInterface) => self.expect(member, Tag::InterfaceMethod),
            _ => self.expect(member, Tag::Method),
        }
    }

    fn check_strings(&mut self, index: u16) -> Verdict {
        let Some((tag, first, second)) = self.operands(index) else { return Ok(()) };
        match tag {
            Tag::Class => self.check_class_name(first)?,
            Tag::NameAndType if self.string(second).starts_with(b"(") => _ = self.check_method(first, second)?,
            Tag::NameAndType => self.check_field(first, second)?,
            Tag::MethodType if !self.fits(first, Role::MethodDescriptor) => {
                return Err(self.illegal_signature("Method", 0, first));
            }
            Tag::Field | Tag::Dynamic | Tag::Method | Tag::InterfaceMethod | Tag::InvokeDynamic => {
                let Some((_, name, descriptor)) = self.operands(second) else { return Ok(()) };
                let is_field = matches!(tag, Tag::Field | Tag::Dynamic);
                if is_field == self.string(descriptor).starts_with(b"(") {
                    return Err(self.illegal_signature(if is_field { "Field" } else { "Method" }, name, descriptor));
                }
                let is_initializer = tag == Tag::Method && self.string(name) == b"<clinit>";
                require!(!is_initializer, "Bad method name at constant pool index {name}");
            }
            Tag::MethodHandle if !self.is(second, Tag::Field) => {
                let is_constructor = self.pool.member(second).is_some_and(|member| member.name == b"<init>");
                if first == ReferenceKind::NewInvokeSpecial as u16 {
                    require!(is_constructor, "Bad constructor name at constant pool index {second}");
                } else {
                    require!(!is_constructor, "Bad method name at constant pool index {second}");
                }
            }
            _ => {}
        }
        Ok(())
    }
}
