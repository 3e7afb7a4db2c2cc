//! The marker: finds every live object and every live arena. Its marks are in a side table.
//!
//! An object's first bit is set when it is found, and the bits of all its other words when it is scanned. Found objects
//! wait on a stack, and then in a short queue while their memory is fetched.
//!
//! An arena is live if it is permanent, if an instance or a mirror of one of its classes is marked, if a frame runs one of
//! its methods, or if its holder is marked. A live arena's roots are traced.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::bitmap::Bitmap;
use super::references::{self, Discovery, Tracer};
use super::roots;
use super::scan::{Run, Slot, for_each_image_run, for_each_strong_run, object_at, prefetch};
use crate::flags::flags;
use crate::heap::layout::{compress, expand};
use crate::heap::{Generations, Object};
use crate::memory::{Address, KB, MapError, Table};
use crate::method_area::{Arena, Shape};
use crate::thread::World;

const QUEUE_LENGTH: usize = 8;
const REGION_SIZE: usize = 16 * KB;

/// What marking leaves behind.
pub struct Marks {
    pub live: Bitmap,
    /// Below this lie only null and the image, which need no marks.
    start: Address,
    /// For each region of the heap, the highest reference in it.
    highest_references: Table<u32>,
}

impl Marks {
    pub fn new(heap: &Generations) -> Result<Marks, MapError> {
        let extent = heap.extent();
        let highest_references = Table::new("region table", (extent.end - extent.start) / REGION_SIZE)?;
        Ok(Marks { live: Bitmap::new(heap)?, start: extent.start, highest_references })
    }

    /// Forgets the marks, and returns their memory to the system.
    pub fn clear(&mut self) {
        self.live.clear();
        self.highest_references.clear();
    }

    /// The parts of the heap below `boundary` that may refer to an object at or above it.
    pub fn regions_reaching(&self, boundary: Address) -> impl Iterator<Item = Range<Address>> {
        let regions = (self.start.0..boundary.0).step_by(REGION_SIZE).map(Address).zip(&*self.highest_references);
        regions
            .filter(move |&(_, &highest)| expand(highest) >= boundary)
            .map(move |(start, _)| start..boundary.min(start + REGION_SIZE))
    }

    #[inline]
    fn note_reference(&mut self, place: Address, reference: u32) {
        let highest = &mut self.highest_references[(place - self.start) / REGION_SIZE];
        *highest = reference.max(*highest);
    }
}

struct Marker<'a> {
    marks: &'a mut Marks,
    found: Vec<Address>,
    long_runs: Vec<Run>,
    /// Reached, with their roots still to trace.
    arenas: Vec<&'static Arena>,
    discovery: Discovery,
}

/// Marks all that is reachable, sets `reached` on the live arenas, and settles references and weak roots.
pub fn mark(world: &World, marks: &mut Marks, discovery: Discovery) {
    let mut marker = Marker { marks, found: Vec::new(), long_runs: Vec::new(), arenas: Vec::new(), discovery };
    for arena in Arena::all() {
        arena.reached.store(false, Relaxed);
        let is_being_set_up = arena.holder.cell().address().is_null();
        if arena.is_permanent() || is_being_set_up || !flags().class_unloading {
            marker.reach(arena);
        }
    }
    for frame in world.threads().iter().flat_map(|thread| thread.frames()) {
        marker.reach(frame.method.class().arena);
    }
    roots::for_each_strong(world, &mut |cell| marker.find(cell.address()));
    for_each_image_run(|run| run.for_each(|slot| marker.find(slot.load())));
    marker.finish();
    references::process(&mut marker);
    marker.finish();
    roots::sweep_weak(false, |object| if marker.is_alive(object) { object } else { Address::NULL });
}

impl Marker<'_> {
    #[inline(always)]
    fn find(&mut self, object: Address) {
        if object >= self.marks.start && self.marks.live.set(object) {
            self.found.push(object);
        }
    }

    #[inline(always)]
    fn reach(&mut self, arena: &'static Arena) {
        if !arena.reached.load(Relaxed) {
            arena.reached.store(true, Relaxed);
            self.arenas.push(arena);
        }
    }

    /// Traces until no more arenas come alive through their holders.
    fn finish(&mut self) {
        loop {
            self.drain();
            for arena in Arena::all().filter(|arena| !arena.reached.load(Relaxed)) {
                if self.is_alive(arena.holder.cell().address()) {
                    self.reach(arena);
                }
            }
            if self.arenas.is_empty() {
                return;
            }
        }
    }

    fn drain(&mut self) {
        loop {
            self.drain_objects();
            if let Some(run) = self.long_runs.pop() {
                self.scan_run(run);
            } else if let Some(arena) = self.arenas.pop() {
                arena.roots().for_each(|root| self.find(root.cell().address()));
            } else {
                return;
            }
        }
    }

    fn drain_objects(&mut self) {
        let mut queue = [Address::NULL; QUEUE_LENGTH];
        let (mut head, mut tail) = (0, 0);
        loop {
            while tail - head < QUEUE_LENGTH
                && let Some(object) = self.found.pop()
            {
                prefetch(object);
                queue[tail % QUEUE_LENGTH] = object;
                tail += 1;
            }
            if head == tail {
                return;
            }
            self.scan(object_at(queue[head % QUEUE_LENGTH]));
            head += 1;
        }
    }

    #[inline(always)]
    fn scan(&mut self, object: Object) {
        let class = object.class();
        self.marks.live.set_range(object.address(), object.size());
        self.reach(class.arena);
        for_each_strong_run(
            object,
            #[inline(always)]
            |run| self.scan_run(run),
        );
        match class.shape {
            Shape::Mirror => self.reach(object.mirrored_class().arena),
            Shape::Reference(kind) => {
                // Settling a reference may store any address in it.
                self.marks.note_reference(object.address(), u32::MAX);
                self.marks.note_reference(object.address() + (object.size() - 1), u32::MAX);
                let referent = Slot::of(object, references::referent_offset()).load();
                if !self.is_alive(referent) && !self.discovery.offer(object, kind) {
                    self.find(referent);
                }
            }
            Shape::Instance | Shape::ObjectArray | Shape::PrimitiveArray => {}
        }
    }

    #[inline(always)]
    fn scan_run(&mut self, run: Run) {
        for slot in run.first_piece(&mut self.long_runs) {
            let object = slot.load();
            self.marks.note_reference(slot.address(), compress(object));
            self.find(object);
        }
    }
}

impl Tracer for Marker<'_> {
    fn discovery(&mut self) -> &mut Discovery {
        &mut self.discovery
    }

    fn is_alive(&self, object: Address) -> bool {
        object < self.marks.start || self.marks.live.get(object)
    }

    fn trace(&mut self, slot: Slot) {
        self.find(slot.load());
        self.drain();
    }
}
