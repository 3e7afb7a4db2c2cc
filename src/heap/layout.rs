//! Object layout, declared once for Rust and for generated code.
//!
//! ```text
//! byte  0         1 2 3      4 5 6 7           8          12        16
//!      | flags   | class    | identity hash   | fields ...                    instance
//!      | flags   | class    | identity hash   | length   | unused  | data ... array
//!      | flags   | class    | identity hash   | mirrored | size    | fields, then static fields
//!
//! flags: bit 7 forwarded | 6 self-forwarded | 5-2 age | 1-0 lock
//! ```
//!
//! Classes are aligned to 256 bytes, so the first four bytes, less the flags, are the class's address. A hash of zero
//! means none yet. References in objects are addresses divided by 8, in 32 bits; everywhere else they are plain addresses.

use crate::classfile::BasicType;
use crate::memory::Address;

pub const OBJECT_ALIGNMENT: usize = 8;
pub const REFERENCE_SHIFT: u8 = 3;
pub const HEADER_SIZE: usize = 8;

pub const CLASS_MASK: u32 = !0xFF;
pub const HASH_OFFSET: usize = 4;

pub const LOCK_MASK: u8 = 0b11;
/// Held by the thread that has the object on its lock stack.
pub const THIN_LOCKED: u8 = 0b01;
/// Held likewise, but releasing it needs the runtime.
pub const INFLATED: u8 = 0b10;
pub const AGE_SHIFT: u8 = 2;
pub const AGE_MASK: u8 = 0b1111 << AGE_SHIFT;
pub const SELF_FORWARDED: u8 = 1 << 6;
/// During a minor collection: the object was copied, and a reference to the copy has replaced its hash.
pub const FORWARDED: u8 = 1 << 7;

pub const LENGTH_OFFSET: usize = 8;
/// JDK 17's byte-array views test that data starts on a multiple of 8.
pub const ELEMENTS_OFFSET: usize = 16;

/// In a mirror, the 32-bit address of the class that it stands for.
pub const MIRRORED_CLASS_OFFSET: usize = 8;
/// In a mirror, its size in bytes.
pub const MIRROR_SIZE_OFFSET: usize = 12;
pub const MIRROR_FIELDS_OFFSET: usize = 16;

#[inline]
pub fn array_size(element: BasicType, length: usize) -> usize {
    (ELEMENTS_OFFSET + length * element.size() + OBJECT_ALIGNMENT - 1) & !(OBJECT_ALIGNMENT - 1)
}

/// An address as an object's field holds it.
#[inline]
pub fn compress(object: Address) -> u32 {
    (object.0 >> REFERENCE_SHIFT) as u32
}

#[inline]
pub fn expand(reference: u32) -> Address {
    Address((reference as usize) << REFERENCE_SHIFT)
}
