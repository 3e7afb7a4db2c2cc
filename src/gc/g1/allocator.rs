//! Filling the regions of one role, one after another. Threads take pieces of the current region without a lock.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::heap::{Region, Regions, Role};
use crate::memory::Address;

/// The number of no region of the heap.
const NONE: usize = 0;

pub struct Allocator {
    regions: &'static Regions,
    role: Role,
    current: AtomicUsize,
    /// Whoever replaces the current region holds the lock.
    quota: Mutex<Quota>,
}

struct Quota {
    regions: usize,
    /// When the next region is due, and how much later each further one is.
    pace: Option<(Instant, Duration)>,
}

impl Allocator {
    pub fn new(regions: &'static Regions, role: Role, quota: usize) -> Allocator {
        let quota = Mutex::new(Quota { regions: quota, pace: None });
        Allocator { regions, role, current: AtomicUsize::new(NONE), quota }
    }

    /// Leaves the rest of the current region unused, and allows so many new ones.
    pub fn restart(&self, quota: usize) {
        self.current.store(NONE, Relaxed);
        *self.quota.lock() = Quota { regions: quota, pace: None };
    }

    /// Makes threads wait where they would take more than one region in each `interval`. The first comes at once.
    pub fn pace(&self, interval: Duration) {
        self.quota.lock().pace = Some((Instant::now(), interval));
    }

    /// Goes on at the top of a region that has this role already.
    pub fn resume_in(&self, region: Region) {
        self.current.store(region.0, Relaxed);
    }

    /// Allows one more region.
    pub fn extend(&self) {
        self.quota.lock().regions += 1;
    }

    /// Uses up some of the quota for another purpose. It fails, using none, if too little is left.
    pub fn charge(&self, regions: usize) -> bool {
        let mut quota = self.quota.lock();
        quota.regions.checked_sub(regions).map(|left| quota.regions = left).is_some()
    }

    /// Where the next piece is likely to start.
    pub fn top(&self) -> Address {
        self.regions.objects(Region(self.current.load(Relaxed))).end
    }

    /// Takes at least `least` and at most `most` bytes, which are zeroed in Eden. There are none for a humongous object.
    #[inline]
    pub fn take(&self, least: usize, most: usize) -> Option<Range<Address>> {
        let allocate = if self.role == Role::Eden { Regions::allocate_zeroed } else { Regions::allocate };
        if self.regions.is_humongous(least) {
            return None;
        }
        loop {
            let current = self.current.load(Acquire);
            if current != NONE
                && let Some(piece) = allocate(self.regions, Region(current), least, most)
            {
                return Some(piece);
            }
            self.replace(current)?;
        }
    }

    #[cold]
    fn replace(&self, full: usize) -> Option<()> {
        let mut quota = self.quota.lock();
        if self.current.load(Relaxed) == full {
            // The last region has its interval too, before the pause that the refusal leads to.
            if let Some((due, interval)) = &mut quota.pace {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                *due += *interval;
            }
            let Some(left) = quota.regions.checked_sub(1) else {
                quota.pace = None;
                return None;
            };
            self.current.store(self.regions.take(self.role)?.0, Release);
            quota.regions = left;
        }
        Some(())
    }
}
