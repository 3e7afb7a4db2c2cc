//! Soft, weak, final and phantom references, for every kind of tracing.
//!
//! A tracer does not follow a referent; it offers the reference to [`Discovery`]. Once all that is strongly reachable has
//! been traced, [`process`] settles the references from strongest to weakest: it clears soft and weak ones, revives the
//! objects that wait for finalisation, and only then clears phantom ones.

use std::sync::OnceLock;

use super::pending;
use super::scan::{Slot, object_at};
use crate::heap::Object;
use crate::memory::Address;
use crate::method_area::{Class, ReferenceKind};

struct Fields {
    referent: usize,
    next: usize,
    discovered: usize,
    timestamp: usize,
    /// The static field from which a soft reference takes its timestamp at each use.
    clock: usize,
    soft_reference: &'static Class,
}

bromo_arch::kept! { static FIELDS: OnceLock<Fields> = OnceLock::new(); }

/// Tells the collector where references keep their fields, which it finds by name in `java.lang.ref.SoftReference` and
/// its superclass. Must be called before any reference object exists.
pub fn describe_references(soft_reference: &'static Class) {
    let classes = std::iter::successors(Some(soft_reference), |class| class.superclass.get());
    let offset = |name: &str| {
        let field = classes.clone().flat_map(|class| class.fields.get()).find(|field| field.name() == name.as_bytes());
        field.expect("every supported release has these fields").offset as usize
    };
    let [referent, next, discovered, timestamp, clock] =
        ["referent", "next", "discovered", "timestamp", "clock"].map(offset);
    FIELDS.get_or_init(|| Fields { referent, next, discovered, timestamp, clock, soft_reference });
}

#[inline]
fn fields() -> &'static Fields {
    FIELDS.get().expect("boot describes references before it makes one")
}

#[inline]
pub fn referent_offset() -> usize {
    fields().referent
}

/// Sets the time, in milliseconds, with which soft references are stamped until the next collection.
pub(super) fn set_clock(now: i64) {
    if let Some(fields) = FIELDS.get() {
        object_at(fields.soft_reference.mirror.cell().address()).set(fields.clock, now);
    }
}

/// What [`process`] needs of a scavenger or a marker.
pub(super) trait Tracer {
    fn discovery(&mut self) -> &mut Discovery;

    /// Whether the object has been reached, or is not part of this collection.
    fn is_alive(&self, object: Address) -> bool;

    /// Keeps the slot's object alive with all that it reaches, and updates the slot.
    fn trace(&mut self, slot: Slot);
}

/// The references whose fate waits for the end of tracing.
pub struct Discovery {
    /// Soft references used at this time or later keep their referents.
    recent_since: i64,
    is_open: bool,
    soft_and_weak: Vec<Address>,
    finalizers: Vec<Address>,
    phantoms: Vec<Address>,
}

impl Discovery {
    pub fn new(recent_since: i64) -> Discovery {
        Discovery { recent_since, is_open: true, soft_and_weak: vec![], finalizers: vec![], phantoms: vec![] }
    }

    /// An empty one with the same policy, for another worker.
    pub fn fork(&self) -> Discovery {
        Discovery { is_open: self.is_open, ..Discovery::new(self.recent_since) }
    }

    pub fn absorb(&mut self, other: Discovery) {
        self.soft_and_weak.extend(other.soft_and_weak);
        self.finalizers.extend(other.finalizers);
        self.phantoms.extend(other.phantoms);
    }

    /// Takes a reference whose referent has not been reached. If this returns false, the referent is to be traced.
    pub fn offer(&mut self, reference: Object, kind: ReferenceKind) -> bool {
        let list = match kind {
            _ if !self.is_open => return false,
            ReferenceKind::Soft if reference.get::<i64>(fields().timestamp) >= self.recent_since => return false,
            // It has had its one chance: the referent now waits for the Finalizer thread.
            ReferenceKind::Final if reference.reference(fields().next).is_some() => return false,
            ReferenceKind::Soft | ReferenceKind::Weak => &mut self.soft_and_weak,
            ReferenceKind::Final => &mut self.finalizers,
            ReferenceKind::Phantom => &mut self.phantoms,
        };
        list.push(reference.address());
        true
    }
}

/// Settles the discovered references, and puts those whose referents died on the pending list.
pub(super) fn process(tracer: &mut impl Tracer) {
    let closed = Discovery { is_open: false, ..Discovery::new(0) };
    let Discovery { soft_and_weak, finalizers, phantoms, .. } = std::mem::replace(tracer.discovery(), closed);
    with_dead_referents(tracer, soft_and_weak).for_each(clear);
    // All are chosen before any is revived, so objects that die together are finalised together.
    for finalizer in with_dead_referents(tracer, finalizers) {
        tracer.trace(Slot::of(finalizer, referent_offset()));
        finalizer.set_reference(fields().next, Some(finalizer));
        make_pending(finalizer);
    }
    with_dead_referents(tracer, phantoms).for_each(clear);
}

/// Updates the references whose referents turned out to be alive, and returns the others.
fn with_dead_referents<T: Tracer>(
    tracer: &mut T,
    mut references: Vec<Address>,
) -> impl Iterator<Item = Object<'static>> + use<T> {
    references.retain(|&reference| {
        let referent = Slot::of(object_at(reference), referent_offset());
        let is_alive = tracer.is_alive(referent.load());
        if is_alive {
            tracer.trace(referent);
        }
        !is_alive
    });
    // Concurrent marking may have offered a reference more than once.
    references.sort_unstable();
    references.dedup();
    references.into_iter().map(object_at)
}

fn clear(reference: Object) {
    Slot::of(reference, referent_offset()).store(Address::NULL);
    make_pending(reference);
}

fn make_pending(reference: Object) {
    let head = pending::LIST.address();
    reference.set_reference(fields().discovered, (!head.is_null()).then(|| object_at(head)));
    pending::LIST.set(Some(reference));
}
