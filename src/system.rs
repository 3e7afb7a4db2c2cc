//! What several parts of the VM ask of Linux: clocks, the number of a thread, and handlers for signals.

use std::ffi::{c_int, c_void};

pub const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

/// Zero for the clock of a thread that has ended.
#[inline]
pub fn nanoseconds_on(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec
}

/// `System.nanoTime`.
#[inline]
pub fn nano_time() -> i64 {
    nanoseconds_on(libc::CLOCK_MONOTONIC)
}

/// `System.currentTimeMillis`.
#[inline]
pub fn current_time_millis() -> i64 {
    nanoseconds_on(libc::CLOCK_REALTIME).div_euclid(1_000_000)
}

/// The number by which Linux knows the calling thread. A signal handler may ask.
pub fn thread_id() -> libc::pid_t {
    // SAFETY: `gettid` has no preconditions.
    unsafe { libc::gettid() }
}

/// It gets the signal, its details, and the `ucontext_t` of the code that it interrupted.
pub type SignalHandler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// Has `handler` run on the thread's signal stack, and returns the action that the signal had.
pub fn handle_signal(signal: c_int, handler: SignalHandler) -> libc::sigaction {
    // SAFETY: zeroes are an empty action, and the handler has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let (mut action, mut earlier): (libc::sigaction, _) = std::mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaction(signal, &action, &mut earlier);
        earlier
    }
}
