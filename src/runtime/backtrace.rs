//! Stack traces.
#![allow(unused_variables)]
use crate::heap::Handle;
use crate::thread::{JavaFrame, Result, Thread};
/// Describes `frame` in an existing `StackTraceElement`.
pub fn fill_element(thread: &mut Thread, element: Handle, frame: JavaFrame) -> Result<()> {
    unimplemented!()
}
/// A `StackTraceElement[]` of these frames, whose classes the caller keeps alive.
pub fn elements(thread: &mut Thread, frames: &[JavaFrame]) -> Result<Handle> {
    unimplemented!()
}
/// The frame as a stack trace prints it, such as `java.lang.Thread.run(Thread.java:840)`.
pub fn describe(frame: JavaFrame) -> String {
    unimplemented!()
}
