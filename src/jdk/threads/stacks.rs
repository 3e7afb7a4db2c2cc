//! Other threads' stacks, which are read while the world is stopped.

use super::{THREAD, services};
use crate::flags::flags;
use crate::heap::Handle;
use crate::method_area::MethodFlags;
use crate::runtime::{backtrace, objects};
use crate::thread::{JavaFrame, Result, Thread};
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
