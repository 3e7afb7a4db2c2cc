//! Huge pages usually make fresh memory ten times cheaper. They are dearer instead when the kernel must compact memory to
//! find one, or when a hypervisor has taken the free ones away. So the heap times its first touch of some of them, and
//! gives them up for good once they have cost clearly more than small pages would have.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use super::generations;
use crate::memory::{self, Address, MB};

pub const HUGE_PAGE_SIZE: usize = 2 * MB;

/// In nanoseconds: about what small pages cost for the same memory, and the loss that is put up with.
const COST_OF_SMALL_PAGES: i64 = 800_000;
const TOLERATED_LOSS: i64 = 4_000_000;
/// A faster touch met no fault of a huge page, and tells nothing.
const LEAST_COST: i64 = 20_000;

/// Gains pay off a loss, but are not saved up.
static LOSS: AtomicI64 = AtomicI64::new(0);

/// Touches the huge page that starts here, and weighs what that cost.
///
/// # Safety
/// Its first byte is free, zero, and not in use by another thread.
#[cold]
pub(super) unsafe fn sample(page: Address) {
    if LOSS.load(Relaxed) > TOLERATED_LOSS {
        return;
    }
    let before = processor_time();
    // SAFETY: the caller's promise.
    unsafe { page.pointer::<u8>().write_volatile(0) };
    let cost = processor_time() - before;
    if cost >= LEAST_COST {
        let loss = (LOSS.load(Relaxed) + cost - COST_OF_SMALL_PAGES).max(0);
        LOSS.store(loss, Relaxed);
        if loss > TOLERATED_LOSS {
            let heap = generations().extent();
            memory::avoid_huge_pages(heap.start, heap.end - heap.start);
        }
    }
}

/// The calling thread's, so that being descheduled does not count.
fn processor_time() -> i64 {
    crate::system::nanoseconds_on(libc::CLOCK_THREAD_CPUTIME_ID)
}
