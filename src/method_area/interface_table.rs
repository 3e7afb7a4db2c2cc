//! Interface dispatch. Each class has a hash table from interface methods to the methods that they select, filled as calls
//! miss it, so loading a class costs nothing for its interfaces. Generated code probes it without a lock.
//!
//! ```text
//! mask (in bytes) | count | key, target | key, target | ...      open addressing; a null key ends the probe
//! ```

use std::alloc::Layout;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::{Arena, Class, Link, Method, Usage, short_address};
use crate::memory::Address;

type Entry = [Link<Method>; 2];

#[repr(C)]
pub struct InterfaceTable {
    mask: u32,
    count: AtomicU32,
}

impl InterfaceTable {
    pub const ENTRIES_OFFSET: usize = size_of::<InterfaceTable>();
    pub const ENTRY_SIZE: usize = size_of::<Entry>();

    /// A table is at most half full, so with this many entries no probe runs off its end.
    fn length(capacity: usize) -> usize {
        capacity + capacity / 2
    }

    fn capacity(&self) -> usize {
        self.mask as usize / Self::ENTRY_SIZE + 1
    }

    fn new(arena: &Arena, capacity: usize) -> &'static InterfaceTable {
        let place = arena.allocate(Layout::array::<u64>(1 + Self::length(capacity)).expect("a small size"));
        // SAFETY: fresh, zeroed memory is an empty table once it has its mask.
        unsafe {
            place.write(((capacity - 1) * Self::ENTRY_SIZE) as u32);
            place.as_ref()
        }
    }

    pub(super) fn empty() -> &'static InterfaceTable {
        bromo_arch::kept! { static EMPTY: OnceLock<&InterfaceTable> = OnceLock::new(); }
        EMPTY.get_or_init(|| InterfaceTable::new(Arena::new(true), 1))
    }

    fn entries(&self) -> &[Entry] {
        let start = Address::of(self) + Self::ENTRIES_OFFSET;
        // SAFETY: `new` allocated the entries behind the header.
        unsafe { std::slice::from_raw_parts(start.pointer(), Self::length(self.capacity())) }
    }

    /// The entry that holds `key`, or the free one where it belongs. A probe starts at byte `key's address & mask`.
    fn probe(&self, key: &Method) -> &Entry {
        let entries = self.entries();
        let mut index = (short_address(key) & self.mask) as usize / Self::ENTRY_SIZE;
        while entries[index][0].get().is_some_and(|found| found != key) {
            index += 1;
        }
        &entries[index]
    }

    fn insert(&self, key: &'static Method, target: &'static Method) {
        let [found, selected] = self.probe(key);
        if found.get().is_none() {
            selected.set(Some(target));
            found.set(Some(key));
            self.count.fetch_add(1, Relaxed);
        }
    }
}

impl Class {
    pub fn cached_interface_target(&self, key: &Method) -> Option<&'static Method> {
        let [found, target] = self.interface_table.get()?.probe(key);
        found.get().filter(|&found| found == key).and_then(|_| target.get())
    }

    pub fn cached_interface_methods(&self) -> impl Iterator<Item = &'static Method> {
        self.interface_table.get().into_iter().flat_map(InterfaceTable::entries).filter_map(|[key, _]| key.get())
    }

    /// Records that the interface method `key`, which this class implements, selects `target`.
    pub fn cache_interface_target(&self, key: &'static Method, target: &'static Method) {
        static WRITER: Mutex<()> = Mutex::new(());
        let _writer = WRITER.lock();
        let mut table = self.interface_table.get().expect("every class has a table");
        let full = table.entries();
        if (table.count.load(Relaxed) as usize + 1) * 2 > table.capacity() {
            table = InterfaceTable::new(self.arena.for_usage(Usage::Linked), (table.capacity() * 2).max(8));
            for (key, target) in full.iter().filter_map(|[key, target]| key.get().zip(target.get())) {
                table.insert(key, target);
            }
        }
        table.insert(key, target);
        self.interface_table.set(Some(table));
    }
}
