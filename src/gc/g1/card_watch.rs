//! Bounds the dirty cards that a pause finds. A program may change old objects far faster than it fills Eden, so a thread
//! estimates their number now and then, and brings the next pause forward when scanning them would take half of the goal.
//!
//! The thread exists only once the old generation has that many cards.

use std::time::Duration;

use super::State;
use crate::events::Cause;
use crate::gc::{collector, workers};
use crate::heap::card_table::{self, CARD_SIZE};
use crate::heap::{Regions, Role};
use crate::thread::Thread;

/// About how long a card takes that is not in the cache.
const CARD_TIME: Duration = Duration::from_nanos(100);
/// Each look counts the cards of one in so many regions.
const STRIDE: usize = 8;
/// The shortest time between two looks. It doubles, so many times at most, while they find nothing new.
const SHORTEST_REST: Duration = Duration::from_millis(1);
const MOST_DOUBLINGS: u32 = 4;

impl State {
    pub(super) fn watch_cards_if_needed(&mut self) {
        let (regions, goal) = (self.regions, self.policy.goal());
        let allowed = (goal / 2).max(SHORTEST_REST).div_duration_f64(CARD_TIME) as usize;
        if !self.watches_cards && self.size_of(Role::is_old) / CARD_SIZE > allowed {
            let rest = SHORTEST_REST.max(goal / 4);
            self.watches_cards = workers::spawn_concurrent("G1 Service", move |it| watch(it, regions, allowed, rest));
        }
    }
}

fn watch(thread: &mut Thread, regions: &Regions, allowed: usize, rest: Duration) {
    let (mut counts, mut quiet_looks) = ([0; STRIDE], 0);
    for first in (0..STRIDE).cycle() {
        thread.blocked(|| std::thread::sleep(rest * (1 << MOST_DOUBLINGS.min(quiet_looks / STRIDE as u32))));
        let sample = regions.having(Role::is_old).skip(first).step_by(STRIDE);
        let count: usize = sample.map(|region| card_table::count_dirty(regions.objects(region))).sum();
        quiet_looks =
            if std::mem::replace(&mut counts[first], count) == count { quiet_looks.saturating_add(1) } else { 0 };
        if count * STRIDE > allowed {
            collector::collect(thread, Cause::Evacuation);
        }
    }
}
