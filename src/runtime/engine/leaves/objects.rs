//! The common cases of the natives that ask about classes and make objects.

use super::adapter::{Reference, with_thread};
use crate::classfile::AccessFlags;
use crate::gc;
use crate::heap::layout::{ELEMENTS_OFFSET, HEADER_SIZE};
use crate::memory::Address;
use crate::method_area::{Class, ClassFlags, Link, Shape};
use crate::runtime::loading;

#[inline(always)]
pub(super) fn is_instance(class: &'static Class, object: Option<Reference>) -> bool {
    object.is_some_and(|object| object.class().is_subtype_of(class))
}

#[inline(always)]
pub(super) fn is_assignable_from(class: &'static Class, other: &'static Class) -> bool {
    other.is_subtype_of(class)
}

#[inline(always)]
pub(super) fn is_array(class: &'static Class) -> bool {
    class.is_array()
}

#[inline(always)]
pub(super) fn is_interface(class: &'static Class) -> bool {
    class.is_interface()
}

#[inline(always)]
pub(super) fn is_primitive(class: &'static Class) -> bool {
    class.flags.contains(ClassFlags::PRIMITIVE)
}

#[inline(always)]
pub(super) fn modifiers(class: &'static Class) -> Option<u32> {
    class.known_modifiers().map(u32::from)
}

#[inline(always)]
pub(super) fn access_flags(class: &'static Class) -> u32 {
    class.access.bits().into()
}

#[inline(always)]
pub(super) fn superclass(class: &'static Class) -> Option<Address> {
    let superclass = class.superclass.get().filter(|_| !class.is_interface())?;
    with_thread(|thread| Some(superclass.mirror().get(thread).address()))
}

#[inline(always)]
pub(super) fn array_length(array: Reference) -> Option<usize> {
    array.class().is_array().then(|| array.length())
}

#[inline(always)]
pub(super) fn identity_hash(object: Reference) -> Option<u32> {
    with_thread(|thread| Some(thread.identity_hash(object)))
}

#[inline(always)]
pub(super) fn refers_to(reference: Reference, object: Option<Reference>) -> bool {
    reference.reference(gc::referent_offset()) == object
}

/// Whether an instance is nothing but its memory.
#[inline(always)]
fn is_plain(class: &Class) -> bool {
    class.shape == Shape::Instance && !class.flags.intersects(ClassFlags::HAS_FINALIZER | ClassFlags::PRIMITIVE)
}

/// `Unsafe.allocateInstance`, with which method handles make objects, every capturing lambda among them.
#[inline(always)]
pub(super) fn allocate_instance(class: &'static Class) -> Option<Address> {
    if !is_plain(class)
        || !class.is_initialized()
        || class.access.intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE)
    {
        return None;
    }
    with_thread(|thread| Some(gc::try_allocate(thread, class)?.address()))
}

#[inline(always)]
pub(super) fn new_array(component: &'static Class, length: i32) -> Option<Address> {
    with_thread(|thread| Some(gc::try_allocate_array(thread, component.array_class.get()?, length)?.address()))
}

/// `multianewarray` with two lengths.
#[inline(always)]
pub(super) fn new_matrix(class: &'static Class, rows: i32, columns: i32) -> Option<Address> {
    let row_class = class.component.get().filter(|_| columns >= 0)?;
    with_thread(|thread| {
        let matrix = gc::try_allocate_array(thread, class, rows)?;
        for row in 0..matrix.length() {
            matrix.set_element(row, Some(gc::try_allocate_array(thread, row_class, columns)?));
        }
        Some(matrix.address())
    })
}

#[inline(always)]
pub(super) fn clone(original: Reference) -> Option<Address> {
    let class = original.class();
    with_thread(|thread| {
        let (copy, start) = if class.is_array() {
            (gc::try_allocate_array(thread, class, original.length() as i32)?, ELEMENTS_OFFSET)
        } else if is_plain(class) && class.is_subtype_of(cloneable()?) {
            (gc::try_allocate(thread, class)?, HEADER_SIZE)
        } else {
            return None;
        };
        copy.copy_from(start, original, start, original.size() - start);
        Some(copy.address())
    })
}

#[inline(always)]
fn cloneable() -> Option<&'static Class> {
    static CLASS: Link<Class> = Link::null();
    CLASS.get().or_else(|| Some(CLASS.publish(loading::find_loaded(loading::boot_loader(), b"java/lang/Cloneable")?)))
}
