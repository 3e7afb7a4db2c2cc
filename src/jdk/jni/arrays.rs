//! JNI's functions on arrays. An array knows its element type, so one function serves all primitive types.

use jni_sys::{JNI_ABORT, JNI_COMMIT};

use super::adapter::Out;
use super::objects::{allocate_copy, free_copy};
use super::references::Reference;
use crate::classfile::BasicType;
use crate::gc;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::Class;
use crate::runtime::exceptions::throw;
use crate::runtime::initialization::initialize;
use crate::runtime::{loading, objects};
use crate::thread::{Result, Thread};

const OUT_OF_BOUNDS: &str = "java/lang/ArrayIndexOutOfBoundsException";

pub fn length(thread: &mut Thread, array: Handle) -> Result<i32> {
    Ok(array.get(thread).length() as i32)
}

pub fn new_primitive<const LETTER: u8>(thread: &mut Thread, length: i32) -> Result<Handle> {
    let element = const { BasicType::from_letter(LETTER).expect("a primitive type") };
    objects::new_array(thread, loading::primitive_array_class(element), length)
}

pub fn new_object(
    thread: &mut Thread,
    length: i32,
    component: &'static Class,
    initial: Option<Handle>,
) -> Result<Handle> {
    initialize(thread, component)?;
    let class = loading::array_class(thread, component)?;
    let array = objects::new_array(thread, class, length)?;
    if initial.is_some() {
        (0..length).try_for_each(|index| set_element(thread, array, index, initial))?;
    }
    Ok(array)
}

fn checked_index(thread: &mut Thread, array: Handle, index: i32) -> Result<usize> {
    let length = array.get(thread).length();
    usize::try_from(index)
        .ok()
        .filter(|&index| index < length)
        .ok_or_else(|| throw(thread, OUT_OF_BOUNDS, format!("Index {index} out of bounds for length {length}")))
}

pub fn element(thread: &mut Thread, array: Handle, index: i32) -> Result<Option<Handle>> {
    let index = checked_index(thread, array, index)?;
    Ok(array.get(thread).element(index).map(|element| thread.handle(element)))
}

pub fn set_element(thread: &mut Thread, array: Handle, index: i32, value: Option<Handle>) -> Result<()> {
    let index = checked_index(thread, array, index)?;
    let (array, value) = (array.get(thread), value.map(|value| value.get(thread)));
    let component = array.class().component.get().expect("an array has a component class");
    if let Some(class) = value.map(Object::class).filter(|class| !class.is_subtype_of(component)) {
        let innermost = std::iter::successors(Some(component), |class| class.component.get());
        let (depth, innermost) = innermost.enumerate().last().expect("the component comes first");
        let target = format!("{}[{index}]{}", innermost.java_name(), "[]".repeat(depth));
        let message = format!("type mismatch: can not store {} to {target}", class.java_name());
        return Err(throw(thread, "java/lang/ArrayStoreException", message));
    }
    array.set_element(index, value);
    Ok(())
}

/// The bytes of `count` elements from `start`.
fn span(array: Object, start: usize, count: usize) -> (*mut u8, usize) {
    let size = array.class().element_type.size();
    ((array.address() + ELEMENTS_OFFSET + start * size).pointer(), count * size)
}

fn checked_span(thread: &mut Thread, array: Handle, start: i32, count: i32) -> Result<(*mut u8, usize)> {
    let (length, end) = (array.get(thread).length(), i64::from(start) + i64::from(count));
    let message = if count < 0 {
        format!("Length {count} is negative")
    } else if start < 0 || end > length as i64 {
        format!("Array region {start}..{end} out of bounds for length {length}")
    } else {
        return Ok(span(array.get(thread), start as usize, count as usize));
    };
    Err(throw(thread, OUT_OF_BOUNDS, message))
}

pub fn get_region(thread: &mut Thread, array: Handle, start: i32, count: i32, buffer: Address) -> Result<()> {
    let (elements, size) = checked_span(thread, array, start, count)?;
    // SAFETY: the span is within the array, and C passes a buffer that is large enough.
    unsafe { buffer.pointer::<u8>().copy_from(elements, size) };
    Ok(())
}

pub fn set_region(thread: &mut Thread, array: Handle, start: i32, count: i32, buffer: Address) -> Result<()> {
    let (elements, size) = checked_span(thread, array, start, count)?;
    // SAFETY: as in `get_region`.
    unsafe { elements.copy_from(buffer.pointer(), size) };
    Ok(())
}

pub fn get_elements(thread: &mut Thread, array: Handle, is_copy: Out<u8>) -> Result<Address> {
    let length = array.get(thread).length();
    let (_, size) = span(array.get(thread), 0, length);
    let copy = allocate_copy(thread, size)?;
    is_copy.set(1);
    get_region(thread, array, 0, length as i32, copy).map(|()| copy)
}

pub fn release_elements(thread: &mut Thread, array: Handle, copy: Address, mode: i32) -> Result<()> {
    if mode != JNI_ABORT {
        let length = length(thread, array)?;
        set_region(thread, array, 0, length, copy)?;
    }
    if mode != JNI_COMMIT {
        free_copy(thread, Reference::NULL, copy);
    }
    Ok(())
}

pub fn get_critical(thread: &mut Thread, array: Handle, is_copy: Out<u8>) -> Result<Address> {
    gc::enter_critical(thread);
    is_copy.set(0);
    Ok(array.get(thread).address() + ELEMENTS_OFFSET)
}

pub fn release_critical(_: &Thread) {
    gc::leave_critical();
}
