//! Classes. One structure serves instance classes, interfaces, arrays and primitive types.
//!
//! A class is aligned to 256 bytes, so an object's header holds its address with the low byte to spare. Its virtual method
//! table follows it in memory.
//!
//! Subtype checks: a class at most [`PRIMARY_SUPERS`] - 1 steps below `Object` is *primary*, and each subtype holds it in
//! `primary_supers[depth]`. Interfaces, deeper classes and arrays of either are *secondary*: each subtype, the class
//! itself included, lists them in `secondary_supers` and has their bits in `secondary_filter`.

use std::alloc::Layout;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU32};

use super::{Arena, Field, InterfaceTable, Link, List, Loader, Method, Package, Root, short_address};
use crate::classfile::{AccessFlags, Attributes, BasicType, ConstantPool};
use crate::memory::Address;

pub const PRIMARY_SUPERS: usize = 8;

/// How the collector sizes and scans an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Shape {
    Instance,
    /// A `java.lang.ref.Reference`. Its `references` leave out the referent.
    Reference(ReferenceKind),
    /// A `java.lang.Class`, which also holds the static fields of the class that it mirrors.
    Mirror,
    ObjectArray,
    PrimitiveArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    Soft,
    Weak,
    Final,
    Phantom,
}

/// Reference fields that lie side by side.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReferenceRun {
    pub offset: u32,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum ClassState {
    Loaded,
    Linked,
    Initializing,
    Initialized,
    Erroneous,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct ClassFlags: u16 {
        const HIDDEN = 1;
        const PRIMITIVE = 1 << 1;
        /// Instances are registered for finalisation.
        const HAS_FINALIZER = 1 << 2;
        /// Defined by the boot or platform loader, so its annotations to the VM count.
        const PRIVILEGED = 1 << 3;
        /// Defined by the boot loader.
        const BOOT = 1 << 4;
    }
}

#[repr(C)]
pub struct Class {
    pub shape: Shape,
    /// For an array, the type of its elements; for a primitive type, that type; otherwise `Void`.
    pub element_type: BasicType,
    state: AtomicU8,
    /// Bytes in an instance, a multiple of 8; zero for arrays.
    pub instance_size: u32,
    /// The reference fields of an instance, inherited ones too.
    pub references: List<ReferenceRun>,
    pub arena: &'static Arena,
    /// Where the static reference fields lie in the mirror.
    pub static_references: ReferenceRun,

    pub primary_supers: [Link<Class>; PRIMARY_SUPERS],
    pub secondary_filter: u64,
    pub secondary_supers: List<&'static Class>,
    /// This class's index in `primary_supers`, or [`PRIMARY_SUPERS`] if it is secondary.
    pub depth: u32,
    /// An array's component class.
    pub component: Link<Class>,
    /// Never null.
    pub interface_table: Link<InterfaceTable>,
    pub vtable_length: u32,
    pub mirror: Root,

    pub access: AccessFlags,
    pub flags: ClassFlags,
    pub superclass: Link<Class>,
    /// The internal name, such as `java/lang/String`, `[I` or `int`.
    pub name: &'static [u8],
    pub fields: List<Field>,
    pub methods: List<Method>,
    /// The class file, in the arena or in the mapped class library.
    pub file: &'static [u8],
    pub pool_offsets: List<u32>,
    /// The run-time constant pool: what each entry of the class file's pool has resolved to.
    pub resolved: List<AtomicU32>,
    /// Where the class's attributes start in `file`.
    pub attributes_offset: u32,
    pub loader: Link<Loader>,
    pub package: Link<Package>,
    /// The direct superinterfaces.
    pub interfaces: List<&'static Class>,
    /// The class of arrays of this class, once there is one.
    pub array_class: Link<Class>,
    /// Null until it is asked for.
    pub nest_host: Link<Class>,
    pub(super) next_in_arena: Link<Class>,
}

impl Class {
    pub const ALIGNMENT: usize = 256;
    pub const VTABLE_OFFSET: usize = size_of::<Class>();

