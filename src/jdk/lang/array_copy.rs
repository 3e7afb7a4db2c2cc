//! `System.arraycopy`. Types are checked first, then bounds, then each element where the array types don't vouch for it.

use crate::classfile::BasicType;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::heap::{Handle, Object};
use crate::method_area::Class;
use crate::runtime::exceptions::throw;
use crate::thread::{Result, Thread};

enum Fault {
    Store(String),
    Bounds(String),
}

pub(super) fn array_copy(
    thread: &mut Thread,
    source: Handle,
    from: i32,
    target: Handle,
    to: i32,
    length: i32,
) -> Result<()> {
    copy(source.get(thread), from, target.get(thread), to, length).map_err(|fault| {
        let (class, reason) = match fault {
            Fault::Store(reason) => ("java/lang/ArrayStoreException", reason),
            Fault::Bounds(reason) => ("java/lang/ArrayIndexOutOfBoundsException", reason),
        };
        throw(thread, class, format!("arraycopy: {reason}"))
    })
}

#[inline]
fn copy(source: Object, from: i32, target: Object, to: i32, length: i32) -> std::result::Result<(), Fault> {
    let (source_class, target_class) = (source.class(), target.class());
    if !source_class.is_array() || !target_class.is_array() || source_class.element_type != target_class.element_type {
        return Err(type_fault(source_class, target_class));
    }
    let fits = |array: Object, start: i32| start as usize + length as usize <= array.length();
    if from | to | length < 0 || !fits(source, from) || !fits(target, to) {
        return Err(bounds_fault(source, from, target, to, length));
    }
    let (from, to, length) = (from as usize, to as usize, length as usize);
    if source_class == target_class || source_class.is_subtype_of(target_class) {
        let size = source_class.element_type.size();
        target.copy_from(ELEMENTS_OFFSET + to * size, source, ELEMENTS_OFFSET + from * size, length * size);
        return Ok(());
    }
    // The arrays are of different classes, so they don't overlap.
    let bound = component(target_class);
    for index in 0..length {
        let element = source.element(from + index);
        if element.is_some_and(|element| !element.class().is_subtype_of(bound)) {
            return Err(element_fault(component(source_class), bound));
        }
        target.set_element(to + index, element);
    }
    Ok(())
}

fn component(array: &Class) -> &'static Class {
    array.component.get().expect("an array class has a component")
}

fn element_name(array: &Class) -> &'static str {
    if array.element_type == BasicType::Reference { "object array" } else { array.element_type.name() }
}

#[cold]
fn type_fault(source: &Class, target: &Class) -> Fault {
    Fault::Store(if !source.is_array() {
        format!("source type {} is not an array", source.java_name())
    } else if !target.is_array() {
        format!("destination type {} is not an array", target.java_name())
    } else {
        format!("type mismatch: can not copy {}[] into {}[]", element_name(source), element_name(target))
    })
}

#[cold]
fn element_fault(source: &Class, bound: &Class) -> Fault {
    let (from, to) = (source.java_name(), bound.java_name());
    Fault::Store(if bound.is_subtype_of(source) {
        format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of the destination array, {to}"
        )
    } else {
        format!("type mismatch: can not copy {from}[] into {to}[]")
    })
}

#[cold]
fn bounds_fault(source: Object, from: i32, target: Object, to: i32, length: i32) -> Fault {
    let outside = |which: &str, index: i64, array: Object| {
        format!("{which} index {index} out of bounds for {}[{}]", element_name(array.class()), array.length())
    };
    let end = |start: i32| i64::from(start) + i64::from(length);
    Fault::Bounds(if from < 0 {
        outside("source", from.into(), source)
    } else if to < 0 {
        outside("destination", to.into(), target)
    } else if length < 0 {
        format!("length {length} is negative")
    } else if end(from) > source.length() as i64 {
        outside("last source", end(from), source)
    } else {
        outside("last destination", end(to), target)
    })
}
