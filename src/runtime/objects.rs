//! Making objects. Results are local handles.

use super::exceptions::throw;
use super::initialization::initialize;
use super::out_of_memory::{Exhausted, throw_out_of_memory};
use super::{known, loading};
use crate::classfile::{AccessFlags, BasicType};
use crate::heap::layout::{ELEMENTS_OFFSET, HEADER_SIZE, MIRRORED_CLASS_OFFSET};
use crate::heap::{Handle, Object};
use crate::method_area::{Class, ClassFlags, Link, Shape, short_address};
use crate::thread::{Result, Thread};
use crate::{call_static, class, gc};

const MAX_ARRAY_LENGTH: usize = i32::MAX as usize - 2;

const BOXES: [&str; 8] = [
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Short",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Float",
    "java/lang/Double",
];
/// A box's one field follows the header.
const BOX_VALUE: usize = HEADER_SIZE;

/// Initialises the class and makes a zeroed instance. An abstract class or interface is an `InstantiationError`.
#[inline]
pub fn new_instance(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    check_instantiable(thread, class)?;
    initialize(thread, class)?;
    let object = allocate(thread, class)?;
    register_finalizer(thread, object)
}

pub fn check_instantiable(thread: &mut Thread, class: &Class) -> Result<()> {
    if class.access.contains(AccessFlags::ABSTRACT) {
        return Err(throw(thread, "java/lang/InstantiationError", class.java_name()));
    }
    if class.shape == Shape::Mirror {
        return Err(throw(thread, "java/lang/IllegalAccessError", class.java_name()));
    }
    Ok(())
}

fn register_finalizer(thread: &mut Thread, object: Handle) -> Result<Handle> {
    if object.get(thread).class().flags.contains(ClassFlags::HAS_FINALIZER) {
        call_static!(thread, "java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V", object)?;
    }
    Ok(object)
}

/// Turns what the collector gave into a handle, or into an `OutOfMemoryError`.
#[inline]
fn allocate_with(thread: &mut Thread, take: impl FnOnce(&mut Thread) -> Option<Object<'_>>) -> Result<Handle> {
    let block = thread.block();
    match take(thread) {
        Some(object) => Ok(block.handle(object)),
        None => Err(throw_out_of_memory(thread, Exhausted::Heap)),
    }
}

/// A zeroed instance of a class that need not be initialised. Runs no Java code.
#[inline]
pub(super) fn allocate(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    allocate_with(thread, |thread| gc::allocate(thread, class, class.instance_size as usize))
}

/// Until it is attached to its class, the mirror passes for that of `Object`, which has no static fields to scan.
pub(super) fn allocate_mirror(thread: &mut Thread, mirror_class: &'static Class, size: u32) -> Result<Handle> {
    let mirror = allocate_with(thread, |thread| gc::allocate(thread, mirror_class, size as usize))?;
    mirror.get(thread).set(MIRRORED_CLASS_OFFSET, mirror_class.superclass.get().map_or(0, short_address));
    Ok(mirror)
}

#[inline]
pub(super) fn allocate_array(thread: &mut Thread, class: &'static Class, length: usize) -> Result<Handle> {
    if length > MAX_ARRAY_LENGTH {
        return Err(throw_out_of_memory(thread, Exhausted::ArrayLength));
    }
    allocate_with(thread, |thread| gc::allocate_array(thread, class, length))
}

fn checked_length(thread: &mut Thread, length: i32) -> Result<usize> {
    usize::try_from(length).map_err(|_| throw(thread, "java/lang/NegativeArraySizeException", length.to_string()))
}

/// `class` is the array's class. A negative length is a `NegativeArraySizeException`.
#[inline]
pub fn new_array(thread: &mut Thread, class: &'static Class, length: i32) -> Result<Handle> {
    let length = checked_length(thread, length)?;
    allocate_array(thread, class, length)
}

/// `multianewarray`. There is at least one length, and no more than `class` has dimensions, which bounds the recursion.
pub fn new_multi_array(thread: &mut Thread, class: &'static Class, lengths: &[i32]) -> Result<Handle> {
    lengths.iter().try_for_each(|&length| checked_length(thread, length).map(drop))?;
    match (lengths, class.component.get()) {
        ([length, inner @ ..], Some(component)) if !inner.is_empty() => {
            array_of(thread, component, 0..*length, |thread, _| new_multi_array(thread, component, inner).map(Some))
        }
        _ => new_array(thread, class, lengths[0]),
    }
}

pub fn new_byte_array(thread: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    let array = allocate_array(thread, loading::primitive_array_class(BasicType::Byte), bytes.len())?;
    array.get(thread).elements::<u8>().iter().zip(bytes).for_each(|(element, &byte)| element.set(byte));
    Ok(array)
}

/// An array of `component` with one element for each item. Each `element` call has a handle scope of its own.
pub fn array_of<T>(
    thread: &mut Thread,
    component: &'static Class,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    mut element: impl FnMut(&mut Thread, T) -> Result<Option<Handle>>,
) -> Result<Handle> {
    let items = items.into_iter();
    let class = loading::array_class(thread, component)?;
    let array = allocate_array(thread, class, items.len())?;
    for (index, item) in items.enumerate() {
        thread.scope(|thread| {
            let element = element(thread, item)?;
            array.get(thread).set_element(index, element.map(|element| element.get(thread)));
            Ok(())
        })?;
    }
    Ok(array)
}

/// `Object.clone`, with its `CloneNotSupportedException`.
pub fn clone(thread: &mut Thread, object: Handle) -> Result<Handle> {
    let class = object.get(thread).class();
    let (copy, start) = if class.is_array() {
        let length = object.get(thread).length();
        (allocate_array(thread, class, length)?, ELEMENTS_OFFSET)
    } else if class.shape == Shape::Instance && class.is_subtype_of(class!(thread, "java/lang/Cloneable")?) {
        (allocate(thread, class)?, HEADER_SIZE)
    } else {
        return Err(throw(thread, "java/lang/CloneNotSupportedException", class.java_name()));
    };
    let original = object.get(thread);
    copy.get(thread).copy_from(start, original, start, original.size() - start);
    register_finalizer(thread, copy)
}

/// A new box of a primitive, given as a frame slot holds it.
pub fn boxed(thread: &mut Thread, ty: BasicType, bits: u64) -> Result<Handle> {
    bromo_arch::kept! { static CLASSES: [Link<Class>; BOXES.len()] = [const { Link::null() }; BOXES.len()]; }
    let class = known::cached(&CLASSES[ty as usize], || known::class(thread, BOXES[ty as usize]))?;
    let object = new_instance(thread, class)?;
    object.get(thread).store_bits(BOX_VALUE, ty, bits);
    Ok(object)
}

/// The type and bits in a box, or `None` if the object is no box.
pub fn unboxed(object: Object) -> Option<(BasicType, u64)> {
    let class = object.class();
    let ty = BasicType::ALL[BOXES.iter().position(|name| name.as_bytes() == class.name)?];
    Some((ty, object.load_bits(BOX_VALUE, ty)))
}
