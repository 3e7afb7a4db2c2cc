//! The marker: finds the live objects and arenas, on one thread or on several, in a pause or beside the program. A
//! [`Scope`] says which objects need marks, and has the bitmap.
//!
//! A found object waits on a stack, and then in a short queue while its memory is fetched. Whoever then sets the bits of
//! all its words scans it.
//!
//! An arena is live if it is permanent, if an instance or a mirror of one of its classes is marked, if a frame runs one of
//! its methods, or if its holder is marked. A live arena's roots are traced.

use std::sync::atomic::Ordering::Relaxed;

use super::bitmap::Bitmap;
use super::cards::Cards;
use super::references::{self, Discovery, Tracer};
use super::scan::{Run, Slot, for_each_image_run, for_each_marked, for_each_strong_run, object_at, prefetch};
use super::stealing::{self, Member, Stack};
use super::workers::{self, Parts};
use super::{roots, unloading};
use crate::flags::flags;
use crate::heap::Object;
use crate::memory::Address;
use crate::method_area::{Arena, ReferenceKind, Shape};
use crate::thread::World;

const QUEUE_LENGTH: usize = 8;
/// After so many objects a worker shares, and looks whether it must stop.
const STRIDE: usize = 64;

/// A collector's side of marking.
pub trait Scope: Copy + Send + Sync {
    fn bitmap(&self) -> &Bitmap;

    /// Whether the object needs a mark. The others, such as null and the image, count as live and are not scanned.
    fn covers(&self, object: Address) -> bool;

    /// A slot of a marked object holds this.
    #[inline(always)]
    fn saw(&self, _slot: Slot, _object: Address) {}

    /// A `java.lang.ref.Reference` was marked. Settling it may store any address in it.
    #[inline(always)]
    fn saw_reference(&self, _reference: Object) {}

    #[inline(always)]
    fn is_alive(&self, object: Address) -> bool {
        !self.covers(object) || self.bitmap().get(object)
    }
}

/// The objects in a range of addresses.
#[derive(Clone, Copy)]
pub struct Within<'a>(pub &'a Bitmap, pub Address, pub Address);

impl Scope for Within<'_> {
    #[inline(always)]
    fn bitmap(&self) -> &Bitmap {
        self.0
    }

    #[inline(always)]
    fn covers(&self, object: Address) -> bool {
        (self.1..self.2).contains(&object)
    }
}

/// Marks all that is reachable, settles references and weak roots, and unloads the dead classes.
pub fn mark_in_pause(world: &World, scope: impl Scope, threads: usize, discovery: Discovery) {
    let mut marker = Marker::new(discovery);
    marker.add_roots(world, scope);
    marker.finish(world, scope, threads);
    unloading::unload_dead_arenas(world);
}

/// What is still to be marked. Each worker has one while it runs, aligned so that no two share a cache line.
#[repr(align(128))]
pub struct Marker {
    found: Stack<Address>,
    /// Reached, with their roots still to trace.
    arenas: Vec<&'static Arena>,
    discovery: Discovery,
}

impl Marker {
    /// Begins a marking, and forgets which arenas the last one reached.
    pub fn new(discovery: Discovery) -> Marker {
        Arena::all().for_each(|arena| arena.reached.store(false, Relaxed));
        Marker { found: Stack::default(), arenas: Vec::new(), discovery }
    }

    #[inline(always)]
    pub fn add(&mut self, scope: impl Scope, object: Address) {
        if !scope.is_alive(object) {
            self.found.items.push(object);
        }
    }

    /// Adds what the roots hold, with those of the arenas that are reached already.
    pub fn add_roots(&mut self, world: &World, scope: impl Scope) {
        for arena in Arena::all() {
            let is_being_set_up = arena.holder.cell().address().is_null();
            if arena.reached.swap(false, Relaxed) || arena.is_permanent() || is_being_set_up || !flags().class_unloading
            {
                self.reach(arena);
            }
        }
        for frame in world.threads().iter().flat_map(|thread| thread.frames()) {
            self.reach(frame.method.class().arena);
        }
        roots::for_each_strong(world, &mut |cell| self.add(scope, cell.address()));
        for_each_image_run(|run| run.for_each(|slot| self.add(scope, slot.load())));
    }

    /// Adds what the marked objects hold on these cards. Nobody may mark meanwhile.
    pub fn rescan(&mut self, scope: impl Scope, threads: usize, cards: &Cards) {
        let (mut team, parts) = (self.divide(threads), Parts::new(cards.parts()));
        workers::run(&mut team, |marker| {
            let mut slots = Vec::new();
            for part in parts.claims() {
                for range in cards.ranges(part) {
                    for_each_marked(scope.bitmap(), range.clone(), |object| {
                        for_each_strong_run(object, |run| slots.extend(run.within(&range)));
                        marker.scan_class_and_referent(scope, object);
                    });
                }
                slots.iter().for_each(|slot| prefetch(scope.bitmap().place_of(slot.load())));
                slots.drain(..).for_each(|slot| marker.follow(scope, slot));
            }
        });
        team.into_iter().for_each(|marker| self.absorb(marker));
    }

