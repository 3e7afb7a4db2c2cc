//! Which collector the flags choose, and how many threads it may use.

use std::num::NonZero;
use std::sync::LazyLock;

use super::{FlagError, Flags};

/// Beyond this many processors, five in eight get a worker, as in HotSpot.
const FULLY_USED_PROCESSORS: usize = 8;

/// No collection of a smaller heap is long enough to gain much from more threads.
const SMALLEST_PARALLEL_HEAP: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collector {
    Serial,
    ParNew,
    Parallel,
    Cms,
    G1,
}

impl Flags {
    /// The collectors that are switched on, each with its flag. A valid pair counts as one.
    fn named_collectors(&self) -> impl Iterator<Item = (Collector, &'static str)> {
        let switches = [
            (self.use_serial_gc, Collector::Serial, "UseSerialGC"),
            (self.use_par_new_gc && !self.use_conc_mark_sweep_gc, Collector::ParNew, "UseParNewGC"),
            (self.use_parallel_gc, Collector::Parallel, "UseParallelGC"),
            (self.use_parallel_old_gc && !self.use_parallel_gc, Collector::Parallel, "UseParallelOldGC"),
            (self.use_conc_mark_sweep_gc, Collector::Cms, "UseConcMarkSweepGC"),
            (self.use_g1_gc, Collector::G1, "UseG1GC"),
        ];
        switches.into_iter().filter_map(|(is_on, collector, flag)| is_on.then_some((collector, flag)))
    }

    pub(super) fn check_collectors(&self) -> Result<(), FlagError> {
        let mut named = self.named_collectors().map(|(_, flag)| flag);
        named.next().zip(named.next()).map_or(Ok(()), |(first, second)| Err(FlagError::Collectors(first, second)))
    }

    /// Switches the default collector on, if no other is.
    pub(super) fn choose_collector(&mut self) {
        if self.named_collectors().next().is_none() {
            let is_large = self.max_heap_size.is_none_or(|size| size >= SMALLEST_PARALLEL_HEAP);
            self.use_parallel_gc = is_large && self.parallel_threads() > 1;
            self.use_serial_gc = !self.use_parallel_gc;
        }
    }

    pub fn collector(&self) -> Collector {
        self.named_collectors().next().map_or(Collector::Serial, |(collector, _)| collector)
    }

    /// The number of processors that the program sees.
    pub fn processors(&self) -> usize {
        /// Counted once, since a container's quota takes several files to find.
        static USABLE: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        self.active_processor_count.filter(|&count| count > 0).map_or_else(|| *USABLE, |count| count as usize)
    }

    /// The most threads that work in a pause.
    pub fn parallel_threads(&self) -> usize {
        let excess = || self.processors().saturating_sub(FULLY_USED_PROCESSORS);
        if self.parallel_gc_threads > 0 {
            self.parallel_gc_threads as usize
        } else {
            self.processors() - excess() + excess() * 5 / 8
        }
    }

    /// The threads that mark while the program runs.
    pub fn concurrent_threads(&self) -> usize {
        if self.conc_gc_threads > 0 { self.conc_gc_threads as usize } else { self.parallel_threads().div_ceil(4) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flags::parse;

    fn collector(switches: &[&str]) -> Result<Collector, String> {
        let options: Vec<String> = switches.iter().map(|switch| format!("-XX:{switch}GC")).collect();
        parse(&options).map(|parsed| parsed.flags.collector()).map_err(|error| error.to_string())
    }

    #[test]
    fn only_two_pairs_are_valid() {
        assert_eq!(collector(&["+UseParNew", "+UseConcMarkSweep"]), Ok(Collector::Cms));
        assert_eq!(collector(&["+UseParallelOld", "+UseParallel"]), Ok(Collector::Parallel));
        assert_eq!(collector(&["+UseG1", "+UseParNew", "-UseG1"]), Ok(Collector::ParNew));
        assert_eq!(
            collector(&["+UseParallelOld", "+UseSerial"]).unwrap_err(),
            "Multiple garbage collectors selected: -XX:+UseSerialGC and -XX:+UseParallelOldGC"
        );
    }

    #[test]
    fn the_default_is_parallel_where_that_can_gain() {
        let default = |options: &[&str]| {
            let mut flags = parse(options).unwrap().flags;
            flags.choose_collector();
            flags.collector()
        };
        assert_eq!(default(&["-XX:ActiveProcessorCount=2"]), Collector::Parallel);
        assert_eq!(default(&["-XX:ActiveProcessorCount=1"]), Collector::Serial);
        assert_eq!(default(&["-XX:ActiveProcessorCount=2", "-Xmx60m"]), Collector::Serial);
    }

    #[test]
    fn threads_follow_processors() {
        let threads = |processors| {
            let flags = Flags { active_processor_count: Some(processors), ..Flags::default() };
            (flags.parallel_threads(), flags.concurrent_threads())
        };
        assert_eq!([1, 2, 8, 32].map(threads), [(1, 1), (2, 1), (8, 2), (23, 6)]);
    }
}
