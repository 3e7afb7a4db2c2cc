//! Throwing from the VM. If making the exception fails, that failure is what is pending.
#![allow(unused_variables)]
use crate::heap::Handle;
use crate::method_area::Class;
use crate::thread::{Result, Thread, Throw};
/// Throws a new exception of the boot loader's class with this internal name.
pub fn throw(thread: &mut Thread, class: &str, message: impl AsRef<str>) -> Throw {
    unimplemented!()
}
pub fn throw_without_message(thread: &mut Thread, class: &str) -> Throw {
    unimplemented!()
}
pub fn throw_with_cause(thread: &mut Thread, class: &str, message: Option<&str>, cause: Handle) -> Throw {
    unimplemented!()
}
pub fn throw_null_pointer(thread: &mut Thread) -> Throw {
    unimplemented!()
}
/// Runs no Java code.
pub fn throw_stack_overflow(thread: &mut Thread) -> Throw {
    unimplemented!()
}
pub fn throw_class_cast(thread: &mut Thread, class: &Class, target: &Class) -> Throw {
    unimplemented!()
}
/// Whether the pending exception is an instance of the boot loader's class with this internal name.
pub fn is_pending(thread: &Thread, class: &str) -> bool {
    unimplemented!()
}
/// Makes the errors that must be thrown when nothing can be made. It comes once `java.lang.Throwable` can be initialised.
pub fn preallocate(thread: &mut Thread) -> Result<()> {
    unimplemented!()
}
