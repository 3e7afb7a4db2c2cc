//! Class files (JVMS chapter 4) and the JDK's image of them, read in place.
//!
//! Parsing walks a class file once and remembers only where things start; everything else is a `Copy` view that
//! decodes on demand. No view panics, whatever the bytes: what is malformed reads as absent. Names and descriptors
//! stay in modified UTF-8, as `&[u8]`.

#![forbid(unsafe_code)]

mod access;
mod attributes;
mod check;
mod class_file;
mod code;
mod constant_pool;
pub mod descriptor;
mod error;
pub mod instruction;
mod jimage;
pub mod modified_utf8;
mod printer;
mod reader;
#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;

pub use access::AccessFlags;
pub use attributes::{
    Attribute, Attributes, BootstrapMethod, EnclosingMethod, Indices, InnerClass, MethodParameter, RecordComponent,
};
pub use class_file::{ClassFile, MAX_CLASS_SIZE, Member, Version};
pub use code::{Code, Handler, LocalVariable};
pub use constant_pool::{Constant, ConstantPool, DynamicRef, MemberRef, NameAndType, ReferenceKind, Tag};
pub use descriptor::{BasicType, FieldType, Kind, MethodDescriptor};
pub use error::{FormatError, FormatErrorKind};
pub use jimage::{FoundClass, Jimage, JimageError, Resource};
pub use printer::{describe_instruction, mnemonic};
pub use reader::Reader;
