//! The service thread, which keeps two kinds of work from piling up for a pause. It exists only once the old generation is
//! large enough for that to matter.
//!
//! A program may change old objects far faster than it fills Eden, so the thread estimates the dirty cards now and then,
//! and brings the next pause forward when scanning them would take half of the goal. And while the heap grows, it has the
//! system supply the fresh memory that the next pause will copy to.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{G1, State};
use crate::events::Cause;
use crate::gc::{collector, workers};
use crate::heap::Role;
use crate::heap::card_table::{self, CARD_SIZE};
use crate::thread::Thread;

/// About how long a card takes that is not in the cache.
const CARD_TIME: Duration = Duration::from_nanos(150);
/// Each look counts the cards of one in so many regions.
const STRIDE: usize = 8;
/// The shortest time between two looks. It doubles, so many times at most, while they find nothing new.
const SHORTEST_REST: Duration = Duration::from_millis(1);
const MOST_DOUBLINGS: u32 = 4;

impl State {
    pub(super) fn start_service_if_needed(&mut self, g1: &'static G1) {
        let goal = self.policy.goal();
        let allowed = (goal / 2).max(SHORTEST_REST).div_duration_f64(CARD_TIME) as usize;
        if !self.has_service && self.size_of(Role::is_old) / CARD_SIZE > allowed {
            let rest = SHORTEST_REST.max(goal / 8);
            self.has_service = workers::spawn_concurrent("G1 Service", move |thread| serve(thread, g1, allowed, rest));
        }
    }
}

fn serve(thread: &mut Thread, &G1 { regions, ref headroom, .. }: &G1, allowed: usize, rest: Duration) {
    let (mut counts, mut quiet_looks) = ([0; STRIDE], 0);
    for first in (0..STRIDE).cycle() {
        thread.blocked(|| {
            regions.prepare(headroom.load(Relaxed));
            std::thread::sleep(rest * (1 << MOST_DOUBLINGS.min(quiet_looks / STRIDE as u32)));
        });
        let sample = regions.having(Role::is_old).skip(first).step_by(STRIDE);
        let count: usize = sample.map(|region| card_table::count_dirty(regions.objects(region))).sum();
        let has_changed = std::mem::replace(&mut counts[first], count) != count;
        quiet_looks = if has_changed { 0 } else { quiet_looks.saturating_add(1) };
        // Cards that refer to young objects stay dirty, and further pauses would not change that.
        if has_changed && count * STRIDE > allowed {
            collector::collect(thread, Cause::Evacuation);
        }
    }
}
