//! How often and how long a thread has been held up, for the management interface.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Status;

/// Off, delays are only counted, which spares reading the clock.
pub static DELAYS_ARE_TIMED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub struct Delay {
    pub count: u64,
    /// `None` unless delays are timed.
    pub time: Option<Duration>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: u64,
    past: Duration,
    since: Option<Instant>,
}

impl Tally {
    fn time(&self) -> Duration {
        self.past + self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn enter(&mut self, is_delayed: bool) {
        self.count += u64::from(is_delayed);
        self.past = self.time();
        self.since = (is_delayed && DELAYS_ARE_TIMED.load(Relaxed)).then(Instant::now);
    }

    fn read(&self) -> Delay {
        Delay { count: self.count, time: DELAYS_ARE_TIMED.load(Relaxed).then(|| self.time()) }
    }
}

/// The tallies of being blocked, and of waiting.
#[derive(Default)]
pub struct Delays(Mutex<[Tally; 2]>);

impl Delays {
    pub(super) fn enter(&self, status: Status) {
        let [blocked, waited] = &mut *self.0.lock();
        blocked.enter(status == Status::Blocked);
        waited.enter(!matches!(status, Status::Blocked | Status::Runnable | Status::Terminated));
    }

    pub fn blocked(&self) -> Delay {
        self.0.lock()[0].read()
    }

    pub fn waited(&self) -> Delay {
        self.0.lock()[1].read()
    }

    pub fn reset_times(&self) {
        self.0.lock().iter_mut().for_each(|tally| *tally = Tally { count: tally.count, ..Tally::default() });
    }
}
