//! Resolving a `MemberName` from its class, name, type and reference kind, by the rules for the matching instruction.

use super::member_name::{field_of, kind_of, set_field};
use crate::classfile::instruction::InvokeKind;
use crate::classfile::{AccessFlags, ReferenceKind};
use crate::field;
use crate::heap::{Handle, Object};
use crate::method_area::{Class, ClassFlags, Dispatch, Shape};
use crate::runtime::exceptions::throw;
use crate::runtime::linking::link;
use crate::runtime::method_handles::{MEMBER_NAME, init_member_name, method_of, set_method};
use crate::runtime::resolve::{self, Reference};
use crate::runtime::strings;
use crate::thread::{Result, Thread};

/// The mode of `publicLookup()`, which has no loader of its own to constrain.
const UNCONDITIONAL: i32 = 0x20;
const TRUSTED: i32 = -1;

pub fn resolve(
    thread: &mut Thread,
    member: Handle,
    caller: Option<Handle>,
    mode: i32,
    is_speculative: bool,
) -> Result<Option<Handle>> {
    let caller = caller.map(|caller| caller.get(thread).mirrored_class());
    match resolve_for(thread, member, caller, mode) {
        Err(pending) if is_speculative => {
            thread.catch(pending);
            Ok(None)
        }
        outcome => outcome.map(|()| Some(member)),
    }
}

fn resolve_for(thread: &mut Thread, member: Handle, caller: Option<&'static Class>, mode: i32) -> Result<()> {
    use ReferenceKind::*;
    let object = member.get(thread);
    let parts = [field!(MEMBER_NAME, "clazz"), field!(MEMBER_NAME, "name"), field!(MEMBER_NAME, "type")];
    let ([Some(class), Some(name), Some(ty)], Some(kind)) = (parts.map(|part| object.reference(part)), kind_of(object))
    else {
        return Err(throw(thread, "java/lang/IllegalArgumentException", "nothing to resolve"));
    };
    let class = class.mirrored_class();
    if method_of(object).is_some() || field_of(object).is_some() {
        return Ok(());
    }
    let (name, descriptor) = (&strings::to_modified_utf8(name), &descriptor_of(ty));
    link(thread, class)?;
    let is_public_lookup = mode != TRUSTED && mode & UNCONDITIONAL != 0;
    let reference = Reference { from: caller.filter(|_| !is_public_lookup), class, name, descriptor };
    let kind = match kind {
        GetField | GetStatic | PutField | PutStatic => {
            let field = reference.field(thread)?;
            set_field(thread, member.get(thread), field, matches!(kind, PutField | PutStatic));
            return Ok(());
        }
        InvokeVirtual => InvokeKind::Virtual,
        InvokeStatic => InvokeKind::Static,
        InvokeSpecial | NewInvokeSpecial => InvokeKind::Special,
        InvokeInterface => InvokeKind::Interface,
    };
    resolve_method(thread, member, reference, kind)
}

fn resolve_method(thread: &mut Thread, member: Handle, reference: Reference, kind: InvokeKind) -> Result<()> {
    let Reference { class, name, .. } = reference;
    let expects_interface = kind == InvokeKind::Interface || kind != InvokeKind::Virtual && class.is_interface();
    let resolved = reference.method(thread, kind, expects_interface)?;
    // The library makes the invokers for `invoke`, `invokeExact` and the access modes, once this has failed.
    let is_invoker = resolved.access.contains(AccessFlags::PUBLIC) && resolve::is_signature_polymorphic(class, name);
    if is_invoker || name == b"<clinit>" {
        return Err(throw(thread, "java/lang/NoSuchMethodError", "method resolution failed"));
    }
    let method = reference.target(thread, resolved, kind)?;
    match kind {
        InvokeKind::Special if method.access.contains(AccessFlags::ABSTRACT) => {
            Err(throw(thread, "java/lang/AbstractMethodError", method.describe()))
        }
        InvokeKind::Special => set_method(thread, member, method.class(), method, ReferenceKind::InvokeSpecial),
        // The library's handle for a virtual call can't take an interface's member.
        InvokeKind::Virtual if method.dispatch() == Dispatch::Interface => {
            set_method(thread, member, class, method, ReferenceKind::InvokeVirtual)
        }
        _ => init_member_name(thread, member, method),
    }
}

/// The descriptor of a `MethodType` or a `Class`, or the one that a `String` spells.
fn descriptor_of(ty: Object) -> Vec<u8> {
    const METHOD_TYPE: &str = "java/lang/invoke/MethodType";
    let mut text = Vec::with_capacity(128);
    if ty.class().shape == Shape::Mirror {
        append(&mut text, ty);
    } else if ty.class().name == METHOD_TYPE.as_bytes() {
        text.push(b'(');
        if let Some(parameters) = ty.reference(field!(METHOD_TYPE, "ptypes")) {
            (0..parameters.length()).filter_map(|index| parameters.element(index)).for_each(|ty| append(&mut text, ty));
        }
        text.push(b')');
        ty.reference(field!(METHOD_TYPE, "rtype")).inspect(|&result| append(&mut text, result));
    } else {
        return strings::to_modified_utf8(ty);
    }
    text
}

fn append(text: &mut Vec<u8>, mirror: Object) {
    match mirror.mirrored_class() {
        class if class.flags.contains(ClassFlags::PRIMITIVE) => text.push(class.element_type.letter()),
        class if class.is_array() => text.extend_from_slice(class.name),
        class => [b"L", class.name, b";"].iter().for_each(|part| text.extend_from_slice(part)),
    }
}
