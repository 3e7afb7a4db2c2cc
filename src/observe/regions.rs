//! What both log formats say differently under G1.

use super::details::{ages, metaspace_change, seconds, stamp, times};
use crate::events::{Cause, Collection, Kind, MARK_CYCLE, Occupancy, RegionCounts, Times, Usage, Work, uptime};
use crate::gc::names;
use crate::heap::generations;
use crate::memory::{KB, MB};

/// The lines of `gc+heap`, for regions of this size. What the next pause may find is in brackets.
pub fn changes(Collection { before, after, .. }: &Collection, size: usize) -> [String; 4] {
    let change = |name: &str, count: fn(&RegionCounts) -> usize| {
        format!("{name} regions: {}->{}", count(&before.regions), count(&after.regions))
    };
    [
        format!("{}({})", change("Eden", |it| it.eden), after.eden.committed / size),
        format!("{}({})", change("Survivor", |it| it.survivor), after.survivor.committed / size),
        change("Old", |it| it.old),
        change("Humongous", |it| it.humongous),
    ]
}

pub fn summary(now: &Occupancy, size: usize) -> [String; 2] {
    let (Usage { used, committed }, extent) = (now.heap(), generations().extent());
    let bounds = format!("[{:#018x}, {:#018x})", extent.start.0, extent.end.0);
    let (young, survivors, size) = (now.regions.eden + now.regions.survivor, now.regions.survivor, size / KB);
    [
        format!(" {:<20} total {}K, used {}K {bounds}", names().summaries[0], committed / KB, used / KB),
        format!(
            "  region size {size}K, {young} young ({}K), {survivors} survivors ({}K)",
            young * size,
            survivors * size
        ),
    ]
}

/// A pause in the format of JDK 8.
pub fn details(collection: &Collection) -> String {
    let &Collection { kind, cause, before, after, threads, real_time, .. } = collection;
    let cause = if cause == Cause::Compaction { Cause::AllocationFailure } else { cause }.name();
    let [from, to, total] = [before.heap().used, after.heap().used, after.heap().committed].map(|size| size / KB);
    let (change, time) = (format!("{from}K->{to}K({total}K)"), seconds(real_time));
    let evacuation = |what: &str| {
        let failure = if matches!(collection.work, Work::PromotionFailed) { " (to-space exhausted)" } else { "" };
        let workers = format!("[Parallel Time: {:.1} ms, GC Workers: {threads}]", real_time.as_secs_f64() * 1000.0);
        let (ages, spaces) = (ages(collection), spaces(collection));
        format!("[GC pause ({cause}) {what}{ages}{failure}, {time}]\n   {workers}\n   {spaces}")
    };
    let text = match kind {
        Kind::Young | Kind::PrepareMixed => evacuation("(young)"),
        Kind::ConcurrentStart | Kind::InitialMark => evacuation("(young) (initial-mark)"),
        Kind::Mixed => evacuation("(mixed)"),
        Kind::Remark => format!("[GC remark, {time}]"),
        Kind::Cleanup => format!("[GC cleanup {change}, {time}]"),
        Kind::Full => {
            let metaspace = metaspace_change(collection, collection);
            format!("[Full GC ({cause})  {change}, {time}]\n   {}{metaspace}", spaces(collection))
        }
    };
    format!("{}{text}\n {}", stamp(collection.started), times(collection.user_time, collection.system_time, real_time))
}

/// The start or the end of a concurrent phase in the format of JDK 8, which has no line for the whole cycle.
pub fn concurrent_details(phase: &str, ended: Option<&Times>) -> String {
    if phase == MARK_CYCLE {
        return String::new();
    }
    let moment = ended.map_or("start".into(), |times| format!("end, {}", seconds(times.real_time)));
    format!("{}[GC {}-{moment}]\n", stamp(uptime()), phase.to_lowercase().replace(' ', "-"))
}

fn spaces(Collection { before, after, .. }: &Collection) -> String {
    let level = |usage: Usage| format!("{}({})", in_units(usage.used), in_units(usage.committed));
    let [eden, heap] =
        [|it: &Occupancy| it.eden, Occupancy::heap].map(|it| [before, after].map(it).map(level).join("->"));
    let survivors = [before, after].map(|it| in_units(it.survivor.committed)).join("->");
    format!("[Eden: {eden} Survivors: {survivors} Heap: {heap}]")
}

/// In the largest unit of which there are at least a hundred.
fn in_units(size: usize) -> String {
    let units = [(KB * MB, 'G'), (MB, 'M'), (KB, 'K')];
    let (unit, letter) = units.into_iter().find(|&(unit, _)| size >= 100 * unit).unwrap_or((1, 'B'));
    format!("{:.1}{letter}", size as f64 / unit as f64)
}
