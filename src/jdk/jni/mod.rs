//! The Java Native Interface: binding native methods to C functions, calling them, and the functions that they call back.
//!
//! Each JNI function is a typed Rust function, which [`adapter`] turns into a C one and [`table`] lists. A `jmethodID` or
//! `jfieldID` is the address of the method or field.

#[macro_use]
pub(super) mod adapter;

mod arrays;
mod calls;
mod classes;
mod downcall;
mod exceptions;
pub(super) mod invocation;
pub mod libraries;
mod linking;
pub(super) mod objects;
mod references;
mod strings;
mod table;

pub(super) use downcall::widen;
pub(super) use linking::find;
pub(super) use objects::new_direct_buffer;
pub(super) use references::Reference;
pub(super) use strings::from_platform;
