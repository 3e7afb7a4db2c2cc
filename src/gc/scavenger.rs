//! The scavenger: copies the live objects out of a part of the heap, on one thread or on several. An [`Evacuation`] says
//! which part, and where copies go.
//!
//! It works depth first, from a stack of slots that still point at originals, so an object lands near its parent. An
//! original's header then says where the copy is. Workers race to exchange that header, and only the winner copies; the
//! others need nothing but the address.
//!
//! An object that fits nowhere is *self-forwarded*: it stays, and is scanned in place. The heap is consistent after that
//! too, but the memory around such an object is not free.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::references::{self, Discovery, Tracer};
use super::roots;
use super::scan::{Run, Slot, for_each_image_run, for_each_strong_run, move_object, object_at, prefetch_to_write};
use super::stealing::{self, Member, Stack};
use super::workers::{self, Parts};
use crate::events::Tenuring;
use crate::flags::flags;
use crate::heap::Object;
use crate::heap::layout::{AGE_MASK, AGE_SHIFT, FORWARDED, HASH_OFFSET, SELF_FORWARDED, compress, expand};
use crate::memory::{Address, KB};
use crate::method_area::{Arena, Root, Shape};
use crate::thread::World;

const MAX_AGE: u8 = AGE_MASK >> AGE_SHIFT;
/// A worker's buffers double in size from the first of these to the last.
const BUFFER_SIZES: Range<usize> = 4 * KB..64 * KB;
/// A buffer with more room than this is kept when an object does not fit in it.
const MOST_WASTE: usize = KB;
/// How far ahead of the copies their memory is fetched. An atomic exchange waits for every store before it.
const WRITE_AHEAD: usize = 512;
/// Objects that were allocated together tend to survive together, so memory this far from each original is fetched.
const NEIGHBOURHOOD: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Survivor,
    Old,
}

/// A collector's side of a scavenge. Each worker has a clone.
pub trait Evacuation: Clone + Send + Sync {
    /// Whether the object is one of those to copy. Null and the image are not.
    fn collects(&self, object: Address) -> bool;

    fn is_young(&self, object: Address) -> bool;

    /// Whether some old objects move too, so that no root can be left out.
    fn collects_old(&self) -> bool {
        false
    }

    /// Memory for copies, of at least and at most so many bytes.
    fn take(&mut self, target: Target, least: usize, most: usize) -> Option<Range<Address>>;

    /// Takes back the end of such memory, which is not empty and was not written.
    fn give_back(&mut self, target: Target, unused: Range<Address>);

    /// An object is about to be copied to this place in the old generation.
    fn promoted(&mut self, copy: Address, size: usize);

    /// The slot now holds this copy or self-forwarded object.
    fn remember(&mut self, slot: Slot, object: Address);

    /// The slot holds null or an object that is not collected.
    #[inline(always)]
    fn pass_over(&mut self, _slot: Slot, _object: Address) {}

    /// A root holds an object that is not collected.
    #[inline(always)]
    fn pass_over_root(&mut self, _object: Address) {}

    /// Into how many parts the slots fall that may lead in from the rest of the heap. No slot is in two.
    fn remembered_parts(&self) -> usize;

    fn scan_remembered(&self, part: usize, visit: impl FnMut(Run));

    /// The scavenge is over.
    fn finish(self) {}
}

#[derive(Default)]
pub struct Scavenged {
    pub bytes_by_age: [usize; MAX_AGE as usize + 1],
    pub promoted: usize,
    /// The objects that fitted nowhere. Their headers are as before.
    pub self_forwarded: Vec<Address>,
}

impl Scavenged {
    /// The survivors' ages, and the threshold that keeps them within `desired_survivor_size` next time.
    pub fn tenuring(&self, desired_survivor_size: usize) -> Tenuring {
        let threshold = age_exceeding(&self.bytes_by_age, desired_survivor_size).min(flags().max_tenuring_threshold);
        Tenuring { bytes_by_age: self.bytes_by_age, desired_survivor_size, threshold }
    }
}

/// A worker's own memory for copies.
#[derive(Default)]
struct Buffer {
    start: Address,
    top: Address,
    end: Address,
    next_size: usize,
    /// The least size for which the collector had no memory.
    refused: usize,
}

/// Aligned so that workers share no cache line.
#[repr(align(128))]
struct Scavenger<E, const IS_PARALLEL: bool> {
    plan: E,
    tenuring_threshold: u8,
    /// One for each [`Target`].
    buffers: [Buffer; 2],
    stack: Stack<Slot>,
    member: Member<Slot>,
    discovery: Discovery,
    result: Scavenged,
}

/// Young objects whose age has reached `tenuring_threshold` are promoted.
pub fn scavenge<E: Evacuation>(
    world: &World,
    plan: E,
    threads: usize,
    tenuring_threshold: u32,
    discovery: Discovery,
) -> Scavenged {
    let run = if threads > 1 { Scavenger::<E, true>::run } else { Scavenger::<E, false>::run };
    run(world, &plan, threads, tenuring_threshold as u8, discovery)
}

