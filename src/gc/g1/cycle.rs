//! The concurrent cycle, which finds the garbage in old regions while the program runs.
//!
//! | Step | What it does |
//! |---|---|
//! | Concurrent Start, a pause | Hands the roots and the survivors to the marker |
//! | Mark, Preclean | Traces the old regions; see `gc::concurrent` |
//! | Remark, a pause | Completes the marks, settles references and unloads classes |
//! | Count | Sums each region's marks |
//! | Cleanup, a pause | Frees the regions without any, and chooses the candidates for mixed collections |
//! | Rebuild | Overwrites dead objects with fillers, and enters live ones in the candidates' remembered sets |
//!
//! The thread works in slices, and pauses come only between them. A full collection ends the cycle.

use std::ops::Range;

use super::policy::Progress;
use super::{G1, State};
use crate::events::{Cause, Kind, MARK_CYCLE, Work};
use crate::flags::flags;
use crate::gc::bitmap::Bitmap;
use crate::gc::filler;
use crate::gc::marker::{Scope, Within};
use crate::gc::pause::{self, Pause, PhaseClock, concurrent_phase};
use crate::gc::scan::{Run, for_each_marked, for_each_old_run, for_each_run};
use crate::heap::{Region, Regions, Role, card_table};
use crate::memory::{Address, KB};
use crate::thread::{Thread, World};

/// How much of a region is rebuilt between two chances to pause.
const SLICE: usize = 128 * KB;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Idle,
    /// The thread is at work on the cycle with this number.
    Concurrent(u32),
    /// Mixed collections can begin, once a pause has made Eden small enough.
    Rebuilt,
    Mixed,
}

#[derive(Clone, Copy)]
struct OldRegions<'a>(&'a Regions, &'a Bitmap);

impl Scope for OldRegions<'_> {
    #[inline(always)]
    fn bitmap(&self) -> &Bitmap {
        self.1
    }

    #[inline(always)]
    fn covers(&self, object: Address) -> bool {
        self.0.role_at(object).is_old()
    }
}

impl State {
    fn old_regions(&self) -> OldRegions<'static> {
        OldRegions(self.regions, &self.cycle.live)
    }

    /// Must follow a young collection directly.
    pub(super) fn start_cycle(&mut self, world: &World, g1: &'static G1) {
        let id = pause::next_id();
        self.cycle.start(world, self.old_regions(), self.objects_of(|role| role == Role::Survivor), move |thread| {
            concurrent_phase(id, MARK_CYCLE, || Runner { g1, thread, id }.run());
        });
        if self.cycle.is_marking() {
            self.stage = Stage::Concurrent(id);
            (self.wants_cycle, self.has_marked) = (false, true);
            self.progress = Progress::start(self.size_of(Role::is_old));
        }
    }

    /// Tells the marker what a young collection did. `before` are the objects that the old regions held before it.
    pub(super) fn keep_marker_up(&self, threads: usize, dirty: Vec<Range<Address>>, before: &[Range<Address>]) {
        let added = |now: Range<Address>| {
            let earlier = before.binary_search_by_key(&now.start, |objects| objects.start);
            Some(earlier.map_or(now.start, |index| before[index].end)..now.end).filter(|added| !added.is_empty())
        };
        let promoted = self.objects_of(|role| role == Role::Old).into_iter().filter_map(added).collect();
        self.cycle.keep_up(self.old_regions(), threads, dirty, promoted);
    }

    /// Forgets all that the cycle has found.
    pub(super) fn abandon_cycle(&mut self) {
        self.cycle.abort();
        (self.stage, self.wants_cycle, self.has_marked) = (Stage::Idle, false, false);
        self.candidates.clear();
        self.holds_dead.fill(false);
    }

    /// The marks that tell the live objects at an address from dead ones, if there are any of those.
    #[inline(always)]
    pub(super) fn marks_at(&self, address: Address) -> Option<&Bitmap> {
        self.holds_dead[self.regions.containing(address).0].then_some(&self.cycle.live)
    }

    /// Visits the references in a part of an old region that begins on a card, but none of an object known to be dead.
    #[inline(always)]
    pub(super) fn for_each_live_run(&self, range: Range<Address>, mut visit: impl FnMut(Run)) {
        match self.marks_at(range.start) {
            None => for_each_old_run(range, visit),
            Some(live) => for_each_marked(live, range.clone(), |it| for_each_run(it, |run| visit(run.within(&range)))),
        }
    }

    fn remark(&mut self, world: &World, threads: usize) -> Work {
        self.tenure_humongous_with_references(0);
        let Range { start, end } = self.heap.extent();
        let dirty: Vec<_> = self.objects_of(Role::is_old).into_iter().flat_map(card_table::dirty_in).collect();
        let phases = self.cycle.remark(world, Within(&self.cycle.live, start, end), threads, &dirty);
        // What is promoted from now on has no marks, and so goes to other regions.
        self.old.restart(usize::MAX);
        self.regions.having(Role::is_old).for_each(|region| self.holds_dead[region.0] = true);
        Work::Marking(phases)
    }

    /// Takes the live bytes of each region that was marked.
    fn clean_up(&mut self, mut marked: Vec<(Region, usize)>) -> Work {
        let mut clock = PhaseClock::start();
        // What was promoted meanwhile has marks whether it lives or not.
        self.policy
            .record_live(marked.iter().map(|&(_, live)| live).sum::<usize>().saturating_sub(self.progress.growth));
        for (region, _) in marked.extract_if(.., |&mut (_, live)| live == 0) {
            self.holds_dead[region.0] = false;
            self.free(region);
        }
        clock.end("Reclaim empty regions");
        marked.retain(|&(region, _)| self.regions.role(region) == Role::Old);
        self.candidates.choose(marked, self.policy.budget() * flags().g1_heap_waste_percent as usize / 100);
        clock.end("Choose candidates");
        Work::Marking(clock.phases)
    }

    /// Rebuilds the slice of an old region that begins at `start`, and returns whether it was the last.
    fn rebuild(&mut self, region: Region, start: Address) -> bool {
        let objects = self.regions.objects(region);
        let slice = start..objects.end.min(start + SLICE);
        if !self.candidates.is_empty() && !slice.is_empty() {
            let mut moved = Vec::new();
            let note = |run: Run| run.for_each(|slot| self.candidates.note(slot.address(), slot.load(), &mut moved));
            self.for_each_live_run(slice.clone(), note);
            self.candidates.file(moved);
        }
        if let Some(marks) = self.marks_at(start) {
            // A gap that reaches into this slice was filled with the one before.
            let is_in_gap = start > objects.start && !marks.get(start - 1);
            let mut live = if is_in_gap { marks.find(slice.clone(), true) } else { start };
            while let gap = marks.find(live..slice.end, false)
                && gap < slice.end
            {
                live = marks.find(gap..objects.end, true);
                filler::fill_old(gap..live);
            }
        }
        let is_last = slice.end == objects.end;
        self.holds_dead[region.0] &= !is_last;
        is_last
    }

    fn end_cycle(&mut self) {
        self.policy.record_cycle(self.progress.old, self.progress.growth, self.progress.time());
        self.stage = if self.candidates.is_empty() { Stage::Idle } else { Stage::Rebuilt };
    }
}

