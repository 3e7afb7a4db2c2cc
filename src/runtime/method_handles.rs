//! Method handles, as the VM sees them.
#![allow(unused_variables)]
use crate::heap::{Handle, Object};
use crate::method_area::Method;
use crate::thread::{Result, Thread};

/// The path from a method handle to the method that it runs: `handle.form.vmentry.method.vmtarget`.
#[derive(Clone, Copy)]
pub struct Offsets {
    pub form: usize,
    pub vmentry: usize,
    pub method: usize,
    pub vmtarget: usize,
}

/// Loads the classes concerned, which runs no Java code.
pub fn offsets(thread: &mut Thread) -> Result<Offsets> {
    unimplemented!()
}
/// A new `ResolvedMethodName`, which keeps the method's class alive.
pub fn resolved_method_name(thread: &mut Thread, method: &'static Method) -> Result<Handle> {
    unimplemented!()
}
/// The method of a `ResolvedMethodName`.
pub fn target_of(resolved_method_name: Object) -> &'static Method {
    unimplemented!()
}
/// Makes `member`, a `MemberName`, stand for exactly this method.
pub fn init_member_name(thread: &mut Thread, member: Handle, method: &'static Method) -> Result<()> {
    unimplemented!()
}
