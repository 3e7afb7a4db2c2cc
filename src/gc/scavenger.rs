//! The scavenger: copies the live young objects to the empty survivor space, or to the old generation.
//!
//! It works depth first, from a stack of slots that still point at originals, so an object lands near its parent. An
//! original's header then says where the copy is. An object that fits nowhere is *self-forwarded*: it stays, and is
//! scanned in place. The heap is consistent after that too, but Eden is not empty, so a full collection must follow.

use super::references::{self, Discovery, Tracer};
use super::roots;
use super::scan::{
    CACHE_LINE, Run, Slot, for_each_image_run, for_each_old_run, for_each_strong_run, move_object, object_at, prefetch,
};
use crate::heap::card_table::CARD_SIZE;
use crate::heap::layout::{AGE_MASK, AGE_SHIFT, FORWARDED, HASH_OFFSET, SELF_FORWARDED, compress, expand};
use crate::heap::{Generations, Object, card_table};
use crate::memory::Address;
use crate::method_area::{Root, Shape};
use crate::thread::World;

const MAX_AGE: u8 = AGE_MASK >> AGE_SHIFT;
/// How many runs of dirty cards ahead memory is fetched.
const CARD_LOOKAHEAD: usize = 4;
/// Slots from dirty cards are gathered until there are this many, so that their objects are fetched together.
const SLOT_BATCH: usize = 32;

pub struct Scavenged {
    pub bytes_by_age: [usize; MAX_AGE as usize + 1],
    pub promoted: usize,
    pub promotion_failed: bool,
}

/// Free memory at the top of a space.
struct Bump {
    top: Address,
    end: Address,
}

impl Bump {
    #[inline]
    fn take(&mut self, size: usize) -> Option<Address> {
        let top = self.top + size;
        (top <= self.end).then(|| std::mem::replace(&mut self.top, top))
    }
}

struct Scavenger<'a> {
    heap: &'a Generations,
    young_start: Address,
    tenuring_threshold: u8,
    survivors: Bump,
    old: Bump,
    slots: Vec<Slot>,
    long_runs: Vec<Run>,
    self_forwarded: Vec<Address>,
    bytes_by_age: [usize; MAX_AGE as usize + 1],
    discovery: Discovery,
}

/// Evacuates Eden and the occupied survivor space; the other one must be empty. Objects whose age has reached
/// `tenuring_threshold` are promoted.
pub fn scavenge(world: &World, heap: &Generations, tenuring_threshold: u32, discovery: Discovery) -> Scavenged {
    heap.old.sample_next_page();
    let (to, old_top) = (heap.survivor_to(), heap.old.top());
    let mut scavenger = Scavenger {
        heap,
        young_start: heap.eden.start(),
        tenuring_threshold: tenuring_threshold as u8,
        survivors: Bump { top: to.start(), end: to.end() },
        old: Bump { top: old_top, end: heap.old.start() + heap.old.max_capacity() },
        slots: Vec::with_capacity(256),
        long_runs: Vec::new(),
        self_forwarded: Vec::new(),
        bytes_by_age: Default::default(),
        discovery,
    };
    scavenger.scan_dirty_cards();
    roots::for_each_strong(world, &mut |cell| roots::update(cell, |object| scavenger.scan_root(object)));
    Root::retain_recent(|root| {
        roots::update(root.cell(), |object| scavenger.scan_root(object));
        heap.is_young(root.cell().address())
    });
    references::process(&mut scavenger);
    roots::sweep_weak(true, |object| scavenger.survivor(object).unwrap_or(Address::NULL));

    for &object in &scavenger.self_forwarded {
        set_flags(object, flags(object) & !SELF_FORWARDED);
    }
    to.set_top(scavenger.survivors.top);
    heap.old.set_top(scavenger.old.top);
    Scavenged {
        bytes_by_age: scavenger.bytes_by_age,
        promoted: scavenger.old.top - old_top,
        promotion_failed: !scavenger.self_forwarded.is_empty(),
    }
}

#[inline]
fn flags(object: Address) -> u8 {
    object_at(object).get(0)
}

#[inline]
fn set_flags(object: Address, flags: u8) {
    object_at(object).set(0, flags);
}

