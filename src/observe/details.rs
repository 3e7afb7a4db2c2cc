//! `-XX:+PrintGCDetails` and `-XX:+PrintTenuringDistribution`, in the format of JDK 8: one line for each pause.

use std::io::{self, Write};
use std::time::Duration;

use parking_lot::Mutex;

use super::calendar::{self, Zone, since_epoch};
use super::log_file::LogFile;
use super::messages::age_lines;
use super::{LogError, heap_summary, regions};
use crate::events::{self, Cause, Collection, Event, Kind, Occupancy, Times, Usage, Work, uptime};
use crate::flags::{Collector, flags};
use crate::gc::names;
use crate::memory::{KB, METASPACE};

pub fn start(file: Option<&str>) -> Result<(), LogError> {
    let sink: Mutex<Box<dyn Write + Send>> = Mutex::new(match file {
        Some(name) => Box::new(LogFile::create(name, "filecount=0")?),
        None => Box::new(io::stdout()),
    });
    let has_regions = flags().print_gc_details && flags().collector() == Collector::G1;
    events::subscribe(move |event| {
        let text = match event {
            Event::Paused(collections) if has_regions => collections.iter().map(regions::details).collect(),
            Event::ConcurrentPhaseStarted { name, .. } if has_regions => regions::concurrent_details(name, None),
            Event::ConcurrentPhaseEnded { name, times, .. } if has_regions => {
                regions::concurrent_details(name, Some(times))
            }
            Event::Paused(collections) if flags().print_gc_details => pause(collections),
            Event::Paused(collections) => collections.iter().map(ages).collect(),
            Event::ConcurrentPhaseStarted { name, .. } if flags().print_gc_details => {
                format!("{}[{}-start]\n", stamp(uptime()), concurrent_name(name))
            }
            Event::ConcurrentPhaseEnded { name, times, .. } if flags().print_gc_details => concurrent(name, times),
            Event::Exiting if flags().print_gc_details => heap_summary::lines().join("\n") + "\n",
            _ => return,
        };
        // A log that cannot be written must not stop the program.
        let _ = sink.lock().write_all(text.as_bytes());
    });
    Ok(())
}

pub(super) fn ages(collection: &Collection) -> String {
    match &collection.work {
        Work::Minor(tenuring) if flags().print_tenuring_distribution => format!(
            "\nDesired survivor size {} bytes, new threshold {} (max {})\n{}",
            tenuring.desired_survivor_size,
            tenuring.threshold,
            flags().max_tenuring_threshold,
            age_lines(tenuring).map(|line| line + "\n").collect::<String>()
        ),
        _ => String::new(),
    }
}

fn change(before: Usage, after: Usage) -> String {
    format!("{}K->{}K({}K)", before.used / KB, after.used / KB, after.committed / KB)
}

fn level(usage: Usage) -> String {
    format!("{}K({}K)", usage.used / KB, usage.committed / KB)
}

pub(super) fn seconds(time: Duration) -> String {
    format!("{:.7} secs", time.as_secs_f64())
}

/// What `-XX:+PrintGCDateStamps` and `-XX:+PrintGCTimeStamps` put before something that began at this uptime.
pub(super) fn stamp(started: Duration) -> String {
    let date = || calendar::timestamp(since_epoch().saturating_sub(uptime() - started), Zone::Local) + ": ";
    let time = || format!("{:.3}: ", started.as_secs_f64());
    [flags().print_gc_date_stamps.then(date), flags().print_gc_time_stamps.then(time)].into_iter().flatten().collect()
}

pub(super) fn times(user: Duration, system: Duration, real: Duration) -> String {
    let [user, system, real] = [user, system, real].map(|time| time.as_secs_f64());
    format!("[Times: user={user:.2} sys={system:.2}, real={real:.2} secs] \n")
}

fn pause(collections: &[Collection]) -> String {
    let is_parallel = flags().collector() == Collector::Parallel;
    // A full collection is part of the line of the minor one that led to it.
    let lines = collections.chunk_by(|_, next| next.is_full() && !is_parallel);
    lines.map(|collections| line(collections, is_parallel)).collect()
}

