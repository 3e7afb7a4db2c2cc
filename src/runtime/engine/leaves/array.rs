//! Primitive arrays as slices. A Java thread may race with a leaf on the elements: that garbles values, as it would in
//! Java, but no leaf lets a value that it read twice decide an address.

use std::marker::PhantomData;

use super::adapter::{Input, Output, Reference, with_thread};
use super::scan::Word;
use crate::classfile::{BasicType, Kind};
use crate::gc;
use crate::heap::Object;
use crate::heap::layout::{ELEMENTS_OFFSET, OBJECT_ALIGNMENT};
use crate::memory::Plain;
use crate::method_area::Shape;
use crate::runtime::loading;

/// An array whose elements are `Stored`, seen as elements of `T`. A UTF-16 string's value is an `Array<u16, u8>`.
#[derive(Clone, Copy)]
pub(super) struct Array<T, Stored = T>(Reference, PhantomData<(T, Stored)>);

impl<T, Stored> Input for Array<T, Stored> {
    #[inline(always)]
    unsafe fn read(word: u64) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Reference::read(word) }.map(|array| Array(array, PhantomData))
    }
}

impl<T, Stored> Input for Option<Array<T, Stored>> {
    #[inline(always)]
    unsafe fn read(word: u64) -> Option<Self> {
        // SAFETY: the caller's promise.
        Some(unsafe { Array::read(word) })
    }
}

impl<T, Stored> Output for Array<T, Stored> {
    const KIND: Kind = Kind::Reference;

    #[inline(always)]
    fn word(self) -> u64 {
        self.0.address().word()
    }
}

impl<T: Plain, Stored: Plain> Array<T, Stored> {
    /// `None` unless the object is a primitive array with elements of that size.
    #[inline(always)]
    pub fn of(object: Reference) -> Option<Self> {
        let class = object.class();
        let fits = class.shape == Shape::PrimitiveArray && class.element_type.size() == size_of::<Stored>();
        fits.then_some(Array(object, PhantomData))
    }

    /// A zeroed array of `ty` with room for `count` of `T`, if that takes no collection.
    #[inline]
    pub fn new(ty: BasicType, count: usize) -> Option<Self> {
        let length = i32::try_from(count * size_of::<T>() / size_of::<Stored>()).ok()?;
        let class = loading::primitive_array_class(ty);
        let address = with_thread(|thread| gc::try_allocate_array(thread, class, length).map(Object::address))?;
        // SAFETY: nothing moves during a leaf.
        Array::of(unsafe { Object::at(address) }?)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length() * size_of::<Stored>() / size_of::<T>()
    }

    #[inline(always)]
    fn start<E>(self) -> *mut E {
        (self.0.address() + ELEMENTS_OFFSET).pointer()
    }

    #[inline(always)]
    pub fn all(self) -> &'static [T] {
        // SAFETY: the elements, which start on a multiple of 8.
        unsafe { std::slice::from_raw_parts(self.start(), self.len()) }
    }

    /// The elements and the padding after them.
    #[inline(always)]
    pub fn words(self) -> &'static [Word] {
        const { assert!(size_of::<Word>() == OBJECT_ALIGNMENT) };
        let count = (self.0.length() * size_of::<Stored>()).div_ceil(size_of::<Word>());
        // SAFETY: the rest of the object.
        unsafe { std::slice::from_raw_parts(self.start(), count) }
    }

    /// A negative number, taken as unsigned, is beyond every array.
    #[inline(always)]
    pub fn range(self, from: u32, count: u32) -> Option<&'static [T]> {
        self.all().get(from as usize..from as usize + count as usize)
    }

    #[inline(always)]
    pub fn between(self, from: u32, to: u32) -> Option<&'static [T]> {
        self.all().get(from as usize..to as usize)
    }

    /// The range, to be written, unless it overlaps `source`, which is all else that the caller still reads.
    #[inline(always)]
    pub fn target<S>(self, from: u32, count: u32, source: &[S]) -> Option<&'static mut [T]> {
        let (range, source) = (self.range(from, count)?.as_ptr_range(), source.as_ptr_range());
        let overlaps = source.start.addr() < range.end.addr() && range.start.addr() < source.end.addr();
        // SAFETY: within the elements, and apart from the caller's other slice.
        (!overlaps)
            .then(|| unsafe { std::slice::from_raw_parts_mut(self.start::<T>().add(from as usize), count as usize) })
    }

    /// The range, to be written by a caller that holds no other slice of the heap.
    #[inline(always)]
    pub fn sole_target(self, from: u32, count: u32) -> Option<&'static mut [T]> {
        self.target::<T>(from, count, &[])
    }
}
