//! The side tables of compiled code, which the code cache owns unless an image holds them.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::Arena;
use crate::memory::METASPACE;

/// A boxed slice that can move into an arena, which then owns it.
pub struct Items<T>(NonNull<[T]>);

// SAFETY: it hands out its items as a box does.
unsafe impl<T: Send> Send for Items<T> {}
// SAFETY: likewise.
unsafe impl<T: Sync> Sync for Items<T> {}

impl<T: 'static> Items<T> {
    /// Whatever the items own must have moved already. The arena is permanent.
    pub(super) fn move_to(&mut self, arena: &Arena) {
        if !self.is_empty() {
            // SAFETY: the items are still boxed, and the pointer to the box is replaced below.
            let boxed = unsafe { Box::from_raw(self.0.as_ptr()) };
            let moved = arena.store_all(boxed.into_iter().map(ManuallyDrop::new));
            self.0 = NonNull::slice_from_raw_parts(NonNull::from(&mut *moved).cast(), moved.len());
        }
    }
}

impl<T> Drop for Items<T> {
    fn drop(&mut self) {
        if !METASPACE.contains(&self.0.addr().get()) {
            // SAFETY: outside the metaspace, the items are boxed.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

impl<T> Deref for Items<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the box or the arena outlives the borrow.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Items<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: likewise, and tables change only before they are shared.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Default for Items<T> {
    fn default() -> Items<T> {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Items<T> {
    fn from(items: Vec<T>) -> Items<T> {
        Items(Box::leak(items.into_boxed_slice()).into())
    }
}

impl<T: Clone> From<&[T]> for Items<T> {
    fn from(items: &[T]) -> Items<T> {
        items.to_vec().into()
    }
}

impl<T> FromIterator<T> for Items<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Items<T> {
        Vec::from_iter(items).into()
    }
}

impl<'a, T> IntoIterator for &'a Items<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
