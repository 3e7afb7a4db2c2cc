//! The beans of the memory system, its pools and its managers.

use super::notifications::{self, Watch};
use super::pools::{Managed, Manager, Pool, usage_of};
use crate::events::Occupancy;
use crate::gc;
use crate::heap::Handle;
use crate::observe::counters::counters;
use crate::thread::{Result, Thread};

natives! {
    "sun/management/MemoryImpl" {
        "getMemoryPools0" => |thread: &mut Thread| Pool::beans(thread, |_| true),
        "getMemoryManagers0" => |thread: &mut Thread| Manager::beans(thread, |_| true),
        "getMemoryUsage0" => total_usage,
    }
    "sun/management/MemoryManagerImpl" {
        "getMemoryPools0" => pools_of_manager,
    }
    "sun/management/MemoryPoolImpl" {
        "getMemoryManagers0" => managers_of_pool,
        "getUsage0" => |thread: &mut Thread, pool| usage_of(thread, &[Pool::of(pool)], gc::occupancy()),
        "getPeakUsage0" => peak_usage,
        "resetPeakUsage0" => reset_peak_usage,
        "getCollectionUsage0" => collection_usage,
        "setPoolUsageSensor" => |thread: &mut Thread, pool, sensor| set_sensor(thread, pool, Watch::Usage, sensor),
        "setPoolCollectionSensor" =>
            |thread: &mut Thread, pool, sensor| set_sensor(thread, pool, Watch::AfterCollection, sensor),
        "setUsageThreshold0" =>
            |thread: &mut Thread, pool, _: i64, threshold| set_threshold(thread, pool, Watch::Usage, threshold),
        "setCollectionThreshold0" =>
            |thread: &mut Thread, pool, _: i64, threshold| set_threshold(thread, pool, Watch::AfterCollection, threshold),
    }
}

fn total_usage(thread: &mut Thread, _bean: Handle, of_heap: bool) -> Result<Handle> {
    let pools: Vec<Pool> = Pool::ALL.iter().copied().filter(|pool| pool.is_heap() == of_heap).collect();
    usage_of(thread, &pools, gc::occupancy())
}

fn pools_of_manager(thread: &mut Thread, manager: Handle) -> Result<Handle> {
    Pool::beans(thread, |pool| Manager::of(manager).manages(pool))
}

fn managers_of_pool(thread: &mut Thread, pool: Handle) -> Result<Handle> {
    Manager::beans(thread, |manager| manager.manages(Pool::of(pool)))
}

fn peak_usage(thread: &mut Thread, pool: Handle) -> Result<Handle> {
    counters().note_peaks(&gc::occupancy());
    let peaks = counters().peaks;
    usage_of(thread, &[Pool::of(pool)], peaks)
}

fn reset_peak_usage(_: &mut Thread, pool: Handle) -> Result<()> {
    let pool = Pool::of(pool);
    *pool.part_mut(&mut counters().peaks) = pool.part(gc::occupancy());
    Ok(())
}

/// The usage after the last collection of this pool.
fn collection_usage(thread: &mut Thread, pool: Handle) -> Result<Option<Handle>> {
    let pool = Pool::of(pool);
    let last = |are_full| counters().collections(are_full).last.as_ref().map(|it| (it.id, it.after));
    let kinds = [false, true].into_iter().filter(|&are_full| Manager::of_collection(are_full).manages(pool));
    let after = kinds.filter_map(last).max_by_key(|&(id, _)| id).map_or(Occupancy::default(), |(_, after)| after);
    pool.is_heap().then(|| usage_of(thread, &[pool], after)).transpose()
}

fn set_sensor(thread: &mut Thread, pool: Handle, watch: Watch, sensor: Handle) -> Result<()> {
    notifications::add_sensor(Pool::of(pool), watch, sensor.get(thread));
    Ok(())
}

fn set_threshold(thread: &mut Thread, pool: Handle, watch: Watch, threshold: i64) -> Result<()> {
    notifications::set_threshold(thread, Pool::of(pool), watch, threshold as usize)
}
