//! The heap's spaces, each with room to grow to its largest size:
//!
//! ```text
//! HEAP.start
//!   | image, 256 MB | old generation | Eden | survivor | survivor |
//! ```
//!
//! The young generation lies highest, so one comparison tells a young reference from an old one and from null.
//!
//! Under G1 the young spaces are empty, and the old one is the whole heap, divided into [`Regions`].

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::huge_pages::HUGE_PAGE_SIZE;
use super::image_space;
use super::object_starts::ObjectStarts;
use super::regions::Regions;
use super::sizes::Sizes;
use super::space::Space;
use crate::memory::{self, Address, CARD_TABLE, HEAP, MapError};

/// Each of the four spaces may lose up to a huge page to alignment.
pub const MAX_HEAP_SIZE: usize = HEAP.end - HEAP.start - image_space::CAPACITY - 4 * HUGE_PAGE_SIZE;

static GENERATIONS: OnceLock<Generations> = OnceLock::new();

pub struct Generations {
    pub sizes: Sizes,
    pub old: Space,
    pub old_starts: ObjectStarts,
    pub eden: Space,
    survivors: [Space; 2],
    /// Which survivor space holds the survivors.
    occupied: AtomicUsize,
    pub regions: Option<Regions>,
}

/// The heap of this process.
#[inline]
pub fn generations() -> &'static Generations {
    GENERATIONS.get().expect("the heap is reserved at start")
}

impl Generations {
    /// Reserves the heap and its card table. The spaces have no capacity yet. A process that `builds_image` has its old
    /// generation where the image is to lie.
    pub fn reserve(sizes: Sizes, builds_image: bool) -> Result<&'static Generations, MapError> {
        let survivor = sizes.survivor(sizes.young.max);
        let capacities = [sizes.old.max, sizes.eden(sizes.young.max), survivor, survivor];
        let extent = |capacity: usize| capacity.next_multiple_of(HUGE_PAGE_SIZE);
        memory::reserve_at("card table", CARD_TABLE.start, CARD_TABLE.len())?;
        let image = if builds_image { 0 } else { image_space::CAPACITY };
        let size = image + capacities.map(extent).iter().sum::<usize>();
        let mut next = memory::reserve_at("object heap", HEAP.start, size)? + image;
        let [old, eden, first, second] = capacities.map(|capacity| {
            next = next + extent(capacity);
            Space::new(next - extent(capacity), capacity)
        });
        let old_starts = ObjectStarts::new(&old)?;
        let regions = sizes.region.map(|size| Regions::new(old.start()..old.limit(), size)).transpose()?;
        let occupied = AtomicUsize::new(0);
        Ok(GENERATIONS.get_or_init(|| Generations {
            sizes,
            old,
            old_starts,
            eden,
            survivors: [first, second],
            occupied,
            regions,
        }))
    }

    /// Every space, in the order of their addresses.
    pub fn spaces(&self) -> [&Space; 4] {
        [&self.old, &self.eden, &self.survivors[0], &self.survivors[1]]
    }

    /// The whole huge pages that the spaces lie in.
    pub fn extent(&self) -> Range<Address> {
        let last = &self.survivors[1];
        self.old.start()..last.start() + last.max_capacity().next_multiple_of(HUGE_PAGE_SIZE)
    }

    #[inline]
    pub fn is_young(&self, object: Address) -> bool {
        self.regions.as_ref().map_or(object >= self.eden.start(), |regions| regions.role_at(object).is_young())
    }

    /// The object that covers the first byte of the card of `address`, in the old generation or the image.
    #[inline]
    pub fn covering(&self, address: Address) -> Address {
        if address < self.old.start() { image_space::covering(address) } else { self.old_starts.covering(address) }
    }

    /// The survivor space that holds the survivors of the last minor collection.
    pub fn survivor_from(&self) -> &Space {
        &self.survivors[self.occupied.load(Relaxed)]
    }

    /// The other survivor space. It is empty, unless the heap is so full that objects fit nowhere else.
    pub fn survivor_to(&self) -> &Space {
        &self.survivors[1 - self.occupied.load(Relaxed)]
    }

    pub fn swap_survivors(&self) {
        self.occupied.fetch_xor(1, Relaxed);
    }
}
