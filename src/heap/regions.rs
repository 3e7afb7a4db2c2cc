//! The heap as G1 sees it: regions of one size, each free or in one role, and filled from its bottom.
//!
//! ```text
//! | Old | Eden | Old | Humongous | Tail | Survivor | Eden | Free | Old | Free ...
//! ```
//!
//! An object lies within one region, unless it is *humongous*: larger than half of one. Then it has a run of regions to
//! itself. The lowest free region is always taken first, so a heap touches no more memory than it has needed at once.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize};

use parking_lot::Mutex;

use super::card_table;
use super::huge_pages::{self, HUGE_PAGE_SIZE};
use crate::events::RegionCounts;
use crate::memory::{self, Address, MapError, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Role {
    /// Also the role of null and of the image.
    Free,
    Eden,
    Survivor,
    /// The first region of a humongous object that a young collection may still free.
    YoungHumongous,
    /// One of its further regions.
    YoungTail,
    Old,
    Humongous,
    Tail,
}

impl Role {
    const ALL: [Role; 8] = {
        use Role::*;
        [Free, Eden, Survivor, YoungHumongous, YoungTail, Old, Humongous, Tail]
    };

    #[inline]
    pub fn is_young(self) -> bool {
        matches!(self, Role::Eden | Role::Survivor | Role::YoungHumongous | Role::YoungTail)
    }

    #[inline]
    pub fn is_old(self) -> bool {
        matches!(self, Role::Old | Role::Humongous | Role::Tail)
    }

    pub fn is_humongous(self) -> bool {
        matches!(self, Role::YoungHumongous | Role::YoungTail | Role::Humongous | Role::Tail)
    }
}

/// A region's number is its address divided by the size of regions, so tables by region cover null and the image too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(pub usize);

pub struct Regions {
    shift: u32,
    numbers: Range<usize>,
    roles: Table<AtomicU8>,
    used: Table<AtomicU32>,
    /// Whether a region may hold stale bytes above its top. If not, they are zero.
    is_stale: Table<AtomicBool>,
    counts: [AtomicUsize; Role::ALL.len()],
    /// No region from this one on has been taken.
    frontier: AtomicUsize,
    /// The system has been asked for the memory of the regions below this one.
    prepared: AtomicUsize,
    /// No region below this one is free. Whoever takes or frees a region holds the lock.
    lowest_free: Mutex<usize>,
}

impl Regions {
    /// Divides fresh memory, whose ends are multiples of `size`, a power of two.
    pub(super) fn new(extent: Range<Address>, size: usize) -> Result<Regions, MapError> {
        let numbers = extent.start.0 / size..extent.end.0 / size;
        Ok(Regions {
            shift: size.ilog2(),
            roles: Table::new("region table", numbers.end)?,
            used: Table::new("region table", numbers.end)?,
            is_stale: Table::new("region table", numbers.end)?,
            counts: Role::ALL.map(|role| AtomicUsize::new(if role == Role::Free { numbers.len() } else { 0 })),
            frontier: AtomicUsize::new(numbers.start),
            prepared: AtomicUsize::new(numbers.start),
            lowest_free: Mutex::new(numbers.start),
            numbers,
        })
    }

    /// The size of each region.
    #[inline]
    pub fn size(&self) -> usize {
        1 << self.shift
    }

    /// The length of a table that has an entry for each region's number.
    pub fn table_length(&self) -> usize {
        self.numbers.end
    }

    #[inline]
    pub fn is_humongous(&self, object_size: usize) -> bool {
        object_size > self.size() / 2
    }

    #[inline]
    pub fn containing(&self, address: Address) -> Region {
        Region(address.0 >> self.shift)
    }

    #[inline]
    pub fn bottom(&self, region: Region) -> Address {
        Address(region.0 << self.shift)
    }

    #[inline]
    pub fn role(&self, region: Region) -> Role {
        Role::ALL[self.roles[region.0].load(Relaxed) as usize % Role::ALL.len()]
    }

    #[inline]
    pub fn role_at(&self, address: Address) -> Role {
        self.role(self.containing(address))
    }

    pub fn used(&self, region: Region) -> usize {
        self.used[region.0].load(Relaxed) as usize
    }

    /// The filled part of the region.
    pub fn objects(&self, region: Region) -> Range<Address> {
        self.bottom(region)..self.bottom(region) + self.used(region)
    }

    /// How many regions have a role that `picks` accepts.
    pub fn count(&self, picks: impl Fn(Role) -> bool) -> usize {
        Role::ALL.into_iter().filter(|&role| picks(role)).map(|role| self.counts[role as usize].load(Relaxed)).sum()
    }

    pub fn counts(&self) -> RegionCounts {
        let [eden, survivor, old] = [Role::Eden, Role::Survivor, Role::Old].map(|role| self.count(|it| it == role));
        RegionCounts { eden, survivor, old, humongous: self.count(Role::is_humongous) }
    }

    /// The regions in use whose role `picks` accepts, from the lowest.
    pub fn having(&self, picks: impl Fn(Role) -> bool) -> impl Iterator<Item = Region> {
        let is_picked = move |role| role != Role::Free && picks(role);
        (self.numbers.start..self.frontier.load(Relaxed)).map(Region).filter(move |&it| is_picked(self.role(it)))
    }

    /// The region, and those that its humongous object goes on into.
    pub fn with_tail(&self, first: Region) -> impl Iterator<Item = Region> {
        let is_tail = |&region: &Region| matches!(self.role(region), Role::YoungTail | Role::Tail);
        std::iter::once(first).chain((first.0 + 1..self.numbers.end).map(Region).take_while(is_tail))
    }

    /// Gives the lowest free region a role. Unless it becomes Eden or a survivor, its cards are clean.
    pub fn take(&self, role: Role) -> Option<Region> {
        self.take_run(1, |_| role)
    }

    /// Takes zeroed regions for a young humongous object.
    pub fn take_humongous(&self, size: usize) -> Option<Address> {
        let role = |index| if index == 0 { Role::YoungHumongous } else { Role::YoungTail };
        let object = self.bottom(self.take_run(size.div_ceil(self.size()), role)?);
        for offset in (0..size).step_by(self.size()) {
            let part = self.size().min(size - offset);
            self.allocate_zeroed(self.containing(object + offset), part, part);
        }
        Some(object)
    }

    /// Whether so many free regions lie side by side.
    pub fn has_free_run(&self, length: usize) -> bool {
        self.find_free_run(*self.lowest_free.lock(), length).is_some()
    }

    fn find_free_run(&self, from: usize, length: usize) -> Option<usize> {
        let mut run = 0;
        let last = (from..self.numbers.end).find(|&number| {
            run = if self.role(Region(number)) == Role::Free { run + 1 } else { 0 };
            run == length
        });
        Some(last? + 1 - length)
    }

    fn take_run(&self, length: usize, role: impl Fn(usize) -> Role) -> Option<Region> {
        let mut lowest_free = self.lowest_free.lock();
        *lowest_free = self.find_free_run(*lowest_free, 1)?;
        let first = self.find_free_run(*lowest_free, length)?;
        for number in first..first + length {
            let (region, role) = (Region(number), role(number - first));
            self.set_role(region, role);
            if !matches!(role, Role::Eden | Role::Survivor) {
                self.clean_cards(region);
            }
        }
        let bottom = self.bottom(Region(first));
        if first > self.numbers.start && bottom.0.is_multiple_of(HUGE_PAGE_SIZE) && !self.is_stale[first].load(Relaxed)
        {
            // SAFETY: the region was never written, and no other thread knows of it yet.
            unsafe { huge_pages::sample(bottom) };
        }
        Some(Region(first))
    }

    /// Takes at least `least` and at most `most` bytes from the region's top.
    #[inline]
    pub fn allocate(&self, region: Region, least: usize, most: usize) -> Option<Range<Address>> {
        let grown = |used: u32| self.size().min(used as usize + most);
        let take = |used: u32| (used as usize + least <= self.size()).then(|| grown(used) as u32);
        let used = self.used[region.0].fetch_update(Relaxed, Relaxed, take).ok()?;
        Some(self.bottom(region) + used as usize..self.bottom(region) + grown(used))
    }

    /// As [`Regions::allocate`], for a region from which nothing has been given back.
    #[inline]
    pub fn allocate_zeroed(&self, region: Region, least: usize, most: usize) -> Option<Range<Address>> {
        let piece = self.allocate(region, least, most)?;
        if self.is_stale[region.0].load(Relaxed) {
            // SAFETY: the piece was just taken for this thread.
            unsafe { piece.start.pointer::<u8>().write_bytes(0, piece.end - piece.start) };
        }
        Some(piece)
    }

    /// Undoes the allocation of a piece that is not empty, if that is still the last in its region.
    pub fn give_back(&self, piece: &Range<Address>) -> bool {
        let region = self.containing(piece.start);
        let [start, end] = [piece.start, piece.end].map(|address| (address - self.bottom(region)) as u32);
        self.used[region.0].compare_exchange(end, start, Relaxed, Relaxed).is_ok()
    }

    /// For the collector, which has changed what the region holds.
    pub fn reassign(&self, region: Region, role: Role, used: usize) {
        self.set_role(region, role);
        self.used[region.0].store(used as u32, Relaxed);
    }

    /// Makes the regions from this bottom on those of an old humongous object.
    pub fn hold_humongous(&self, object: Address, size: usize) {
        for offset in (0..size).step_by(self.size()) {
            let role = if offset == 0 { Role::Humongous } else { Role::Tail };
            self.reassign(self.containing(object + offset), role, self.size().min(size - offset));
        }
    }

    /// Overwrites the objects, which are dead, so that a stale reference to one fails at once.
    pub fn poison(&self, region: Region) {
        // SAFETY: the memory below the top is this region's.
        unsafe { self.bottom(region).pointer::<u8>().write_bytes(0xDE, self.used(region)) }
    }

    pub fn free(&self, region: Region) {
        let mut lowest_free = self.lowest_free.lock();
        *lowest_free = region.0.min(*lowest_free);
        self.is_stale[region.0].store(true, Relaxed);
        self.reassign(region, Role::Free, 0);
    }

    /// The world must be stopped, or the region unknown to other threads.
    pub fn clean_cards(&self, region: Region) {
        card_table::clean_exactly(self.bottom(region)..self.bottom(region) + self.size());
    }

    /// Has the system supply fresh regions, as far as they are needed for `size` bytes beside the old ones and the survivors.
    pub fn prepare(&self, size: usize) {
        let needed = self.count(|role| !matches!(role, Role::Free | Role::Eden)) + size.div_ceil(self.size());
        let end = self.numbers.end.min(self.numbers.start + needed);
        for number in self.prepared.fetch_max(end, Relaxed).max(self.frontier.load(Relaxed))..end {
            memory::populate(self.bottom(Region(number)), self.size());
        }
    }

    /// Returns the memory of the highest stale free region past the first `kept` bytes to the system, if there is one.
    pub fn release_one_beyond(&self, kept: usize) -> bool {
        let _no_one_takes_it = self.lowest_free.lock();
        let mut beyond = (self.numbers.start + kept.div_ceil(self.size())..self.frontier.load(Relaxed)).map(Region);
        let found = beyond.rfind(|&it| self.role(it) == Role::Free && self.is_stale[it.0].swap(false, Relaxed));
        // SAFETY: a free region holds nothing.
        found.inspect(|&region| unsafe { memory::release_pages(self.bottom(region), self.size()) }).is_some()
    }

    fn set_role(&self, region: Region, role: Role) {
        self.counts[self.role(region) as usize].fetch_sub(1, Relaxed);
        self.counts[role as usize].fetch_add(1, Relaxed);
        self.roles[region.0].store(role as u8, Relaxed);
        self.frontier.fetch_max(region.0 + 1, Relaxed);
    }
}
