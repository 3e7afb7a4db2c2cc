//! The places outside the heap and the method area that refer to objects.

use super::pending;
use crate::heap::{GLOBAL_HANDLES, ReferenceCell, WEAK_HANDLES, string_table};
use crate::memory::Address;
use crate::thread::World;

/// Visits each cell that keeps an object alive, once. Some may be null.
pub fn for_each_strong(world: &World, mut visit: &mut dyn FnMut(&ReferenceCell)) {
    world.threads().iter().for_each(|thread| thread.for_each_root(&mut visit));
    GLOBAL_HANDLES.for_each(&mut visit);
    visit(&pending::LIST);
}

/// Updates what holds objects without keeping them alive. `survivor` gives an object's new address, or null if it died.
/// With `only_young`, old objects may be left out.
pub fn sweep_weak(only_young: bool, mut survivor: impl FnMut(Address) -> Address) {
    WEAK_HANDLES.for_each(|cell| update(cell, &mut survivor));
    string_table::sweep(only_young, survivor);
}

/// Replaces the cell's object, if it has one. A cell that stays the same is not written, since it may lie in a shared page.
#[inline]
pub fn update(cell: &ReferenceCell, new_address: impl FnOnce(Address) -> Address) {
    let old = cell.address();
    let new = if old.is_null() { old } else { new_address(old) };
    if new != old {
        cell.set_address(new);
    }
}
