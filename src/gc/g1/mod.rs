//! The garbage-first collector, G1.
//!
//! The heap is made of regions (`heap::Regions`). A pause evacuates a *collection set* of them: all the young ones, and in
//! a *mixed* pause also the old ones with most garbage (`evacuation`, `candidates`), as many as fit the goal (`policy`).
//! A concurrent cycle finds that garbage (`cycle`). If no region is left all the same, the heap is compacted (`full`).
//!
//! ```text
//! Young ... Concurrent Start, Young ... Remark ... Cleanup, Young ... Prepare Mixed, Mixed ... Mixed, Young ...
//!                  | marking                | counting | rebuilding    |
//! ```
//!
//! The program pays only for the card mark that every collector has. Each pause takes the dirty cards, and they serve as
//! roots of the young regions, as the marker's record of what has changed, and as news for the remembered sets.
//! `service` sees to it that they are not too many.

mod allocator;
mod candidates;
mod cycle;
mod evacuation;
mod full;
mod policy;
mod service;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use self::allocator::Allocator;
use self::candidates::Candidates;
use self::cycle::Stage;
use self::policy::{Policy, Progress};
use super::allocation::take_with_buffer;
use super::bitmap::Bitmap;
use super::collector::{Collector, Extent};
use super::concurrent::Cycle;
use super::pause::Pause;
use super::staffing::Staffing;
use super::verifier::{self, Layout};
use super::workers;
use crate::events::{Cause, Kind, Usage};
use crate::flags::flags;
use crate::heap::{Bounds, Generations, Regions, Role, Tlab};
use crate::memory::{Address, MapError};
use crate::thread::World;

pub struct G1 {
    heap: &'static Generations,
    regions: &'static Regions,
    /// New humongous objects use up its quota too.
    eden: Allocator,
    /// The size of the largest humongous object that was refused since the last pause.
    refused: AtomicUsize,
    /// What the memory pools show of the policy.
    eden_size: AtomicUsize,
    budget: AtomicUsize,
    /// The free memory that Eden and its survivors will need.
    headroom: AtomicUsize,
    /// Held in a pause, and by the concurrent thread while it holds off pauses, so nobody ever waits for it.
    state: Mutex<State>,
}

struct State {
    heap: &'static Generations,
    regions: &'static Regions,
    policy: Policy<'static>,
    staffing: Staffing,
    old: Allocator,
    tenuring_threshold: u32,
    /// By region, during a pause: whether it is in the collection set.
    is_collected: Vec<bool>,
    /// By region: whether it still holds objects that the last marking found dead. They must not be read.
    holds_dead: Vec<bool>,
    candidates: Candidates,
    cycle: &'static Cycle,
    stage: Stage,
    /// Whether one is to start as soon as it can, however empty the old generation is.
    wants_cycle: bool,
    /// Whether one has started since the last full collection.
    has_marked: bool,
    progress: Progress,
    /// The size of the young regions that the last pause left.
    young_after_pause: usize,
    has_service: bool,
    full: full::Tables,
}

impl G1 {
    pub fn new(heap: &'static Generations) -> Result<G1, MapError> {
        let regions = heap.regions.as_ref().expect("the same flags have divided the heap");
        let state = State {
            heap,
            regions,
            policy: Policy::new(flags(), heap.sizes.old, regions.size()),
            staffing: Staffing::new(flags().parallel_threads()),
            old: Allocator::new(regions, Role::Old, usize::MAX),
            tenuring_threshold: flags().max_tenuring_threshold,
            is_collected: vec![false; regions.table_length()],
            holds_dead: vec![false; regions.table_length()],
            candidates: Candidates::new(regions)?,
            cycle: Box::leak(Box::new(Cycle::new(heap.extent())?)),
            stage: Stage::Idle,
            wants_cycle: false,
            has_marked: false,
            progress: Progress::start(0),
            young_after_pause: 0,
            has_service: false,
            full: full::Tables::new(heap)?,
        };
        let [refused, eden_size, budget, headroom] = [0; 4].map(AtomicUsize::new);
        let (eden, state) = (Allocator::new(regions, Role::Eden, 0), Mutex::new(state));
        let g1 = G1 { heap, regions, eden, refused, eden_size, budget, headroom, state };
        g1.plan(&mut g1.state.lock());
        Ok(g1)
    }

    /// Starts a new Eden.
    fn plan(&self, state: &mut State) {
        let old = state.size_of(|role| role.is_old() || role.is_humongous());
        let (survivors, free) = (state.size_of(|it| it == Role::Survivor), state.size_of(|it| it == Role::Free));
        let regions = state.policy.plan_eden(old, survivors, state.stage == Stage::Mixed);
        self.eden.restart(regions);
        if let Stage::Concurrent(_) = state.stage {
            self.eden.pace(state.policy.pace(state.progress.old, state.progress.time(), free));
        }
        self.eden_size.store(regions * self.regions.size(), Relaxed);
        self.budget.store(state.policy.budget(), Relaxed);
        self.headroom.store(state.policy.headroom(), Relaxed);
    }

