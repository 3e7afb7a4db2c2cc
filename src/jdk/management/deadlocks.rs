//! Who waits for whom. A thread waits for at most one other, so the threads in a deadlock are the cycles of a function.

use rustc_hash::FxHashMap;

use super::threads::{Stopped, stopped};
use crate::heap::{Handle, Object};
use crate::jdk::threads::{self, THREAD};
use crate::method_area::Class;
use crate::runtime::objects;
use crate::thread::monitor::{self, Obstacle};
use crate::thread::{Result, Status, Thread, ThreadBlock, World};
use crate::{class, field};

pub const SYNCHRONIZER: &str = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

/// What holds a thread up.
pub struct Hindrance<'a> {
    pub lock: Object<'a>,
    /// The `java.lang.Thread` that holds the lock.
    pub owner: Option<Object<'a>>,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    NeedsMonitor,
    AwaitsNotification,
    Parked,
}

/// The thread that owns `object`, if that is an instance of `synchronizer`, the class [`SYNCHRONIZER`].
pub fn exclusive_owner<'a>(object: Object<'a>, synchronizer: &Class) -> Option<Object<'a>> {
    object
        .class()
        .is_subtype_of(synchronizer)
        .then(|| object.reference(field!(SYNCHRONIZER, "exclusiveOwnerThread")))?
}

pub fn hindrance<'a>(
    world: &'a World,
    running: &'a ThreadBlock,
    target: Stopped<'a>,
    synchronizer: &Class,
) -> Option<Hindrance<'a>> {
    let (lock, kind) = match monitor::obstacle(world, target.block) {
        Some(Obstacle::Entering(lock) | Obstacle::Reentering(lock)) => (lock, Kind::NeedsMonitor),
        Some(Obstacle::Waiting(lock)) => (lock, Kind::AwaitsNotification),
        None => {
            let is_parked =
                [Status::Parked as i32, Status::TimedParked as i32].contains(&threads::status(target.object));
            (target.object.reference(field!(THREAD, "parkBlocker")).filter(|_| is_parked)?, Kind::Parked)
        }
    };
    let owner = match kind {
        Kind::Parked => exclusive_owner(lock, synchronizer),
        _ => monitor::owner(world, lock).and_then(|owner| owner.java_thread.get(running)),
    };
    Some(Hindrance { lock, owner, kind })
}

/// The deadlocked threads, or null. Unless `only_monitors`, the locks of `java.util.concurrent` count too.
pub fn find(thread: &mut Thread, only_monitors: bool) -> Result<Option<Handle>> {
    let (synchronizer, running) = (class!(thread, SYNCHRONIZER)?, thread.block());
    let deadlocked: Vec<Handle> = thread.stop_the_world(|world| {
        let threads: Vec<Stopped> = stopped(world, running).collect();
        let indices: FxHashMap<_, _> =
            threads.iter().enumerate().map(|(index, it)| (it.object.address(), index)).collect();
        let awaited = |&target: &Stopped| {
            let Hindrance { owner, kind, .. } = hindrance(world, running, target, synchronizer)?;
            let counts = kind == Kind::NeedsMonitor || kind == Kind::Parked && !only_monitors;
            indices.get(&owner.filter(|_| counts)?.address()).copied()
        };
        let awaited: Vec<_> = threads.iter().map(awaited).collect();
        on_cycles(&awaited).into_iter().map(|index| running.handle(threads[index].object)).collect()
    });
    let class = class!(thread, THREAD)?;
    (!deadlocked.is_empty()).then(|| objects::array_of(thread, class, deadlocked, |_, it| Ok(Some(it)))).transpose()
}

/// The indices that lead back to themselves.
fn on_cycles(next: &[Option<usize>]) -> Vec<usize> {
    let mut seen = vec![false; next.len()];
    let mut found = Vec::new();
    for start in 0..next.len() {
        let steps = std::iter::successors(Some(start), |&index| next[index]);
        let path: Vec<usize> = steps.take_while(|&index| !std::mem::replace(&mut seen[index], true)).collect();
        let beyond = path.last().and_then(|&last| next[last]);
        found.extend(path.into_iter().skip_while(|&index| Some(index) != beyond));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_members_of_cycles_are_deadlocked() {
        assert_eq!(on_cycles(&[Some(1), Some(2), Some(1), Some(0), None, Some(4), Some(6)]), [1, 2, 6]);
        assert_eq!(on_cycles(&[Some(1), None]), [0; 0]);
    }
}
