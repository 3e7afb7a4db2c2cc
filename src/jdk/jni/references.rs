//! Local, global and weak global references. A `jobject` is the address of a cell, with its kind in the low bits.

use jni_sys::{JNI_ERR, JNI_OK, jobjectRefType};

use crate::heap::{GLOBAL_HANDLES, Handle, Object, ReferenceCell, WEAK_HANDLES};
use crate::memory::Address;
use crate::thread::Thread;

/// A native method's argument. The cell is a frame slot or a root, which native code may not clear.
const BORROWED: u64 = 0;
const LOCAL: u64 = 1;
const GLOBAL: u64 = 2;
const WEAK: u64 = 3;
const KIND_MASK: u64 = 3;

/// The most local references that native code may ask for room for. It may make more.
const MAX_LOCAL_CAPACITY: i32 = 1 << 16;

/// A `jobject`, which may be null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Reference(u64);

impl Reference {
    pub const NULL: Reference = Reference(0);

    /// # Safety
    /// `bits` is null, or a reference that has not been deleted and whose frame is open.
    #[inline]
    pub unsafe fn from_bits(bits: u64) -> Reference {
        Reference(bits)
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    fn to(cell: &ReferenceCell, kind: u64) -> Reference {
        Reference(Address::of(cell).0 as u64 | kind)
    }

    #[inline]
    pub fn borrowed(handle: Option<Handle>) -> Reference {
        handle.map_or(Reference::NULL, |handle| Reference::to(handle.cell(), BORROWED))
    }

    #[inline]
    pub fn local(thread: &Thread, object: Option<Object>) -> Reference {
        object.map_or(Reference::NULL, |object| Reference::to(thread.new_local_reference(object).cell(), LOCAL))
    }

    #[inline]
    fn kind(self) -> u64 {
        self.0 & KIND_MASK
    }

    #[inline]
    fn cell(self) -> Option<&'static ReferenceCell> {
        // SAFETY: the promise made to `from_bits`.
        unsafe { ((self.0 & !KIND_MASK) as *const ReferenceCell).as_ref() }
    }

    #[inline]
    pub fn get(self, thread: &Thread) -> Option<Object<'_>> {
        self.cell()?.get(thread)
    }

    /// A handle that keeps the object alive, even if this reference is weak.
    #[inline]
    pub fn handle(self, thread: &Thread) -> Option<Handle> {
        match self.kind() {
            WEAK => self.get(thread).map(|object| thread.handle(object)),
            _ => self.cell()?.handle(),
        }
    }
}

pub fn new_local(thread: &Thread, reference: Reference) -> Reference {
    Reference::local(thread, reference.get(thread))
}

pub fn delete_local(thread: &Thread, reference: Reference) {
    if reference.kind() == LOCAL
        && let Some(handle) = reference.handle(thread)
    {
        thread.delete_local_reference(handle);
    }
}

pub fn ensure_local_capacity(_: &Thread, capacity: i32) -> i32 {
    if (0..=MAX_LOCAL_CAPACITY).contains(&capacity) { JNI_OK } else { JNI_ERR }
}

pub fn push_local_frame(thread: &Thread, capacity: i32) -> i32 {
    let status = ensure_local_capacity(thread, capacity);
    if status == JNI_OK {
        thread.push_local_frame();
    }
    status
}

pub fn pop_local_frame(thread: &Thread, result: Reference) -> Reference {
    let result = result.get(thread);
    thread.pop_local_frame();
    Reference::local(thread, result)
}

pub fn new_global(thread: &Thread, reference: Reference) -> Reference {
    reference.get(thread).map_or(Reference::NULL, |object| Reference::to(GLOBAL_HANDLES.create(Some(object)), GLOBAL))
}

pub fn new_weak(thread: &Thread, reference: Reference) -> Reference {
    reference.get(thread).map_or(Reference::NULL, |object| Reference::to(WEAK_HANDLES.create(Some(object)), WEAK))
}

/// Deletes a global or a weak global reference.
pub fn delete_global(_: &Thread, reference: Reference) {
    match (reference.kind(), reference.cell()) {
        (GLOBAL, Some(cell)) => GLOBAL_HANDLES.destroy(cell),
        (WEAK, Some(cell)) => WEAK_HANDLES.destroy(cell),
        _ => {}
    }
}

pub fn is_same_object(thread: &Thread, first: Reference, second: Reference) -> bool {
    first.get(thread) == second.get(thread)
}

pub fn kind(_: &Thread, reference: Reference) -> i32 {
    let kind = match reference.kind() {
        _ if reference.cell().is_none() => jobjectRefType::JNIInvalidRefType,
        GLOBAL => jobjectRefType::JNIGlobalRefType,
        WEAK => jobjectRefType::JNIWeakGlobalRefType,
        _ => jobjectRefType::JNILocalRefType,
    };
    kind as i32
}
