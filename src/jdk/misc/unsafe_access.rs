//! `Unsafe`: reading and writing memory. A place is an object and an offset in it, or null and an address.
//!
//! The caller in Java vouches for each place. On x86-64 a volatile load is a plain one, and a volatile store is a plain
//! one with a fence after it. The first parameter of each native is the `Unsafe` itself.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicI64, fence};

use bromo_arch::guarded;

use crate::heap::{Handle, Object};
use crate::memory::{Address, Plain};
use crate::runtime::exceptions::throw;
use crate::thread::{Result, Thread};

natives! {
    "jdk/internal/misc/Unsafe" {
        "getBoolean" | "getBooleanVolatile" => get_boolean,
        "getByte" | "getByteVolatile" => get::<i8>,
        "getChar" | "getCharVolatile" => get::<u16>,
        "getShort" | "getShortVolatile" => get::<i16>,
        "getInt" | "getIntVolatile" | "getFloat" | "getFloatVolatile" => get::<i32>,
        "getLong" | "getLongVolatile" | "getDouble" | "getDoubleVolatile" => get::<i64>,
        "getReference" | "getReferenceVolatile" => get_reference,
        "putBoolean" | "putByte" => put::<i8, false>,
        "putChar" | "putShort" => put::<i16, false>,
        "putInt" | "putFloat" => put::<i32, false>,
        "putLong" | "putDouble" => put::<i64, false>,
        "putReference" => put_reference::<false>,
        "putBooleanVolatile" | "putByteVolatile" => put::<i8, true>,
        "putCharVolatile" | "putShortVolatile" => put::<i16, true>,
        "putIntVolatile" | "putFloatVolatile" => put::<i32, true>,
        "putLongVolatile" | "putDoubleVolatile" => put::<i64, true>,
        "putReferenceVolatile" => put_reference::<true>,
        "compareAndExchangeInt" => exchange::<i32>,
        "compareAndExchangeLong" => exchange::<i64>,
        "compareAndExchangeReference" => exchange_reference,
        "compareAndSetInt" => compare_and_set::<i32>,
        "compareAndSetLong" => compare_and_set::<i64>,
        "compareAndSetReference" => compare_and_set_reference,
        "loadFence" | "storeFence" | "fullFence" => full_fence,
        "allocateMemory0" => |thread: &mut Thread, this, size| reallocate(thread, this, 0, size),
        "reallocateMemory0" => reallocate,
        "freeMemory0" => free,
        "setMemory0" => set_memory,
        "copyMemory0" => copy_memory,
        "copySwapMemory0" => copy_swap_memory,
        "getUncompressedObject" | "writeback0" | "writebackPreSync0" | "writebackPostSync0" => unsupported,
    }
}

/// Good until the next safepoint.
#[inline]
fn place(thread: &Thread, base: Option<Handle>, offset: i64) -> Address {
    Address(Object::address_of(base.map(|base| base.get(thread))).0.wrapping_add(offset as usize))
}

fn get<T: Plain>(thread: &mut Thread, _: Handle, base: Option<Handle>, offset: i64) -> Result<T> {
    // SAFETY: the Java caller vouches for the place.
    Ok(unsafe { place(thread, base, offset).read() })
}

fn get_boolean(thread: &mut Thread, this: Handle, base: Option<Handle>, offset: i64) -> Result<bool> {
    Ok(get::<u8>(thread, this, base, offset)? != 0)
}

fn put<T: Plain, const VOLATILE: bool>(
    thread: &mut Thread,
    _: Handle,
    base: Option<Handle>,
    offset: i64,
    value: T,
) -> Result<()> {
    // SAFETY: the Java caller vouches for the place.
    unsafe { place(thread, base, offset).write(value) };
    if VOLATILE { full_fence(thread) } else { Ok(()) }
}

fn full_fence(_: &mut Thread) -> Result<()> {
    fence(SeqCst);
    Ok(())
}

fn get_reference(thread: &mut Thread, _: Handle, base: Handle, offset: i64) -> Result<Option<Handle>> {
    Ok(base.get(thread).reference(offset as usize).map(|object| thread.handle(object)))
}

fn put_reference<const VOLATILE: bool>(
    thread: &mut Thread,
    _: Handle,
    base: Handle,
    offset: i64,
    value: Option<Handle>,
) -> Result<()> {
    base.get(thread).set_reference(offset as usize, value.map(|value| value.get(thread)));
    if VOLATILE { full_fence(thread) } else { Ok(()) }
}

trait Exchangeable: Copy + PartialEq {
    /// Returns the value that was there.
    ///
    /// # Safety
    /// The place is writable and aligned.
    unsafe fn compare_exchange(place: Address, expected: Self, new: Self) -> Self;
}

