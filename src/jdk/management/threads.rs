//! The thread bean's numbers: how many threads there are, and the time and memory that each has used.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use crate::class;
use crate::heap::{Handle, Object};
use crate::jdk::threads::{self, THREAD, registry};
use crate::observe::counters::counters;
use crate::runtime::objects;
use crate::system::nanoseconds_on;
use crate::thread::{DELAYS_ARE_TIMED, Result, Thread, ThreadBlock, World};

/// Measuring costs nothing, so these two switches only tell the library whether to ask.
static SHOWS_TIME: AtomicBool = AtomicBool::new(true);
static SHOWS_ALLOCATION: AtomicBool = AtomicBool::new(true);

natives! {
    "sun/management/VMManagementImpl" {
        "getTotalThreadCount" => |_: &mut Thread| Ok(registry::census().started as i64),
        "getLiveThreadCount" => |_: &mut Thread| Ok(registry::census().live as i32),
        "getDaemonThreadCount" => |_: &mut Thread| Ok(registry::census().daemons as i32),
        "getPeakThreadCount" => |_: &mut Thread| Ok(registry::census().peak as i32),
        "isThreadCpuTimeEnabled" => |_: &mut Thread| Ok(SHOWS_TIME.load(Relaxed)),
        "isThreadAllocatedMemoryEnabled" => |_: &mut Thread| Ok(SHOWS_ALLOCATION.load(Relaxed)),
        "isThreadContentionMonitoringEnabled" => |_: &mut Thread| Ok(DELAYS_ARE_TIMED.load(Relaxed)),
    }
    "sun/management/ThreadImpl" {
        "getThreads" => all_threads,
        "resetPeakThreadCount0" => reset_peak,
        "setThreadCpuTimeEnabled0" => |_: &mut Thread, is_on| set(&SHOWS_TIME, is_on),
        "setThreadAllocatedMemoryEnabled0" => |_: &mut Thread, is_on| set(&SHOWS_ALLOCATION, is_on),
        "setThreadContentionMonitoringEnabled0" => |_: &mut Thread, is_on| set(&DELAYS_ARE_TIMED, is_on),
        "resetContentionTimes0" => reset_delays,
        "getThreadTotalCpuTime0" => |thread: &mut Thread, id| measure_one(thread, id, total_time),
        "getThreadUserCpuTime0" => |thread: &mut Thread, id| measure_one(thread, id, user_time),
        "getThreadAllocatedMemory0" => |thread: &mut Thread, id| measure_one(thread, id, allocated),
        "getThreadTotalCpuTime1" => |thread: &mut Thread, ids, result| measure_each(thread, ids, result, total_time),
        "getThreadUserCpuTime1" => |thread: &mut Thread, ids, result| measure_each(thread, ids, result, user_time),
        "getThreadAllocatedMemory1" => |thread: &mut Thread, ids, result| measure_each(thread, ids, result, allocated),
        "getTotalThreadAllocatedMemory" => |_: &mut Thread| Ok(counters().allocated() as i64),
    }
}

/// A Java thread that is stopped.
#[derive(Clone, Copy)]
pub(super) struct Stopped<'a> {
    pub block: &'a ThreadBlock,
    pub object: Object<'a>,
}

/// The live threads. `running` is the thread that stopped the world.
pub(super) fn stopped<'a>(world: &'a World, running: &'a ThreadBlock) -> impl Iterator<Item = Stopped<'a>> {
    let with_object = |&block: &&'a ThreadBlock| Some(Stopped { block, object: block.java_thread.get(running)? });
    world.threads().iter().filter_map(with_object).filter(|it| threads::is_alive(it.object))
}

/// Stops the world, and applies `read` to each of these threads that is alive.
pub(super) fn read_each<T>(thread: &mut Thread, ids: &[i64], read: impl Fn(&World, Stopped) -> T) -> Vec<Option<T>> {
    threads::services::await_awake(thread);
    let running = thread.block();
    thread.stop_the_world(|world| {
        let by_id: FxHashMap<_, _> = stopped(world, running).map(|it| (threads::id(it.object), it)).collect();
        ids.iter().map(|id| by_id.get(id).map(|&it| read(world, it))).collect()
    })
}

pub(super) fn ids_in(array: Object) -> Vec<i64> {
    array.elements().iter().map(|id| id.get()).collect()
}

pub(super) fn all_ids(thread: &Thread) -> Vec<i64> {
    registry::all(thread).into_iter().map(|it| threads::id(it.get(thread))).collect()
}

fn all_threads(thread: &mut Thread) -> Result<Handle> {
    let (class, all) = (class!(thread, THREAD)?, registry::all(thread));
    objects::array_of(thread, class, all, |_, it| Ok(Some(it)))
}

fn reset_peak(_: &mut Thread) -> Result<()> {
    registry::reset_peak();
    Ok(())
}

fn set(switch: &AtomicBool, is_on: bool) -> Result<()> {
    switch.store(is_on, Relaxed);
    Ok(())
}

/// Zero stands for all threads.
fn reset_delays(thread: &mut Thread, id: i64) -> Result<()> {
    let ids = if id == 0 { all_ids(thread) } else { vec![id] };
    read_each(thread, &ids, |_, it| it.block.delays.reset_times());
    Ok(())
}

/// Reads one of the clocks that Linux keeps for each thread.
fn thread_clock(block: &ThreadBlock, kind: libc::clockid_t) -> i64 {
    const PER_THREAD: libc::clockid_t = 4;
    nanoseconds_on(!block.system_id << 3 | PER_THREAD | kind)
}

fn user_time(block: &ThreadBlock) -> i64 {
    // This clock moves in ticks, so it may be ahead of the exact total.
    thread_clock(block, 1).min(total_time(block))
}

pub(super) fn total_time(block: &ThreadBlock) -> i64 {
    thread_clock(block, 2)
}

fn allocated(block: &ThreadBlock) -> i64 {
    block.tlab.allocated() as i64
}

/// Zero stands for the calling thread. A thread that is not alive gives -1.
fn measure_one(thread: &mut Thread, id: i64, measure: fn(&ThreadBlock) -> i64) -> Result<i64> {
    Ok(if id == 0 { measure(thread) } else { read_each(thread, &[id], |_, it| measure(it.block))[0].unwrap_or(-1) })
}

fn measure_each(thread: &mut Thread, ids: Handle, result: Handle, measure: fn(&ThreadBlock) -> i64) -> Result<()> {
    let ids = ids_in(ids.get(thread));
    let values = read_each(thread, &ids, |_, it| measure(it.block));
    result.get(thread).elements().iter().zip(values).for_each(|(place, value)| place.set(value.unwrap_or(-1)));
    Ok(())
}
