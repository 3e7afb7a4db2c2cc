//! `java.lang.Class`: what a class says about itself.

use crate::classfile::BasicType;
use crate::heap::Handle;
use crate::jdk::natives::nothing;
use crate::jdk::reflect::{attribute_bytes, class_array, signature};
use crate::jdk::release::release;
use crate::method_area::{Class, ClassFlags};
use crate::runtime::exceptions::throw;
use crate::runtime::loading::injected::SIGNERS;
use crate::runtime::{loading, strings};
use crate::thread::{Result, Thread};

natives! {
    "java/lang/Class" {
        "registerNatives" => nothing,
        "getPrimitiveClass" => primitive_class,
        "initClassName" => strings::class_name,
        "isInstance" => is_instance,
        "isAssignableFrom" => is_assignable_from,
        "isInterface" => |_: &mut Thread, class: &'static Class| Ok(class.is_interface()),
        "isArray" => |_: &mut Thread, class: &'static Class| Ok(class.is_array()),
        "isPrimitive" => |_: &mut Thread, class: &'static Class| Ok(class.flags.contains(ClassFlags::PRIMITIVE)),
        "isHidden" => |_: &mut Thread, class: &'static Class| Ok(class.flags.contains(ClassFlags::HIDDEN)),
        "getModifiers" => modifiers,
        "getClassAccessFlagsRaw0" => access_flags,
        "getClassFileVersion0" => file_version,
        "getSuperclass" => superclass,
        "getInterfaces0" => |thread: &mut Thread, class: &'static Class| class_array(thread, &class.interfaces),
        "getProtectionDomain0" => protection_domain,
        "getSigners" => signers,
        "setSigners" => set_signers,
        "getGenericSignature0" => |thread: &mut Thread, class: &'static Class| signature(thread, class.attributes()),
        "getRawAnnotations" => annotations,
        "getRawTypeAnnotations" => type_annotations,
    }
    "jdk/internal/reflect/Reflection" {
        "getClassAccessFlags" => access_flags,
    }
    "java/security/AccessController" {
        "getProtectionDomain" => protection_domain,
    }
}

fn primitive_class(thread: &mut Thread, name: Handle) -> Result<&'static Class> {
    let name = strings::to_string(name.get(thread));
    let ty = BasicType::ALL.into_iter().find(|&ty| ty != BasicType::Reference && ty.name() == name);
    ty.map(loading::primitive_class).ok_or_else(|| throw(thread, "java/lang/ClassNotFoundException", name))
}

fn is_instance(thread: &mut Thread, class: &'static Class, object: Option<Handle>) -> Result<bool> {
    Ok(object.is_some_and(|object| object.get(thread).class().is_subtype_of(class)))
}

fn is_assignable_from(_: &mut Thread, class: &'static Class, other: &'static Class) -> Result<bool> {
    Ok(other.is_subtype_of(class))
}

fn modifiers(_: &mut Thread, class: &'static Class) -> Result<i32> {
    let modifiers = loading::modifiers(class);
    class.modifiers.store(modifiers.wrapping_add(1), std::sync::atomic::Ordering::Relaxed);
    Ok(modifiers.into())
}

fn access_flags(_: &mut Thread, class: &'static Class) -> Result<i32> {
    Ok(class.access.bits().into())
}

/// The minor version in the upper half, as the class file has it.
fn file_version(_: &mut Thread, class: &'static Class) -> Result<i32> {
    let version = class.file.get(4..).and_then(|rest| rest.first_chunk());
    Ok(version.map_or(release().class_file_version().into(), |&version| i32::from_be_bytes(version)))
}

fn superclass(_: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    Ok(class.superclass.get().filter(|_| !class.is_interface()))
}

fn protection_domain(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    loading::protection_domain(thread, class)
}

/// A copy, since the caller may change it.
fn signers(thread: &mut Thread, mirror: Handle) -> Result<Option<Handle>> {
    let signers = mirror.get(thread).reference(SIGNERS).map(|signers| thread.handle(signers));
    signers.map(|signers| crate::runtime::objects::clone(thread, signers)).transpose()
}

fn set_signers(thread: &mut Thread, class: &'static Class, signers: Option<Handle>) -> Result<()> {
    if !class.is_array() && !class.flags.contains(ClassFlags::PRIMITIVE) {
        class.mirror().get(thread).set_reference(SIGNERS, signers.map(|signers| signers.get(thread)));
    }
    Ok(())
}

fn annotations(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    attribute_bytes(thread, class.attributes(), "RuntimeVisibleAnnotations")
}

fn type_annotations(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    attribute_bytes(thread, class.attributes(), "RuntimeVisibleTypeAnnotations")
}
