//! The slow path's operations on a lock stack. The entries of one object are adjacent, and removing keeps them so.

use std::ops::Range;

use crate::heap::{Object, ReferenceCell};
use crate::thread::{LOCK_STACK_CAPACITY, LockStack};

impl LockStack {
    #[inline]
    pub(super) fn entries(&self) -> &[ReferenceCell] {
        &self.objects[..self.depth.get()]
    }

    pub(super) fn is_full(&self) -> bool {
        self.depth.get() == LOCK_STACK_CAPACITY
    }

    pub(super) fn has_on_top(&self, object: Object) -> bool {
        self.entries().last().is_some_and(|top| top.address() == object.address())
    }

    #[inline]
    fn entries_of(&self, object: Object) -> Range<usize> {
        let is_object = |cell: &ReferenceCell| cell.address() == object.address();
        let start = self.entries().iter().take_while(|cell| !is_object(cell)).count();
        start..start + self.entries()[start..].iter().take_while(|cell| is_object(cell)).count()
    }

    #[inline]
    pub(super) fn count(&self, object: Object) -> usize {
        self.entries_of(object).len()
    }

    #[inline]
    pub(super) fn contains(&self, object: Object) -> bool {
        self.count(object) > 0
    }

    pub(super) fn push(&self, object: Object) {
        self.objects[self.depth.replace(self.depth.get() + 1)].set(Some(object));
    }

    pub(super) fn remove_one(&self, object: Object) {
        let start = self.entries_of(object).start;
        self.remove(start..start + 1);
    }

    /// Returns how many entries the object had.
    #[inline]
    pub(super) fn remove_all(&self, object: Object) -> usize {
        let entries = self.entries_of(object);
        if !entries.is_empty() {
            self.remove(entries.clone());
        }
        entries.len()
    }

    fn remove(&self, range: Range<usize>) {
        let moves = self.entries()[range.start..].iter().zip(&self.entries()[range.end..]);
        moves.for_each(|(to, from)| to.set_address(from.address()));
        self.depth.set(self.depth.get() - range.len());
    }
}
