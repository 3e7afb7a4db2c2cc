//! The old generation as CMS uses it: free lists below the top, and the sweep that makes them from the marks.
//!
//! A sweep starts with empty lists and goes up through the bitmap, so neighbouring gaps join by themselves. What it has not
//! reached holds dead objects whose classes may be gone. Until it ends the generation is therefore walked by its marks, and
//! new objects are marked too.

use std::ops::Range;

use super::free_lists::FreeLists;
use crate::gc::bitmap::Bitmap;
use crate::heap::Space;
use crate::memory::{Address, KB};

/// The least that is swept in one go.
const SWEEP_STEP: usize = 256 * KB;
/// A smaller chunk is a *scrap*. Each costs as much to take as a large one, so a pause takes only so many if it can.
const USEFUL_CHUNK: usize = KB;
const SCRAPS_PER_PAUSE: usize = 32_000;

pub struct SweptSpace {
    space: &'static Space,
    lists: FreeLists,
    unswept: Range<Address>,
    /// What is left of the bytes that were free before the sweep. It will find them again.
    known_free: usize,
    scraps_taken: usize,
    /// What the minor collection in progress has promoted into.
    lent: Vec<Range<Address>>,
}

impl SweptSpace {
    /// The space has no gaps.
    pub fn new(space: &'static Space) -> SweptSpace {
        SweptSpace {
            space,
            lists: FreeLists::default(),
            unswept: Range::default(),
            known_free: 0,
            scraps_taken: 0,
            lent: Vec::new(),
        }
    }

    pub fn used(&self) -> usize {
        self.space.used() - self.lists.bytes().max(if self.is_sweeping() { self.known_free } else { 0 })
    }

    pub fn is_sweeping(&self) -> bool {
        !self.unswept.is_empty()
    }

    pub fn start_sweep(&mut self) {
        self.known_free = std::mem::take(&mut self.lists).bytes();
        self.unswept = self.space.objects();
    }

    /// Sweeps a little, and returns whether there was anything to sweep.
    pub fn sweep(&mut self, live: &Bitmap) -> bool {
        let (was_sweeping, end) = (self.is_sweeping(), self.unswept.end);
        let stop = end.min(self.unswept.start + SWEEP_STEP);
        while self.unswept.start < stop {
            let start = live.find(self.unswept.start..stop, false);
            self.unswept.start = live.find(start..end, true);
            match start..self.unswept.start {
                gap if gap.is_empty() => {}
                gap if gap.end == self.space.top() => self.space.set_top(gap.start),
                gap => self.lists.add(gap),
            }
        }
        was_sweeping
    }

    /// After a minor collection. Returns the runs of objects that it promoted.
    pub fn end_pause(&mut self) -> Vec<Range<Address>> {
        self.scraps_taken = 0;
        std::mem::take(&mut self.lent).into_iter().filter(|run| !run.is_empty()).collect()
    }

    /// As [`SweptSpace::take`], for promotion.
    pub fn lend(&mut self, live: &Bitmap, least: usize, most: usize) -> Option<Range<Address>> {
        self.take(live, least, most, self.space.limit()).inspect(|taken| self.lent.push(taken.clone()))
    }

    /// Takes memory from the lists, or else from the top, or else from what the sweep has still to find. It is not zeroed.
    pub fn take(&mut self, live: &Bitmap, least: usize, most: usize, limit: Address) -> Option<Range<Address>> {
        let taken = loop {
            let taken = self.take_listed(USEFUL_CHUNK.clamp(least, most), most).or_else(|| {
                self.scraps_taken += 1;
                (self.scraps_taken <= SCRAPS_PER_PAUSE).then(|| self.take_listed(least, most))?
            });
            let taken = taken.or_else(|| self.space.lend(least, most, limit)).or_else(|| self.take_listed(least, most));
            if taken.is_some() || !self.sweep(live) {
                break taken?;
            }
        };
        if self.is_sweeping() {
            live.set_range(taken.start, taken.end - taken.start);
        }
        Some(taken)
    }

    fn take_listed(&mut self, least: usize, most: usize) -> Option<Range<Address>> {
        let taken = self.lists.take(least, most)?;
        self.known_free = self.known_free.saturating_sub(taken.end - taken.start);
        Some(taken)
    }

    pub fn give_back(&mut self, unused: Range<Address>) {
        let is_its = |run: &&mut Range<Address>| run.end == unused.end && run.start <= unused.start;
        self.lent.iter_mut().rev().find(is_its).expect("it is the end of something lent").end = unused.start;
        if !self.space.take_back(&unused) {
            self.lists.add(unused);
        }
    }
}
