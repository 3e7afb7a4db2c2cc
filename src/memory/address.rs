//! Raw addresses, and the types that may be read through them.

use std::ops::{Add, Sub};

/// A type for which every bit pattern is a value.
///
/// # Safety
/// The type has no padding and no invalid bit patterns.
pub unsafe trait Plain: Copy + 'static {}

macro_rules! plain {
    ($($ty:ty)*) => {$(
        // SAFETY: numbers have no padding and no invalid values.
        unsafe impl Plain for $ty {}
    )*};
}
plain!(u8 i8 u16 i16 u32 i32 u64 i64 usize f32 f64 Address);

/// An address that promises nothing about what lies there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub usize);

impl Address {
    pub const NULL: Address = Address(0);

    #[inline]
    pub fn of<T>(value: *const T) -> Address {
        Address(value as usize)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn pointer<T>(self) -> *mut T {
        self.0 as *mut T
    }

    /// # Safety
    /// The address is mapped for `T`'s size. It need not be aligned.
    #[inline]
    pub unsafe fn read<T: Plain>(self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.pointer::<T>().read_unaligned() }
    }

    /// # Safety
    /// The address is writable for `T`'s size, and no Rust reference forbids the write.
    #[inline]
    pub unsafe fn write<T: Plain>(self, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.pointer::<T>().write_unaligned(value) }
    }

    /// # Safety
    /// A valid, aligned `T` lies at the address for all of `'a`.
    #[inline]
    pub unsafe fn as_ref<'a, T>(self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &*self.pointer::<T>() }
    }
}

impl Add<usize> for Address {
    type Output = Address;

    #[inline]
    fn add(self, bytes: usize) -> Address {
        Address(self.0 + bytes)
    }
}

impl Sub<usize> for Address {
    type Output = Address;

    #[inline]
    fn sub(self, bytes: usize) -> Address {
        Address(self.0 - bytes)
    }
}

impl Sub for Address {
    type Output = usize;

    #[inline]
    fn sub(self, start: Address) -> usize {
        self.0 - start.0
    }
}

/// Moves between one and two `T`s' worth of bytes, as a first and a last `T`. Both are read first.
///
/// # Safety
/// `size` is such a size, and as many bytes may be read at `from`, and written at `to`.
#[inline(always)]
pub unsafe fn move_ends<T>(from: Address, to: Address, size: usize) {
    let last = size - size_of::<T>();
    // SAFETY: both ends lie within the ranges.
    unsafe {
        let ends = (from.pointer::<T>().read_unaligned(), (from + last).pointer::<T>().read_unaligned());
        to.pointer::<T>().write_unaligned(ends.0);
        (to + last).pointer::<T>().write_unaligned(ends.1);
    }
}

/// `memmove`, without a call for the short ranges that most are.
///
/// # Safety
/// `size` bytes may be read at `from`, and written at `to`.
#[inline(always)]
pub unsafe fn move_bytes(from: Address, to: Address, size: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if size > 16 {
            if size > 32 {
                std::ptr::copy(from.pointer::<u8>(), to.pointer(), size)
            } else {
                move_ends::<u128>(from, to, size)
            }
        } else if size >= 4 {
            if size >= 8 { move_ends::<u64>(from, to, size) } else { move_ends::<u32>(from, to, size) }
        } else if size >= 2 {
            move_ends::<u16>(from, to, size)
        } else if size == 1 {
            move_ends::<u8>(from, to, size)
        }
    }
}
