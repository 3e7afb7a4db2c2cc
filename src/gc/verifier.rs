//! `-XX:+VerifyBeforeGC` and `-XX:+VerifyAfterGC`: checks the invariants that the collector relies on.
//!
//! - Every root, and every reference in an old or reachable object, is null or the address of an object.
//! - An object's header names a loaded class, and holds no trace of forwarding.
//! - The old generation is a sequence of objects that agrees with its table of starts.
//! - No clean card holds a reference to a young object, and every root of the method area that holds one is recent.
//! - Nor does a clean card hold a reference that a remembered set should know of and does not.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::bitmap::Bitmap;
use super::filler::FILLERS;
use super::roots;
use super::scan::{for_each_image_run, for_each_run, object_at};
use crate::heap::card_table::{self, CARD_SIZE};
use crate::heap::layout::{FORWARDED, OBJECT_ALIGNMENT, SELF_FORWARDED};
use crate::heap::{Generations, Object, image_space};
use crate::memory::Address;
use crate::method_area::{Arena, Root};
use crate::thread::World;

/// Where a collector keeps its objects.
pub trait Layout {
    /// The ranges in which old objects start, side by side. Of a range with marks, only the marked objects may be read.
    fn old(&self) -> Vec<(Range<Address>, Option<&Bitmap>)>;

    /// Whether the address lies in memory that has been allocated.
    fn is_filled(&self, address: Address) -> bool;

    /// Whether only a dirty card could lead the collector to this slot, which holds an old object.
    fn needs_card(&self, _slot: Address, _object: Address) -> bool {
        false
    }
}

struct Verifier<'a> {
    heap: &'a Generations,
    layout: &'a dyn Layout,
    classes: FxHashSet<Address>,
    /// The starts of the old objects, and of the young ones seen so far.
    objects: Bitmap,
    unscanned: Vec<Address>,
}

type Check = Result<(), String>;

pub fn check(world: &World, heap: &Generations, layout: &dyn Layout) -> Check {
    let classes = Arena::all().flat_map(Arena::classes).chain(*FILLERS).map(|class| Address::of(class)).collect();
    let objects = Bitmap::new(heap.extent()).map_err(|error| error.to_string())?;
    let mut verifier = Verifier { heap, layout, classes, objects, unscanned: Vec::new() };
    let old = layout.old();
    old.iter().try_for_each(|(range, marks)| verifier.walk(range, *marks))?;
    verifier.check_roots(world)?;
    verifier.check_image()?;
    for (mut rest, _) in old {
        while let object = verifier.objects.find(rest.clone(), true)
            && object < rest.end
        {
            verifier.scan(object_at(object))?;
            rest.start = object + object_at(object).size();
        }
    }
    while let Some(object) = verifier.unscanned.pop() {
        verifier.scan(object_at(object))?;
    }
    Ok(())
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Verifier<'_> {
    fn walk(&mut self, range: &Range<Address>, marks: Option<&Bitmap>) -> Check {
        let next_from = |start| marks.map_or(start, |marks| marks.find(start..range.end, true));
        let mut object = next_from(range.start);
        while object < range.end {
            self.check_header(object)?;
            self.objects.set(object);
            let end = object + object_at(object).size();
            let mut cards = (object.0.next_multiple_of(CARD_SIZE)..end.0).step_by(CARD_SIZE);
            let is_recorded = cards.all(|card| self.heap.old_starts.covering(Address(card)) == object);
            require(is_recorded, || format!("the table of starts misses the object at {:#x}", object.0))?;
            object = next_from(end);
        }
        Ok(())
    }

    fn check_image(&mut self) -> Check {
        let mut runs = Vec::new();
        for_each_image_run(|run| runs.push(run));
        let mut slots = runs.into_iter().flatten();
        slots.try_for_each(|slot| self.follow(slot.load())).map_err(|fault| format!("{fault}, held by the image"))
    }

    fn check_roots(&mut self, world: &World) -> Check {
        let mut found = Vec::new();
        roots::for_each_strong(world, &mut |cell| found.push((cell.address(), "a thread or a global handle")));
        roots::sweep_weak(false, |object| {
            found.push((object, "a weak handle or the string table"));
            object
        });
        let mut recent = FxHashSet::default();
        Root::retain_recent(|root| {
            recent.insert(Address::of(root));
            true
        });
        for root in Arena::all().flat_map(Arena::roots) {
            let object = root.cell().address();
            let is_remembered = !self.heap.is_young(object) || recent.contains(&Address::of(root));
            require(is_remembered, || format!("a root holds the young object {:#x} but is not recent", object.0))?;
            found.push((object, "the method area"));
        }
        let check = |(object, holder)| self.follow(object).map_err(|fault| format!("{fault}, held by {holder}"));
        found.into_iter().try_for_each(check)
    }

    fn scan(&mut self, object: Object) -> Check {
        let mut runs = smallvec::SmallVec::<[_; 4]>::new();
        for_each_run(object, |run| runs.push(run));
        runs.into_iter().flatten().try_for_each(|slot| {
            let (place, held) = (slot.address(), slot.load());
            let is_remembered = self.heap.is_young(place) || card_table::is_dirty(place);
            require(is_remembered || !self.heap.is_young(held), || "a clean card holds a young object".into())
                .and_then(|()| {
                    require(is_remembered || !self.layout.needs_card(place, held), || {
                        "a remembered set misses a card".into()
                    })
                })
                .and_then(|()| self.follow(slot.load()))
                .map_err(|fault| {
                    let (offset, class) = (slot.address() - object.address(), object.class().java_name());
                    format!("{fault}, at offset {offset} of the {class} at {:#x}", object.address().0)
                })
        })
    }

    fn follow(&mut self, object: Address) -> Check {
        if object.is_null() {
            return Ok(());
        }
        if image_space::objects().contains(&object) {
            return self.check_header(object);
        }
        let is_object = self.layout.is_filled(object)
            && object.0.is_multiple_of(OBJECT_ALIGNMENT)
            && (self.heap.is_young(object) || self.objects.get(object));
        require(is_object, || format!("there is no object at {:#x}", object.0))?;
        if self.objects.set(object) {
            self.check_header(object)?;
            self.unscanned.push(object);
        }
        Ok(())
    }

    fn check_header(&self, address: Address) -> Check {
        let object = object_at(address);
        let is_sound = self.classes.contains(&object.class_address())
            && object.flags().load(Relaxed) & (FORWARDED | SELF_FORWARDED) == 0;
        require(is_sound, || format!("the object at {:#x} has a damaged header", address.0))
    }
}
