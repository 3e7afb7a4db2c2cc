//! JNI's functions on objects: fields, monitors and direct buffers. A field knows its type, so one function serves all types.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use bromo_arch::foreign::Scalar;

use super::adapter::Status;
use super::references::Reference;
use crate::classfile::{AccessFlags, BasicType};
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::{Class, Field};
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::{known, loading};
use crate::thread::{Result, Thread, monitor};
use crate::{class, field};

pub fn class_of(thread: &mut Thread, object: Handle) -> Result<&'static Class> {
    Ok(object.get(thread).class())
}

pub fn is_instance_of(thread: &Thread, object: Reference, class: &'static Class) -> bool {
    object.get(thread).is_none_or(|object| object.class().is_subtype_of(class))
}

pub fn is_virtual_thread(thread: &Thread, object: Reference) -> bool {
    is_instance_of_boot_class(object.get(thread), b"java/lang/BaseVirtualThread")
}

fn is_instance_of_boot_class(object: Option<Object>, name: &[u8]) -> bool {
    object
        .zip(loading::find_loaded(loading::boot_loader(), name))
        .is_some_and(|(object, class)| object.class().is_subtype_of(class))
}

pub fn get_field(thread: &mut Thread, object: Handle, field: &'static Field) -> Result<Value> {
    let bits = object.get(thread).load_bits(field.offset as usize, field.basic_type);
    // SAFETY: the bits were just read from a field of this type.
    Ok(unsafe { Value::from_bits(thread, field.basic_type.kind(), bits) })
}

pub fn set_field(thread: &mut Thread, object: Handle, field: &'static Field, value: Scalar) -> Result<()> {
    let bits = match field.basic_type {
        BasicType::Float | BasicType::Double => value.float.to_bits(),
        // SAFETY: C passes a value of the field's type.
        BasicType::Reference => Object::address_of(unsafe { Reference::from_bits(value.integer) }.get(thread)).0 as u64,
        _ => value.integer,
    };
    object.get(thread).store_bits(field.offset as usize, field.basic_type, bits);
    if field.access.contains(AccessFlags::VOLATILE) {
        fence(SeqCst);
    }
    Ok(())
}

pub fn get_static(thread: &mut Thread, _: Reference, field: &'static Field) -> Result<Value> {
    get_field(thread, field.class().mirror(), field)
}

pub fn set_static(thread: &mut Thread, _: Reference, field: &'static Field, value: Scalar) -> Result<()> {
    set_field(thread, field.class().mirror(), field, value)
}

pub fn monitor_enter(thread: &mut Thread, object: Handle) -> Result<Status> {
    monitor::enter(thread, object);
    Ok(Status)
}

pub fn monitor_exit(thread: &mut Thread, object: Handle) -> Result<Status> {
    monitor::exit(thread, object.get(thread)).map(|()| Status).map_err(|monitor::NotOwner| {
        throw(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner")
    })
}

pub fn new_direct_buffer(thread: &mut Thread, address: i64, capacity: i64) -> Result<Handle> {
    let class = class!(thread, "java/nio/DirectByteBuffer")?;
    let constructor = class.declared_method(b"<init>", b"(JJ)V").or_else(|| class.declared_method(b"<init>", b"(JI)V"));
    known::construct(thread, constructor.expect("a constructor for JNI"), &[address.into(), capacity.into()])
}

fn direct_buffer(thread: &Thread, buffer: Reference) -> Option<Object<'_>> {
    buffer.get(thread).filter(|&buffer| is_instance_of_boot_class(Some(buffer), b"sun/nio/ch/DirectBuffer"))
}

pub fn direct_buffer_address(thread: &Thread, buffer: Reference) -> i64 {
    direct_buffer(thread, buffer).map_or(0, |buffer| buffer.get(field!("java/nio/Buffer", "address")))
}

pub fn direct_buffer_capacity(thread: &Thread, buffer: Reference) -> i64 {
    direct_buffer(thread, buffer).map_or(-1, |buffer| buffer.get::<i32>(field!("java/nio/Buffer", "capacity")).into())
}

/// Memory that C gives back through a `Release..` function. It is never null, even for no bytes.
pub fn allocate_copy(thread: &mut Thread, size: usize) -> Result<Address> {
    // SAFETY: any size may be asked for.
    let copy = Address::of(unsafe { libc::malloc(size.max(1)) });
    if copy.is_null() {
        return Err(throw(
            thread,
            "java/lang/OutOfMemoryError",
            format!("no native memory for a copy of {size} bytes"),
        ));
    }
    Ok(copy)
}

pub fn free_copy(_: &Thread, _: Reference, copy: Address) {
    // SAFETY: C gives back what `allocate_copy` returned, or null.
    unsafe { libc::free(copy.pointer()) }
}
