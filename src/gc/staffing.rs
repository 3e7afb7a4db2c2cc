//! How many threads a minor collection gets. A team pays for atomic forwarding and for moving cache lines between cores, and
//! gains nothing where other processes keep the cores busy. So it is used only while it measures faster than one thread.

use std::time::Duration;

use super::workers;
use crate::flags::flags;

/// A team that was slower gets another try after so many collections.
const RETRY_INTERVAL: u32 = 12;

pub struct Staffing {
    most: usize,
    /// The bytes that the last collection copied.
    copied: Option<usize>,
    /// Decaying averages of the seconds that a byte takes. Zero until measured.
    alone: f64,
    in_team: f64,
    since_team: u32,
}

impl Staffing {
    pub fn new(most: usize) -> Staffing {
        Staffing { most, copied: None, alone: 0.0, in_team: 0.0, since_team: 0 }
    }

    /// `first_guess` is how long one thread would take, for when nothing has been measured.
    pub fn threads(&self, first_guess: Duration) -> usize {
        let cost = if self.alone > 0.0 { self.alone } else { self.in_team * self.most as f64 };
        let expected = self.copied.map_or(first_guess, |bytes| Duration::from_secs_f64(cost * bytes as f64));
        let is_team_slower = self.in_team > cost && self.since_team < RETRY_INTERVAL;
        if is_team_slower && flags().parallel_gc_threads == 0 { 1 } else { workers::worth(self.most, expected) }
    }

    pub fn record(&mut self, threads: usize, time: Duration, copied: usize) {
        let (cost, is_fresh) = (time.as_secs_f64() / copied.max(1) as f64, (threads > 1) == (self.since_team == 0));
        let average = if threads > 1 { &mut self.in_team } else { &mut self.alone };
        *average = if is_fresh && *average > 0.0 { average.midpoint(cost) } else { cost };
        self.since_team = if threads > 1 { 0 } else { self.since_team.saturating_add(1) };
        self.copied = Some(copied.max(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 100 collections get a team, if it takes so many microseconds and one thread so many.
    fn teams(alone: u64, in_team: u64) -> usize {
        let mut staffing = Staffing::new(4);
        let mut collect = || {
            let threads = staffing.threads(Duration::ZERO);
            staffing.record(threads, Duration::from_micros(if threads > 1 { in_team } else { alone }), 1 << 20);
            threads
        };
        (0..100).filter(|_| collect() > 1).count()
    }

    #[test]
    fn a_team_works_only_where_it_gains() {
        assert_eq!([teams(5000, 2000), teams(5000, 6000), teams(300, 100)], [99, 8, 0]);
    }
}
