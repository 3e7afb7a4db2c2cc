//! The old regions that mixed collections will evacuate, those with most garbage first, and their remembered sets.
//!
//! A candidate's *urgency* is its place in that order, counted from the last; other regions have none. A remembered set
//! lists old cards that refer into its region, but a card is in just one set: that of the most urgent region that it refers
//! to. When that region goes, the card is scanned, and passes on to the next. A card whose own region goes first is in no
//! set, since its objects are scanned when they are copied.
//!
//! The program only dirties cards. The sets are built by the concurrent cycle, and each pause adds the dirty cards to them.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use super::policy;
use crate::flags::flags;
use crate::heap::card_table::{self, CARD_SHIFT};
use crate::heap::{Region, Regions};
use crate::memory::{Address, MapError, Table};

#[derive(Clone, Copy)]
pub struct Card(u32);

struct Candidate {
    region: Region,
    live: usize,
    /// It may also list cards that have since gone to a more urgent set.
    remembered: Vec<Card>,
}

/// The old part of a collection set.
#[derive(Default)]
pub struct Taken {
    pub regions: Vec<Region>,
    pub live: usize,
    pub work: usize,
}

pub struct Candidates {
    regions: &'static Regions,
    /// The most urgent is last.
    waiting: Vec<Candidate>,
    urgency_of_region: Table<u16>,
    /// That of the region whose set the card is in.
    urgency_of_card: Table<AtomicU16>,
}

impl Candidates {
    pub fn new(regions: &'static Regions) -> Result<Candidates, MapError> {
        let cards = (regions.table_length() * regions.size()) >> CARD_SHIFT;
        let urgency_of_region = Table::new("region table", regions.table_length())?;
        let urgency_of_card = Table::new("remembered sets", cards)?;
        Ok(Candidates { regions, waiting: Vec::new(), urgency_of_region, urgency_of_card })
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
        self.urgency_of_region.clear();
        self.urgency_of_card.clear();
    }

    /// Chooses among regions with these live bytes. The fullest are left out, as long as their garbage is within `waste`.
    pub fn choose(&mut self, mut regions: Vec<(Region, usize)>, waste: usize) {
        let size = self.regions.size();
        regions.retain(|&(_, live)| live * 100 < size * flags().g1_mixed_gc_live_threshold_percent as usize);
        regions.sort_by_key(|&(_, live)| std::cmp::Reverse(live));
        let mut wasted = 0;
        let worthwhile = regions.into_iter().skip_while(|&(_, live)| {
            wasted += size - live;
            wasted <= waste
        });
        self.waiting = worthwhile.map(|(region, live)| Candidate { region, live, remembered: Vec::new() }).collect();
        for (candidate, urgency) in self.waiting.iter().zip(1..) {
            self.urgency_of_region[candidate.region.0] = urgency;
        }
    }

    /// Notes that `slot` refers to `object`. If that moves the slot's card to another set, the card is put on `moved`.
    #[inline(always)]
    pub fn note(&self, slot: Address, object: Address, moved: &mut Vec<Card>) {
        let card = slot.0 >> CARD_SHIFT;
        if let Some(urgency) = self.missed_urgency(slot, object)
            && self.urgency_of_card[card].fetch_max(urgency, Relaxed) < urgency
            && moved.last().is_none_or(|last| last.0 != card as u32)
        {
            moved.push(Card(card as u32));
        }
    }

    /// The urgency of the object's region, if its mixed collection would not come upon this slot of an old region.
    #[inline(always)]
    pub fn missed_urgency(&self, slot: Address, object: Address) -> Option<u16> {
        let urgency_at = |address| self.urgency_of_region[self.regions.containing(address).0];
        Some(urgency_at(object)).filter(|&urgency| {
            urgency > urgency_at(slot)
                && urgency > self.urgency_of_card[slot.0 >> CARD_SHIFT].load(Relaxed)
                && self.regions.role_at(slot).is_old()
        })
    }

    /// Enters the cards that [`Candidates::note`] has moved in their sets.
    pub fn file(&mut self, moved: impl IntoIterator<Item = Card>) {
        for card in moved {
            let urgency = self.urgency_of_card[card.0 as usize].load(Relaxed);
            self.waiting[urgency as usize - 1].remembered.push(card);
        }
    }

    /// Takes the most urgent regions, as many as these limits allow, but the first whatever its work. It dirties the cards
    /// that refer to them.
    pub fn take(&mut self, most_work: usize, most_live: usize) -> Taken {
        let mut taken = Taken::default();
        while let Some(Candidate { region, live, remembered }) = self.waiting.last_mut() {
            let urgency = self.urgency_of_region[region.0];
            let urgency_of = |card: &Card| &self.urgency_of_card[card.0 as usize];
            remembered.retain(|card| urgency_of(card).load(Relaxed) == urgency);
            let (work, live) = (taken.work + policy::work(*live, remembered.len()), taken.live + *live);
            if work > most_work && !taken.regions.is_empty() || live > most_live {
                break;
            }
            for card in remembered {
                urgency_of(card).store(0, Relaxed);
                card_table::dirty(Address((card.0 as usize) << CARD_SHIFT));
            }
            self.urgency_of_region[region.0] = 0;
            (taken.work, taken.live) = (work, live);
            taken.regions.push(*region);
            self.waiting.pop();
        }
        taken
    }
}
