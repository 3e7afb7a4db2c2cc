//! Parking and sleeping. Each thread waits on the one futex word of its [`Parker`].
//!
//! Parkers are never freed, only handed on to later threads, so anyone may signal one without knowing whether its thread
//! still lives. A late signal is a spurious wake-up, which `park` allows and every other wait absorbs.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Status, Thread};

/// `LockSupport`'s permit.
const PERMIT: u32 = 1;
/// The condition of a sleep or a wait may have changed.
const NUDGE: u32 = 1 << 1;
/// The owner is in the kernel, or about to be.
const ASLEEP: u32 = 1 << 2;

/// A spin lasts about as long as the kernel takes to wake a thread, so two threads that take turns can both stay awake.
const SPIN: Duration = Duration::from_micros(20);
const FIRST_PENALTY: u32 = 16;
const MAX_PENALTY: u32 = 1024;

static SPARE: Mutex<Vec<&'static Parker>> = Mutex::new(Vec::new());

#[derive(Default)]
#[repr(align(64))]
pub struct Parker {
    word: AtomicU32,
    /// How many more waits go straight to the kernel, and how many will after the next spin that fails.
    spinless_waits: AtomicU32,
    penalty: AtomicU32,
}

/// A wait ended early because the thread was interrupted. Its interrupt status has been cleared.
#[derive(Debug, PartialEq, Eq)]
pub struct Interrupted;

impl Parker {
    /// A parker for [`Thread::attach_with`]. It keeps the signals that it gets before its thread starts.
    pub fn lease() -> &'static Parker {
        let parker = SPARE.lock().pop().unwrap_or_else(|| Box::leak(Box::default()));
        parker.word.store(0, Relaxed);
        parker.spinless_waits.store(FIRST_PENALTY, Relaxed);
        parker.penalty.store(FIRST_PENALTY, Relaxed);
        parker
    }

    /// A parker that belongs to no Java thread, and never spins. A signal handler may unpark it.
    pub const fn patient() -> Parker {
        Parker { word: AtomicU32::new(0), spinless_waits: AtomicU32::new(u32::MAX), penalty: AtomicU32::new(0) }
    }

    /// Returns false if the timeout came first.
    pub fn await_permit(&self, timeout: Option<Duration>) -> bool {
        self.await_signal(PERMIT, deadline(timeout))
    }

    /// Ends a lease. A thread that detaches does so for its own parker.
    pub fn give_back(&'static self) {
        SPARE.lock().push(self);
    }

    pub fn unpark(&self) {
        self.signal(PERMIT);
    }

    /// Ends any park, sleep or wait. The caller has set the interrupt status already.
    pub fn interrupt(&self) {
        self.signal(PERMIT | NUDGE);
    }

    pub(super) fn nudge(&self) {
        self.signal(NUDGE);
    }

    fn signal(&self, signals: u32) {
        let before = self.word.fetch_or(signals, SeqCst);
        if before & ASLEEP != 0 && before & signals != signals {
            self.futex(libc::FUTEX_WAKE, 1, None);
        }
    }

    fn take(&self, signal: u32) -> bool {
        self.word.load(Acquire) & signal != 0 && self.word.fetch_and(!signal, SeqCst) & signal != 0
    }

    /// Spins for `signal`, unless that has been failing. Each failure in a row doubles the time until the next attempt.
    fn spin_for(&self, signal: u32) -> bool {
        if let Some(left) = self.spinless_waits.load(Relaxed).checked_sub(1) {
            self.spinless_waits.store(left, Relaxed);
            return false;
        }
        let start = Instant::now();
        while start.elapsed() < SPIN {
            if self.take(signal) {
                self.penalty.store(0, Relaxed);
                return true;
            }
            std::hint::spin_loop();
        }
        let penalty = self.penalty.load(Relaxed);
        self.spinless_waits.store(penalty, Relaxed);
        self.penalty.store((2 * penalty + 1).min(MAX_PENALTY), Relaxed);
        false
    }

    /// Waits for `signal` and takes it. Returns false if the deadline came first.
    fn await_signal(&self, signal: u32, deadline: Option<Instant>) -> bool {
        if self.take(signal) || self.spin_for(signal) {
            return true;
        }
        loop {
            let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let word = self.word.fetch_or(ASLEEP, SeqCst) | ASLEEP;
            if word & signal != 0 || timeout == Some(Duration::ZERO) {
                return self.word.fetch_and(!(signal | ASLEEP), SeqCst) & signal != 0;
            }
            self.futex(libc::FUTEX_WAIT, word, timeout);
        }
    }

    fn futex(&self, operation: i32, value: u32, timeout: Option<Duration>) {
        let timeout = timeout.map(|timeout| libc::timespec {
            tv_sec: timeout.as_secs().min(i32::MAX as u64) as i64,
            tv_nsec: timeout.subsec_nanos().into(),
        });
        let timeout = timeout.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the word and the timeout outlast the call.
        unsafe { libc::syscall(libc::SYS_futex, &self.word, operation | libc::FUTEX_PRIVATE_FLAG, value, timeout) };
    }
}

/// `None` for no timeout, and for one too long to matter.
fn deadline(timeout: Option<Duration>) -> Option<Instant> {
    timeout.and_then(|timeout| Instant::now().checked_add(timeout))
}

impl Thread {
    /// `LockSupport.park`: waits for the permit, an interrupt or the timeout. The interrupt status stays as it is.
    pub fn park(&mut self, timeout: Option<Duration>) {
        let parker = self.parker();
        if parker.take(PERMIT) || self.is_interrupted() || timeout == Some(Duration::ZERO) {
            return;
        }
        self.set_status(if timeout.is_some() { Status::TimedParked } else { Status::Parked });
        self.blocked(|| parker.await_signal(PERMIT, deadline(timeout)));
        self.set_status(Status::Runnable);
    }

    /// `Thread.sleep`.
    pub fn sleep(&mut self, duration: Duration) -> Result<(), Interrupted> {
        if duration.is_zero() {
            self.blocked(std::thread::yield_now);
        } else if !self.is_interrupted() {
            self.set_status(Status::Sleeping);
            self.wait_until(Some(duration), || false);
            self.set_status(Status::Runnable);
        }
        if self.take_interrupt() { Err(Interrupted) } else { Ok(()) }
    }

    pub(super) fn wait_uninterruptibly(&mut self, timeout: Option<Duration>, done: impl Fn() -> bool) {
        let (parker, deadline) = (self.parker(), deadline(timeout));
        while !done() && self.blocked(|| parker.await_signal(NUDGE, deadline)) {}
    }

    /// Waits for an interrupt, the timeout, or `done`. Whoever makes `done` true nudges the parker afterwards.
    pub(super) fn wait_until(&mut self, timeout: Option<Duration>, done: impl Fn() -> bool) {
        let (parker, deadline) = (self.parker(), deadline(timeout));
        while !done() && !self.is_interrupted() && self.blocked(|| parker.await_signal(NUDGE, deadline)) {}
    }
}