/// One cycle, on its thread. Each step gives `None` if the cycle has been abandoned.
struct Runner<'a> {
    g1: &'static G1,
    thread: &'a mut Thread,
    id: u32,
}

impl Runner<'_> {
    fn run(&mut self) -> Option<()> {
        let (id, regions) = (self.id, self.g1.regions);
        let (cycle, scope) = self.slice(|state| (state.cycle, state.old_regions()))?;
        concurrent_phase(id, "Concurrent Mark", || cycle.mark(self.thread, scope))?;
        concurrent_phase(id, "Concurrent Preclean", || cycle.preclean(self.thread, scope))?;
        let threads = flags().parallel_threads();
        let marked = self.pause(Kind::Remark, threads, |state, world| state.remark(world, threads))?;
        let marked = concurrent_phase(id, "Concurrent Count Live Data", || {
            let count = |region| self.slice(|_| (region, cycle.live.count(regions.objects(region))));
            marked.into_iter().map(count).collect::<Option<_>>()
        })?;
        let old = self.pause(Kind::Cleanup, 1, |state, _| state.clean_up(marked))?;
        concurrent_phase(id, "Concurrent Rebuild Remembered Sets", || {
            old.into_iter().try_for_each(|region| {
                let mut starts = (regions.bottom(region).0..).step_by(SLICE).map(Address);
                self.until(|state| starts.next().is_none_or(|start| state.rebuild(region, start)))
            })
        })?;
        self.until(|state| !regions.release_one_beyond(state.policy.budget()))?;
        self.slice(State::end_cycle)
    }

    /// Returns the regions that are old afterwards.
    fn pause(
        &mut self,
        kind: Kind,
        threads: usize,
        work: impl FnOnce(&mut State, &World) -> Work,
    ) -> Option<Vec<Region>> {
        let (G1 { state, regions, .. }, id) = (self.g1, self.id);
        self.thread.stop_the_world(|world| {
            (state.lock().stage == Stage::Concurrent(id)).then_some(())?;
            Pause::run(world, |pause| {
                pause.measure_as(id, kind, Cause::Occupancy, threads, |_| work(&mut state.lock(), world));
            });
            Some(regions.having(Role::is_old).collect())
        })
    }

    fn slice<T>(&mut self, work: impl FnOnce(&mut State) -> T) -> Option<T> {
        self.thread.poll();
        let state = &mut *self.g1.state.lock();
        (state.stage == Stage::Concurrent(self.id)).then(|| work(state))
    }

    /// Runs slices until one returns true.
    fn until(&mut self, mut work: impl FnMut(&mut State) -> bool) -> Option<()> {
        while !self.slice(&mut work)? {}
        Some(())
    }
}
