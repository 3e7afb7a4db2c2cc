//! Other threads' stacks, which are read while the world is stopped.

use std::fmt::Write;

use super::{HOLDER, THREAD, held, holder, release, services};
use crate::flags::flags;
use crate::heap::{Handle, Object};
use crate::jdk::lang::properties::{VM_NAME, vm_info};
use crate::jdk::settings;
use crate::method_area::MethodFlags;
use crate::runtime::{backtrace, objects};
use crate::thread::monitor::{self, Obstacle};
use crate::thread::{JavaFrame, Result, Status, Thread, ThreadBlock, World};
use crate::{class, field};

natives! {
    "java/lang/Thread" {
        "dumpThreads" => stack_traces,
        "getStackTrace0" => stack_trace,
    }
    "jdk/internal/vm/ThreadSnapshot" {
        "create" => snapshot,
    }
}

/// The frames of each target. Local handles keep their classes alive.
fn frames_of(thread: &mut Thread, targets: &[Option<Handle>]) -> Vec<Vec<JavaFrame>> {
    let depth = Some(flags().max_java_stack_trace_depth as usize).filter(|&depth| depth > 0).unwrap_or(usize::MAX);
    services::await_awake(thread);
    let stacks: Vec<Vec<JavaFrame>> = thread.stop_the_world(|world| {
        let block_of =
            |target: Handle| world.threads().iter().find(|it| it.java_thread.address() == target.cell().address());
        let frames =
            |target: &Option<Handle>| target.and_then(block_of).map(|block| block.frames().take(depth).collect());
        targets.iter().map(|target| frames(target).unwrap_or_default()).collect()
    });
    stacks.iter().flatten().for_each(|frame| _ = thread.handle(frame.method.class().mirror().get(thread)));
    stacks
}

fn stack_traces(thread: &mut Thread, targets: Handle) -> Result<Handle> {
    let targets = targets.get(thread);
    let targets: Vec<_> =
        (0..targets.length()).map(|index| targets.element(index).map(|it| thread.handle(it))).collect();
    let stacks = frames_of(thread, &targets);
    let component = class!(thread, "[Ljava/lang/StackTraceElement;")?;
    objects::array_of(thread, component, stacks, |thread, frames| backtrace::elements(thread, &frames).map(Some))
}

fn stack_trace(thread: &mut Thread, target: Handle) -> Result<Handle> {
    let mut frames = frames_of(thread, &[Some(target)]).concat();
    frames.retain(|frame| !frame.method.flags.contains(MethodFlags::HIDDEN));
    backtrace::elements(thread, &frames)
}

fn snapshot(thread: &mut Thread, target: Handle) -> Result<Option<Handle>> {
    const SNAPSHOT: &str = "jdk/internal/vm/ThreadSnapshot";
    if super::parker(target.get(thread)).is_none() {
        return Ok(None);
    }
    let (trace, class) = (stack_trace(thread, target)?, class!(thread, SNAPSHOT)?);
    let snapshot = objects::new_instance(thread, class)?;
    let (object, target) = (snapshot.get(thread), target.get(thread));
    object.set_reference(field!(SNAPSHOT, "name"), target.reference(field!(THREAD, "name")));
    object.set_reference(field!(SNAPSHOT, "stackTrace"), Some(trace.get(thread)));
    object.set(field!(SNAPSHOT, "threadStatus"), super::status(target));
    Ok(Some(snapshot))
}

/// Every thread's state, stack and locks, in the format of `jstack`.
pub fn dump(thread: &mut Thread) -> String {
    services::await_awake(thread);
    let running = thread.block();
    thread.stop_the_world(|world| {
        let mut text = format!("Full thread dump {VM_NAME} ({} {}):\n\n", settings().version, vm_info());
        for block in world.threads() {
            // A thread that is being attached is left out.
            if let Some(object) = block.java_thread.get(running).filter(|&object| super::parker(object).is_some()) {
                describe(&mut text, world, block, object).expect("a string takes any text");
            }
        }
        text
    })
}

fn state_name(status: i32) -> &'static str {
    const NAMES: [(Status, &str); 7] = [
        (Status::Runnable, "RUNNABLE"),
        (Status::Blocked, "BLOCKED (on object monitor)"),
        (Status::Waiting, "WAITING (on object monitor)"),
        (Status::Parked, "WAITING (parking)"),
        (Status::Sleeping, "TIMED_WAITING (sleeping)"),
        (Status::TimedWaiting, "TIMED_WAITING (on object monitor)"),
        (Status::TimedParked, "TIMED_WAITING (parking)"),
    ];
    NAMES.iter().find(|(known, _)| *known as i32 == status).map_or("TERMINATED", |(_, name)| name)
}

fn describe(text: &mut String, world: &World, block: &ThreadBlock, object: Object) -> std::fmt::Result {
    let lock_line = |text: &mut String, verb: &str, lock: Object| {
        writeln!(text, "\t- {verb} <{:#018x}> (a {})", lock.address().0, lock.class().java_name())
    };
    let daemon = if super::is_daemon(object) { " daemon" } else { "" };
    let priority = holder(object).get::<i32>(held!("priority"));
    writeln!(text, "\"{}\" #{}{daemon} prio={priority}", super::name(object), super::id(object))?;
    writeln!(text, "   java.lang.Thread.State: {}", state_name(super::status(object)))?;
    let mut obstacle = match monitor::obstacle(world, block) {
        Some(Obstacle::Entering(lock)) => Some(("waiting to lock", lock)),
        Some(Obstacle::Waiting(lock)) => Some(("waiting on", lock)),
        Some(Obstacle::Reentering(lock)) => Some(("waiting to re-lock in wait()", lock)),
        None => object.reference(field!(THREAD, "parkBlocker")).map(|lock| ("parking to wait for ", lock)),
    };
    for frame in block.frames() {
        writeln!(text, "\tat {}", backtrace::describe(frame))?;
        obstacle.take().map_or(Ok(()), |(verb, lock)| lock_line(text, verb, lock))?;
    }
    monitor::locked_objects(world, block).into_iter().try_for_each(|lock| lock_line(text, "locked", lock))?;
    writeln!(text)
}
