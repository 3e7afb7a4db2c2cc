//! How much G1 collects, and when.
//!
//! A pause costs its *work*: the bytes that it copies and the cards that it scans. The policy learns from each pause what
//! a byte of Eden and a unit of old work cost, and sizes the next one to fit `-XX:MaxGCPauseMillis`. Within that, Eden
//! doubles only while pauses take more of the time than `-XX:GCTimeRatio` allows, and have paid for the memory.
//!
//! The heap aims to stay within a *budget* that follows the live data. Marking starts as late as lets a cycle end before
//! the free regions run out. If the program would outrun the cycle all the same, its allocation is *paced*: short waits
//! take the place of a long full collection.

use std::time::Duration;

use crate::events::uptime;
use crate::flags::Flags;
use crate::gc::average::Average;
use crate::gc::sizing::{DEFAULT_TIME_RATIO, NEGLIGIBLE, SMALLEST_EDEN, is_doubling_paid_for};
use crate::heap::Bounds;

const DEFAULT_GOAL_MILLISECONDS: u32 = 200;
/// The share of the goal that pauses are planned for, since they vary.
const PLANNED_SHARE: f64 = 0.8;
/// The share of a mixed pause that is planned for the young regions.
const YOUNG_SHARE_OF_MIXED: f64 = 0.25;
/// Scanning a card takes about as long as copying this many bytes.
const CARD_WORK: usize = 256;
/// Seconds for a unit of old work, until one has been measured.
const FIRST_OLD_COST: f64 = 2e-9;
/// The same for the concurrent work on a byte of the old generation.
const FIRST_CYCLE_COST: f64 = 0.7e-9;
/// The weight of the latest sample in the averages, and by how many deviations a prediction exceeds the mean.
const WEIGHT: f64 = 0.3;
const CAUTION: f64 = 1.5;

pub fn work(copied: usize, cards: usize) -> usize {
    copied + CARD_WORK * cards
}

/// About how long a full collection of so many bytes takes one thread.
pub fn full_time(size: usize) -> Duration {
    Duration::from_nanos(size as u64)
}

/// What a young or mixed pause did.
pub struct Sample {
    pub time: Duration,
    /// How long the program ran before it.
    pub running: Duration,
    /// The bytes allocated since the last pause.
    pub allocated: usize,
    /// The young bytes that it copied.
    pub survived: usize,
    pub young_work: usize,
    pub old_work: usize,
}

/// How far a concurrent cycle has come.
pub struct Progress {
    /// The size of the old generation at its start, and the bytes that have turned old since.
    pub old: usize,
    pub growth: usize,
    /// The [`uptime`] at its start, put off by the pauses since, in which it cannot work.
    pub started: Duration,
}

impl Progress {
    pub fn start(old: usize) -> Progress {
        Progress { old, growth: 0, started: uptime() }
    }

    pub fn time(&self) -> Duration {
        uptime().saturating_sub(self.started)
    }
}

pub struct Policy<'a> {
    flags: &'a Flags,
    heap: Bounds,
    region_size: usize,
    budget: usize,
    eden: usize,
    /// The size of Eden that throughput asks for, and the seconds of pause since that last grew.
    wanted_eden: usize,
    paid: f64,
    /// Seconds of pause, and bytes that survive, for each byte allocated.
    eden_cost: Average,
    survival: Average,
    old_cost: Average,
    /// Seconds of pause, and seconds of running for each byte allocated.
    paused: Average,
    running: Average,
    /// How much the old generation grows during a concurrent cycle, and the cycle's seconds for each byte at its start.
    cycle_growth: Average,
    cycle_cost: Average,
}

fn predict(average: &Average) -> Option<f64> {
    Some(average.padded(CAUTION)?.max(average.last()))
}

