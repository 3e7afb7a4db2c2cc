//! Safepoints. A thread is either *running*, when it may touch objects, or not, when it is blocked or in native code.
//! To stop the world, a thread raises a flag, arms every thread's poll, and waits until it is the only one running.
//! A thread sets `running` before it reads the flag, and the stopper does the reverse, so one of them sees the other.
//! That needs a fence on each side. Where the kernel allows, the stopper runs one on every core, so native calls need none.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence, fence};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::{Thread, ThreadBlock};

/// Every attached thread. Whoever stops the world holds this lock, and stopped threads wait on it.
static THREADS: Mutex<Vec<&'static ThreadBlock>> = Mutex::new(Vec::new());
static STOP_WANTED: AtomicBool = AtomicBool::new(false);
static STOPPER_FENCES: AtomicBool = AtomicBool::new(false);

fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: the call touches no memory.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

/// Moves the cost of fencing to whoever stops the world. It comes while the process has one thread, when it takes no time.
pub fn prepare_safepoints() {
    STOPPER_FENCES.store(membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED), Relaxed);
}

/// Whether a thread waits to stop the world.
#[inline]
pub fn is_stop_wanted() -> bool {
    STOP_WANTED.load(Acquire)
}

/// Proof that no other thread is running.
pub struct World<'a> {
    threads: &'a [&'static ThreadBlock],
}

impl World<'_> {
    pub fn threads(&self) -> &[&ThreadBlock] {
        self.threads
    }
}

pub(super) fn register(thread: &mut Thread) {
    THREADS.lock().push(thread.block());
    thread.leave_blocked();
}

pub(super) fn unregister(thread: &mut Thread) {
    thread.enter_blocked();
    THREADS.lock().retain(|&other| !std::ptr::eq(other, thread.block()));
}

impl Thread {
    /// Lets collections go ahead without this thread, which touches no object until [`Thread::leave_blocked`].
    #[inline]
    pub fn enter_blocked(&mut self) {
        self.running.store(false, Release);
    }

    #[inline]
    pub fn leave_blocked(&mut self) {
        self.running.store(true, Relaxed);
        if STOPPER_FENCES.load(Relaxed) {
            compiler_fence(SeqCst)
        } else {
            fence(SeqCst)
        }
        if STOP_WANTED.load(SeqCst) {
            self.wait_for_world();
        }
    }

    #[cold]
    fn wait_for_world(&mut self) {
        self.enter_blocked();
        let _no_stop_in_progress = THREADS.lock();
        self.running.store(true, SeqCst);
    }

    /// Runs something that may block or take long, and touches no object.
    #[inline]
    pub fn blocked<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        self.enter_blocked();
        let result = wait();
        self.leave_blocked();
        result
    }

    /// Takes a lock whose holder may reach a safepoint.
    pub fn lock<'a, T>(&mut self, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
        mutex.try_lock().unwrap_or_else(|| self.blocked(|| mutex.lock()))
    }

    /// Stops here if another thread wants the world stopped.
    #[inline]
    pub fn poll(&mut self) {
        if is_stop_wanted() {
            self.wait_for_world();
        }
    }

    /// Runs `operation` while every other thread is stopped.
    pub fn stop_the_world<T>(&mut self, operation: impl FnOnce(&World) -> T) -> T {
        self.enter_blocked();
        let threads = THREADS.lock();
        STOP_WANTED.store(true, SeqCst);
        threads.iter().for_each(|thread| thread.poll_limit.store(usize::MAX, SeqCst));
        if STOPPER_FENCES.load(Relaxed) {
            assert!(membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED), "the kernel honours a registration");
        }
        for thread in threads.iter() {
            let mut attempts = 0u32;
            while thread.running.load(SeqCst) {
                attempts = attempts.saturating_add(1);
                match attempts {
                    ..200 => std::hint::spin_loop(),
                    200..2000 => std::thread::yield_now(),
                    _ => std::thread::sleep(Duration::from_micros(50)),
                }
            }
        }
        let result = operation(&World { threads: &threads });
        threads.iter().for_each(|thread| thread.poll_limit.store(thread.overflow_limit, Relaxed));
        STOP_WANTED.store(false, SeqCst);
        self.running.store(true, SeqCst);
        // Fairly, or a thread that collects in a loop would starve the ones that it stopped.
        MutexGuard::unlock_fair(threads);
        result
    }
}
