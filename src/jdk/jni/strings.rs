//! JNI's functions on strings. C always gets a copy, since most strings are stored as Latin-1.

use std::ffi::{CStr, c_char};

use super::adapter::Out;
use super::objects::allocate_copy;
use super::references::Reference;
use super::{libraries, table};
use crate::classfile::modified_utf8;
use crate::heap::Handle;
use crate::memory::Address;
use crate::runtime::exceptions::throw_without_message;
use crate::runtime::strings;
use crate::thread::{Result, Thread};

pub fn new(thread: &mut Thread, units: Address, length: i32) -> Result<Handle> {
    let units = match length {
        // SAFETY: C passes this many units.
        1.. => unsafe { std::slice::from_raw_parts(units.pointer(), length as usize) },
        _ => &[],
    };
    strings::from_utf16(thread, units)
}

pub fn new_utf(thread: &mut Thread, text: Option<&CStr>) -> Result<Option<Handle>> {
    text.map(|text| strings::from_modified_utf8(thread, text.to_bytes())).transpose()
}

/// Decodes text in the encoding of the user's locale, as the JDK's own natives do.
pub fn from_platform(thread: &mut Thread, text: &CStr) -> Result<Handle> {
    let function = libraries::find_in_libjava(c"JNU_NewStringPlatform").expect("every JDK's libjava has it");
    // SAFETY: this is the function's signature.
    let function = unsafe { std::mem::transmute::<usize, extern "C" fn(Address, *const c_char) -> u64>(function.0) };
    let environment = table::environment(thread);
    let string = thread.in_native(|| function(environment, text.as_ptr()));
    thread.check_exception()?;
    // SAFETY: it returned a local reference.
    Ok(unsafe { Reference::from_bits(string) }.handle(thread).expect("null comes with an exception"))
}

pub fn length(thread: &mut Thread, string: Handle) -> Result<i32> {
    Ok(strings::units(string.get(thread)).len() as i32)
}

pub fn long_utf_length(thread: &mut Thread, string: Handle) -> Result<i64> {
    Ok(strings::units(string.get(thread)).map(modified_utf8::encoded_length).sum::<usize>() as i64)
}

pub fn utf_length(thread: &mut Thread, string: Handle) -> Result<i32> {
    Ok(long_utf_length(thread, string)?.min(i64::from(i32::MAX - 1)) as i32)
}

fn region(thread: &mut Thread, string: Handle, start: i32, count: i32) -> Result<impl Iterator<Item = u16>> {
    if start < 0 || count < 0 || start > length(thread, string)? - count {
        return Err(throw_without_message(thread, "java/lang/StringIndexOutOfBoundsException"));
    }
    Ok(strings::units(string.get(thread)).skip(start as usize).take(count as usize))
}

pub fn get_region(thread: &mut Thread, string: Handle, start: i32, count: i32, buffer: Address) -> Result<()> {
    for (index, unit) in region(thread, string, start, count)?.enumerate() {
        // SAFETY: C passes a buffer that is large enough.
        unsafe { (buffer + index * size_of::<u16>()).write(unit) };
    }
    Ok(())
}

/// # Safety
/// The buffer has room for the bytes and a terminator.
unsafe fn write_terminated(buffer: Address, bytes: &[u8]) {
    // SAFETY: the caller's promise.
    unsafe {
        buffer.pointer::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        (buffer + bytes.len()).write(0u8);
    }
}

pub fn get_utf_region(thread: &mut Thread, string: Handle, start: i32, count: i32, buffer: Address) -> Result<()> {
    let bytes = modified_utf8::encode(region(thread, string, start, count)?);
    if !buffer.is_null() {
        // SAFETY: C passes a buffer that is large enough.
        unsafe { write_terminated(buffer, &bytes) };
    }
    Ok(())
}

pub fn get_chars(thread: &mut Thread, string: Handle, is_copy: Out<u8>) -> Result<Address> {
    let length = length(thread, string)?;
    let size = length as usize * size_of::<u16>();
    let copy = allocate_copy(thread, size + size_of::<u16>())?;
    // SAFETY: the copy has room for a terminator.
    unsafe { (copy + size).write(0u16) };
    is_copy.set(1);
    get_region(thread, string, 0, length, copy).map(|()| copy)
}

pub fn get_utf_chars(thread: &mut Thread, string: Handle, is_copy: Out<u8>) -> Result<Address> {
    let bytes = strings::to_modified_utf8(string.get(thread));
    let copy = allocate_copy(thread, bytes.len() + 1)?;
    // SAFETY: the copy has room for a terminator.
    unsafe { write_terminated(copy, &bytes) };
    is_copy.set(1);
    Ok(copy)
}
