//! A bitmap with one bit for each 8-byte word of the heap, so one `u64` for each *block* of 512 bytes.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::heap::layout::OBJECT_ALIGNMENT;
use crate::memory::{self, Address, MapError, PAGE_SIZE, Table};

const BITS: usize = u64::BITS as usize;
pub const BLOCK_SIZE: usize = BITS * OBJECT_ALIGNMENT;

pub struct Bitmap {
    start: Address,
    blocks: Table<AtomicU64>,
}

impl Bitmap {
    pub fn new(extent: Range<Address>) -> Result<Bitmap, MapError> {
        let blocks = Table::new("mark bitmap", (extent.end - extent.start) / BLOCK_SIZE)?;
        Ok(Bitmap { start: extent.start, blocks })
    }

    /// Clears every bit, and returns the memory to the system.
    pub fn clear(&self) {
        // SAFETY: the table is a private mapping of atomics, which may become zero at any time.
        unsafe { memory::release_pages(Address::of(self.blocks.as_ptr()), size_of_val(&*self.blocks)) }
    }

    /// Gets the memory for a range that is about to be marked. A page that was read before it is written would cost two
    /// faults, and an interrupt of every core that runs the process.
    pub fn prepare(&self, range: Range<Address>) {
        let blocks = self.blocks_of(&range);
        let blocks = &self.blocks[blocks.start - blocks.start % (PAGE_SIZE / size_of::<u64>())..blocks.end];
        memory::populate(Address::of(blocks.as_ptr()), size_of_val(blocks));
    }

    /// The block of an address, and its bit there.
    #[inline]
    pub fn locate(&self, address: Address) -> (usize, usize) {
        let word = (address - self.start) / OBJECT_ALIGNMENT;
        (word / BITS, word % BITS)
    }

    /// Where the bit of an address lies, for fetching it ahead. An address below the heap gives the first.
    #[inline]
    pub fn place_of(&self, address: Address) -> Address {
        Address::of(self.blocks.as_ptr().wrapping_add(self.locate(address.max(self.start)).0))
    }

    /// The blocks that a range touches.
    pub fn blocks_of(&self, range: &Range<Address>) -> Range<usize> {
        self.locate(range.start).0..(range.end - self.start).div_ceil(BLOCK_SIZE)
    }

    #[inline]
    pub fn block(&self, index: usize) -> u64 {
        self.blocks[index].load(Relaxed)
    }

    #[inline]
    pub fn get(&self, address: Address) -> bool {
        let (block, bit) = self.locate(address);
        self.block(block) >> bit & 1 != 0
    }

    /// The block of an address, and how many bits are set below it there.
    #[inline]
    pub fn rank_in_block(&self, address: Address) -> (usize, u32) {
        let (block, bit) = self.locate(address);
        (block, (self.block(block) & !(u64::MAX << bit)).count_ones())
    }

    /// The bytes in a range whose bits are set.
    pub fn count(&self, range: Range<Address>) -> usize {
        let ((first, before), (last, bit)) = (self.rank_in_block(range.start), self.locate(range.end));
        let whole: usize = (first..last).map(|block| self.block(block).count_ones() as usize).sum();
        let in_last = if bit > 0 { self.rank_in_block(range.end).1 } else { 0 };
        (whole + in_last as usize - before as usize) * OBJECT_ALIGNMENT
    }

    /// Sets a bit that nobody else sets meanwhile, and returns whether it was clear.
    pub fn set(&self, address: Address) -> bool {
        self.claim(address, OBJECT_ALIGNMENT, false)
    }

    /// Likewise sets the bits of `size` bytes, which are at least one word.
    pub fn set_range(&self, start: Address, size: usize) {
        self.write(start, size, false, |_| true);
    }

    /// Sets the bits of an object, unless someone has or is about to, and returns whether it did.
    #[inline(always)]
    pub fn claim(&self, start: Address, size: usize, is_contended: bool) -> bool {
        self.write(start, size, is_contended, |was_clear| was_clear)
    }

    /// `goes_on` learns whether the first bit was clear, once the first block is written.
    #[inline(always)]
    fn write(&self, start: Address, size: usize, is_contended: bool, goes_on: impl Fn(bool) -> bool) -> bool {
        let add = |block: usize, bits: u64| {
            if is_contended {
                return self.blocks[block].fetch_or(bits, Relaxed);
            }
            let before = self.block(block);
            self.blocks[block].store(before | bits, Relaxed);
            before
        };
        let ((first, low), (last, high)) = (self.locate(start), self.locate(start + (size - OBJECT_ALIGNMENT)));
        let (from_low, to_high) = (u64::MAX << low, u64::MAX >> (BITS - 1 - high));
        let was_clear = add(first, if first == last { from_low & to_high } else { from_low }) >> low & 1 == 0;
        if first != last && goes_on(was_clear) {
            self.blocks[first + 1..last].iter().for_each(|block| block.store(u64::MAX, Relaxed));
            add(last, to_high);
        }
        was_clear
    }

    /// The first address in `range` whose bit is `wanted`, or the range's end.
    #[inline]
    pub fn find(&self, range: Range<Address>, wanted: bool) -> Address {
        let flip = if wanted { 0 } else { u64::MAX };
        let mut address = range.start;
        while address < range.end {
            let (block, bit) = self.locate(address);
            match (self.block(block) ^ flip) >> bit {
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
                let bitmap = Bitmap::new(start..end).unwrap();
                assert_eq!(
                    [true, false].map(|is_contended| bitmap.claim(start + offset, size, is_contended)),
                    [true, false]
                );
                assert_eq!((bitmap.count(start..end), bitmap.count(start + offset + 8..end)), (size, size - 8));
                assert_eq!(bitmap.find(start..end, true), start + offset);
                assert_eq!(bitmap.find(start + offset..end, false), start + offset + size);
                assert_eq!(bitmap.find(start + offset + size..end, true), end);
            }
        }
    }
}
