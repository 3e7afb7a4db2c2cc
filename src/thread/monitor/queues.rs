//! Entry queues and wait sets. They live in a side table, keyed by identity hash so that moving an object does not disturb it.
//!
//! Objects share a bucket's two queues, and each queued thread names its object, so there is no monitor to allocate or free.
//! Only running threads lock a bucket, and they reach no safepoint while they hold it, so they may compare addresses.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8};

use parking_lot::{Mutex, MutexGuard};

use crate::heap::layout::HASH_OFFSET;
use crate::heap::{Object, ReferenceCell};
use crate::thread::{Parker, Thread, ThreadBlock};

const BUCKETS: usize = 256;

type Queue = VecDeque<&'static ThreadBlock>;

pub(super) struct Queues {
    entering: Queue,
    waiting: Queue,
}

static TABLE: [Mutex<Queues>; BUCKETS] =
    [const { Mutex::new(Queues { entering: Queue::new(), waiting: Queue::new() }) }; BUCKETS];

pub(super) fn of(thread: &Thread, object: Object) -> MutexGuard<'static, Queues> {
    TABLE[thread.identity_hash(object) as usize % BUCKETS].lock()
}

/// Nobody has ever waited for an object that has no hash.
pub(super) fn if_ever_used(object: Object) -> Option<MutexGuard<'static, Queues>> {
    let hash: u32 = object.get(HASH_OFFSET);
    (hash != 0).then(|| TABLE[hash as usize % BUCKETS].lock())
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Entering,
    Waiting,
    Reentering,
}

/// A thread's part in the queues.
#[derive(Default)]
pub struct Waiter {
    /// The object that the thread is blocked or waiting on, or null.
    pub(in crate::thread) object: ReferenceCell,
    stage: AtomicU8,
    /// A release has taken the thread off the entry queue.
    woken: AtomicBool,
}

impl Waiter {
    pub(super) fn begin(&self, object: Object, stage: Stage) {
        self.object.set(Some(object));
        self.set_stage(stage);
    }

    pub(super) fn end(&self) {
        self.object.set(None);
    }

    pub(super) fn stage(&self) -> Stage {
        [Stage::Entering, Stage::Waiting, Stage::Reentering][usize::from(self.stage.load(Relaxed))]
    }

    fn set_stage(&self, stage: Stage) {
        self.stage.store(stage as u8, Relaxed);
    }

    pub(super) fn is_woken(&self) -> bool {
        self.woken.load(Acquire)
    }
}

fn first_for(queue: &Queue, object: Object) -> Option<usize> {
    queue.iter().position(|thread| thread.waiter.object.address() == object.address())
}

fn remove(queue: &mut Queue, thread: &ThreadBlock) -> bool {
    queue.iter().position(|&other| std::ptr::eq(other, thread)).and_then(|index| queue.remove(index)).is_some()
}

impl Queues {
    pub fn has_entering(&self, object: Object) -> bool {
        first_for(&self.entering, object).is_some()
    }

    /// A thread that was woken, and lost the lock to another, keeps its place at the front.
    pub fn add_entering(&mut self, thread: &'static ThreadBlock, at_front: bool) {
        thread.waiter.woken.store(false, Relaxed);
        if at_front { self.entering.push_front(thread) } else { self.entering.push_back(thread) }
    }

    /// Takes a thread off the entry queue, if it is still there.
    pub fn withdraw(&mut self, thread: &ThreadBlock) {
        remove(&mut self.entering, thread);
    }

    pub fn add_waiting(&mut self, thread: &'static ThreadBlock) {
        thread.waiter.woken.store(false, Relaxed);
        self.waiting.push_back(thread);
    }

    /// Takes the first thread off the entry queue. The caller nudges its parker, since the thread itself may soon be gone.
    pub fn wake_first(&mut self, object: Object) -> Option<&'static Parker> {
        let thread = self.entering.remove(first_for(&self.entering, object)?)?;
        let parker = thread.parker();
        thread.waiter.woken.store(true, Release);
        Some(parker)
    }

    /// Moves up to `count` threads from the wait set to the entry queue.
    pub fn notify(&mut self, object: Object, count: usize, moved: impl Fn(&ThreadBlock)) {
        for thread in std::iter::from_fn(|| self.waiting.remove(first_for(&self.waiting, object)?)).take(count) {
            thread.waiter.set_stage(Stage::Reentering);
            moved(thread);
            self.entering.push_back(thread);
        }
    }

    /// Takes a thread that has stopped waiting out of the queues, and returns whether a notification had reached it.
    pub fn give_up(&mut self, thread: &ThreadBlock) -> bool {
        thread.waiter.set_stage(Stage::Reentering);
        let notified = !remove(&mut self.waiting, thread);
        if notified {
            remove(&mut self.entering, thread);
        }
        notified
    }
}