    /// Runs a young or mixed collection, and a full one if the program could not go on after that.
    fn collect_young(&'static self, state: &mut State, pause: &mut Pause, cause: Cause) {
        let refused = self.refused.swap(0, Relaxed);
        let is_due = || state.size_of(Role::is_old) + refused > state.policy.marking_threshold();
        let kind = match state.stage {
            Stage::Idle if state.cycle.is_idle() && (state.wants_cycle || is_due()) => Kind::ConcurrentStart,
            Stage::Rebuilt => Kind::PrepareMixed,
            Stage::Mixed => Kind::Mixed,
            _ => Kind::Young,
        };
        let young_cause = match cause {
            Cause::AllocationFailure if refused > 0 => Cause::HumongousAllocation,
            Cause::AllocationFailure => Cause::Evacuation,
            _ => cause,
        };
        // With nowhere to copy to, only dead regions could be freed, and that seldom lasts.
        if self.regions.has_free_run(1) || self.regions.count(|role| role == Role::YoungHumongous) > 0 {
            let threads = state.staffing.threads(Duration::ZERO);
            pause.measure(kind, young_cause, threads, |pause| {
                let work = state.evacuate(pause, kind, threads);
                if kind == Kind::ConcurrentStart {
                    state.start_cycle(pause.world, self);
                }
                state.start_service_if_needed(self);
                self.plan(state);
                work
            });
        }
        if !self.regions.has_free_run(refused.div_ceil(self.regions.size()).max(1)) {
            self.collect_whole(state, pause, Extent::Whole, Cause::AllocationFailure);
        }
    }

    fn collect_whole(&self, state: &mut State, pause: &mut Pause, extent: Extent, cause: Cause) {
        let cause = if cause == Cause::AllocationFailure { Cause::Compaction } else { cause };
        let threads = workers::worth(flags().parallel_threads(), policy::full_time(state.size_of(Role::is_old)));
        pause.measure(Kind::Full, cause, threads, |pause| {
            let work = state.compact(pause.world, extent, cause, threads);
            self.plan(state);
            work
        });
    }
}

impl Collector for G1 {
    fn pools(&self) -> [Usage; 3] {
        let (mut used, mut taken) = ([0; 3], [0; 3]);
        for region in self.regions.having(|_| true) {
            let pool = match self.regions.role(region) {
                Role::Eden => 0,
                Role::Survivor => 1,
                _ => 2,
            };
            used[pool] += self.regions.used(region);
            taken[pool] += self.regions.size();
        }
        let [eden, survivors, old] = taken;
        let eden = eden.max(self.eden_size.load(Relaxed).min(self.heap.sizes.old.max - survivors - old));
        let old = old.max(self.budget.load(Relaxed).saturating_sub(eden + survivors));
        let committed = [eden, survivors, old];
        std::array::from_fn(|pool| Usage { used: used[pool], committed: committed[pool] })
    }

    fn pool_bounds(&self) -> [Bounds; 3] {
        [self.heap.sizes.young, self.heap.sizes.young, self.heap.sizes.old]
    }

    fn take_free(&self, tlab: &Tlab, size: usize) -> Option<Address> {
        if self.regions.is_humongous(size) {
            let is_allowed = self.eden.charge(size.div_ceil(self.regions.size()));
            let object = is_allowed.then(|| self.regions.take_humongous(size)).flatten();
            match object {
                Some(_) => tlab.count(size),
                None => _ = self.refused.fetch_max(size, Relaxed),
            }
            return object;
        }
        take_with_buffer(tlab, size, self.eden.top(), |least, most| {
            let piece = self.eden.take(least, most)?;
            // The buffer must not grow across the end of a region.
            if piece.start.0.is_multiple_of(self.regions.size()) {
                tlab.retire();
            }
            Some(piece)
        })
    }

    fn first_extent(&self, _: usize) -> Extent {
        Extent::Young
    }

    fn collect(&'static self, pause: &mut Pause, extent: Extent, cause: Cause) {
        let state = &mut *self.state.lock();
        // Under stress, full collections take turns with whole cycles.
        let asks_for_cycle = match cause {
            Cause::Stress => extent != Extent::Young && !state.has_marked,
            _ => cause == Cause::MetadataThreshold,
        };
        state.wants_cycle |= asks_for_cycle;
        if extent == Extent::Young || asks_for_cycle || cause == Cause::Stress && state.stage != Stage::Idle {
            self.collect_young(state, pause, cause);
        } else {
            self.collect_whole(state, pause, extent, cause);
        }
    }

    fn allocate_anywhere(&self, _: &World, size: usize) -> Option<Address> {
        self.refused.store(0, Relaxed);
        if !self.regions.is_humongous(size) {
            self.eden.extend();
            return Some(self.eden.take(size, size)?.start);
        }
        self.regions.take_humongous(size).inspect(|_| self.plan(&mut self.state.lock()))
    }

    fn verify(&self, world: &World) -> Result<(), String> {
        verifier::check(world, self.heap, &*self.state.lock())
    }
}

impl State {
    /// The size of the whole regions whose role `picks` accepts.
    fn size_of(&self, picks: impl Fn(Role) -> bool) -> usize {
        self.regions.count(picks) * self.regions.size()
    }

    fn objects_of(&self, picks: impl Fn(Role) -> bool) -> Vec<Range<Address>> {
        self.regions.having(picks).map(|region| self.regions.objects(region)).collect()
    }
}

impl Layout for State {
    fn old(&self) -> Vec<(Range<Address>, Option<&Bitmap>)> {
        let firsts = self.regions.having(|role| matches!(role, Role::Old | Role::Humongous));
        firsts.map(|region| (self.regions.objects(region), self.marks_at(self.regions.bottom(region)))).collect()
    }

    fn is_filled(&self, address: Address) -> bool {
        self.heap.extent().contains(&address)
            && self.regions.objects(self.regions.containing(address)).contains(&address)
    }

    fn needs_card(&self, slot: Address, object: Address) -> bool {
        matches!(self.stage, Stage::Rebuilt | Stage::Mixed) && self.candidates.missed_urgency(slot, object).is_some()
    }
}
