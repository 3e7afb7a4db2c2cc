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
