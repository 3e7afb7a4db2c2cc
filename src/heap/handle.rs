//! Handles: references that survive a collection, because they go through a cell that the collector updates.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::{Mutator, Object};
use crate::memory::Address;
use crate::method_area::{Class, Root};

/// A place outside the heap that holds an object's address, or zero: a local handle, a frame slot, a root. Whoever owns
/// one shows it to the collector.
#[derive(Default)]
#[repr(transparent)]
pub struct ReferenceCell(AtomicUsize);

impl ReferenceCell {
    pub const fn null() -> ReferenceCell {
        ReferenceCell(AtomicUsize::new(0))
    }

    #[inline]
    pub fn get<'a>(&self, _running: &'a Mutator) -> Option<Object<'a>> {
        // SAFETY: the collector keeps the cell current, and cannot run while the mutator is borrowed.
        unsafe { Object::at(self.address()) }
    }

    #[inline]
    pub fn set(&self, object: Option<Object>) {
        self.set_address(Object::address_of(object));
    }

    #[inline]
    pub fn address(&self) -> Address {
        Address(self.0.load(Acquire))
    }

    /// For the collector, when it moves the object.
    #[inline]
    pub fn set_address(&self, address: Address) {
        self.0.store(address.0, Release);
    }

    /// A handle through this very cell, unless it is null. The cell must stay as it is while the handle is in use.
    #[inline]
    pub fn handle(&self) -> Option<Handle> {
        (!self.address().is_null()).then(|| Handle(NonNull::from(self)))
    }
}

/// A non-null reference that may be held across safepoints. It is also JNI's `jobject`, with `None` as null.
///
/// A local handle lasts until the end of the scope that made it; every native call and slow path is such a scope.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(NonNull<ReferenceCell>);

impl Handle {
    #[inline]
    pub fn cell(&self) -> &ReferenceCell {
        // SAFETY: a handle is used only while its cell exists.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub fn get(self, running: &Mutator) -> Object<'_> {
        self.cell().get(running).expect("a handle is not null")
    }

    /// # Safety
    /// The pointer is null, or came from [`Handle::into_raw`] and its cell still exists.
    #[inline]
    pub unsafe fn from_raw(raw: *mut c_void) -> Option<Handle> {
        // SAFETY: the caller's promise.
        unsafe { raw.cast::<ReferenceCell>().as_ref() }?.handle()
    }

    #[inline]
    pub fn into_raw(handle: Option<Handle>) -> *mut c_void {
        handle.map_or(std::ptr::null_mut(), |handle| handle.0.as_ptr().cast())
    }
}

impl Root {
    /// For reading, and for the collector. Other writes go through [`Root::set`].
    #[inline]
    pub fn cell(&self) -> &ReferenceCell {
        // SAFETY: a reference cell is a transparent `AtomicUsize`.
        unsafe { Address::of(&self.cell).as_ref() }
    }

    #[inline]
    pub fn get<'a>(&self, running: &'a Mutator) -> Option<Object<'a>> {
        self.cell().get(running)
    }

    pub fn set(&'static self, object: Option<Object>) {
        self.cell().set(object);
        self.remember();
    }

    /// Sets a null root, and returns whether this call won.
    pub fn publish(&'static self, object: Object) -> bool {
        self.remember();
        self.cell.compare_exchange(0, object.address().0, AcqRel, Acquire).is_ok()
    }
}

impl Class {
    /// The `java.lang.Class` object, which also holds the static fields. This handle does not keep the class alive; a
    /// local handle to the mirror does.
    #[inline]
    pub fn mirror(&self) -> Handle {
        self.mirror.cell().handle().expect("a class has a mirror")
    }
}
