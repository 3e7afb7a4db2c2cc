//! Direct references to objects. An [`Object`] borrows the thread that found it, and whatever can reach a safepoint
//! takes the thread mutably, so the borrow checker rejects a reference that a collection could leave stale.
//!
//! Offsets come from the layout of the object's class; debug builds check them against its size.

use std::cell::Cell;
use std::marker::PhantomData;
use std::num::NonZero;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU32};

use super::card_table;
use super::layout::*;
use crate::classfile::BasicType;
use crate::memory::{Address, Plain};
use crate::method_area::{Class, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object<'a>(NonZero<usize>, PhantomData<&'a Cell<()>>);

impl<'a> Object<'a> {
    /// # Safety
    /// The address is null, or that of an object that does not move during `'a`.
    #[inline]
    pub unsafe fn at(address: Address) -> Option<Object<'a>> {
        NonZero::new(address.0).map(|address| Object(address, PhantomData))
    }

    #[inline]
    pub fn address(self) -> Address {
        Address(self.0.get())
    }

    #[inline]
    pub fn address_of(object: Option<Object>) -> Address {
        object.map_or(Address::NULL, Object::address)
    }

    #[inline]
    fn compress(object: Option<Object>) -> u32 {
        compress(Object::address_of(object))
    }

    #[inline]
    fn expand(compressed: u32) -> Option<Object<'a>> {
        // SAFETY: only reference fields of objects that live during `'a` are expanded.
        unsafe { Object::at(expand(compressed)) }
    }

    #[inline]
    pub fn class(self) -> &'static Class {
        // SAFETY: an object's header holds its class, which it keeps alive.
        unsafe { self.class_address().as_ref() }
    }

    #[inline]
    pub fn class_address(self) -> Address {
        // SAFETY: the header's first word.
        Address((unsafe { self.address().read::<u32>() } & CLASS_MASK) as usize)
    }

    /// The header's lock and age bits.
    #[inline]
    pub fn flags(self) -> &'a AtomicU8 {
        // SAFETY: the header's first byte.
        unsafe { self.address().as_ref() }
    }

    #[inline]
    pub fn size(self) -> usize {
        let class = self.class();
        // SAFETY: arrays and mirrors have these words.
        unsafe {
            match class.shape {
                Shape::Instance | Shape::Reference(_) => class.instance_size as usize,
                Shape::Mirror => (self.address() + MIRROR_SIZE_OFFSET).read::<u32>() as usize,
                Shape::ObjectArray | Shape::PrimitiveArray => array_size(class.element_type, self.length()),
            }
        }
    }

    #[inline]
    fn field<T>(self, offset: usize) -> Address {
        debug_assert!(offset + size_of::<T>() <= self.size());
        self.address() + offset
    }

    #[inline]
    pub fn get<T: Plain>(self, offset: usize) -> T {
        // SAFETY: within the object.
        unsafe { self.field::<T>(offset).read() }
    }

    #[inline]
    pub fn set<T: Plain>(self, offset: usize, value: T) {
        // SAFETY: within the object.
        unsafe { self.field::<T>(offset).write(value) }
    }

    #[inline]
    pub fn atomic_u32(self, offset: usize) -> &'a AtomicU32 {
        // SAFETY: within the object, and fields are aligned to their size.
        unsafe { self.field::<u32>(offset).as_ref() }
    }

    #[inline]
    pub fn reference(self, offset: usize) -> Option<Object<'a>> {
        Object::expand(self.atomic_u32(offset).load(Acquire))
    }

    #[inline]
    pub fn set_reference(self, offset: usize, value: Option<Object>) {
        self.atomic_u32(offset).store(Object::compress(value), Release);
        card_table::dirty(self.address() + offset);
    }

    /// Returns the value that was there; the exchange happened if that is `expected`.
    pub fn exchange_reference(
        self,
        offset: usize,
        expected: Option<Object>,
        new: Option<Object>,
    ) -> Option<Object<'a>> {
        let (Ok(found) | Err(found)) =
            self.atomic_u32(offset).compare_exchange(Object::compress(expected), Object::compress(new), SeqCst, SeqCst);
        card_table::dirty(self.address() + offset);
        Object::expand(found)
    }

    /// Reads a field or element as a frame slot holds it: small integers widened, floats as bits, references as addresses.
    pub fn load_bits(self, offset: usize, ty: BasicType) -> u64 {
        match ty {
            BasicType::Boolean => self.get::<u8>(offset).into(),
            BasicType::Byte => self.get::<i8>(offset) as u32 as u64,
            BasicType::Char => self.get::<u16>(offset).into(),
            BasicType::Short => self.get::<i16>(offset) as u32 as u64,
            BasicType::Int | BasicType::Float => self.get::<u32>(offset).into(),
            BasicType::Long | BasicType::Double => self.get(offset),
            BasicType::Reference => Object::address_of(self.reference(offset)).0 as u64,
            BasicType::Void => 0,
        }
    }

    /// The inverse of [`Object::load_bits`].
    pub fn store_bits(self, offset: usize, ty: BasicType, bits: u64) {
        match ty {
            BasicType::Boolean => self.set(offset, bits as u8 & 1),
            BasicType::Byte => self.set(offset, bits as u8),
            BasicType::Char | BasicType::Short => self.set(offset, bits as u16),
            BasicType::Int | BasicType::Float => self.set(offset, bits as u32),
            BasicType::Long | BasicType::Double => self.set(offset, bits),
            BasicType::Reference => self.set_reference(offset, Object::expand((bits >> REFERENCE_SHIFT) as u32)),
            BasicType::Void => {}
        }
    }

    /// An array's length.
    #[inline]
    pub fn length(self) -> usize {
        debug_assert!(self.class().is_array());
        // SAFETY: arrays have a length.
        unsafe { (self.address() + LENGTH_OFFSET).read::<u32>() as usize }
    }

    /// A primitive array's elements. They are cells, since Java code on other threads may write them.
    #[inline]
    pub fn elements<T: Plain>(self) -> &'a [Cell<T>] {
        let class = self.class();
        assert!(class.shape == Shape::PrimitiveArray && class.element_type.size() == size_of::<T>());
        // SAFETY: the array holds `length` elements of this size.
        unsafe { std::slice::from_raw_parts((self.address() + ELEMENTS_OFFSET).pointer(), self.length()) }
    }

    fn element_offset(self, index: usize) -> usize {
        assert!(self.class().shape == Shape::ObjectArray && index < self.length());
        ELEMENTS_OFFSET + index * BasicType::Reference.size()
    }

    pub fn element(self, index: usize) -> Option<Object<'a>> {
        self.reference(self.element_offset(index))
    }

    pub fn set_element(self, index: usize, value: Option<Object>) {
        self.set_reference(self.element_offset(index), value);
    }

    /// Copies bytes between objects of like layout, as `memmove` does, with the write barrier if they may hold references.
    #[inline]
    pub fn copy_from(self, offset: usize, source: Object, source_offset: usize, size: usize) {
        debug_assert!(offset + size <= self.size() && source_offset + size <= source.size());
        let (from, to) = (source.address() + source_offset, self.address() + offset);
        // SAFETY: both ranges lie within their objects.
        unsafe { crate::memory::move_bytes(from, to, size) };
        if self.class().shape != Shape::PrimitiveArray {
            card_table::dirty_range(to, size);
        }
    }

    /// Runs the write barrier for every field, ahead of stores that skip it.
    pub fn remember_all_fields(self) {
        card_table::dirty_range(self.address(), self.size());
    }

    /// The class that this `java.lang.Class` stands for.
    #[inline]
    pub fn mirrored_class(self) -> &'static Class {
        debug_assert!(self.class().shape == Shape::Mirror);
        // SAFETY: a mirror holds its class's address, and keeps the class alive.
        unsafe { Address(self.get::<u32>(MIRRORED_CLASS_OFFSET) as usize).as_ref() }
    }

    /// The identity hash; `fresh` supplies a non-zero one if the object has none yet.
    #[inline]
    pub(super) fn identity_hash(self, fresh: impl FnOnce() -> u32) -> u32 {
        let hash = self.atomic_u32(HASH_OFFSET);
        match hash.load(Relaxed) {
            0 => {
                let fresh = fresh();
                hash.compare_exchange(0, fresh, Relaxed, Relaxed).err().unwrap_or(fresh)
            }
            known => known,
        }
    }
}
