//! The metaspace: one reserved range, handed to arenas in zeroed chunks whose sizes are powers of two.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::memory::{self, Address, KB, MB, METASPACE, MapError, PAGE_SIZE};

pub(super) const SMALLEST_CHUNK: usize = KB;
/// A small program stays within this much, and touches no more than it uses.
const SMALL_PAGES: usize = 4 * MB;

struct Chunks {
    top: usize,
    in_use: usize,
    permanent: usize,
    /// Free chunks, by the logarithm of their size.
    free: [Vec<Address>; 32],
}

static CHUNKS: Mutex<Chunks> =
    Mutex::new(Chunks { top: METASPACE.start, in_use: 0, permanent: 0, free: [const { Vec::new() }; 32] });

bromo_arch::kept! {
    /// The end of the boot image's part of the range, which counts toward no size or limit.
    static IMAGE_END: AtomicUsize = AtomicUsize::new(METASPACE.start);
}

/// Declares all that has been handed out to be the image, and returns where it lies. Nothing may be taken afterwards.
pub fn freeze() -> Range<Address> {
    let end = CHUNKS.lock().top.next_multiple_of(PAGE_SIZE);
    IMAGE_END.store(end, Relaxed);
    Address(METASPACE.start)..Address(end)
}

/// The bytes of the range that this process reserves.
pub fn reserved() -> usize {
    memory::within_share(METASPACE.len(), 6)
}

/// Reserves the range. Later calls do nothing.
pub fn reserve() -> Result<(), &'static MapError> {
    static RESERVED: OnceLock<Result<Address, MapError>> = OnceLock::new();
    let reserve = || {
        let start = memory::reserve_at("metaspace", METASPACE.start, reserved())?;
        let free = IMAGE_END.load(Relaxed);
        CHUNKS.lock().top = free;
        memory::prefer_huge_pages(
            Address(free + SMALL_PAGES),
            (METASPACE.start + reserved()).saturating_sub(free + SMALL_PAGES),
        );
        Ok(start)
    };
    RESERVED.get_or_init(reserve).as_ref().map(drop)
}

/// The bytes that arenas hold. Whoever defines a class compares this with the limits first, so that no later
/// allocation in an arena has to fail.
pub fn used() -> usize {
    CHUNKS.lock().in_use
}

/// The bytes that arenas hold which could be unloaded.
pub fn unloadable() -> usize {
    let chunks = CHUNKS.lock();
    chunks.in_use - chunks.permanent
}

/// The bytes that have ever been handed out.
pub fn committed() -> usize {
    CHUNKS.lock().top.saturating_sub(IMAGE_END.load(Relaxed))
}

pub(super) fn take_chunk(size: usize, is_permanent: bool) -> Address {
    let mut chunks = CHUNKS.lock();
    chunks.permanent += if is_permanent { size } else { 0 };
    chunks.in_use += size;
    chunks.free[size.ilog2() as usize].pop().unwrap_or_else(|| {
        let start = chunks.top.next_multiple_of(size.min(PAGE_SIZE));
        for gap in (chunks.top..start).step_by(SMALLEST_CHUNK) {
            chunks.free[SMALLEST_CHUNK.ilog2() as usize].push(Address(gap));
        }
        chunks.top = start + size;
        assert!(
            chunks.top <= METASPACE.start + reserved(),
            "class definition keeps the metaspace well below its range"
        );
        Address(start)
    })
}

/// # Safety
/// The chunk came from [`take_chunk`], and nothing refers to it.
pub(super) unsafe fn return_chunk(start: Address, size: usize) {
    // SAFETY: the caller's promise; chunks of a page or more are page-aligned.
    unsafe {
        if size >= 4 * PAGE_SIZE {
            memory::release_pages(start, size)
        } else {
            start.pointer::<u8>().write_bytes(0, size)
        }
    }
    let mut chunks = CHUNKS.lock();
    chunks.in_use -= size;
    chunks.free[size.ilog2() as usize].push(start);
}
