//! Who waits for whom. A thread waits for at most one other, so the threads in a deadlock are the cycles of a function.

use rustc_hash::FxHashMap;

use super::threads::{Stopped, stopped};
use crate::heap::{Handle, Object};
use crate::jdk::threads::{self, THREAD};
use crate::runtime::objects;
use crate::thread::monitor::{self, Obstacle};
use crate::thread::{Result, Status, Thread, ThreadBlock, World};
use crate::{class, field, gc};

const SYNCHRONIZER: &str = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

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

impl Hindrance<'_> {
    pub fn is_parked(&self) -> bool {
        self.kind == Kind::Parked
    }
}

/// The thread that owns `object`, if that is a synchronizer. Their class lies directly below `Object`.
pub fn exclusive_owner(object: Object<'_>) -> Option<Object<'_>> {
    object.class().primary_supers[1].get().filter(|ancestor| ancestor.name == SYNCHRONIZER.as_bytes())?;
    object.reference(field!(SYNCHRONIZER, "exclusiveOwnerThread"))
}

/// The synchronizers that have an owner.
pub fn owned_synchronizers<'a>(world: &'a World) -> Vec<Object<'a>> {
    let mut owned = Vec::new();
    gc::for_each_reachable(world, |object| owned.extend(exclusive_owner(object).map(|_| object)));
    owned
}

pub fn hindrance<'a>(world: &'a World, running: &'a ThreadBlock, target: Stopped<'a>) -> Option<Hindrance<'a>> {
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
        Kind::Parked => exclusive_owner(lock),
        _ => monitor::owner(world, lock).and_then(|owner| owner.java_thread.get(running)),
    };
    Some(Hindrance { lock, owner, kind })
}

/// The threads of each deadlock. Unless `only_monitors`, the locks of `java.util.concurrent` count too.
pub fn cycles<'a>(world: &'a World, running: &'a ThreadBlock, only_monitors: bool) -> Vec<Vec<Stopped<'a>>> {
    let mut threads: Vec<Stopped> = stopped(world, running).collect();
    threads.sort_by_key(|it| threads::id(it.object));
    let indices: FxHashMap<_, _> = threads.iter().enumerate().map(|(index, it)| (it.object.address(), index)).collect();
    let awaited = |&target: &Stopped| {
        let Hindrance { owner, kind, .. } = hindrance(world, running, target)?;
        let counts = kind == Kind::NeedsMonitor || kind == Kind::Parked && !only_monitors;
        indices.get(&owner.filter(|_| counts)?.address()).copied()
    };
    let awaited: Vec<_> = threads.iter().map(awaited).collect();
    cycles_of(&awaited).iter().map(|cycle| cycle.iter().map(|&index| threads[index]).collect()).collect()
}

/// The deadlocked threads, or null.
pub fn find(thread: &mut Thread, only_monitors: bool) -> Result<Option<Handle>> {
    let running = thread.block();
    let deadlocked: Vec<Handle> = thread.stop_the_world(|world| {
        cycles(world, running, only_monitors).iter().flatten().map(|it| running.handle(it.object)).collect()
    });
    let class = class!(thread, THREAD)?;
    (!deadlocked.is_empty()).then(|| objects::array_of(thread, class, deadlocked, |_, it| Ok(Some(it)))).transpose()
}

/// The indices that lead back to themselves, by cycle.
fn cycles_of(next: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut seen = vec![false; next.len()];
    let mut found = Vec::new();
    for start in 0..next.len() {
        let steps = std::iter::successors(Some(start), |&index| next[index]);
        let path: Vec<usize> = steps.take_while(|&index| !std::mem::replace(&mut seen[index], true)).collect();
        let beyond = path.last().and_then(|&last| next[last]);
        found.extend(path.iter().position(|&index| Some(index) == beyond).map(|start| path[start..].to_vec()));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_members_of_cycles_are_deadlocked() {
        assert_eq!(cycles_of(&[Some(1), Some(2), Some(1), Some(0), None, Some(4), Some(6)]), [vec![1, 2], vec![6]]);
        assert!(cycles_of(&[Some(1), None]).is_empty());
    }
}