macro_rules! exchangeable {
    ($($ty:ty: $atomic:ty),*) => {$(
        impl Exchangeable for $ty {
            unsafe fn compare_exchange(place: Address, expected: $ty, new: $ty) -> $ty {
                // SAFETY: the caller's promise.
                let cell = unsafe { place.as_ref::<$atomic>() };
                cell.compare_exchange(expected, new, SeqCst, SeqCst).unwrap_or_else(|found| found)
            }
        }
    )*};
}
exchangeable!(i32: AtomicI32, i64: AtomicI64);

fn exchange<T: Exchangeable>(
    thread: &mut Thread,
    _: Handle,
    base: Option<Handle>,
    offset: i64,
    expected: T,
    new: T,
) -> Result<T> {
    // SAFETY: the Java caller vouches for the place.
    Ok(unsafe { T::compare_exchange(place(thread, base, offset), expected, new) })
}

fn compare_and_set<T: Exchangeable>(
    thread: &mut Thread,
    this: Handle,
    base: Option<Handle>,
    offset: i64,
    expected: T,
    new: T,
) -> Result<bool> {
    Ok(exchange(thread, this, base, offset, expected, new)? == expected)
}

fn exchange_reference(
    thread: &mut Thread,
    _: Handle,
    base: Handle,
    offset: i64,
    expected: Option<Handle>,
    new: Option<Handle>,
) -> Result<Option<Handle>> {
    let [expected, new] = [expected, new].map(|handle| handle.map(|handle| handle.get(thread)));
    Ok(base.get(thread).exchange_reference(offset as usize, expected, new).map(|found| thread.handle(found)))
}

fn compare_and_set_reference(
    thread: &mut Thread,
    _: Handle,
    base: Handle,
    offset: i64,
    expected: Option<Handle>,
    new: Option<Handle>,
) -> Result<bool> {
    let [expected, new] = [expected, new].map(|handle| handle.map(|handle| handle.get(thread)));
    Ok(base.get(thread).exchange_reference(offset as usize, expected, new) == expected)
}

/// Zero means that there is no memory, which the library reports.
fn reallocate(_: &mut Thread, _: Handle, address: i64, size: i64) -> Result<i64> {
    // SAFETY: the Java caller passes zero, or an address that came from here.
    Ok(unsafe { libc::realloc(address as _, size as usize) } as i64)
}

fn free(_: &mut Thread, _: Handle, address: i64) -> Result<()> {
    // SAFETY: the Java caller passes an address that came from `reallocate`.
    unsafe { libc::free(address as _) };
    Ok(())
}

/// Memory outside the heap may be a mapped file that has shrunk.
fn check_done(thread: &mut Thread, is_done: bool) -> Result<()> {
    const MESSAGE: &str = "a fault occurred in an unsafe memory access operation";
    if is_done { Ok(()) } else { Err(throw(thread, "java/lang/InternalError", MESSAGE)) }
}

fn set_memory(thread: &mut Thread, _: Handle, base: Option<Handle>, offset: i64, size: i64, value: i8) -> Result<()> {
    // SAFETY: the Java caller vouches for the range.
    let is_done = unsafe { guarded::fill(place(thread, base, offset).pointer(), value as u8, size as usize) };
    check_done(thread, is_done)
}

fn copy_memory(
    thread: &mut Thread,
    _: Handle,
    source: Option<Handle>,
    from: i64,
    target: Option<Handle>,
    to: i64,
    size: i64,
) -> Result<()> {
    let (from, to) = (place(thread, source, from), place(thread, target, to));
    let is_guarded = (source.is_none() || target.is_none()) && from.0.abs_diff(to.0) >= size as usize;
    // SAFETY: the Java caller vouches for both ranges, and the library checks that neither holds references.
    let is_done = unsafe {
        if is_guarded {
            guarded::copy(from.pointer(), to.pointer(), size as usize)
        } else {
            std::ptr::copy(from.pointer::<u8>(), to.pointer(), size as usize);
            true
        }
    };
    check_done(thread, is_done)
}

#[expect(clippy::too_many_arguments, reason = "the library's signature")]
fn copy_swap_memory(
    thread: &mut Thread,
    this: Handle,
    source: Option<Handle>,
    from: i64,
    target: Option<Handle>,
    to: i64,
    size: i64,
    element_size: i64,
) -> Result<()> {
    fn swap<const SIZE: usize>(bytes: &mut [u8]) {
        bytes.as_chunks_mut::<SIZE>().0.iter_mut().for_each(|element| element.reverse());
    }
    copy_memory(thread, this, source, from, target, to, size)?;
    // SAFETY: as in `copy_memory`.
    let copied = unsafe { std::slice::from_raw_parts_mut(place(thread, target, to).pointer(), size as usize) };
    match element_size {
        2 => swap::<2>(copied),
        4 => swap::<4>(copied),
        _ => swap::<8>(copied),
    }
    Ok(())
}

fn unsupported(thread: &mut Thread) -> Result<()> {
    let message = "Bromo's Unsafe neither writes back cache lines nor reads objects by address";
    Err(throw(thread, "java/lang/UnsupportedOperationException", message))
}
