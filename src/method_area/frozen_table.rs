//! Hash tables that are filled once and then only read: the form in which a boot image holds the VM's growing tables.

use super::{Arena, Link, List};

/// Open addressing, at most half full. It is empty until it is filled.
pub struct FrozenTable<T: 'static>(Link<List<Option<T>>>);

impl<T: Copy> FrozenTable<T> {
    pub const fn empty() -> FrozenTable<T> {
        FrozenTable(Link::null())
    }

    pub fn fill(&self, items: &[T], hash: impl Fn(&T) -> usize) {
        let mut slots = vec![None; (items.len() * 2).next_power_of_two()];
        let mask = slots.len() - 1;
        for item in items {
            let mut index = hash(item) & mask;
            while slots[index].is_some() {
                index = (index + 1) & mask;
            }
            slots[index] = Some(*item);
        }
        self.0.set(Some(Arena::permanent_list(slots)));
    }

    #[inline]
    pub fn find(&self, hash: usize, matches: impl FnMut(&&T) -> bool) -> Option<&'static T> {
        let slots = self.0.get()?.get();
        (hash..).map_while(|index| slots[index & (slots.len() - 1)].as_ref()).find(matches)
    }
}
