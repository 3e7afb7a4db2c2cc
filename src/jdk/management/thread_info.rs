//! `ThreadInfo`: a thread's state, stack and locks, all read in one stop of the world.
//!
//! Locks are not tied to frames, so each held monitor has the stack depth -1, which the interface allows for that.

use std::cell::OnceCell;

use super::deadlocks::{self, SYNCHRONIZER, exclusive_owner, hindrance};
use super::threads::{all_ids, ids_in, read_each};
use crate::classfile::AccessFlags;
use crate::heap::{Handle, Object};
use crate::jdk::threads;
use crate::method_area::MethodFlags;
use crate::runtime::{backtrace, objects};
use crate::thread::{Delay, JavaFrame, Result, Status, Thread, monitor};
use crate::{class, construct, gc};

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
    monitors: Vec<Handle>,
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
    let (synchronizer, info, running) = (class!(thread, SYNCHRONIZER)?, class!(thread, INFO)?, thread.block());
    let wanted = ids.map_or_else(|| all_ids(thread), |ids| ids_in(ids.get(thread)));
    let owned = OnceCell::new();
    let mut snapshots = read_each(thread, &wanted, |world, target| {
        let handle = |object: Object| running.handle(object);
        let owned: &Vec<Handle> = owned.get_or_init(|| {
            let mut owned = Vec::new();
            if synchronizers {
                gc::for_each_reachable(world, |it| owned.extend(exclusive_owner(it, synchronizer).map(|_| handle(it))));
            }
            owned
        });
        let is_its = |lock: &Handle| exclusive_owner(lock.get(running), synchronizer) == Some(target.object);
        let visible = target.block.frames().filter(|frame| !frame.method.flags.contains(MethodFlags::HIDDEN));
        let frames: Vec<JavaFrame> = visible.take(usize::try_from(depth).unwrap_or(usize::MAX)).collect();
        // These handles keep the frames' classes loaded.
        frames.iter().for_each(|frame| _ = handle(frame.method.class().mirror().get(running)));
        let hindrance = hindrance(world, running, target, synchronizer);
        let locked = if monitors { monitor::locked_objects(world, target.block) } else { Vec::new() };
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
            monitors: locked.into_iter().map(handle).collect(),
            synchronizers: owned.iter().copied().filter(is_its).collect(),
        }
    });
    if ids.is_none() {
        snapshots.retain(Option::is_some);
    }
    objects::array_of(thread, info, snapshots, |thread, it| it.map(|it| describe(thread, it)).transpose())
}

fn describe(thread: &mut Thread, snapshot: Snapshot) -> Result<Handle> {
    let (object, ints) = (class!(thread, "java/lang/Object")?, class!(thread, "[I")?);
    let trace = backtrace::elements(thread, &snapshot.frames)?;
    let depths = objects::new_array(thread, ints, snapshot.monitors.len() as i32)?;
    depths.get(thread).elements().iter().for_each(|depth| depth.set(-1));
    let mut array = |handles: Vec<Handle>| objects::array_of(thread, object, handles, |_, it| Ok(Some(it)));
    let (monitors, synchronizers) = (array(snapshot.monitors)?, array(snapshot.synchronizers)?);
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
