//! Object monitors. A lock's holder is the thread that has the object on its lock stack, once for each time that it entered.
//!
//! ```text
//! lock bits     meaning
//! 00            free
//! THIN_LOCKED   held, and generated code may release it
//! INFLATED      held, and only `exit` may release it
//! ```
//!
//! Generated code takes a free lock, and enters or leaves the lock on top of the lock stack. It looks only at the top two
//! entries, so recursion that leaves an object's entries apart inflates its lock. So does a thread that goes to sleep in the
//! object's entry queue, since the release must wake it.
//!
//! Every release frees the bits, and wakes at most one thread. That one competes like any other, and inflates the lock again
//! if others still sleep. Until then, a thread that locks in a loop stays on the fast path.
//!
//! Generated code releases without a bus lock, which halves the cost of locking, but may overwrite an inflation made in the
//! same instant. Exclusion is safe, since only the holder frees the bits; the wake-up is not. So a thread that inflates
//! another's lock *watches* it: it looks again at once, and then ever more rarely, and competes anew if the mark is gone.

mod frames;
mod lock_stack;
mod queues;

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;

pub use frames::frames_with_locks;
pub use lock_stack::{LOCK_STACK_CAPACITY, LockStack};
pub use queues::Waiter;

use self::queues::Stage;
use super::{Status, Thread, ThreadBlock, World};
use crate::heap::layout::{INFLATED, LOCK_MASK, THIN_LOCKED};
use crate::heap::{Handle, Object};

const FREE: u8 = 0;

/// How often a contender looks at a lock before it sleeps. Each pause is twice the one before, so that the holder keeps its
/// cache line for longer and longer.
const SPINS: u32 = 7;

/// The first and the longest sleep of a thread that watches a lock.
const WATCH: RangeInclusive<Duration> = Duration::from_millis(1)..=Duration::from_secs(4);
/// The pauses in which a release that raced with an inflation all but surely shows.
const SETTLING: u32 = 16;

/// The thread does not hold the lock: an `IllegalMonitorStateException`.
#[derive(Debug, PartialEq, Eq)]
pub struct NotOwner;

#[derive(Debug, PartialEq, Eq)]
pub enum WaitError {
    NotOwner,
    /// The lock is held again, and the interrupt status has been cleared.
    Interrupted,
}

fn try_change_bits(object: Object, from: u8, to: u8) -> bool {
    let change = |flags| (flags & LOCK_MASK == from).then_some(flags & !LOCK_MASK | to);
    object.flags().fetch_update(AcqRel, Relaxed, change).is_ok()
}

/// Returns the bits as they were. If the lock was free, the caller has taken it.
fn inflate(object: Object) -> u8 {
    object.flags().update(AcqRel, Acquire, |flags| flags & !LOCK_MASK | INFLATED) & LOCK_MASK
}

/// `monitorenter`.
pub fn enter(thread: &mut Thread, handle: Handle) {
    let object = handle.get(thread);
    if !try_change_bits(object, FREE, THIN_LOCKED) {
        if thread.lock_stack.contains(object) {
            return reenter(thread, object);
        }
        if !spin(object) {
            thread.waiter.begin(object, Stage::Entering);
            contend(thread, handle, Status::Runnable);
        }
    }
    thread.lock_stack.push(handle.get(thread));
}

fn reenter(thread: &Thread, object: Object) {
    if !thread.lock_stack.push(object) {
        inflate(object);
    }
}

fn spin(object: Object) -> bool {
    (0..SPINS).any(|attempt| {
        (0..1 << attempt).for_each(|_| std::hint::spin_loop());
        try_change_bits(object, FREE, THIN_LOCKED)
    })
}

/// Takes the lock for a thread that has begun as a waiter and is in no queue, sleeping as often as it must.
#[cold]
fn contend(thread: &mut Thread, handle: Handle, mut status: Status) {
    let block = thread.block();
    let mut has_slept = false;
    loop {
        let object = handle.get(thread);
        let has_lock = spin(object);
        let mut queues = queues::of(thread, object);
        let found = if has_lock || try_change_bits(object, FREE, THIN_LOCKED) { FREE } else { inflate(object) };
        if found == FREE {
            if queues.has_entering(object) {
                inflate(object);
            }
            break;
        }
        queues.add_entering(block, has_slept);
        drop(queues);
        if std::mem::replace(&mut status, Status::Blocked) != Status::Blocked {
            thread.set_status(Status::Blocked);
        }
        if found == THIN_LOCKED {
            watch(thread, handle);
        } else {
            thread.wait_uninterruptibly(None, || block.waiter.is_woken());
        }
        has_slept = true;
    }
    block.waiter.end();
    if status != Status::Runnable {
        thread.set_status(Status::Runnable);
    }
}