    /// An empty class, with room for its virtual method table, for the loader to fill in before anyone else sees it.
    pub fn allocate(arena: &'static Arena, name: &'static [u8], vtable_length: usize) -> &'static mut Class {
        let size = Class::VTABLE_OFFSET + vtable_length * size_of::<Link<Method>>();
        let place = arena.allocate(Layout::from_size_align(size, Class::ALIGNMENT).expect("a small size"));
        let class = Class {
            shape: Shape::Instance,
            element_type: BasicType::Void,
            state: AtomicU8::new(ClassState::Loaded as u8),
            instance_size: 0,
            references: List::EMPTY,
            arena,
            static_references: ReferenceRun::default(),
            primary_supers: Default::default(),
            secondary_filter: 0,
            secondary_supers: List::EMPTY,
            depth: 0,
            component: Link::null(),
            interface_table: Link::new(Some(InterfaceTable::empty())),
            vtable_length: vtable_length as u32,
            mirror: Root::default(),
            access: AccessFlags::empty(),
            flags: ClassFlags::empty(),
            superclass: Link::null(),
            name,
            fields: List::EMPTY,
            methods: List::EMPTY,
            file: &[],
            pool_offsets: List::EMPTY,
            resolved: List::EMPTY,
            attributes_offset: 0,
            loader: Link::null(),
            package: Link::null(),
            interfaces: List::EMPTY,
            array_class: Link::null(),
            nest_host: Link::null(),
            next_in_arena: Link::null(),
        };
        // SAFETY: the place is fresh, aligned and large enough.
        unsafe {
            place.pointer::<Class>().write(class);
            &mut *place.pointer()
        }
    }

    pub fn vtable(&self) -> &'static [Link<Method>] {
        let start = Address::of(self) + Class::VTABLE_OFFSET;
        // SAFETY: `allocate` left zeroed room for this many links.
        unsafe { std::slice::from_raw_parts(start.pointer(), self.vtable_length as usize) }
    }

    pub fn state(&self) -> ClassState {
        use ClassState::*;
        [Loaded, Linked, Initializing, Initialized, Erroneous][self.state.load(Acquire) as usize]
    }

    pub fn set_state(&self, state: ClassState) {
        self.state.store(state as u8, Release);
    }

    pub fn is_initialized(&self) -> bool {
        self.state.load(Acquire) == ClassState::Initialized as u8
    }

    pub fn is_interface(&self) -> bool {
        self.access.contains(AccessFlags::INTERFACE)
    }

    pub fn is_array(&self) -> bool {
        matches!(self.shape, Shape::ObjectArray | Shape::PrimitiveArray)
    }

    pub fn is_primary(&self) -> bool {
        (self.depth as usize) < PRIMARY_SUPERS
    }

    /// The bit that stands for this class in `secondary_filter`.
    pub fn filter_bit(&self) -> u32 {
        short_address(self) / Class::ALIGNMENT as u32 % u64::BITS
    }

    #[inline]
    pub fn is_subtype_of(&self, target: &Class) -> bool {
        match self.primary_supers.get(target.depth as usize) {
            Some(ancestor) => ancestor.get() == Some(target),
            None => self.secondary_filter >> target.filter_bit() & 1 != 0 && self.secondary_supers.contains(&target),
        }
    }

    /// The class file's constant pool; empty for arrays and primitive types.
    #[inline]
    pub fn pool(&self) -> ConstantPool<'static> {
        ConstantPool::new(self.file, self.pool_offsets.get())
    }

    pub fn attributes(&self) -> Attributes<'static> {
        Attributes::at(self.pool(), self.attributes_offset)
    }

    /// The name as `Class.getName` gives it, for messages.
    pub fn java_name(&self) -> String {
        let name = crate::classfile::descriptor::external_class_name(self.name);
        match name.rsplit_once('+') {
            Some((name, suffix)) if self.flags.contains(ClassFlags::HIDDEN) => format!("{name}/{suffix}"),
            _ => name,
        }
    }
}

/// A class is equal only to itself.
impl PartialEq for Class {
    #[inline]
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Class {}
