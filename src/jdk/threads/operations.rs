//! The natives of `java.lang.Thread`, and parking.

use std::sync::atomic::AtomicI64;
use std::time::Duration;

use super::HOLDER;
use super::{THREAD, current, held, holder, life, parker, registry, release};
use crate::heap::Handle;
use crate::jdk::natives::nothing;
use crate::method_area::Link;
use crate::runtime::exceptions::throw;
use crate::runtime::loading::boot_loader;
use crate::runtime::{objects, strings};
use crate::system::current_time_millis;
use crate::thread::{Interrupted, Result, Thread, monitor};
use crate::{class, field};

natives! {
    "java/lang/Thread" {
        "currentThread" | "currentCarrierThread" => |thread: &mut Thread| Ok(current(thread)),
        "start0" => life::start,
        "yield" | "yield0" => yield_now,
        "sleep" => |thread: &mut Thread, time| sleep(thread, time, Duration::from_millis),
        "sleep0" | "sleepNanos0" => |thread: &mut Thread, time| sleep(thread, time, Duration::from_nanos),
        "interrupt0" => interrupt,
        "holdsLock" => |thread: &mut Thread, object: Handle| Ok(monitor::holds_lock(thread, object.get(thread))),
        "setPriority0" => set_priority,
        "setNativeName" => set_native_name,
        "getThreads" => platform_threads,
        "getNextThreadIdOffset" => id_counter_address,
        "scopedValueCache" => |thread: &mut Thread| Ok(thread.scoped_value_cache.handle()),
        "setScopedValueCache" => set_scoped_value_cache,
        "findScopedValueBindings" => scoped_value_bindings,
        "stop0" => stop,
        "suspend0" => |thread: &mut Thread| unsupported(thread, "suspend a thread"),
        // No thread is ever suspended.
        "resume0" => nothing,
        "registerNatives" | "clearInterruptEvent" | "ensureMaterializedForStackWalk" => nothing,
    }
    "jdk/internal/misc/Unsafe" {
        "park" => park,
        "unpark" => unpark,
    }
}

fn yield_now(_: &mut Thread) -> Result<()> {
    std::thread::yield_now();
    Ok(())
}

fn sleep(thread: &mut Thread, time: i64, unit: fn(u64) -> Duration) -> Result<()> {
    let time = u64::try_from(time);
    let time = time.map_err(|_| throw(thread, "java/lang/IllegalArgumentException", "timeout value is negative"))?;
    thread.sleep(unit(time)).map_err(|Interrupted| throw(thread, "java/lang/InterruptedException", "sleep interrupted"))
}

fn interrupt(thread: &mut Thread, target: Handle) -> Result<()> {
    parker(target.get(thread)).inspect(|parker| parker.interrupt());
    Ok(())
}

/// An absolute time is in milliseconds since the epoch. A relative one is in nanoseconds, and zero means for ever.
fn park(thread: &mut Thread, _: Handle, is_absolute: bool, time: i64) -> Result<()> {
    thread.park(match is_absolute {
        true => Some(Duration::from_millis(time.saturating_sub(current_time_millis()).max(0) as u64)),
        false => (time != 0).then(|| Duration::from_nanos(time.max(0) as u64)),
    });
    Ok(())
}

fn unpark(thread: &mut Thread, _: Handle, target: Option<Handle>) -> Result<()> {
    target.and_then(|target| parker(target.get(thread))).inspect(|parker| parker.unpark());
    Ok(())
}

/// Linux gives priorities no effect without privileges, so the number is only kept.
fn set_priority(thread: &mut Thread, target: Handle, priority: i32) -> Result<()> {
    holder(target.get(thread)).set(held!("priority"), priority);
    Ok(())
}

fn is_current(thread: &Thread, target: Handle) -> bool {
    target.get(thread) == current(thread).get(thread)
}

fn set_native_name(thread: &mut Thread, target: Handle, name: Handle) -> Result<()> {
    // The main thread's name is the process's.
    if is_current(thread, target) && super::id(target.get(thread)) >= release().first_thread_id {
        life::set_native_name(&strings::to_string(name.get(thread)));
    }
    Ok(())
}

fn platform_threads(thread: &mut Thread) -> Result<Handle> {
    let mut threads = registry::all(thread);
    threads.retain(|listed| listed.get(thread).class().name != b"java/lang/ThreadBuilders$BoundVirtualThread");
    let class = class!(thread, THREAD)?;
    objects::array_of(thread, class, threads, |_, listed| Ok(Some(listed)))
}

fn id_counter_address(_: &mut Thread) -> Result<i64> {
    // The library stores the address, so the counter lies where a boot image keeps it.
    bromo_arch::kept! { static NEXT_ID: Link<AtomicI64> = Link::null(); }
    let first = || NEXT_ID.publish(boot_loader().arena.store(AtomicI64::new(release().first_thread_id)));
    Ok(NEXT_ID.get().unwrap_or_else(first).as_ptr() as i64)
}

fn set_scoped_value_cache(thread: &mut Thread, cache: Option<Handle>) -> Result<()> {
    thread.scoped_value_cache.set(cache.map(|cache| cache.get(thread)));
    Ok(())
}

/// The library asks when it finds the thread's bindings cleared. Bromo never clears them, so there is nothing to search for.
fn scoped_value_bindings(thread: &mut Thread) -> Result<Option<Handle>> {
    let bindings = current(thread).get(thread).reference(field!(THREAD, "scopedValueBindings"));
    Ok(bindings.map(|bindings| thread.handle(bindings)))
}

fn stop(thread: &mut Thread, target: Handle, error: Handle) -> Result<()> {
    if is_current(thread, target) {
        return Err(thread.throw(error.get(thread)));
    }
    if parker(target.get(thread)).is_some() { unsupported(thread, "stop another thread") } else { Ok(()) }
}

fn unsupported(thread: &mut Thread, action: &str) -> Result<()> {
    Err(throw(thread, "java/lang/UnsupportedOperationException", format!("Bromo cannot {action}")))
}
