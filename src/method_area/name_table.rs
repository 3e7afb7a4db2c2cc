//! Hash tables from names to things in arenas. Readers take no lock: a table that fills up is copied, and the old copy
//! stays valid for as long as its arena.

use std::hash::Hasher;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustc_hash::FxHasher;

use super::{Arena, Link, List};

const FIRST_CAPACITY: usize = 8;

pub trait Named {
    fn name(&self) -> &[u8];
}

struct Slot<T: 'static> {
    hash: AtomicU32,
    item: Link<T>,
}

/// Open addressing, at most half full.
pub struct NameTable<T: 'static> {
    slots: Link<List<Slot<T>>>,
    count: Mutex<u32>,
}

impl<T> NameTable<T> {
    pub const fn empty() -> Self {
        NameTable { slots: Link::null(), count: Mutex::new(0) }
    }
}

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        NameTable::empty()
    }
}

#[inline]
fn hash_of(name: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(name);
    hasher.finish() as u32
}

fn place<T>(slots: &[Slot<T>], hash: u32, item: &'static T) {
    let mask = slots.len() - 1;
    let mut index = hash as usize & mask;
    while slots[index].item.get().is_some() {
        index = (index + 1) & mask;
    }
    slots[index].hash.store(hash, Relaxed);
    slots[index].item.set(Some(item));
}

impl<T: Named> NameTable<T> {
    fn slots(&self) -> &'static [Slot<T>] {
        self.slots.get().map_or(&[], |slots| slots.get())
    }

    pub fn get(&self, name: &[u8]) -> Option<&'static T> {
        let (slots, hash) = (self.slots(), hash_of(name));
        let mask = slots.len().checked_sub(1)?;
        let mut index = hash as usize & mask;
        loop {
            let item = slots[index].item.get()?;
            if slots[index].hash.load(Relaxed) == hash && item.name() == name {
                return Some(item);
            }
            index = (index + 1) & mask;
        }
    }

    /// The item of this name, which `make` supplies if there is none. `arena` is the one that holds the table.
    pub fn get_or_insert(&self, arena: &Arena, name: &[u8], make: impl FnOnce() -> &'static T) -> &'static T {
        if let Some(item) = self.get(name) {
            return item;
        }
        let mut count = self.count.lock();
        if let Some(item) = self.get(name) {
            return item;
        }
        *count += 1;
        let old = self.slots();
        if *count as usize * 2 > old.len() {
            let capacity = (old.len() * 4).max(FIRST_CAPACITY);
            let grown = arena.list((0..capacity).map(|_| Slot { hash: AtomicU32::new(0), item: Link::null() }));
            for slot in old {
                slot.item.get().inspect(|&item| place(&grown, slot.hash.load(Relaxed), item));
            }
            self.slots.set(Some(arena.store(grown)));
        }
        let item = make();
        place(self.slots(), hash_of(name), item);
        item
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        self.slots().iter().filter_map(|slot| slot.item.get())
    }
}
