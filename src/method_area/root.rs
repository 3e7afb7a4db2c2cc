//! References from the method area into the heap.
//!
//! Code never embeds an object's address: it loads it from a root. A full collection visits the roots of each live arena.
//! A minor one visits only the *recent* roots, those that may hold a young object, so its pause does not grow with the
//! number of classes.

use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::Link;

static RECENT: Link<Root> = Link::null();

#[derive(Default)]
#[repr(C)]
pub struct Root {
    /// The object's address, or zero. It is read and written through the methods that the heap adds.
    pub(crate) cell: AtomicUsize,
    pub(super) next_in_arena: Link<Root>,
    next_recent: Link<Root>,
    is_recent: AtomicBool,
}

impl Root {
    /// Puts this root among the recent ones.
    pub fn remember(&'static self) {
        if !self.is_recent.swap(true, AcqRel) {
            RECENT.push(self, &self.next_recent);
        }
    }

    /// Visits the recent roots, and keeps those for which `visit` returns true. The world must be stopped.
    pub fn retain_recent(mut visit: impl FnMut(&'static Root) -> bool) {
        let mut next = RECENT.swap(None);
        while let Some(root) = next {
            next = root.next_recent.get();
            if visit(root) {
                RECENT.push(root, &root.next_recent);
            } else {
                root.is_recent.store(false, Relaxed);
            }
        }
    }
}
