//! Resolution (JVMS 5.4.3) and selection (JVMS 5.4.6). Nothing here initialises a class.
#![allow(unused_variables)]
use crate::method_area::{CallSite, Class, Field, Method, Root};
use crate::thread::{Result, Thread};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
}

pub fn class(thread: &mut Thread, from: &'static Class, index: u16) -> Result<&'static Class> {
    unimplemented!()
}
/// The class, if the entry has been resolved. Runs no Java code.
pub fn resolved_class(from: &Class, index: u16) -> Option<&'static Class> {
    unimplemented!()
}
pub fn field(
    thread: &mut Thread,
    from: &'static Method,
    index: u16,
    is_static: bool,
    is_write: bool,
) -> Result<&'static Field> {
    unimplemented!()
}
/// For `invokespecial`, the selected method.
pub fn method(thread: &mut Thread, from: &'static Method, index: u16, kind: InvokeKind) -> Result<&'static Method> {
    unimplemented!()
}
/// A `String`, `Class`, `MethodType`, `MethodHandle` or `Dynamic` constant. A primitive is boxed.
pub fn constant(thread: &mut Thread, from: &'static Class, index: u16) -> Result<&'static Root> {
    unimplemented!()
}
pub fn call_site(thread: &mut Thread, from: &'static Method, bci: u16, index: u16) -> Result<&'static CallSite> {
    unimplemented!()
}
pub fn polymorphic(thread: &mut Thread, from: &'static Method, index: u16) -> Result<&'static CallSite> {
    unimplemented!()
}
/// The method that a virtual or interface call of `resolved` runs on an instance of `receiver`.
pub fn select(thread: &mut Thread, receiver: &'static Class, resolved: &'static Method) -> Result<&'static Method> {
    unimplemented!()
}
/// Field look-up (JVMS 5.4.3.2), with no access check.
pub fn find_field(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Field> {
    unimplemented!()
}
/// Method or interface method look-up (JVMS 5.4.3.3, 5.4.3.4), with no access check.
pub fn find_method(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
    unimplemented!()
}
/// The host of the class's nest, which is the class itself if its claim is invalid.
pub fn nest_host(thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    unimplemented!()
}
impl Class {
    pub fn declared_method(&self, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        unimplemented!()
    }
    /// The first field of this name that the class itself declares.
    pub fn field_named(&self, name: &str) -> Option<&'static Field> {
        unimplemented!()
    }
}
