//! `java.lang.reflect.Array`.

use std::cell::Cell;

use super::conversion::widen;
use super::illegal_argument;
use crate::classfile::BasicType::{self, *};
use crate::heap::Handle;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::method_area::Class;
use crate::runtime::call::{Primitive, Value};
use crate::runtime::exceptions::{throw, throw_without_message};
use crate::runtime::{loading, objects};
use crate::thread::{Result, Thread};

const MAX_DIMENSIONS: usize = 255;
const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";

natives! {
    "java/lang/reflect/Array" {
        "newArray" => new_array,
        "multiNewArray" => new_multi_array,
        "getLength" => length,
        "get" => get,
        "set" => set,
        "getBoolean" => getter(Boolean),
        "getByte" => getter(Byte),
        "getChar" => getter(Char),
        "getShort" => getter(Short),
        "getInt" => getter(Int),
        "getLong" => getter(Long),
        "getFloat" => getter(Float),
        "getDouble" => getter(Double),
        "setBoolean" => setter::<bool>(Boolean),
        "setByte" => setter::<i8>(Byte),
        "setChar" => setter::<u16>(Char),
        "setShort" => setter::<i16>(Short),
        "setInt" => setter::<i32>(Int),
        "setLong" => setter::<i64>(Long),
        "setFloat" => setter::<f32>(Float),
        "setDouble" => setter::<f64>(Double),
    }
}

fn check_length(thread: &mut Thread, length: i32) -> Result<()> {
    if length < 0 { Err(throw(thread, "java/lang/NegativeArraySizeException", length.to_string())) } else { Ok(()) }
}

fn array_class(thread: &mut Thread, component: &'static Class, dimensions: usize) -> Result<&'static Class> {
    let inherent = component.name.iter().take_while(|&&letter| letter == b'[').count();
    if component == loading::primitive_class(Void) || inherent + dimensions > MAX_DIMENSIONS {
        return Err(throw_without_message(thread, ILLEGAL_ARGUMENT));
    }
    (0..dimensions).try_fold(component, |class, _| loading::array_class(thread, class))
}

fn new_array(thread: &mut Thread, component: &'static Class, length: i32) -> Result<Handle> {
    check_length(thread, length)?;
    let class = array_class(thread, component, 1)?;
    objects::new_array(thread, class, length)
}

fn new_multi_array(thread: &mut Thread, component: &'static Class, lengths: Handle) -> Result<Handle> {
    let lengths: Vec<i32> = lengths.get(thread).elements().iter().map(Cell::get).collect();
    if !(1..=MAX_DIMENSIONS).contains(&lengths.len()) {
        return Err(illegal_argument(thread, "Wrong number of dimensions"));
    }
    lengths.iter().try_for_each(|&length| check_length(thread, length))?;
    let class = array_class(thread, component, lengths.len())?;
    objects::new_multi_array(thread, class, &lengths)
}

fn length(thread: &mut Thread, array: Handle) -> Result<i32> {
    if !array.get(thread).class().is_array() {
        return Err(illegal_argument(thread, "Argument is not an array"));
    }
    Ok(array.get(thread).length() as i32)
}

/// The type and offset of an element.
fn locate(thread: &mut Thread, array: Handle, index: i32) -> Result<(BasicType, usize)> {
    if !(0..length(thread, array)?).contains(&index) {
        return Err(throw_without_message(thread, "java/lang/ArrayIndexOutOfBoundsException"));
    }
    let ty = array.get(thread).class().element_type;
    Ok((ty, ELEMENTS_OFFSET + index as usize * ty.size()))
}

fn locate_primitive(thread: &mut Thread, array: Handle, index: i32) -> Result<(BasicType, usize)> {
    if array.get(thread).class().element_type == Reference {
        return Err(illegal_argument(thread, "Argument is not an array of primitive type"));
    }
    locate(thread, array, index)
}

fn widened(thread: &mut Thread, value: Option<(BasicType, u64)>, to: BasicType) -> Result<u64> {
    value
        .and_then(|(from, bits)| widen(from, bits, to))
        .ok_or_else(|| illegal_argument(thread, "argument type mismatch"))
}

fn get(thread: &mut Thread, array: Handle, index: i32) -> Result<Option<Handle>> {
    match locate(thread, array, index)? {
        (Reference, offset) => Ok(array.get(thread).reference(offset).map(|element| thread.handle(element))),
        (ty, offset) => {
            let bits = array.get(thread).load_bits(offset, ty);
            objects::boxed(thread, ty, bits).map(Some)
        }
    }
}

fn set(thread: &mut Thread, array: Handle, index: i32, value: Option<Handle>) -> Result<()> {
    let (ty, offset) = locate(thread, array, index)?;
    let component = array.get(thread).class().component.get().expect("an array class has a component");
    let bits = match value.map(|value| value.get(thread)) {
        None if ty != Reference => return Err(throw_without_message(thread, ILLEGAL_ARGUMENT)),
        Some(object) if ty != Reference => {
            let content = objects::unboxed(object);
            widened(thread, content, ty)?
        }
        Some(object) if !object.class().is_subtype_of(component) => {
            return Err(illegal_argument(thread, "array element type mismatch"));
        }
        _ => Value::Reference(value).bits(),
    };
    array.get(thread).store_bits(offset, ty, bits);
    Ok(())
}

fn getter(wanted: BasicType) -> impl Fn(&mut Thread, Handle, i32) -> Result<Value> {
    move |thread, array, index| {
        let (ty, offset) = locate_primitive(thread, array, index)?;
        let bits = array.get(thread).load_bits(offset, ty);
        widened(thread, Some((ty, bits)), wanted).map(Value::Bits)
    }
}

fn setter<T: Primitive>(given: BasicType) -> impl Fn(&mut Thread, Handle, i32, T) -> Result<()> {
    move |thread, array, index, value| {
        let (ty, offset) = locate_primitive(thread, array, index)?;
        let bits = widened(thread, Some((given, value.into_bits())), ty)?;
        array.get(thread).store_bits(offset, ty, bits);
        Ok(())
    }
}
