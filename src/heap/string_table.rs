//! The string table: the canonical `java.lang.String` for each text, held weakly.
//!
//! Young strings have a table of their own, so a minor collection's work does not grow with the number of old ones.
//! Nobody reaches a safepoint while holding the lock.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::layout::{compress, expand};
use super::{Mutator, Object, generations};
use crate::memory::Address;
use crate::method_area::FrozenTable;

/// Where `java.lang.String` keeps its text.
#[derive(Clone, Copy)]
pub struct StringFields {
    pub value: usize,
    pub coder: usize,
}

bromo_arch::kept! { static FIELDS: OnceLock<StringFields> = OnceLock::new(); }
bromo_arch::kept! { static IN_IMAGE: FrozenTable<Entry> = FrozenTable::empty(); }
static TABLES: Mutex<Tables> = Mutex::new(Tables { young: HashTable::new(), old: HashTable::new() });

struct Tables {
    young: HashTable<Entry>,
    old: HashTable<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    string: u32,
}

/// Must be called before any string is interned.
pub fn set_fields(fields: StringFields) {
    FIELDS.get_or_init(|| fields);
}

/// The canonical string whose `value` array holds these bytes and whose `coder` is this, if there is one.
pub fn find<'a>(_running: &'a Mutator, value: &[u8], coder: u8) -> Option<Object<'a>> {
    TABLES.lock().find(hash_of(value), (value, coder))
}

/// The canonical string with the text of `string`, which becomes that string if there is none.
pub fn intern(string: Object<'_>) -> Object<'_> {
    let text = text_of(string);
    let hash = hash_of(text.0);
    let mut tables = TABLES.lock();
    tables.find(hash, text).unwrap_or_else(|| {
        let is_young = generations().is_young(string.address());
        let table = if is_young { &mut tables.young } else { &mut tables.old };
        insert(table, Entry { hash, string: compress(string.address()) });
        string
    })
}

/// Updates the young strings, or all of them. `survivor` gives a string's new address, or null if it died.
pub fn sweep(only_young: bool, mut survivor: impl FnMut(Address) -> Address) {
    let Tables { young, old } = &mut *TABLES.lock();
    let mut update = |entry: &mut Entry| {
        entry.string = compress(survivor(expand(entry.string)));
        entry.string != 0
    };
    if !only_young {
        old.retain(&mut update);
        old.shrink_to(2 * old.len(), |entry| spread(entry.hash));
    }
    young.retain(|entry| {
        let is_alive = update(entry);
        let is_young = generations().is_young(expand(entry.string));
        if is_alive && !is_young {
            insert(old, *entry);
        }
        is_young
    });
    young.shrink_to(2 * young.len(), |entry| spread(entry.hash));
}

/// Declares the old strings to be those of the boot image.
pub fn freeze() {
    IN_IMAGE.fill(&Vec::from_iter(TABLES.lock().old.drain()), |entry| entry.hash as usize);
}

impl Tables {
    fn find<'a>(&self, hash: u32, text: (&[u8], u8)) -> Option<Object<'a>> {
        // SAFETY: collections keep the entries current, and both callers are running for all of `'a`.
        let string = |entry: &Entry| unsafe { Object::at(expand(entry.string)) };
        let matches = |entry: &Entry| entry.hash == hash && string(entry).is_some_and(|found| text_of(found) == text);
        let in_heap = || [&self.old, &self.young].into_iter().find_map(|table| table.find(spread(hash), matches));
        IN_IMAGE.find(hash as usize, |entry| matches(entry)).or_else(in_heap).and_then(string)
    }
}

fn insert(table: &mut HashTable<Entry>, entry: Entry) {
    table.insert_unique(spread(entry.hash), entry, |entry| spread(entry.hash));
}

fn text_of(string: Object<'_>) -> (&[u8], u8) {
    let fields = FIELDS.get().expect("boot describes strings before it interns one");
    let value: &[Cell<u8>] = string.reference(fields.value).map_or(&[], Object::elements);
    // SAFETY: a string's bytes never change.
    (unsafe { std::slice::from_raw_parts(value.as_ptr().cast(), value.len()) }, string.get(fields.coder))
}

fn hash_of(value: &[u8]) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

/// The table takes its bucket from the low bits of a hash and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