#[inline(always)]
fn header_of<'a>(object: Address) -> &'a AtomicU64 {
    // SAFETY: an object starts with an aligned header of this size.
    unsafe { object.as_ref() }
}

/// Where the object is after this collection, if its header says so.
#[inline(always)]
fn forwardee(object: Address, header: u64) -> Option<Address> {
    match header as u8 & (FORWARDED | SELF_FORWARDED) {
        0 => None,
        SELF_FORWARDED => Some(object),
        _ => Some(expand((header >> (8 * HASH_OFFSET)) as u32)),
    }
}

impl<E: Evacuation, const IS_PARALLEL: bool> Scavenger<E, IS_PARALLEL> {
    fn run(world: &World, plan: &E, threads: usize, tenuring_threshold: u8, discovery: Discovery) -> Scavenged {
        let empty = || Buffer { next_size: BUFFER_SIZES.start, refused: usize::MAX, ..Buffer::default() };
        let new = |member| Self {
            plan: plan.clone(),
            tenuring_threshold,
            buffers: [empty(), empty()],
            stack: Stack::default(),
            member,
            discovery: discovery.fork(),
            result: Scavenged::default(),
        };
        let mut team: Vec<Self> = stealing::team(threads).map(new).collect();
        let parts = Parts::new(plan.remembered_parts());
        workers::run(&mut team, |scavenger| scavenger.work(world, plan, &parts));

        let mut team = team.into_iter();
        let mut first = team.next().expect("there is at least one thread");
        team.for_each(|other| first.absorb(other));
        references::process(&mut first);
        roots::sweep_weak(!plan.collects_old(), |object| first.survivor(object).unwrap_or(Address::NULL));
        let (result, _) = first.finish();
        for &object in &result.self_forwarded {
            header_of(object).fetch_and(!u64::from(SELF_FORWARDED), Relaxed);
        }
        result
    }

    fn work(&mut self, world: &World, plan: &E, parts: &Parts) {
        if !self.member.join() {
            return;
        }
        if self.member.is_first() {
            self.scan_roots(world);
        }
        for part in parts.claims() {
            plan.scan_remembered(
                part,
                #[inline(always)]
                |run| self.push_run(run),
            );
            self.drain();
        }
        while self.member.refill(&mut self.stack) {
            self.drain();
        }
    }

    fn absorb(&mut self, other: Self) {
        let (result, discovery) = other.finish();
        self.discovery.absorb(discovery);
        self.result.bytes_by_age.iter_mut().zip(result.bytes_by_age).for_each(|(sum, bytes)| *sum += bytes);
        self.result.promoted += result.promoted;
        self.result.self_forwarded.extend(result.self_forwarded);
    }

    fn finish(mut self) -> (Scavenged, Discovery) {
        self.retire(Target::Survivor);
        self.retire(Target::Old);
        self.plan.finish();
        (self.result, self.discovery)
    }

    fn scan_roots(&mut self, world: &World) {
        for_each_image_run(|run| self.push_run(run));
        self.drain();
        roots::for_each_strong(world, &mut |cell| roots::update(cell, |object| self.scan_root(object)));
        let collects_old = self.plan.collects_old();
        if collects_old {
            for root in Arena::all().flat_map(Arena::roots) {
                roots::update(root.cell(), |object| self.scan_root(object));
            }
        }
        Root::retain_recent(|root| {
            if !collects_old {
                roots::update(root.cell(), |object| self.scan_root(object));
            }
            self.plan.is_young(root.cell().address())
        });
    }

    fn scan_root(&mut self, object: Address) -> Address {
        if !self.plan.collects(object) {
            self.plan.pass_over_root(object);
            return object;
        }
        let copy = self.evacuate(object);
        self.drain();
        copy
    }

    #[inline(always)]
    fn push_run(&mut self, run: Run) {
        for slot in run.first_piece(&mut self.stack.long_runs) {
            self.push(slot);
        }
    }

    #[inline(always)]
    fn push(&mut self, slot: Slot) {
        let object = slot.load();
        if self.plan.collects(object) {
            prefetch_to_write(object);
            self.stack.items.push(slot);
        } else {
            self.plan.pass_over(slot, object);
        }
    }

    #[inline(never)]
    fn drain(&mut self) {
        loop {
            while let Some(slot) = self.stack.items.pop() {
                let copy = self.evacuate(slot.load());
                slot.store(copy);
                self.plan.remember(slot, copy);
                if IS_PARALLEL {
                    self.member.share(&mut self.stack);
                }
            }
            let Some(run) = self.stack.long_runs.pop() else { return };
            self.push_run(run);
        }
    }

    /// Where the object is after this collection, if that is settled.
    #[inline(always)]
    fn survivor(&self, object: Address) -> Option<Address> {
        if self.plan.collects(object) { forwardee(object, header_of(object).load(Relaxed)) } else { Some(object) }
    }

