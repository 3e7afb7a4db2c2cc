//! Looking through the heap without changing it.

use rustc_hash::FxHashMap;

use super::roots;
use super::scan::{for_each_run, object_at};
use crate::heap::Object;
use crate::heap::layout::OBJECT_ALIGNMENT;
use crate::memory::Address;
use crate::method_area::Arena;
use crate::thread::World;

/// The words of a set's bits for one piece of the address space.
const PIECE: usize = 64;

/// The objects found so far, as bits, and those of them that have yet to be scanned.
#[derive(Default)]
struct Search {
    seen: FxHashMap<usize, Box<[u64; PIECE]>>,
    unscanned: Vec<Address>,
}

impl Search {
    fn add(&mut self, object: Address) {
        let (word, bit) = (object.0 / OBJECT_ALIGNMENT / 64, 1 << (object.0 / OBJECT_ALIGNMENT % 64));
        let bits = &mut self.seen.entry(word / PIECE).or_insert_with(|| Box::new([0; PIECE]))[word % PIECE];
        if !object.is_null() && *bits & bit == 0 {
            *bits |= bit;
            self.unscanned.push(object);
        }
    }
}

/// Visits each object that a root leads to, once.
pub fn for_each_reachable<'a>(world: &'a World, mut visit: impl FnMut(Object<'a>)) {
    let mut search = Search::default();
    Arena::all().flat_map(Arena::roots).for_each(|root| search.add(root.cell().address()));
    roots::for_each_strong(world, &mut |cell| search.add(cell.address()));
    while let Some(address) = search.unscanned.pop() {
        visit(object_at(address));
        for_each_run(object_at(address), |run| run.for_each(|slot| search.add(slot.load())));
    }
}
