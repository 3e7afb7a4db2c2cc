//! Mirrors: the `java.lang.Class` objects, which also hold the static fields.
//!
//! The first few classes are loaded before `java.lang.Class` itself, and get their mirrors as soon as it is there.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::layout::Layout;
use super::{boot_loader, injected};
use crate::classfile::{AccessFlags, ClassFile};
use crate::heap::layout::{MIRRORED_CLASS_OFFSET, OBJECT_ALIGNMENT};
use crate::heap::{Handle, Object};
use crate::method_area::{Class, ClassFlags, Link, LoaderKind, short_address};
use crate::runtime::objects;
use crate::thread::{Result, Thread};
use crate::{field, optional_field};

const CLASS: &str = "java/lang/Class";

bromo_arch::kept! { static BASE_SIZE: AtomicU32 = AtomicU32::new(0); }
bromo_arch::kept! { static MIRROR_CLASS: Link<Class> = Link::null(); }

/// The size of a mirror with no static fields.
pub fn base_size() -> u32 {
    BASE_SIZE.load(Relaxed)
}

/// Learns the size of mirrors from the class file of `java.lang.Class`, before any class is laid out.
pub fn measure(file: &ClassFile) {
    BASE_SIZE.store(Layout::of(file, None, LoaderKind::Boot, 0).instance.size, Relaxed);
}

/// Gives a mirror to each class that was loaded up to `java.lang.Class`.
pub fn catch_up(thread: &mut Thread, mirror_class: &'static Class) -> Result<()> {
    MIRROR_CLASS.set(Some(mirror_class));
    for class in boot_loader().arena.classes() {
        let statics = class.fields.iter().filter(|field| field.is_static());
        let end = statics.map(|field| field.offset + field.basic_type.size() as u32).fold(base_size(), u32::max);
        let mirror = objects::allocate_mirror(thread, mirror_class, end.next_multiple_of(OBJECT_ALIGNMENT as u32))?;
        attach(thread, class, mirror.get(thread), None, None);
    }
    Ok(())
}

/// A mirror for [`attach`], or `None` while `java.lang.Class` is not loaded.
pub fn allocate(thread: &mut Thread, size: u32) -> Result<Option<Handle>> {
    MIRROR_CLASS.get().map(|class| objects::allocate_mirror(thread, class, size)).transpose()
}

pub fn attach(thread: &Thread, class: &'static Class, mirror: Object, domain: Option<Handle>, data: Option<Handle>) {
    let set = |offset, value: Option<Handle>| mirror.set_reference(offset, value.map(|value| value.get(thread)));
    mirror.set(MIRRORED_CLASS_OFFSET, short_address(class));
    set(field!(CLASS, "classLoader"), class.loader().object());
    set(field!(CLASS, "module"), class.module().object.cell().handle());
    set(field!(CLASS, "componentType"), class.component.get().map(Class::mirror));
    set(field!(CLASS, "classData"), data);
    set(injected::PROTECTION_DOMAIN, domain);
    if let Some(offset) = optional_field!(CLASS, "protectionDomain") {
        set(offset, domain);
    }
    if let Some(offset) = optional_field!(CLASS, "modifiers") {
        mirror.set(offset, modifiers(class));
    }
    if let Some(offset) = optional_field!(CLASS, "primitive") {
        mirror.set(offset, u8::from(class.flags.contains(ClassFlags::PRIMITIVE)));
    }
    class.arena.adopt(&class.mirror);
    class.mirror.set(Some(mirror));
}

/// The flags that `Class.getModifiers` gives: those of the source code, which for a nested class only `InnerClasses` has.
pub fn modifiers(class: &Class) -> u16 {
    let element = class.element_class();
    let mut nested = element.attributes().inner_classes();
    let own = nested.find(|entry| element.pool().class_name(entry.inner) == Some(element.name));
    let access = own.map_or(element.access, |entry| entry.access) - AccessFlags::SUPER - AccessFlags::MODULE;
    if class.is_array() {
        let visibility = AccessFlags::PUBLIC | AccessFlags::PRIVATE | AccessFlags::PROTECTED;
        return (access & visibility | AccessFlags::ABSTRACT | AccessFlags::FINAL).bits();
    }
    access.bits()
}