    /// Copies an object unless that has been done, and returns its new address.
    #[inline(always)]
    fn evacuate(&mut self, original: Address) -> Address {
        let header = header_of(original).load(Relaxed);
        if let Some(copy) = forwardee(original, header) {
            return copy;
        }
        prefetch_to_write(original - NEIGHBOURHOOD);
        prefetch_to_write(original + NEIGHBOURHOOD);
        let (size, age) = (object_at(original).size(), (header as u8 & AGE_MASK) >> AGE_SHIFT);
        let copy = if age < self.tenuring_threshold
            && self.plan.is_young(original)
            && let Some(copy) = self.allocate(Target::Survivor, size)
        {
            let age = MAX_AGE.min(age + 1);
            let aged = header & !u64::from(AGE_MASK) | u64::from(age << AGE_SHIFT);
            if !Self::copy(original, header, copy, aged, size) {
                return self.undo(original, Target::Survivor, copy..copy + size);
            }
            self.result.bytes_by_age[age as usize] += size;
            copy
        } else if let Some(copy) = self.allocate(Target::Old, size) {
            if !Self::copy(original, header, copy, header, size) {
                return self.undo(original, Target::Old, copy..copy + size);
            }
            self.plan.promoted(copy, size);
            self.result.promoted += size;
            copy
        } else {
            return self.leave_in_place(original, header);
        };
        self.push_fields(object_at(copy));
        copy
    }

    /// Copies and forwards an object, unless another worker has changed its header. The original keeps its class.
    #[inline(always)]
    fn copy(original: Address, header: u64, copy: Address, new_header: u64, size: usize) -> bool {
        let forwarded =
            u64::from(compress(copy)) << (8 * HASH_OFFSET) | u64::from(header as u32 | u32::from(FORWARDED));
        if IS_PARALLEL && header_of(original).compare_exchange(header, forwarded, Relaxed, Relaxed).is_err() {
            return false;
        }
        move_object(original, copy, size);
        header_of(copy).store(new_header, Relaxed);
        if !IS_PARALLEL {
            header_of(original).store(forwarded, Relaxed);
        }
        true
    }

    /// Frees the place of a copy that another worker made first, and returns where that one is.
    #[cold]
    fn undo(&mut self, original: Address, target: Target, place: Range<Address>) -> Address {
        let buffer = &mut self.buffers[target as usize];
        if (buffer.start..buffer.top).contains(&place.start) {
            buffer.top = place.start;
        } else {
            self.plan.give_back(target, place);
        }
        self.survivor(original).expect("the winner has forwarded it")
    }

    #[cold]
    fn leave_in_place(&mut self, object: Address, header: u64) -> Address {
        if header_of(object).compare_exchange(header, header | u64::from(SELF_FORWARDED), Relaxed, Relaxed).is_ok() {
            self.result.self_forwarded.push(object);
            self.push_fields(object_at(object));
        }
        self.survivor(object).expect("one worker or another has forwarded it")
    }

    #[inline(always)]
    fn allocate(&mut self, target: Target, size: usize) -> Option<Address> {
        let buffer = &mut self.buffers[target as usize];
        let top = buffer.top + size;
        if top <= buffer.end {
            prefetch_to_write(top + WRITE_AHEAD);
            return Some(std::mem::replace(&mut buffer.top, top));
        }
        (size < buffer.refused).then(|| self.allocate_slowly(target, size))?
    }

    /// A lone worker always gives its buffer back, since the next most likely continues it.
    #[inline(never)]
    fn allocate_slowly(&mut self, target: Target, size: usize) -> Option<Address> {
        let Buffer { top, end, next_size, .. } = self.buffers[target as usize];
        let keeps_buffer = IS_PARALLEL && end - top > MOST_WASTE;
        if !keeps_buffer {
            self.retire(target);
        }
        let taken = self.plan.take(target, size, if keeps_buffer { size } else { size + next_size });
        let buffer = &mut self.buffers[target as usize];
        match &taken {
            None => buffer.refused = size,
            Some(_) if keeps_buffer => {}
            Some(taken) => {
                (buffer.start, buffer.top, buffer.end) = (taken.start, taken.start + size, taken.end);
                buffer.next_size = BUFFER_SIZES.end.min(2 * next_size);
            }
        }
        taken.map(|taken| taken.start)
    }

    fn retire(&mut self, target: Target) {
        let buffer = &mut self.buffers[target as usize];
        let unused = std::mem::take(&mut buffer.top)..std::mem::take(&mut buffer.end);
        if !unused.is_empty() {
            self.plan.give_back(target, unused);
        }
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

impl<E: Evacuation, const IS_PARALLEL: bool> Tracer for Scavenger<E, IS_PARALLEL> {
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

/// The lowest age at which the survivors of that age or less take more than `size`; past the oldest if there is none.
fn age_exceeding(bytes_by_age: &[usize], size: usize) -> u32 {
    let mut total = 0;
    let fits = |&&bytes: &&usize| {
        total += bytes;
        total <= size
    };
    bytes_by_age.iter().take_while(fits).count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_is_cumulative_over_ages() {
        assert_eq!(age_exceeding(&[0, 30, 30, 30], 50), 2);
        assert_eq!(age_exceeding(&[0, 60, 0, 0], 50), 1);
        assert_eq!(age_exceeding(&[0, 20, 20, 10], 50), 4);
    }
}
