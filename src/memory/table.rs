//! Large, zeroed side tables, which cost memory only where they are touched.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use memmap2::{MmapOptions, MmapRaw};

use super::{Address, MapError, Plain, release_pages};

/// A type of which zero bytes are a value.
///
/// # Safety
/// They are, and the type needs no dropping.
pub unsafe trait Zeroable {}

// SAFETY: every bit pattern is a value of a plain type.
unsafe impl<T: Plain> Zeroable for T {}

macro_rules! zeroable_atomics {
    ($($ty:ty)*) => {$(
        // SAFETY: it has the representation of an integer or a `bool`.
        unsafe impl Zeroable for $ty {}
    )*};
}
zeroable_atomics!(AtomicBool AtomicU8 AtomicU16 AtomicU32 AtomicU64);

// SAFETY: zero is the null pointer.
unsafe impl<T> Zeroable for std::sync::atomic::AtomicPtr<T> {}

pub struct Table<T>(MmapRaw, PhantomData<T>);

impl<T: Zeroable> Table<T> {
    pub fn new(area: &'static str, length: usize) -> Result<Table<T>, MapError> {
        let size = length * size_of::<T>();
        let mapping = MmapOptions::new().len(size).no_reserve_swap().map_anon();
        Ok(Table(mapping.map_err(|cause| MapError { area, size, cause })?.into(), PhantomData))
    }

    /// Makes every entry zero again, and returns the memory to the system.
    pub fn clear(&mut self) {
        // SAFETY: the mapping is ours, private and anonymous, and nothing borrows it.
        unsafe { release_pages(Address::of(self.0.as_ptr()), self.0.len()) }
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is ours, is aligned to a page, and began as zeros, which are values.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() / size_of::<T>()) }
    }
}

impl<T> DerefMut for Table<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len() / size_of::<T>()) }
    }
}
