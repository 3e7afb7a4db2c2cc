//! The fields and methods of a new class.

use std::sync::atomic::AtomicU32;

use super::layout::type_of;
use crate::classfile::{Attributes, Member};
use crate::method_area::{Field, Link, Method, MethodFlags, member_key};

/// A field that belongs to no class yet.
pub fn new_field(member: &Member, offset: u32) -> Field {
    Field {
        class: Link::null(),
        key: member_key(member.name, member.descriptor),
        offset,
        attributes_offset: member.attributes.offset(),
        name_index: member.name_index,
        descriptor_index: member.descriptor_index,
        access: member.access,
        basic_type: type_of(member),
    }
}

/// A method that belongs to no class yet.
pub fn new_method(member: &Member, key: u32, vtable_index: u32, flags: MethodFlags) -> Method {
    Method {
        entry: AtomicU32::new(Method::FIRST_CALL),
        execution: Default::default(),
        class: Link::null(),
        key,
        vtable_index,
        native_binding: AtomicU32::new(0),
        attributes_offset: member.attributes.offset(),
        name_index: member.name_index,
        descriptor_index: member.descriptor_index,
        access: member.access,
        flags,
    }
}

/// What the annotations of a privileged class's method tell the VM.
pub fn annotated_flags(attributes: Attributes) -> MethodFlags {
    let flag = |annotation: &[u8]| match annotation {
        b"Ljdk/internal/vm/annotation/Hidden;" | b"Ljava/lang/invoke/LambdaForm$Hidden;" => MethodFlags::HIDDEN,
        b"Ljdk/internal/reflect/CallerSensitive;" => MethodFlags::CALLER_SENSITIVE,
        b"Ljdk/internal/vm/annotation/ForceInline;" => MethodFlags::FORCE_INLINE,
        b"Ljdk/internal/vm/annotation/DontInline;" => MethodFlags::DONT_INLINE,
        b"Ljava/lang/invoke/LambdaForm$Compiled;" => MethodFlags::LAMBDA_FORM,
        _ => MethodFlags::empty(),
    };
    attributes.annotation_types().map(flag).collect()
}
