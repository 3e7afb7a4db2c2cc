//! The free chunks of the old generation, listed by size. Each is a filler, so the generation can always be walked.
//!
//! Memory is cut from the *end* of a chunk, so what remains keeps its entries in the table of object starts.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::gc::filler;
use crate::heap::layout::{compress, expand};
use crate::memory::Address;

/// A smaller gap is not listed. It joins a chunk when a neighbour dies.
const SMALLEST_CHUNK: usize = 32;

#[derive(Default)]
pub struct FreeLists {
    /// The starts of the chunks of each size. No list is empty.
    by_size: BTreeMap<usize, Vec<u32>>,
    bytes: usize,
}

impl FreeLists {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds a gap that holds nothing live.
    pub fn add(&mut self, gap: Range<Address>) {
        filler::fill_old(gap.clone());
        self.list(gap);
    }

    /// Takes at least and at most so many bytes from the chunk that fits best. They are not zeroed.
    pub fn take(&mut self, least: usize, most: usize) -> Option<Range<Address>> {
        let (&size, starts) = self.by_size.range_mut(least..).next()?;
        let start = expand(starts.pop()?);
        if starts.is_empty() {
            self.by_size.remove(&size);
        }
        self.bytes -= size;
        let cut = start + size.saturating_sub(most);
        if cut > start {
            filler::fill(start..cut);
            self.list(start..cut);
        }
        Some(cut..start + size)
    }

    fn list(&mut self, chunk: Range<Address>) {
        let size = chunk.end - chunk.start;
        if size >= SMALLEST_CHUNK {
            self.by_size.entry(size).or_default().push(compress(chunk.start));
            self.bytes += size;
        }
    }
}
