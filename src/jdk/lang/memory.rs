//! What the library asks of the collector: the heap's sizes in `Runtime`, and `java.lang.ref`.

use std::time::Duration;

use crate::gc::{self, Cause, pending};
use crate::heap::Handle;
use crate::jdk::natives::{nothing, yes};
use crate::jdk::threads::services;
use crate::thread::{Result, Thread};

natives! {
    "java/lang/Runtime" {
        "gc" => collect,
        "freeMemory" => free_memory,
        "totalMemory" => |_: &mut Thread| Ok(gc::occupancy().heap().committed as i64),
        "maxMemory" => |_: &mut Thread| Ok(gc::max_heap_size() as i64),
    }
    "java/lang/ref/Reference" | "java/lang/ref/PhantomReference" {
        "refersTo0" => refers_to,
        "clear0" => clear,
        "hasReferencePendingList" => |_: &mut Thread| Ok(!pending::is_empty()),
        "waitForReferencePendingList" => await_pending,
        "getAndClearReferencePendingList" => |thread: &mut Thread| Ok(pending::take(thread).map(|it| thread.handle(it))),
    }
    "java/lang/ref/Finalizer" {
        "isFinalizationEnabled" => yes,
        "reportComplete" => nothing,
    }
}

/// Programs poll their queues straight after `System.gc()`, so it lets the Reference Handler finish. The wait is bounded,
/// since that thread runs cleaners, which may block.
fn collect(thread: &mut Thread) -> Result<()> {
    gc::collect(thread, Cause::Explicit);
    if services::are_woken() {
        services::await_awake(thread);
        pending::await_enqueued(thread, Duration::from_millis(100));
    }
    Ok(())
}

fn free_memory(_: &mut Thread) -> Result<i64> {
    let heap = gc::occupancy().heap();
    Ok((heap.committed - heap.used) as i64)
}

fn refers_to(thread: &mut Thread, reference: Handle, object: Option<Handle>) -> Result<bool> {
    Ok(reference.get(thread).reference(gc::referent_offset()) == object.map(|object| object.get(thread)))
}

fn clear(thread: &mut Thread, reference: Handle) -> Result<()> {
    reference.get(thread).set_reference(gc::referent_offset(), None);
    Ok(())
}

fn await_pending(thread: &mut Thread) -> Result<()> {
    pending::wait(thread);
    Ok(())
}
