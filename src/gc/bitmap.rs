//! A bitmap with one bit for each 8-byte word of the heap, so one `u64` for each *block* of 512 bytes.

use std::ops::Range;

use crate::heap::Generations;
use crate::heap::layout::OBJECT_ALIGNMENT;
use crate::memory::{Address, MapError, Table};

const BITS: usize = u64::BITS as usize;
pub const BLOCK_SIZE: usize = BITS * OBJECT_ALIGNMENT;

pub struct Bitmap {
    start: Address,
    blocks: Table<u64>,
}

impl Bitmap {
    pub fn new(heap: &Generations) -> Result<Bitmap, MapError> {
        let extent = heap.extent();
        let blocks = Table::new("mark bitmap", (extent.end - extent.start) / BLOCK_SIZE)?;
        Ok(Bitmap { start: extent.start, blocks })
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    /// The block of an address, and its bit there.
    #[inline]
    pub fn locate(&self, address: Address) -> (usize, usize) {
        let word = (address - self.start) / OBJECT_ALIGNMENT;
        (word / BITS, word % BITS)
    }

    /// The blocks that a range touches.
    pub fn blocks_of(&self, range: &Range<Address>) -> Range<usize> {
        self.locate(range.start).0..(range.end - self.start).div_ceil(BLOCK_SIZE)
    }

    #[inline]
    pub fn block(&self, index: usize) -> u64 {
        self.blocks[index]
    }

    #[inline]
    pub fn get(&self, address: Address) -> bool {
        let (block, bit) = self.locate(address);
        self.blocks[block] >> bit & 1 != 0
    }

    /// Sets a bit, and returns whether it was clear.
    #[inline]
    pub fn set(&mut self, address: Address) -> bool {
        let (block, bit) = self.locate(address);
        let before = self.blocks[block];
        self.blocks[block] = before | 1 << bit;
        before >> bit & 1 == 0
    }

    /// Sets the bits of `size` bytes, which are at least one word.
    #[inline]
    pub fn set_range(&mut self, start: Address, size: usize) {
        let ((first, low), (last, high)) = (self.locate(start), self.locate(start + (size - OBJECT_ALIGNMENT)));
        let (from_low, to_high) = (u64::MAX << low, u64::MAX >> (BITS - 1 - high));
        if first == last {
            self.blocks[first] |= from_low & to_high;
        } else {
            self.blocks[first] |= from_low;
            self.blocks[first + 1..last].fill(u64::MAX);
            self.blocks[last] |= to_high;
        }
    }

    /// The first address in `range` whose bit is `wanted`, or the range's end.
    #[inline]
    pub fn find(&self, range: Range<Address>, wanted: bool) -> Address {
        let flip = if wanted { 0 } else { u64::MAX };
        let mut address = range.start;
        while address < range.end {
            let (block, bit) = self.locate(address);
            match (self.blocks[block] ^ flip) >> bit {
                0 => address = address + (BITS - bit) * OBJECT_ALIGNMENT,
                bits => return range.end.min(address + bits.trailing_zeros() as usize * OBJECT_ALIGNMENT),
            }
        }
        range.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_found_as_they_were_set() {
        let (start, end) = (Address(0x1000), Address(0x1000 + 4 * BLOCK_SIZE));
        for offset in (0..BLOCK_SIZE).step_by(56) {
            for size in (8..3 * BLOCK_SIZE).step_by(8) {
                let mut bitmap = Bitmap { start, blocks: Table::new("test", 4).unwrap() };
                bitmap.set_range(start + offset, size);
                assert_eq!(bitmap.find(start..end, true), start + offset);
                assert_eq!(bitmap.find(start + offset..end, false), start + offset + size);
                assert_eq!(bitmap.find(start + offset + size..end, true), end);
            }
        }
    }
}