fn line(collections: &[Collection], is_parallel: bool) -> String {
    let (first, last) = (&collections[0], &collections[collections.len() - 1]);
    let kind = if first.is_full() { "Full GC" } else { "GC" };
    let totals = change(first.before.heap(), last.after.heap());
    let (old, heap) = (level(first.before.old), level(first.before.heap()));
    let cause = if first.cause == Cause::ConcurrentModeFailure { Cause::AllocationFailure } else { first.cause }.name();
    let mut text = match first.kind {
        Kind::InitialMark => format!("(CMS Initial Mark) [1 CMS-initial-mark: {old}] {heap}"),
        Kind::Remark => format!("(CMS Final Remark) {}[1 CMS-remark: {old}] {heap}", remark_phases(first)),
        _ if is_parallel => format!("({cause}) {} {totals}", parallel_generations(first)),
        _ => format!("({cause}) {} {totals}", collections.iter().map(generation).collect::<String>()),
    };
    if last.is_full() {
        text += &metaspace_change(first, last);
    }
    let sum = |time: fn(&Collection) -> Duration| collections.iter().map(time).sum::<Duration>();
    let (user, system, real) = (sum(|it| it.user_time), sum(|it| it.system_time), sum(|it| it.real_time));
    format!("{}[{kind} {text}, {}] {}", stamp(first.started), seconds(real), times(user, system, real))
}

pub(super) fn metaspace_change(first: &Collection, last: &Collection) -> String {
    let reserved = Usage { committed: METASPACE.len(), ..last.after.metaspace };
    format!(", [Metaspace: {}]", change(first.before.metaspace, reserved))
}

fn generation(collection: &Collection) -> String {
    let [young, old] = names().generations;
    let (name, area): (_, fn(&Occupancy) -> Usage) =
        if collection.is_full() { (old, |occupancy| occupancy.old) } else { (young, Occupancy::young) };
    let failure = match collection.work {
        Work::PromotionFailed => " (promotion failed) ",
        _ if collection.cause == Cause::ConcurrentModeFailure => " (concurrent mode failure)",
        _ => "",
    };
    let (change, time) = (change(area(&collection.before), area(&collection.after)), seconds(collection.real_time));
    format!("{}[{name}{failure}{}: {change}, {time}]", stamp(collection.started), ages(collection))
}

fn parallel_generations(collection: &Collection) -> String {
    let ([young, old], Collection { before, after, .. }) = (names().generations, collection);
    let young = format!("[{young}: {}]", change(before.young(), after.young()));
    match collection.work {
        Work::Full(_) => format!("{young} [{old}: {}]", change(before.old, after.old)),
        Work::PromotionFailed => format!("--{young}"),
        _ => ages(collection) + &young,
    }
}

fn remark_phases(remark: &Collection) -> String {
    let young = remark.before.young();
    let mut text = format!("[YG occupancy: {} K ({} K)]", young.used / KB, young.committed / KB);
    if let Work::Marking(phases) = &remark.work {
        let mut started = remark.started;
        for (name, &(_, time)) in ["Rescan (parallel) ", "weak refs processing", "class unloading"].iter().zip(phases) {
            text += &format!("{}[{name}, {}]", stamp(started), seconds(time));
            started += time;
        }
    }
    text
}

fn concurrent_name(phase: &str) -> String {
    format!("CMS-{}", phase.to_lowercase().replace(' ', "-"))
}

fn concurrent(phase: &str, &Times { real_time, user_time, system_time, .. }: &Times) -> String {
    let (name, real) = (concurrent_name(phase), real_time.as_secs_f64());
    format!("{}[{name}: {real:.3}/{real:.3} secs] {}", stamp(uptime()), times(user_time, system_time, real_time))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collection(work: Work, [young_before, old_before, young_after, old_after]: [usize; 4]) -> Collection {
        let occupancy = |young: usize, old: usize| Occupancy {
            eden: Usage { used: young * KB, committed: 9216 * KB },
            old: Usage { used: old * KB, committed: 20480 * KB },
            ..Occupancy::default()
        };
        Collection {
            id: 0,
            kind: if matches!(work, Work::Full(_)) { Kind::Full } else { Kind::Young },
            threads: 1,
            cause: Cause::AllocationFailure,
            work,
            before: occupancy(young_before, old_before),
            after: occupancy(young_after, old_after),
            started: Duration::ZERO,
            real_time: Duration::from_micros(3300),
            user_time: Duration::from_millis(5),
            system_time: Duration::ZERO,
        }
    }

    #[test]
    fn a_declined_minor_collection_shares_its_line_with_the_full_one() {
        let declined = collection(Work::Declined, [9166, 15559, 9166, 15559]);
        let full = collection(Work::Full(Vec::new()), [9166, 15559, 4252, 20462]);
        assert_eq!(
            pause(&[declined, full]),
            "[GC (Allocation Failure) [DefNew: 9166K->9166K(9216K), 0.0033000 secs][Tenured: 15559K->20462K(20480K), \
             0.0033000 secs] 24725K->24714K(29696K), [Metaspace: 0K->0K(1048576K)], 0.0066000 secs] \
             [Times: user=0.01 sys=0.00, real=0.01 secs] \n"
        );
    }
}
