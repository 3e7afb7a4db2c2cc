//! Inflated monitors: a mutex, an owner, and two queues that only the owner touches.
//!
//! `notify` wakes nobody, since the lock is still held. It moves a thread from the *waiting* queue to the *notified* one, and
//! each release wakes the first of those, whose own release wakes the next.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::Duration;

use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;

use super::Obstacle;
use super::table::Cache;
use crate::heap::{Object, ReferenceCell};
use crate::memory::Address;
use crate::thread::{Interrupted, Status, Thread, ThreadBlock, World};

pub(super) struct Monitor {
    pub object: ReferenceCell,
    mutex: RawMutex,
    /// The address of the owner's block. Zero while the mutex is locked means that the owner has yet to claim it.
    owner: AtomicUsize,
    entries: Cell<usize>,
    /// Threads that are blocked or waiting here, and so hold on to the monitor across safepoints.
    visitors: AtomicU32,
    waiting: Queue,
    notified: Queue,
}

type Queue = RefCell<VecDeque<&'static ThreadBlock>>;

// SAFETY: the cells are guarded by the mutex.
unsafe impl Sync for Monitor {}

/// A thread's side of the inflated monitors.
#[derive(Default)]
pub struct Monitors {
    pub(super) cache: Cache,
    owned: Cell<usize>,
    visiting: Cell<Option<&'static Monitor>>,
    in_wait: Cell<bool>,
    /// The wait has ended, by notification or otherwise.
    needs_lock: AtomicBool,
    /// A release has taken this thread off the notified queue.
    woken: AtomicBool,
}

impl Monitors {
    pub(super) fn owns_any(&self) -> bool {
        self.owned.get() > 0
    }

    pub(super) fn obstacle<'a>(&self, _stopped: &'a World) -> Option<Obstacle<'a>> {
        // SAFETY: nothing moves while the world is borrowed.
        let object = unsafe { Object::at(self.visiting.get()?.object.address()) }?;
        Some(match (self.in_wait.get(), self.needs_lock.load(Relaxed)) {
            (false, _) => Obstacle::Entering(object),
            (true, false) => Obstacle::Waiting(object),
            (true, true) => Obstacle::Reentering(object),
        })
    }
}

fn identity(thread: &ThreadBlock) -> usize {
    Address::of(thread).0
}

fn leave_queue(queue: &Queue, thread: &ThreadBlock) -> bool {
    let mut queue = queue.borrow_mut();
    queue.iter().position(|&other| std::ptr::eq(other, thread)).and_then(|index| queue.remove(index)).is_some()
}

impl Monitor {
    pub fn new(object: Object, locked: bool) -> Monitor {
        let monitor = Monitor {
            object: ReferenceCell::null(),
            mutex: RawMutex::INIT,
            owner: AtomicUsize::new(0),
            entries: Cell::new(0),
            visitors: AtomicU32::new(0),
            waiting: Queue::default(),
            notified: Queue::default(),
        };
        monitor.object.set(Some(object));
        if locked {
            monitor.mutex.lock();
        }
        monitor
    }

    pub fn is_idle(&self) -> bool {
        self.visitors.load(Relaxed) == 0 && !self.mutex.is_locked()
    }

    #[inline]
    pub fn is_owned_by(&self, thread: &ThreadBlock) -> bool {
        self.owner.load(Relaxed) == identity(thread)
    }

    /// Records the owner of the mutex, which has been locked by or for this thread.
    #[inline]
    pub fn take_ownership(&self, thread: &ThreadBlock, entries: usize) {
        self.owner.store(identity(thread), Relaxed);
        self.entries.set(entries);
        thread.monitors.owned.update(|owned| owned + 1);
    }

    #[inline]
    pub fn enter(&'static self, thread: &mut Thread) {
        if self.is_owned_by(thread) {
            self.entries.update(|entries| entries + 1);
        } else if self.mutex.try_lock() {
            self.take_ownership(thread, 1);
        } else {
            self.enter_contended(thread);
        }
    }

    #[cold]
    fn enter_contended(&'static self, thread: &mut Thread) {
        self.visit(thread, |thread| {
            thread.set_status(Status::Blocked);
            thread.blocked(|| self.mutex.lock());
            self.take_ownership(thread, 1);
        });
    }

    /// Runs something that blocks on this monitor, and keeps it from being deflated meanwhile.
    fn visit(&'static self, thread: &mut Thread, block: impl FnOnce(&mut Thread)) {
        self.visitors.fetch_add(1, Relaxed);
        thread.monitors.visiting.set(Some(self));
        block(thread);
        thread.monitors.visiting.set(None);
        self.visitors.fetch_sub(1, Relaxed);
        thread.set_status(Status::Runnable);
    }

    #[inline]
    pub fn exit(&self, thread: &Thread) {
        self.entries.update(|entries| entries - 1);
        if self.entries.get() == 0 {
            self.release(thread);
        }
    }

    #[inline]
    fn release(&self, thread: &Thread) {
        let successor = self.notified.borrow_mut().pop_front().map(|successor| {
            successor.monitors.woken.store(true, Release);
            successor.parker()
        });
        thread.monitors.owned.update(|owned| owned - 1);
        self.owner.store(0, Relaxed);
        // SAFETY: this thread is the owner.
        unsafe { self.mutex.unlock() };
        if let Some(parker) = successor {
            parker.nudge();
        }
    }

    pub fn wait(&'static self, thread: &mut Thread, timeout: Option<Duration>) -> Result<(), Interrupted> {
        if thread.take_interrupt() {
            return Err(Interrupted);
        }
        let (block, entries) = (thread.block(), self.entries.get());
        let state = &block.monitors;
        state.woken.store(false, Relaxed);
        state.needs_lock.store(false, Relaxed);
        state.in_wait.set(true);
        self.waiting.borrow_mut().push_back(block);
        self.visit(thread, |thread| {
            thread.set_status(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting });
            self.release(thread);
            thread.wait_until(timeout, || state.woken.load(Acquire));
            if !self.mutex.try_lock() {
                if !state.needs_lock.swap(true, Relaxed) {
                    thread.set_status(Status::Blocked);
                }
                thread.blocked(|| self.mutex.lock());
            }
            self.take_ownership(thread, entries);
        });
        state.in_wait.set(false);

        // A thread that used up a notification returns normally, and leaves any interrupt pending, so that neither is lost.
        let notified = state.woken.load(Relaxed) || leave_queue(&self.notified, block);
        if !notified && leave_queue(&self.waiting, block) && thread.take_interrupt() {
            return Err(Interrupted);
        }
        Ok(())
    }

    pub fn notify(&self, thread: &Thread, count: usize) {
        let mut waiting = self.waiting.borrow_mut();
        let count = count.min(waiting.len());
        for waiter in waiting.drain(..count) {
            if !waiter.monitors.needs_lock.swap(true, Relaxed) {
                thread.set_status_of(waiter, Status::Blocked);
            }
            self.notified.borrow_mut().push_back(waiter);
        }
    }
}