/// Sleeps in the entry queue until it is woken, or leaves the queue because the lock is no longer inflated.
fn watch(thread: &mut Thread, handle: Handle) {
    let (block, mut sleep) = (thread.block(), *WATCH.start());
    (0..SETTLING).for_each(|_| std::hint::spin_loop());
    while !block.waiter.is_woken() {
        let object = handle.get(thread);
        if object.flags().load(Acquire) & LOCK_MASK != INFLATED {
            return queues::of(thread, object).withdraw(block);
        }
        thread.wait_uninterruptibly(Some(sleep), || block.waiter.is_woken());
        sleep = (sleep * 4).min(*WATCH.end());
    }
}

/// `monitorexit`. It never reaches a safepoint.
pub fn exit(thread: &Thread, object: Object) -> Result<(), NotOwner> {
    if !thread.lock_stack.remove_newest(object) {
        return Err(NotOwner);
    }
    if !thread.lock_stack.contains(object) {
        release(thread, object);
    }
    Ok(())
}

fn release(thread: &Thread, object: Object) {
    if try_change_bits(object, THIN_LOCKED, FREE) {
        return;
    }
    let mut queues = queues::of(thread, object);
    object.flags().fetch_and(!LOCK_MASK, Release);
    let successor = queues.wake_first(object);
    drop(queues);
    if let Some(parker) = successor {
        parker.nudge();
    }
}

/// `Object.wait`; without a timeout, for ever.
pub fn wait(thread: &mut Thread, handle: Handle, timeout: Option<Duration>) -> Result<(), WaitError> {
    let (block, object) = (thread.block(), handle.get(thread));
    if !holds_lock(thread, object) {
        return Err(WaitError::NotOwner);
    }
    if thread.take_interrupt() {
        return Err(WaitError::Interrupted);
    }
    let waiting = if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting };
    let entries = block.lock_stack.remove_all(object);
    block.waiter.begin(object, Stage::Waiting);
    thread.set_status(waiting);
    queues::of(thread, object).add_waiting(block);
    release(thread, object);

    thread.wait_until(timeout, || block.waiter.is_woken());
    let notified = block.waiter.is_woken() || queues::of(thread, handle.get(thread)).give_up(block);
    contend(thread, handle, if notified { Status::Blocked } else { waiting });
    let object = handle.get(thread);
    block.lock_stack.push(object);
    (1..entries).for_each(|_| reenter(thread, object));

    // A thread that used up a notification returns normally, and leaves any interrupt pending, so that neither is lost.
    if !notified && thread.take_interrupt() { Err(WaitError::Interrupted) } else { Ok(()) }
}

pub fn notify(thread: &Thread, object: Object) -> Result<(), NotOwner> {
    notify_up_to(thread, object, 1)
}

pub fn notify_all(thread: &Thread, object: Object) -> Result<(), NotOwner> {
    notify_up_to(thread, object, usize::MAX)
}

/// Wakes nobody, since the lock is still held: the threads move to the entry queue.
fn notify_up_to(thread: &Thread, object: Object, count: usize) -> Result<(), NotOwner> {
    if !holds_lock(thread, object) {
        return Err(NotOwner);
    }
    if let Some(mut queues) = queues::if_ever_used(object) {
        queues.notify(object, count, |waiter| {
            inflate(object);
            thread.set_status_of(waiter, Status::Blocked);
        });
    }
    Ok(())
}

pub fn holds_lock(thread: &Thread, object: Object) -> bool {
    thread.lock_stack.contains(object)
}

/// Gives up every lock that the thread still holds, as it ends.
pub fn release_all(thread: &Thread) {
    for object in thread.lock_stack.distinct_objects(thread) {
        thread.lock_stack.remove_all(object);
        release(thread, object);
    }
}

/// What keeps a thread from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle<'a> {
    /// It is blocked on entry.
    Entering(Object<'a>),
    /// It is in `Object.wait`.
    Waiting(Object<'a>),
    /// Its `Object.wait` is over, and it needs the lock back.
    Reentering(Object<'a>),
}

pub fn obstacle<'a>(_stopped: &'a World, thread: &ThreadBlock) -> Option<Obstacle<'a>> {
    // SAFETY: nothing moves while the world is borrowed.
    let object = unsafe { Object::at(thread.waiter.object.address()) }?;
    Some(match thread.waiter.stage() {
        Stage::Entering => Obstacle::Entering(object),
        Stage::Waiting => Obstacle::Waiting(object),
        Stage::Reentering => Obstacle::Reentering(object),
    })
}

/// The objects whose locks `thread` holds, each once, oldest first.
pub fn locked_objects<'a>(_stopped: &World, thread: &'a ThreadBlock) -> Vec<Object<'a>> {
    thread.lock_stack.distinct_objects(thread)
}

/// The thread that holds the object's lock.
pub fn owner<'a>(world: &'a World, object: Object) -> Option<&'a ThreadBlock> {
    world.threads().iter().copied().find(|thread| thread.lock_stack.contains(object))
}
