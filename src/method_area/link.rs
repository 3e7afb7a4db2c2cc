//! 32-bit pointers into the metaspace, which generated code reads as they are.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::memory::{Address, METASPACE};

/// The address of something in the metaspace.
#[inline]
pub fn short_address<T: ?Sized>(value: &T) -> u32 {
    let address = value as *const T as *const u8 as usize;
    debug_assert!(METASPACE.contains(&address));
    address as u32
}

/// A nullable pointer that threads may read and replace at once.
#[repr(transparent)]
pub struct Link<T: 'static>(AtomicU32, PhantomData<&'static T>);

impl<T> Link<T> {
    pub const fn null() -> Link<T> {
        Link(AtomicU32::new(0), PhantomData)
    }

    pub fn new(target: Option<&'static T>) -> Link<T> {
        Link(AtomicU32::new(target.map_or(0, short_address)), PhantomData)
    }

    #[inline]
    fn follow(address: u32) -> Option<&'static T> {
        // SAFETY: a link only ever holds zero or the address of a `&'static T`.
        unsafe { Address(address as usize).pointer::<T>().as_ref() }
    }

    #[inline]
    pub fn get(&self) -> Option<&'static T> {
        Self::follow(self.0.load(Acquire))
    }

    #[inline]
    pub fn set(&self, target: Option<&'static T>) {
        self.0.store(target.map_or(0, short_address), Release);
    }

    pub fn swap(&self, target: Option<&'static T>) -> Option<&'static T> {
        Self::follow(self.0.swap(target.map_or(0, short_address), AcqRel))
    }

    /// Sets a null link, and returns the target that won.
    pub fn publish(&self, target: &'static T) -> &'static T {
        self.0
            .compare_exchange(0, short_address(target), AcqRel, Acquire)
            .err()
            .and_then(Self::follow)
            .unwrap_or(target)
    }

    /// Puts `node` at the head of the chain that starts here; `next` is the node's own link.
    pub fn push(&self, node: &'static T, next: &Link<T>) {
        let _ = self.0.fetch_update(AcqRel, Acquire, |head| {
            next.0.store(head, Release);
            Some(short_address(node))
        });
    }

    /// The chain that starts here.
    pub fn chain(&self, next: fn(&T) -> &Link<T>) -> impl Iterator<Item = &'static T> + use<T> {
        std::iter::successors(self.get(), move |node| next(node).get())
    }
}

impl<T> Default for Link<T> {
    fn default() -> Link<T> {
        Link::null()
    }
}

/// A slice in half the space: the address, then the length.
#[repr(C)]
pub struct List<T: 'static> {
    start: u32,
    length: u32,
    items: PhantomData<&'static T>,
}

impl<T> List<T> {
    pub const EMPTY: List<T> = List { start: METASPACE.start as u32, length: 0, items: PhantomData };

    pub fn new(items: &'static [T]) -> List<T> {
        match items {
            [] => List::EMPTY,
            _ => List { start: short_address(items), length: items.len() as u32, items: PhantomData },
        }
    }

    /// # Safety
    /// `length` items lie at `start`, in the metaspace, by the time that the list is first read.
    pub(super) unsafe fn from_raw(start: Address, length: usize) -> List<T> {
        List { start: start.0 as u32, length: length as u32, items: PhantomData }
    }

    #[inline]
    pub fn get(self) -> &'static [T] {
        // SAFETY: made from a `&'static [T]`, or empty with an aligned address.
        unsafe { std::slice::from_raw_parts(Address(self.start as usize).pointer(), self.length as usize) }
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> List<T> {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> List<T> {
        List::EMPTY
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.get()
    }
}