impl<'a> Policy<'a> {
    pub fn new(flags: &'a Flags, heap: Bounds, region_size: usize) -> Policy<'a> {
        let [eden_cost, survival, old_cost, paused, running, cycle_growth, cycle_cost] = [WEIGHT; 7].map(Average::new);
        let (budget, eden, wanted_eden) = (heap.initial, 0, SMALLEST_EDEN);
        Policy {
            flags,
            heap,
            region_size,
            budget,
            eden,
            wanted_eden,
            paid: 0.0,
            eden_cost,
            survival,
            old_cost,
            paused,
            running,
            cycle_growth,
            cycle_cost,
        }
    }

    pub fn goal(&self) -> Duration {
        Duration::from_millis(self.flags.max_gc_pause_millis.unwrap_or(DEFAULT_GOAL_MILLISECONDS).into())
    }

    fn planned_seconds(&self) -> f64 {
        PLANNED_SHARE * self.goal().as_secs_f64()
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    /// The bytes that are kept free, so that evacuation does not fail when more survives than was foreseen.
    fn reserve(&self) -> usize {
        self.heap.max * self.flags.g1_reserve_percent as usize / 100
    }

    pub fn record(&mut self, sample: &Sample) {
        let seconds = sample.time.as_secs_f64();
        let unit_cost = seconds / (sample.young_work + sample.old_work).max(1) as f64;
        if sample.old_work > 0 {
            self.old_cost.sample(unit_cost);
        }
        // A pause that came early says little about the next.
        if sample.allocated < self.eden / 2 || sample.allocated == 0 {
            return;
        }
        let (young_seconds, allocated) = (seconds - unit_cost * sample.old_work as f64, sample.allocated as f64);
        self.eden_cost.sample(young_seconds / allocated);
        self.survival.sample(sample.survived as f64 / allocated);
        self.paused.sample(young_seconds);
        self.running.sample(sample.running.as_secs_f64() / allocated);

        let allowed =
            self.running.mean() * allocated / f64::from(self.flags.gc_time_ratio.unwrap_or(DEFAULT_TIME_RATIO));
        self.paid += young_seconds;
        if self.paused.mean().min(young_seconds) > allowed && is_doubling_paid_for(self.eden, self.paid) {
            (self.wanted_eden, self.paid) = (self.wanted_eden.max(2 * self.eden), 0.0);
        } else if self.paused.mean() < NEGLIGIBLE * allowed {
            self.wanted_eden = SMALLEST_EDEN.max(self.eden / 2);
        }
    }

    /// Chooses how many regions the program may fill before the next pause, beside these bytes of whole regions.
    pub fn plan_eden(&mut self, old: usize, survivors: usize, is_mixed_next: bool) -> usize {
        let seconds = self.planned_seconds() * if is_mixed_next { YOUNG_SHARE_OF_MIXED } else { 1.0 };
        let within_goal = predict(&self.eden_cost).map_or(usize::MAX, |cost| (seconds / cost) as usize);
        let within_budget = self.budget.saturating_sub(old + survivors + self.budget / 10).max(self.budget / 5);
        let largest_share = self.budget * self.flags.g1_max_new_size_percent as usize / 100;
        let eden = self.wanted_eden.min(within_goal.max(SMALLEST_EDEN)).min(within_budget).min(largest_share);

        let beside_survivors = |young: usize| young.saturating_sub(survivors);
        let eden = eden.max(self.flags.new_size.map_or(0, beside_survivors));
        let eden = eden.min(self.flags.max_new_size.map_or(usize::MAX, beside_survivors));
        // Its survivors need room too. When the heap is nearly full, the reserve is shared with them.
        let free = self.heap.max - old - survivors;
        let room = free.saturating_sub(self.reserve()).max(free / 2) as f64;
        let eden = eden.min((room / (1.0 + self.survival())) as usize);
        let regions = (eden / self.region_size).max(1);
        self.eden = regions * self.region_size;
        regions
    }

    fn survival(&self) -> f64 {
        predict(&self.survival).unwrap_or(0.0).min(1.0)
    }

    /// The memory that the planned Eden and its survivors take.
    pub fn headroom(&self) -> usize {
        (self.eden as f64 * (1.0 + self.survival())) as usize
    }

    pub fn survivor_regions(&self) -> usize {
        (self.eden / self.region_size).div_ceil(self.flags.survivor_ratio as usize)
    }

    /// How much old work fits in this pause, and how many old bytes in the `free` ones.
    pub fn old_allowance(&self, allocated: usize, free: usize) -> (usize, usize) {
        let young_seconds = predict(&self.eden_cost).unwrap_or(0.0) * allocated as f64;
        // Old regions get their share even if the young ones overrun, or the old generation would never shrink.
        let seconds = (self.planned_seconds() - young_seconds).max(self.planned_seconds() / 2.0).max(young_seconds);
        let work = seconds / predict(&self.old_cost).unwrap_or(FIRST_OLD_COST);
        let for_young = (self.survival() * allocated as f64) as usize + self.region_size / 2;
        (work as usize, free.saturating_sub(for_young))
    }

    /// The size of the old generation at which a concurrent cycle starts.
    pub fn marking_threshold(&self) -> usize {
        let share_of = |heap: usize| heap * self.flags.initiating_heap_occupancy_percent as usize / 100;
        match predict(&self.cycle_growth) {
            _ if !self.flags.g1_use_adaptive_ihop => share_of(self.heap.max),
            Some(growth) => {
                let headroom = self.reserve() + self.eden.min(self.heap.max / 5) + growth as usize;
                self.heap.max.saturating_sub(headroom).min(self.budget / 4 * 3)
            }
            None => share_of(self.budget),
        }
    }

    /// The least time in which the program may fill a region, in a cycle that began with `old` bytes and has had `spent`.
    pub fn pace(&self, old: usize, spent: Duration, free: usize) -> Duration {
        if full_time(old) <= self.goal() {
            return Duration::ZERO;
        }
        let whole = self.cycle_cost.padded(0.0).unwrap_or(FIRST_CYCLE_COST) * old as f64;
        let left = (whole - spent.as_secs_f64()).max(whole / 4.0);
        let room = free.saturating_sub(self.reserve() / 2).max(free / 4).max(self.region_size);
        Duration::from_secs_f64(left * self.survival() * self.region_size as f64 / room as f64).min(self.goal() / 2)
    }

    /// A cycle that began with `old` bytes has ended.
    pub fn record_cycle(&mut self, old: usize, growth: usize, time: Duration) {
        self.cycle_growth.sample(growth as f64);
        self.cycle_cost.sample(time.as_secs_f64() / old.max(self.region_size) as f64);
    }

    /// Fits the budget to what marking found alive. Cycles would follow each other without rest in less than twice that.
    pub fn record_live(&mut self, live: usize) {
        let leaving = |free_percent: u32| (live * 100).checked_div(100 - free_percent as usize).unwrap_or(usize::MAX);
        let least = leaving(self.flags.min_heap_free_ratio).max(2 * live);
        let budget = self.budget.min(leaving(self.flags.max_heap_free_ratio)).max(least);
        self.budget = budget.clamp(self.heap.initial, self.heap.max).next_multiple_of(self.region_size);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::MB;

    const HEAP: Bounds = Bounds { initial: 1024 * MB, max: 1024 * MB };

    /// Eden's size once it has settled, if a byte takes a nanosecond to allocate and another to copy.
    fn settled_eden(flags: &Flags, survivors_of: impl Fn(usize) -> usize) -> usize {
        let mut policy = Policy::new(flags, HEAP, MB);
        for _ in 0..200 {
            let allocated = policy.plan_eden(0, 0, false) * MB;
            let survived = survivors_of(allocated);
            let [time, running] = [survived, allocated].map(|bytes| Duration::from_nanos(bytes as u64));
            policy.record(&Sample { time, running, allocated, survived, young_work: survived, old_work: 0 });
        }
        policy.eden
    }

    #[test]
    fn eden_grows_for_throughput_until_the_pause_goal_stops_it() {
        let flags = Flags { max_gc_pause_millis: Some(20), ..Flags::default() };
        assert_eq!(settled_eden(&flags, |_| 10_000), SMALLEST_EDEN);
        assert_eq!(settled_eden(&flags, |_| MB), 64 * MB);
        assert_eq!(settled_eden(&flags, |eden| eden / 2), 30 * MB);
    }

    #[test]
    fn a_chosen_young_size_comes_before_both_goals() {
        let young = Some(100 * MB);
        let flags = Flags { max_gc_pause_millis: Some(1), new_size: young, max_new_size: young, ..Flags::default() };
        assert_eq!(settled_eden(&flags, |eden| eden), 100 * MB);
    }

    #[test]
    fn pacing_spreads_the_free_regions_over_the_rest_of_a_cycle() {
        let flags = Flags { max_gc_pause_millis: Some(20), g1_reserve_percent: 0, ..Flags::default() };
        let mut policy = Policy::new(&flags, HEAP, MB);
        policy.survival.sample(0.5);
        policy.record_cycle(500 * MB, 0, Duration::from_secs(1));
        let micros = |old, spent, free| {
            (policy.pace(old * MB, Duration::from_millis(spent), free * MB).as_secs_f64() * 1e6).round()
        };
        assert_eq!([micros(500, 0, 500), micros(500, 600, 100), micros(500, 0, 1)], [1000.0, 2000.0, 10_000.0]);
        // A full collection of so little would keep the goal.
        assert_eq!(micros(10, 0, 1), 0.0);
    }

    #[test]
    fn marking_starts_earlier_when_cycles_need_more_room() {
        let flags = Flags::default();
        let mut policy = Policy::new(&flags, HEAP, MB);
        assert_eq!(policy.marking_threshold() / MB, 460);
        policy.record_cycle(460 * MB, 10 * MB, Duration::ZERO);
        assert_eq!(policy.marking_threshold() / MB, 768);
        policy.record_cycle(768 * MB, 500 * MB, Duration::ZERO);
        assert!(policy.marking_threshold() < 424 * MB);
    }
}
