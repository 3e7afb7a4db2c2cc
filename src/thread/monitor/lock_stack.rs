//! The objects that a thread has locked, oldest first, once for each time that it entered them.
//!
//! Generated code sees only the newest entries. When those fill their array, they all move to the spilled part below.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use crate::heap::{Mutator, Object, ReferenceCell};

pub const LOCK_STACK_CAPACITY: usize = 16;

#[derive(Default)]
#[repr(C)]
pub struct LockStack {
    pub depth: Cell<usize>,
    /// Always null, so that generated code can look below the oldest entry.
    floor: [usize; 2],
    pub objects: [ReferenceCell; LOCK_STACK_CAPACITY],
    spilled: RefCell<Vec<ReferenceCell>>,
}

fn holding(object: Object) -> impl Fn(&ReferenceCell) -> bool {
    move |entry| entry.address() == object.address()
}

impl LockStack {
    fn newest(&self) -> &[ReferenceCell] {
        &self.objects[..self.depth.get()]
    }

    pub(in crate::thread) fn for_each(&self, visit: impl FnMut(&ReferenceCell)) {
        self.spilled.borrow().iter().chain(self.newest()).for_each(visit);
    }

    pub(super) fn contains(&self, object: Object) -> bool {
        self.newest().iter().any(holding(object))
            || self.spilled.borrow().iter().rev().any(|entry| holding(object)(entry))
    }

    pub(super) fn distinct_objects<'a>(&self, owner: &'a Mutator) -> Vec<Object<'a>> {
        let (mut objects, mut seen) = (Vec::new(), FxHashSet::default());
        self.for_each(|entry| objects.extend(entry.get(owner).filter(|object| seen.insert(object.address()))));
        objects
    }

    /// Returns whether generated code can see the same object just below the new entry.
    pub(super) fn push(&self, object: Object) -> bool {
        if self.depth.get() == LOCK_STACK_CAPACITY {
            self.spill();
        }
        let is_adjacent = self.newest().last().is_some_and(holding(object));
        self.objects[self.depth.replace(self.depth.get() + 1)].set(Some(object));
        is_adjacent
    }

    #[cold]
    fn spill(&self) {
        self.spilled.borrow_mut().extend(self.newest().iter().map(|entry| {
            let copy = ReferenceCell::null();
            copy.set_address(entry.address());
            copy
        }));
        self.depth.set(0);
    }

    /// Returns false if the object has no entry. Locks may be left in any order.
    pub(super) fn remove_newest(&self, object: Object) -> bool {
        if let Some(index) = self.newest().iter().rposition(holding(object)) {
            self.newest()[index..].windows(2).for_each(|pair| pair[0].set_address(pair[1].address()));
            self.depth.update(|depth| depth - 1);
            return true;
        }
        let mut spilled = self.spilled.borrow_mut();
        spilled.iter().rposition(holding(object)).map(|index| spilled.remove(index)).is_some()
    }

    /// Returns how many entries the object had.
    pub(super) fn remove_all(&self, object: Object) -> usize {
        std::iter::from_fn(|| self.remove_newest(object).then_some(())).count()
    }
}
