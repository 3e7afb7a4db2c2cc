//! The collectors' beans: counts, times, and the record of the last collection.

use std::time::Duration;

use super::notifications;
use super::pools::{Managed, Manager, Pool, usage_of};
use crate::classfile::BasicType;
use crate::events::Collection;
use crate::heap::Handle;
use crate::observe::counters::{Collections, counters};
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};
use crate::{class, construct};

natives! {
    "sun/management/GarbageCollectorImpl" {
        "getCollectionCount" => |_: &mut Thread, bean| Ok(read(bean, |all| all.count as i64)),
        "getCollectionTime" => |_: &mut Thread, bean| Ok(read(bean, |all| milliseconds(all.time))),
    }
    "com/sun/management/internal/GarbageCollectorExtImpl" {
        "setNotificationEnabled" =>
            |thread: &mut Thread, _: Handle, bean, is_on| notifications::announce(thread, Manager::of(bean), is_on),
    }
    "com/sun/management/internal/GcInfoBuilder" {
        "getNumGcExtAttributes" => |_: &mut Thread| Ok(1),
        "fillGcAttributeInfo" => describe_thread_count,
        "getLastGcInfo0" => last_collection,
    }
}

pub(super) fn milliseconds(time: Duration) -> i64 {
    time.as_millis() as i64
}

fn read<T>(bean: Handle, part: impl FnOnce(&Collections) -> T) -> T {
    let are_full = Manager::of(bean) == Manager::Full;
    part(counters().collections(are_full))
}

/// The one attribute that a collection has beside the standard ones.
fn describe_thread_count(
    thread: &mut Thread,
    _builder: Handle,
    _bean: Handle,
    _count: i32,
    names: Handle,
    types: Handle,
    descriptions: Handle,
) -> Result<()> {
    for (array, text) in [(names, "GcThreadCount"), (descriptions, "Number of GC threads")] {
        let text = strings::from_str(thread, text)?;
        array.get(thread).set_element(0, Some(text.get(thread)));
    }
    types.get(thread).elements::<u16>()[0].set(b'I'.into());
    Ok(())
}

fn last_collection(thread: &mut Thread, builder: Handle, bean: Handle) -> Result<Option<Handle>> {
    let (count, last) = read(bean, |all| (all.count, all.last.clone()));
    last.map(|collection| info(thread, builder, count, &collection)).transpose()
}

/// The `GcInfo` of the `index`th collection of its kind, counted from one.
pub(super) fn info(thread: &mut Thread, builder: Handle, index: u64, collection: &Collection) -> Result<Handle> {
    let (usage, object) = (class!(thread, "java/lang/management/MemoryUsage")?, class!(thread, "java/lang/Object")?);
    let mut usages = |occupancy| {
        objects::array_of(thread, usage, Pool::ALL, |thread, &pool| usage_of(thread, &[pool], occupancy).map(Some))
    };
    let (before, after) = (usages(collection.before)?, usages(collection.after)?);
    let threads = [collection.threads as u64];
    let threads =
        objects::array_of(thread, object, threads, |thread, n| objects::boxed(thread, BasicType::Int, n).map(Some))?;
    let [start, end] = [collection.started, collection.started + collection.real_time].map(milliseconds);
    let descriptor = "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;\
                      [Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V";
    construct!(
        thread,
        "com/sun/management/GcInfo",
        descriptor,
        builder,
        index as i64,
        start,
        end,
        before,
        after,
        threads
    )
}
