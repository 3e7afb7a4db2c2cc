//! `MemberName`s: filling them in, and reading what they have resolved to.

use crate::classfile::{BasicType, ReferenceKind};
use crate::heap::{Handle, Object};
use crate::jdk::reflect;
use crate::memory::Address;
use crate::method_area::{Field, short_address};
use crate::runtime::exceptions::throw;
use crate::runtime::loading::{self, injected};
use crate::runtime::method_handles::member_flags::{IS_FIELD, KIND_SHIFT, TRUSTED_FINAL};
use crate::runtime::method_handles::{MEMBER_NAME, init_member_name, method_of};
use crate::runtime::{objects, resolve, strings};
use crate::thread::{Result, Thread};
use crate::{class, field};

pub fn field_of(member: Object) -> Option<&'static Field> {
    // SAFETY: only `set_field` writes the address, along with the `clazz` that keeps the field alive.
    unsafe { Address(member.get::<u32>(injected::PEER) as usize).pointer::<Field>().as_ref() }
}

pub fn kind_of(member: Object) -> Option<ReferenceKind> {
    ReferenceKind::from_byte((member.get::<i32>(field!(MEMBER_NAME, "flags")) >> KIND_SHIFT) as u8 & 0xF)
}

pub fn resolved_field(thread: &mut Thread, member: Handle) -> Result<&'static Field> {
    field_of(member.get(thread)).ok_or_else(|| throw(thread, "java/lang/InternalError", "mname not resolved"))
}

pub fn set_field(thread: &Thread, member: Object, field: &'static Field, is_setter: bool) {
    let kind = match (field.is_static(), is_setter) {
        (false, false) => ReferenceKind::GetField,
        (true, false) => ReferenceKind::GetStatic,
        (false, true) => ReferenceKind::PutField,
        (true, true) => ReferenceKind::PutStatic,
    };
    let trust = if field.is_trusted_final() { TRUSTED_FINAL } else { 0 };
    let flags = i32::from(field.modifiers()) | IS_FIELD | trust | (kind as i32) << KIND_SHIFT;
    member.set(field!(MEMBER_NAME, "flags"), flags);
    member.set_reference(field!(MEMBER_NAME, "clazz"), Some(field.class().mirror().get(thread)));
    member.set(injected::PEER, short_address(field));
}

/// Fills `member` in from a `Field`, `Method` or `Constructor`. The library deals with signature-polymorphic methods itself.
pub fn init(thread: &mut Thread, member: Handle, reflected: Handle) -> Result<()> {
    let reflected = reflected.get(thread);
    if reflected.class().name == b"java/lang/reflect/Field" {
        set_field(thread, member.get(thread), reflect::field_of(reflected), false);
        return Ok(());
    }
    match reflect::method_of(reflected) {
        method if resolve::is_signature_polymorphic(method.class(), method.name()) => Ok(()),
        method => init_member_name(thread, member, method),
    }
}

/// Gives a resolved member its name and type, where they are still null.
pub fn expand(thread: &mut Thread, member: Handle) -> Result<()> {
    let (name, ty) = match (method_of(member.get(thread)), field_of(member.get(thread))) {
        (Some(method), _) => (method.name(), strings::interned(thread, method.descriptor())?),
        (_, Some(field)) => {
            (field.name(), loading::load_type(thread, field.class().loader(), field.descriptor())?.mirror())
        }
        (None, None) => return Err(throw(thread, "java/lang/InternalError", "nothing to expand")),
    };
    let name = strings::interned(thread, name)?;
    for (offset, value) in [(field!(MEMBER_NAME, "name"), name), (field!(MEMBER_NAME, "type"), ty)] {
        member.get(thread).exchange_reference(offset, None, Some(value.get(thread)));
    }
    Ok(())
}

/// For the library's assertions: a field's offset and class, or a method's index, negative without dispatch, and itself.
pub fn vm_info(thread: &mut Thread, member: Handle) -> Result<Handle> {
    let object = member.get(thread);
    let (index, target) = match (field_of(object), kind_of(object)) {
        (Some(field), _) => (field.offset.into(), field.class().mirror()),
        (None, Some(ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface)) => {
            (method_of(object).map_or(-1, |method| method.vtable_index.into()), member)
        }
        (None, _) => (-1i64, member),
    };
    let index = objects::boxed(thread, BasicType::Long, index as u64)?;
    let object = class!(thread, "java/lang/Object")?;
    objects::array_of(thread, object, [index, target], |_, part| Ok(Some(part)))
}
