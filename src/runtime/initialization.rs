//! Initialisation (JVMS 5.5).
#![allow(unused_variables)]
use crate::method_area::Class;
use crate::thread::{Result, Thread};
/// Links and initialises the class. On return it is initialised, or this thread is initialising it.
pub fn initialize(thread: &mut Thread, class: &'static Class) -> Result<()> {
    unimplemented!()
}
