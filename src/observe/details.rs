//! `-XX:+PrintGCDetails` and `-XX:+PrintTenuringDistribution`, in the format of JDK 8: one line for each pause.

use std::io::{self, Write};
use std::time::Duration;

use parking_lot::Mutex;

use super::log_file::LogFile;
use super::messages::age_lines;
use super::{LogError, heap_summary};
use crate::events::{self, Collection, Event, Occupancy, Usage, Work};
use crate::flags::flags;
use crate::memory::{KB, METASPACE};

pub fn start(file: Option<&str>) -> Result<(), LogError> {
    let sink: Mutex<Box<dyn Write + Send>> = Mutex::new(match file {
        Some(name) => Box::new(LogFile::create(name, "filecount=0")?),
        None => Box::new(io::stdout()),
    });
    events::subscribe(move |event| {
        let text = match event {
            Event::Paused(collections) if flags().print_gc_details => pause(collections),
            Event::Paused(collections) => collections.iter().map(ages).collect(),
            Event::Exiting if flags().print_gc_details => heap_summary::lines().join("\n") + "\n",
            _ => return,
        };
        // A log that cannot be written must not stop the program.
        let _ = sink.lock().write_all(text.as_bytes());
    });
    Ok(())
}

fn ages(collection: &Collection) -> String {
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

fn generation(collection: &Collection) -> String {
    let (name, area): (&str, fn(&Occupancy) -> Usage) = match collection.work {
        Work::Minor(_) | Work::Declined => ("DefNew", Occupancy::young),
        Work::PromotionFailed => ("DefNew (promotion failed) ", Occupancy::young),
        Work::Full(_) | Work::Marking(_) => ("Tenured", |occupancy| occupancy.old),
    };
    let change = change(area(&collection.before), area(&collection.after));
    format!("[{name}{}: {change}, {:.7} secs]", ages(collection), collection.real_time.as_secs_f64())
}

fn pause(collections: &[Collection]) -> String {
    let (Some(first), Some(last)) = (collections.first(), collections.last()) else { return String::new() };
    let kind = if first.is_full() { "Full GC" } else { "GC" };
    let generations: String = collections.iter().map(generation).collect();
    let mut totals = change(first.before.heap(), last.after.heap());
    if last.is_full() {
        let reserved = Usage { committed: METASPACE.len(), ..last.after.metaspace };
        totals += &format!(", [Metaspace: {}]", change(first.before.metaspace, reserved));
    }
    let sum = |time: fn(&Collection) -> Duration| collections.iter().map(time).sum::<Duration>().as_secs_f64();
    let (user, system, real) = (sum(|it| it.user_time), sum(|it| it.system_time), sum(|it| it.real_time));
    let times = format!("[Times: user={user:.2} sys={system:.2}, real={real:.2} secs]");
    format!("[{kind} ({}) {generations} {totals}, {real:.7} secs] {times} \n", first.cause.name())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::{Cause, Kind};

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
