//! The free chunks of the old generation, listed by size. Each is a filler, so the generation can always be walked.
//!
//! Memory is cut from the *end* of a chunk, so what remains keeps its entries in the table of object starts.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::gc::filler;
use crate::heap::layout::{compress, expand};
use crate::memory::{Address, KB};

/// A smaller gap is not listed. It joins a chunk when a neighbour dies.
const SMALLEST_CHUNK: usize = 32;
/// A worker that can use more than one object's worth gets a chunk of at least this size, while there are any.
const USEFUL_CHUNK: usize = KB;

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
        let smallest_from = |size: usize| self.by_size.range(size..).next().map(|(&size, _)| size);
        let size = smallest_from(USEFUL_CHUNK.clamp(least, most)).or_else(|| smallest_from(least))?;
        let starts = self.by_size.get_mut(&size)?;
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
