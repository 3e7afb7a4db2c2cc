//! The full collection, G1's last resort: marks the whole heap, and compacts it into the lowest regions, which are all old
//! afterwards. Humongous objects stay where they are, unless memory is short: then they close ranks too.

use std::ops::Range;

use super::State;
use crate::events::{Cause, Work};
use crate::gc::bitmap::Bitmap;
use crate::gc::collector::Extent;
use crate::gc::compactor::{self, Compactor, Forwarding, Move};
use crate::gc::marker::{self, Within};
use crate::gc::pause::{self, PhaseClock};
use crate::gc::scan::object_at;
use crate::heap::{Generations, Regions, Role, card_table};
use crate::memory::{Address, MapError};
use crate::thread::World;

pub struct Tables {
    live: Bitmap,
    forwarding: Forwarding,
}

impl Tables {
    pub fn new(heap: &Generations) -> Result<Tables, MapError> {
        Ok(Tables { live: Bitmap::new(heap.extent())?, forwarding: Forwarding::new(heap.extent())? })
    }
}

/// Where the objects go.
#[derive(Default)]
struct Plan {
    moves: Vec<Move>,
    /// What each region of ordinary objects will hold.
    filled: Vec<Range<Address>>,
    humongous: Vec<Range<Address>>,
}

impl Plan {
    fn new(regions: &Regions, live: &Bitmap, start: Address, moves_humongous: bool) -> Plan {
        let mut plan = Plan::default();
        let is_live_humongous = |bottom: Address| regions.role_at(bottom).is_humongous() && live.get(bottom);
        let mut targets = (start.0..).step_by(regions.size()).map(Address);
        let mut next_target =
            || targets.find(|&bottom| moves_humongous || !is_live_humongous(bottom)).expect("no object has to move up");
        for region in regions.having(|role| !matches!(role, Role::Tail | Role::YoungTail)) {
            let mut rest = regions.objects(region);
            if is_live_humongous(rest.start) {
                let size = object_at(rest.start).size();
                let mut destination = rest.start;
                if moves_humongous {
                    destination = next_target();
                    (1..size.div_ceil(regions.size())).for_each(|_| _ = next_target());
                }
                plan.moves.push(Move { source: rest.start..rest.start + size, destination });
                plan.humongous.push(destination..destination + size);
                continue;
            }
            while live.find(rest.clone(), true) < rest.end {
                let room = plan.filled.last().map_or(0, |filled| regions.size() - (filled.end - filled.start));
                let (source, size) = compactor::fitting(live, rest.clone(), room);
                if let Some(filled) = plan.filled.last_mut().filter(|_| size > 0) {
                    rest.start = source.end;
                    plan.moves.push(Move { source, destination: filled.end });
                    filled.end = filled.end + size;
                } else {
                    let bottom = next_target();
                    plan.filled.push(bottom..bottom);
                }
            }
        }
        plan
    }
}

impl State {
    pub(super) fn compact(&mut self, world: &World, extent: Extent, cause: Cause, threads: usize) -> Work {
        self.abandon_cycle();
        let (heap, regions, mut clock) = (self.heap, self.regions, PhaseClock::start());
        let (Tables { live, forwarding }, Range { start, end }) = (&mut self.full, heap.extent());
        marker::mark_in_pause(world, Within(live, start, end), threads, pause::discovery(extent));
        clock.end("Mark live objects");

        let plan = Plan::new(regions, live, start, cause == Cause::Compaction);
        let compactor = Compactor::new(live, forwarding, &plan.moves, threads);
        clock.end("Prepare for compaction");

        compactor.update_roots(world);
        clock.end("Adjust pointers");

        compactor.move_objects(|object, size| heap.old_starts.record(object, size), |_, _| ());
        card_table::clean(start..end);
        live.clear();
        forwarding.clear();
        self.adopt(plan);
        clock.end("Compact heap");
        Work::Full(clock.phases)
    }

    fn adopt(&mut self, Plan { filled, humongous, .. }: Plan) {
        let regions = self.regions;
        regions.having(|_| true).for_each(|region| regions.free(region));
        self.old.restart(usize::MAX);
        self.young_after_pause = 0;
        for objects in &filled {
            regions.reassign(regions.containing(objects.start), Role::Old, objects.end - objects.start);
            self.old.resume_in(regions.containing(objects.start));
        }
        humongous.iter().for_each(|object| regions.hold_humongous(object.start, object.end - object.start));
        self.policy.record_live(self.size_of(Role::is_old));
        while regions.release_one_beyond(self.policy.budget()) {}
    }
}
