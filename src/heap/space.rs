//! A space: a range of addresses that is filled from the bottom by moving a pointer.
//!
//! ```text
//! start          top           written        end              limit
//!   | objects    | stale bytes | zero pages   | room to grow   |
//! ```
//!
//! Memory that was never written is known to be zero, so allocation does not clear it a second time.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::huge_pages::{self, HUGE_PAGE_SIZE};
use crate::memory::{self, Address, PAGE_SIZE};

/// Aligned so that threads that allocate in one space do not slow the readers of another.
#[repr(align(64))]
pub struct Space {
    start: Address,
    limit: Address,
    top: AtomicUsize,
    end: AtomicUsize,
    /// The highest `top` that was ever lowered. Memory above both this and `top` is zero.
    written: AtomicUsize,
}

impl Space {
    /// An empty space without capacity, in fresh reserved memory.
    pub(super) fn new(start: Address, max_capacity: usize) -> Space {
        // A short run should not pay for a whole huge page in each space.
        let huge = max_capacity.saturating_sub(HUGE_PAGE_SIZE);
        memory::prefer_huge_pages(start + HUGE_PAGE_SIZE, huge);
        let [top, end, written] = [start.0; 3].map(AtomicUsize::new);
        Space { start, limit: start + max_capacity, top, end, written }
    }

    #[inline]
    pub fn start(&self) -> Address {
        self.start
    }

    #[inline]
    pub fn top(&self) -> Address {
        Address(self.top.load(Relaxed))
    }

    #[inline]
    pub fn end(&self) -> Address {
        Address(self.end.load(Relaxed))
    }

    /// Where the space ends at its largest.
    pub fn limit(&self) -> Address {
        self.limit
    }

    pub fn objects(&self) -> Range<Address> {
        self.start..self.top()
    }

    pub fn used(&self) -> usize {
        self.top() - self.start
    }

    /// How much has ever been in use, and was not released since.
    pub fn touched(&self) -> usize {
        self.used().max(self.written.load(Relaxed) - self.start.0)
    }

    pub fn capacity(&self) -> usize {
        self.end() - self.start
    }

    pub fn max_capacity(&self) -> usize {
        self.limit - self.start
    }

    /// Takes at least `least` and at most `most` zeroed bytes.
    #[inline]
    pub fn allocate(&self, least: usize, most: usize) -> Option<Range<Address>> {
        let Range { start: Address(start), end: Address(stop) } = self.lend(least, most, self.end())?;
        let stale = stop.min(self.written.load(Relaxed)).saturating_sub(start);
        // SAFETY: the range was just taken for this thread.
        unsafe { Address(start).pointer::<u8>().write_bytes(0, stale) };
        let fresh_page = (start + stale).next_multiple_of(HUGE_PAGE_SIZE);
        if fresh_page < stop {
            // SAFETY: it is this thread's, and was never written.
            unsafe { huge_pages::sample(Address(fresh_page)) };
        }
        Some(Address(start)..Address(stop))
    }

    /// As [`Space::allocate`], from the memory below `end`, and without zeroing it.
    #[inline]
    pub fn lend(&self, least: usize, most: usize, end: Address) -> Option<Range<Address>> {
        let take = |top: usize| (top + least <= end.0).then(|| end.0.min(top + most));
        let start = Address(self.top.fetch_update(Relaxed, Relaxed, take).ok()?);
        Some(start..end.min(start + most))
    }

    /// Takes back lent memory that was not written, if it lies at the top.
    pub fn take_back(&self, unused: &Range<Address>) -> bool {
        self.top.compare_exchange(unused.end.0, unused.start.0, Relaxed, Relaxed).is_ok()
    }

    /// Samples the next huge page of a space that the collector is about to add to. The world must be stopped.
    pub fn sample_next_page(&self) {
        let page = Address(self.top().0.next_multiple_of(HUGE_PAGE_SIZE));
        if self.used() > HUGE_PAGE_SIZE && page < self.limit && page.0 >= self.written.load(Relaxed) {
            // SAFETY: it lies in this space, above all that was ever written.
            unsafe { huge_pages::sample(page) };
        }
    }

    /// For the collector, which has filled the space up to `top` or emptied it down to there.
    pub fn set_top(&self, top: Address) {
        debug_assert!((self.start..=self.limit).contains(&top));
        self.written.fetch_max(self.top.swap(top.0, Relaxed), Relaxed);
        self.end.fetch_max(top.0, Relaxed);
    }

    /// Overwrites the objects, which are dead, so that a stale reference to one fails at once.
    pub fn poison(&self) {
        // SAFETY: the memory below `top` is this space's.
        unsafe { self.start.pointer::<u8>().write_bytes(0xDE, self.used()) }
    }

    /// Sets the capacity, as near to `capacity` as the contents and the limit allow. The world must be stopped.
    pub fn resize(&self, capacity: usize) {
        self.end.store(self.start.0 + capacity.clamp(self.used(), self.max_capacity()), Relaxed);
    }

    /// Returns the free memory past the first `kept` bytes to the system. The world must be stopped.
    pub fn release_beyond(&self, kept: usize) {
        let from = (self.start.0 + kept.max(self.used())).next_multiple_of(PAGE_SIZE);
        let written = self.written.fetch_min(from, Relaxed);
        if written > from {
            // SAFETY: no object lies above `top`, and the next space starts on a huge page.
            unsafe { memory::release_pages(Address(from), written.next_multiple_of(HUGE_PAGE_SIZE) - from) };
        }
    }
}