    /// Marks all that the added objects lead to, and returns true; or returns false soon after it `must_stop`.
    pub fn trace(&mut self, scope: impl Scope, threads: usize, must_stop: fn() -> bool) -> bool {
        if threads == 1 {
            return self.drain(scope, None, must_stop);
        }
        let mut team: Vec<_> = self.divide(threads).into_iter().zip(stealing::team(threads)).collect();
        workers::run(&mut team, |(marker, member)| {
            let mut is_busy = member.join();
            while is_busy {
                if !marker.drain(scope, Some(member), must_stop) {
                    return member.leave(&mut marker.found);
                }
                is_busy = member.refill(&mut marker.found);
            }
        });
        team.into_iter().for_each(|(marker, _)| self.absorb(marker));
        self.found.items.is_empty() && self.found.long_runs.is_empty() && self.arenas.is_empty()
    }

    /// Completes the marking in a pause, and settles references and weak roots. Then `reached` is set on the live arenas.
    pub fn finish(mut self, _stopped: &World, scope: impl Scope, threads: usize) {
        self.trace_with_arenas(scope, threads);
        references::process(&mut (&mut self, scope));
        self.trace_with_arenas(scope, 1);
        roots::sweep_weak(false, |object| if scope.is_alive(object) { object } else { Address::NULL });
    }

    /// Traces until no more arenas come alive through their holders.
    fn trace_with_arenas(&mut self, scope: impl Scope, threads: usize) {
        loop {
            self.trace(scope, threads, || false);
            for arena in Arena::all().filter(|arena| !arena.reached.load(Relaxed)) {
                if scope.is_alive(arena.holder.cell().address()) {
                    self.reach(arena);
                }
            }
            if self.arenas.is_empty() {
                return;
            }
        }
    }

    /// A marker for each worker. The first gets all the work.
    fn divide(&mut self, threads: usize) -> Vec<Marker> {
        let empty = |_| Marker { found: Stack::default(), arenas: Vec::new(), discovery: self.discovery.fork() };
        let mut team: Vec<Marker> = (0..threads).map(empty).collect();
        (team[0].found, team[0].arenas) = (std::mem::take(&mut self.found), std::mem::take(&mut self.arenas));
        team
    }

    fn absorb(&mut self, other: Marker) {
        self.found.absorb(other.found);
        self.arenas.extend(other.arenas);
        self.discovery.absorb(other.discovery);
    }

    /// A worker that is a `member` of a team marks atomically.
    #[inline(never)]
    fn drain(&mut self, scope: impl Scope, member: Option<&Member<Address>>, must_stop: fn() -> bool) -> bool {
        let mut queue = [Address::NULL; QUEUE_LENGTH];
        let (mut head, mut tail) = (0, 0);
        loop {
            for _ in 0..STRIDE {
                while tail - head < QUEUE_LENGTH
                    && let Some(object) = self.found.items.pop()
                {
                    prefetch(object);
                    queue[tail % QUEUE_LENGTH] = object;
                    tail += 1;
                }
                if head < tail {
                    self.scan(scope, object_at(queue[head % QUEUE_LENGTH]), member.is_some());
                    head += 1;
                } else if let Some(run) = self.found.long_runs.pop() {
                    self.scan_run(scope, run);
                } else if let Some(arena) = self.arenas.pop() {
                    arena.roots().for_each(|root| self.add(scope, root.cell().address()));
                } else {
                    return true;
                }
            }
            if must_stop() {
                self.found.items.extend((head..tail).map(|index| queue[index % QUEUE_LENGTH]));
                return false;
            }
            member.inspect(|member| member.share(&mut self.found));
        }
    }

    #[inline(always)]
    fn reach(&mut self, arena: &'static Arena) {
        if !arena.reached.load(Relaxed) && !arena.reached.swap(true, Relaxed) {
            self.arenas.push(arena);
        }
    }

    #[inline(always)]
    fn scan(&mut self, scope: impl Scope, object: Object, is_contended: bool) {
        if !scope.bitmap().claim(object.address(), object.size(), is_contended) {
            return;
        }
        for_each_strong_run(
            object,
            #[inline(always)]
            |run| self.scan_run(scope, run),
        );
        self.scan_class_and_referent(scope, object);
    }

    #[inline(always)]
    fn scan_class_and_referent(&mut self, scope: impl Scope, object: Object) {
        let class = object.class();
        self.reach(class.arena);
        match class.shape {
            Shape::Mirror => self.reach(object.mirrored_class().arena),
            Shape::Reference(kind) => self.scan_referent(scope, object, kind),
            Shape::Instance | Shape::ObjectArray | Shape::PrimitiveArray => {}
        }
    }

    fn scan_referent(&mut self, scope: impl Scope, reference: Object, kind: ReferenceKind) {
        scope.saw_reference(reference);
        let slot = Slot::of(reference, references::referent_offset());
        let referent = slot.load();
        scope.saw(slot, referent);
        if !scope.is_alive(referent) && !self.discovery.offer(reference, kind) {
            self.found.items.push(referent);
        }
    }

    #[inline(always)]
    fn scan_run(&mut self, scope: impl Scope, run: Run) {
        for slot in run.first_piece(&mut self.found.long_runs) {
            self.follow(scope, slot);
        }
    }

    #[inline(always)]
    fn follow(&mut self, scope: impl Scope, slot: Slot) {
        let object = slot.load();
        scope.saw(slot, object);
        self.add(scope, object);
    }
}

impl<S: Scope> Tracer for (&mut Marker, S) {
    fn discovery(&mut self) -> &mut Discovery {
        &mut self.0.discovery
    }

    fn is_alive(&self, object: Address) -> bool {
        self.1.is_alive(object)
    }

    fn trace(&mut self, slot: Slot) {
        self.0.add(self.1, slot.load());
        self.0.trace(self.1, 1, || false);
    }
}
