//! Making objects. Results are local handles.
#![allow(unused_variables)]
use crate::classfile::BasicType;
use crate::heap::{Handle, Object};
use crate::method_area::Class;
use crate::thread::{Result, Thread};
/// Initialises the class and makes a zeroed instance. An abstract class or interface is an `InstantiationError`.
pub fn new_instance(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    unimplemented!()
}
/// `class` is the array's class. A negative length is a `NegativeArraySizeException`.
pub fn new_array(thread: &mut Thread, class: &'static Class, length: i32) -> Result<Handle> {
    unimplemented!()
}
pub fn new_multi_array(thread: &mut Thread, class: &'static Class, lengths: &[i32]) -> Result<Handle> {
    unimplemented!()
}
pub fn new_byte_array(thread: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    unimplemented!()
}
/// An array of `component` with one element for each item. Each `element` call has a handle scope of its own.
pub fn array_of<T>(
    thread: &mut Thread,
    component: &'static Class,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    element: impl FnMut(&mut Thread, T) -> Result<Option<Handle>>,
) -> Result<Handle> {
    unimplemented!()
}
/// `Object.clone`, with its `CloneNotSupportedException`.
pub fn clone(thread: &mut Thread, object: Handle) -> Result<Handle> {
    unimplemented!()
}
/// A new box of a primitive, given as a frame slot holds it.
pub fn boxed(thread: &mut Thread, ty: BasicType, bits: u64) -> Result<Handle> {
    unimplemented!()
}
/// The type and bits in a box, or `None` if the object is no box.
pub fn unboxed(object: Object) -> Option<(BasicType, u64)> {
    unimplemented!()
}