impl Scavenger<'_> {
    /// The cards are all cleaned first, since promotion dirties some anew.
    fn scan_dirty_cards(&mut self) {
        let dirty = card_table::take_dirty(self.heap.old.objects());
        for_each_image_run(|run| self.push_run(run));
        for (index, range) in dirty.iter().enumerate() {
            if let Some(ahead) = dirty.get(index + CARD_LOOKAHEAD) {
                prefetch(self.heap.old_starts.covering(ahead.start));
                (0..CARD_SIZE).step_by(CACHE_LINE).for_each(|offset| prefetch(ahead.start + offset));
            }
            for_each_old_run(
                range.clone(),
                #[inline(always)]
                |run| self.push_run(run),
            );
            if self.slots.len() + self.long_runs.len() >= SLOT_BATCH {
                self.drain();
            }
        }
        self.drain();
    }

    fn scan_root(&mut self, object: Address) -> Address {
        if object < self.young_start {
            return object;
        }
        let copy = self.evacuate(object);
        self.drain();
        copy
    }

    #[inline(always)]
    fn push_run(&mut self, run: Run) {
        for slot in run.first_piece(&mut self.long_runs) {
            self.push(slot);
        }
    }

    #[inline(always)]
    fn push(&mut self, slot: Slot) {
        let object = slot.load();
        if object >= self.young_start {
            prefetch(object);
            self.slots.push(slot);
        }
    }

    #[inline(never)]
    fn drain(&mut self) {
        loop {
            while let Some(slot) = self.slots.pop() {
                let copy = self.evacuate(slot.load());
                slot.store(copy);
                if slot.address() < self.young_start && copy >= self.young_start {
                    card_table::dirty(slot.address());
                }
            }
            let Some(run) = self.long_runs.pop() else { return };
            self.push_run(run);
        }
    }

    /// Where the object is after this collection, if that is settled.
    #[inline(always)]
    fn survivor(&self, object: Address) -> Option<Address> {
        if object < self.young_start { Some(object) } else { forwardee(object) }
    }

    /// Copies a young object unless that has been done, and returns its new address.
    #[inline(always)]
    fn evacuate(&mut self, original: Address) -> Address {
        if let Some(copy) = forwardee(original) {
            return copy;
        }
        let (size, flags) = (object_at(original).size(), flags(original));
        let age = (flags & AGE_MASK) >> AGE_SHIFT;
        let copy = if age < self.tenuring_threshold
            && let Some(copy) = self.survivors.take(size)
        {
            let age = MAX_AGE.min(age + 1);
            self.bytes_by_age[age as usize] += size;
            move_object(original, copy, size);
            // The whole first word, so that reading the class back does not wait on a narrower store.
            let word = object_at(original).get::<u32>(0);
            object_at(copy).set(0, word & !u32::from(AGE_MASK) | u32::from(age << AGE_SHIFT));
            copy
        } else if let Some(copy) = self.old.take(size) {
            self.heap.old_starts.record(copy, size);
            move_object(original, copy, size);
            copy
        } else {
            return self.leave_in_place(original);
        };
        object_at(original).set(HASH_OFFSET, compress(copy));
        set_flags(original, FORWARDED);
        self.push_fields(object_at(copy));
        copy
    }

    #[cold]
    fn leave_in_place(&mut self, object: Address) -> Address {
        set_flags(object, flags(object) | SELF_FORWARDED);
        self.self_forwarded.push(object);
        self.push_fields(object_at(object));
        object
    }

    #[inline(always)]
    fn push_fields(&mut self, object: Object) {
        for_each_strong_run(
            object,
            #[inline(always)]
            |run| self.push_run(run),
        );
        if let Shape::Reference(kind) = object.class().shape {
            let referent = Slot::of(object, references::referent_offset());
            if self.is_alive(referent.load()) || !self.discovery.offer(object, kind) {
                self.push(referent);
            }
        }
    }
}

#[inline(always)]
fn forwardee(object: Address) -> Option<Address> {
    match flags(object) & (FORWARDED | SELF_FORWARDED) {
        0 => None,
        SELF_FORWARDED => Some(object),
        _ => Some(expand(object_at(object).get(HASH_OFFSET))),
    }
}

impl Tracer for Scavenger<'_> {
    fn discovery(&mut self) -> &mut Discovery {
        &mut self.discovery
    }

    fn is_alive(&self, object: Address) -> bool {
        self.survivor(object).is_some()
    }

    fn trace(&mut self, slot: Slot) {
        self.push(slot);
        self.drain();
    }
}
