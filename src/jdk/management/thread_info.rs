//! `ThreadInfo`: a thread's state, stack and locks, all read in one stop of the world.

use std::cell::OnceCell;

use super::deadlocks::{self, exclusive_owner, hindrance};
use super::threads::{all_ids, ids_in, read_each};
use crate::classfile::AccessFlags;
use crate::heap::{Handle, Object};
use crate::jdk::threads;
use crate::method_area::MethodFlags;
use crate::runtime::{backtrace, objects};
use crate::thread::{Delay, JavaFrame, Result, Status, Thread, ThreadBlock, World, monitor};
use crate::{class, construct};

const INFO: &str = "java/lang/management/ThreadInfo";
const IN_NATIVE: i32 = 0x0040_0000;

natives! {
    "sun/management/ThreadImpl" {
        "getThreadInfo1" => fill_infos,
        "dumpThreads0" => dump,
        "findMonitorDeadlockedThreads0" => |thread: &mut Thread| deadlocks::find(thread, true),
        "findDeadlockedThreads0" => |thread: &mut Thread| deadlocks::find(thread, false),
    }
}

struct Snapshot {
    object: Handle,
    state: i32,
    lock: Option<Handle>,
    lock_owner: Option<Handle>,
    blocked: Delay,
    waited: Delay,
    frames: Vec<JavaFrame>,
    /// Each with the index of the frame that locked it, or -1.
    monitors: Vec<(Handle, i32)>,
    synchronizers: Vec<Handle>,
}

fn fill_infos(thread: &mut Thread, ids: Handle, depth: i32, result: Handle) -> Result<()> {
    let infos = dump(thread, Some(ids), false, false, depth)?;
    let (infos, result) = (infos.get(thread), result.get(thread));
    (0..infos.length()).for_each(|index| result.set_element(index, infos.element(index)));
    Ok(())
}

/// Without `ids`, describes all threads. A negative `depth` is no limit.
fn dump(thread: &mut Thread, ids: Option<Handle>, monitors: bool, synchronizers: bool, depth: i32) -> Result<Handle> {
    let (info, running) = (class!(thread, INFO)?, thread.block());
    let wanted = ids.map_or_else(|| all_ids(thread), |ids| ids_in(ids.get(thread)));
    let owned = OnceCell::new();
    let mut snapshots = read_each(thread, &wanted, |world, target| {
        let handle = |object: Object| running.handle(object);
        let owned: &Vec<Handle> = owned.get_or_init(|| {
            let owned = if synchronizers { deadlocks::owned_synchronizers(world) } else { Vec::new() };
            owned.into_iter().map(handle).collect()
        });
        let is_its = |lock: &Handle| exclusive_owner(lock.get(running)) == Some(target.object);
        let visible = target.block.frames().filter(is_visible);
        let frames: Vec<JavaFrame> = visible.take(usize::try_from(depth).unwrap_or(usize::MAX)).collect();
        // These handles keep the frames' classes loaded.
        frames.iter().for_each(|frame| _ = handle(frame.method.class().mirror().get(running)));
        let hindrance = hindrance(world, running, target);
        let locked = if monitors { locked_monitors(world, target.block, frames.len()) } else { Vec::new() };
        let status = threads::status(target.object);
        let is_in_native = status == Status::Runnable as i32
            && !std::ptr::eq(target.block, running)
            && target.block.frames().next().is_some_and(|top| top.method.access.contains(AccessFlags::NATIVE));
        Snapshot {
            object: handle(target.object),
            state: if is_in_native { status | IN_NATIVE } else { status },
            lock: hindrance.as_ref().map(|it| handle(it.lock)),
            lock_owner: hindrance.and_then(|it| it.owner).map(handle),
            blocked: target.block.delays.blocked(),
            waited: target.block.delays.waited(),
            frames,
            monitors: locked.into_iter().map(|(lock, depth)| (handle(lock), depth)).collect(),
            synchronizers: owned.iter().copied().filter(is_its).collect(),
        }
    });
    if ids.is_none() {
        snapshots.retain(Option::is_some);
    }
    objects::array_of(thread, info, snapshots, |thread, it| it.map(|it| describe(thread, it)).transpose())
}

fn is_visible(frame: &JavaFrame) -> bool {
    !frame.method.flags.contains(MethodFlags::HIDDEN)
}

/// The monitors that a thread holds, each with the index of its frame, or -1 if that is not among the `shown`.
fn locked_monitors<'a>(world: &'a World, target: &'a ThreadBlock, shown: usize) -> Vec<(Object<'a>, i32)> {
    let (held, mut depth, mut found) = (monitor::locked_objects(world, target), 0, Vec::new());
    for (frame, locks) in monitor::frames_with_locks(world, target) {
        let index = if depth < shown && is_visible(&frame) { depth as i32 } else { -1 };
        found.extend(locks.into_iter().filter(|lock| held.contains(lock)).map(|lock| (lock, index)));
        depth += usize::from(is_visible(&frame));
    }
    found
}

fn describe(thread: &mut Thread, snapshot: Snapshot) -> Result<Handle> {
    let (object, ints) = (class!(thread, "java/lang/Object")?, class!(thread, "[I")?);
    let trace = backtrace::elements(thread, &snapshot.frames)?;
    let depths = objects::new_array(thread, ints, snapshot.monitors.len() as i32)?;
    depths.get(thread).elements().iter().zip(&snapshot.monitors).for_each(|(depth, it)| depth.set(it.1));
    let mut array = |handles: Vec<Handle>| objects::array_of(thread, object, handles, |_, it| Ok(Some(it)));
    let (monitors, synchronizers) =
        (array(snapshot.monitors.iter().map(|it| it.0).collect())?, array(snapshot.synchronizers)?);
    let milliseconds = |delay: Delay| delay.time.map_or(-1, super::collectors::milliseconds);
    construct!(
        thread,
        INFO,
        "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;\
         [Ljava/lang/Object;[I[Ljava/lang/Object;)V",
        snapshot.object,
        snapshot.state,
        snapshot.lock,
        snapshot.lock_owner,
        snapshot.blocked.count as i64,
        milliseconds(snapshot.blocked),
        snapshot.waited.count as i64,
        milliseconds(snapshot.waited),
        trace,
        monitors,
        depths,
        synchronizers,
    )
}
