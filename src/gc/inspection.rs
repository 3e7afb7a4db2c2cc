//! Looking through the heap without changing it.

use rustc_hash::FxHashSet;

use super::roots;
use super::scan::{for_each_run, object_at};
use crate::heap::Object;
use crate::method_area::Arena;
use crate::thread::World;

/// Visits each object that a root leads to, once.
pub fn for_each_reachable<'a>(world: &'a World, mut visit: impl FnMut(Object<'a>)) {
    let mut seen = FxHashSet::default();
    let mut found: Vec<_> = Arena::all().flat_map(Arena::roots).map(|root| root.cell().address()).collect();
    roots::for_each_strong(world, &mut |cell| found.push(cell.address()));
    while let Some(address) = found.pop() {
        if !address.is_null() && seen.insert(address) {
            visit(object_at(address));
            for_each_run(object_at(address), |run| found.extend(run.map(|slot| slot.load())));
        }
    }
}
