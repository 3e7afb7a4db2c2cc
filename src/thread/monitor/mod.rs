//! Object monitors: thin locks that inflate.
//!
//! ```text
//! lock bits     who holds the lock
//! 00            nobody
//! THIN_LOCKED   the thread that has the object on its lock stack, once for each entry
//! INFLATED      see the object's monitor, which the table finds by identity hash
//! ```
//!
//! Generated code handles an object that is unlocked or on top of the lock stack, and calls [`enter`] and [`exit`] for the
//! rest. It looks only at the top two entries, so the entries of one object are always adjacent: recursion that would break
//! this inflates, as do a full lock stack, `wait` and contention. A contender cannot tell who holds a thin lock, so it
//! leaves the monitor locked with no owner; the holder *claims* it when its own exit fails.

mod inflated;
mod lock_stack;
mod table;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

pub use inflated::Monitors;
pub use table::{deflate_idle, for_each_root};

use self::inflated::Monitor;
use super::{Interrupted, Thread, ThreadBlock, World};
use crate::heap::layout::{INFLATED, LOCK_MASK, THIN_LOCKED};
use crate::heap::{Handle, Object};

/// How often a contender looks at a thin lock before it inflates it.
const THIN_SPINS: u32 = 20;

/// The thread does not hold the lock: an `IllegalMonitorStateException`.
#[derive(Debug, PartialEq, Eq)]
pub struct NotOwner;

#[derive(Debug, PartialEq, Eq)]
pub enum WaitError {
    NotOwner,
    /// The lock is held again, and the interrupt status has been cleared.
    Interrupted,
}

fn lock_bits(object: Object) -> u8 {
    object.flags().load(Acquire) & LOCK_MASK
}

fn exchange_lock_bits(object: Object, from: u8, to: u8, order: std::sync::atomic::Ordering) -> bool {
    let flags = object.flags().load(Relaxed);
    flags & LOCK_MASK == from && object.flags().compare_exchange(flags, flags & !LOCK_MASK | to, order, Relaxed).is_ok()
}

/// `monitorenter`.
pub fn enter(thread: &mut Thread, object: Handle) {
    let object = object.get(thread);
    if lock_bits(object) == INFLATED || !enter_thin(thread, object) {
        inflate(thread, object).enter(thread);
    }
}

fn enter_thin(thread: &Thread, object: Object) -> bool {
    let stack = &thread.lock_stack;
    let entered = !stack.is_full()
        && (stack.has_on_top(object)
            || !stack.contains(object)
                && (0..THIN_SPINS).any(|attempt| {
                    (0..attempt.min(4)).for_each(|_| std::hint::spin_loop());
                    exchange_lock_bits(object, 0, THIN_LOCKED, Acquire)
                }));
    if entered {
        stack.push(object);
    }
    entered
}

/// The object's monitor, claimed if this thread held the thin lock.
#[inline]
fn inflate(thread: &Thread, object: Object) -> &'static Monitor {
    let monitor = table::monitor_of(thread, object);
    if let entries @ 1.. = thread.lock_stack.remove_all(object) {
        monitor.take_ownership(thread, entries);
    }
    monitor
}

/// The monitor of an object that this thread has locked.
#[inline]
fn owned_monitor(thread: &Thread, object: Object) -> Result<&'static Monitor, NotOwner> {
    if lock_bits(object) != INFLATED && !thread.lock_stack.contains(object) {
        return Err(NotOwner);
    }
    Some(inflate(thread, object)).filter(|monitor| monitor.is_owned_by(thread)).ok_or(NotOwner)
}

/// `monitorexit`. It never reaches a safepoint.
pub fn exit(thread: &Thread, object: Object) -> Result<(), NotOwner> {
    match thread.lock_stack.count(object) {
        0 => owned_monitor(thread, object)?.exit(thread),
        1 if !exchange_lock_bits(object, THIN_LOCKED, 0, Release) => inflate(thread, object).exit(thread),
        _ => thread.lock_stack.remove_one(object),
    }
    Ok(())
}

/// `Object.wait`; without a timeout, for ever.
pub fn wait(thread: &mut Thread, object: Handle, timeout: Option<Duration>) -> Result<(), WaitError> {
    let monitor = owned_monitor(thread, object.get(thread)).map_err(|NotOwner| WaitError::NotOwner)?;
    monitor.wait(thread, timeout).map_err(|Interrupted| WaitError::Interrupted)
}

pub fn notify(thread: &Thread, object: Object) -> Result<(), NotOwner> {
    notify_up_to(thread, object, 1)
}

pub fn notify_all(thread: &Thread, object: Object) -> Result<(), NotOwner> {
    notify_up_to(thread, object, usize::MAX)
}

fn notify_up_to(thread: &Thread, object: Object, count: usize) -> Result<(), NotOwner> {
    // Waiting inflates, so nobody waits on a thin lock.
    if lock_bits(object) == INFLATED || !thread.lock_stack.contains(object) {
        owned_monitor(thread, object)?.notify(thread, count);
    }
    Ok(())
}

pub fn holds_lock(thread: &Thread, object: Object) -> bool {
    thread.lock_stack.contains(object) || owned_monitor(thread, object).is_ok()
}

/// Gives up every lock that the thread still holds, as it ends.
pub fn release_all(thread: &Thread) {
    for object in held_by(thread, thread) {
        while exit(thread, object).is_ok() {}
    }
}

fn held_by<'a>(thread: &ThreadBlock, _objects_stay: &'a impl Sized) -> Vec<Object<'a>> {
    let mut held: Vec<_> = thread.lock_stack.entries().iter().map(|cell| cell.address()).collect();
    held.dedup();
    if thread.monitors.owns_any() {
        table::for_each(|monitor| held.extend(monitor.is_owned_by(thread).then(|| monitor.object.address())));
    }
    // SAFETY: the caller is running or has stopped the world, so nothing moves.
    held.into_iter().filter_map(|address| unsafe { Object::at(address) }).collect()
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

/// The objects whose locks `thread` holds, each once.
pub fn locked_objects<'a>(world: &'a World, thread: &ThreadBlock) -> Vec<Object<'a>> {
    held_by(thread, world)
}

/// The thread that holds the object's lock.
pub fn owner<'a>(world: &'a World, object: Object) -> Option<&'a ThreadBlock> {
    let monitor = table::find(object);
    let owns = |thread: &&ThreadBlock| {
        thread.lock_stack.contains(object) || monitor.is_some_and(|monitor| monitor.is_owned_by(thread))
    };
    world.threads().iter().copied().find(owns)
}

pub fn obstacle<'a>(world: &'a World, thread: &ThreadBlock) -> Option<Obstacle<'a>> {
    thread.monitors.obstacle(world)
}
