//! Java strings, to and from Rust's.
#![allow(unused_variables)]
use crate::heap::{Handle, Object};
use crate::thread::{Result, Thread};
pub fn from_str(thread: &mut Thread, text: &str) -> Result<Handle> {
    unimplemented!()
}
pub fn from_modified_utf8(thread: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    unimplemented!()
}
pub fn from_utf16(thread: &mut Thread, units: &[u16]) -> Result<Handle> {
    unimplemented!()
}
/// The interned string with this modified UTF-8 text.
pub fn interned(thread: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    unimplemented!()
}
/// `String.intern`.
pub fn intern(thread: &mut Thread, string: Handle) -> Result<Handle> {
    unimplemented!()
}
/// A lone surrogate gives U+FFFD.
pub fn to_string(string: Object) -> String {
    unimplemented!()
}
pub fn to_modified_utf8(string: Object) -> Vec<u8> {
    unimplemented!()
}
/// The UTF-16 units. `len` and `nth` take constant time.
pub fn units(string: Object) -> impl ExactSizeIterator<Item = u16> + Clone {
    std::iter::empty()
}
