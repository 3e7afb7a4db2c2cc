//! Linking (JVMS 5.4).
#![allow(unused_variables)]
use crate::method_area::Class;
use crate::thread::{Result, Thread};
pub fn link(thread: &mut Thread, class: &'static Class) -> Result<()> {
    unimplemented!()
}
