//! Reflection. A `Field`, `Method` or `Constructor` object knows its member by class and *slot*, which is the member's
//! index among the class's fields or methods.

pub(super) mod array;
pub(super) mod calls;
pub(super) mod constant_pool;
mod conversion;
pub(super) mod members;

pub use members::{field_object, field_of, method_object, method_of};

use crate::class;
use crate::classfile::Attributes;
use crate::heap::Handle;
use crate::method_area::Class;
use crate::runtime::exceptions::throw;
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread, Throw};

pub(super) fn class_array(thread: &mut Thread, classes: &[&'static Class]) -> Result<Handle> {
    let component = class!(thread, "java/lang/Class")?;
    objects::array_of(thread, component, classes, |_, class| Ok(Some(class.mirror())))
}

/// The contents of an attribute that the library parses itself.
pub(super) fn attribute_bytes(thread: &mut Thread, attributes: Attributes, name: &str) -> Result<Option<Handle>> {
    attributes.find(name).map(|bytes| objects::new_byte_array(thread, bytes)).transpose()
}

pub(super) fn signature(thread: &mut Thread, attributes: Attributes) -> Result<Option<Handle>> {
    attributes.signature().map(|signature| strings::from_modified_utf8(thread, signature)).transpose()
}

fn illegal_argument(thread: &mut Thread, message: &str) -> Throw {
    throw(thread, "java/lang/IllegalArgumentException", message)
}
