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
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicUsize};

use super::{
    Arena, Dispatch, Field, InterfaceTable, Link, List, Loader, Method, Package, Root, member_key, short_address,
};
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
        /// It or one of its supertypes is an interface with a default method.
        const HAS_DEFAULTS = 1 << 5;
        /// Its loader found it at a URL, where it can be found again.
        const LOCATED = 1 << 6;
    }
}

#[repr(C)]
pub struct Class {
    pub shape: Shape,
    /// For an array, the type of its elements; for a primitive type, that type; otherwise `Void`.
    pub element_type: BasicType,
    /// A [`ClassState`].
    pub(crate) state: AtomicU8,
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
    /// The key of each of `methods`, side by side so that a look-up scans few cache lines.
    pub method_keys: List<u32>,
    /// The offsets of the unused 1, 2 and 4 bytes of an instance, or zero, for subclasses to fill.
    pub gaps: [u32; 3],
    /// One more than what `Class.getModifiers` says, once that has been asked.
    pub(crate) modifiers: AtomicU16,
    /// Once initialisation has failed, the cause to give each later `NoClassDefFoundError`.
    pub initialization_error: Link<Root>,
    /// Its `<clinit>`.
    pub initializer: Link<Method>,
    /// Whether the static fields that have a `ConstantValue` hold it.
    pub has_constants_set: AtomicBool,
    /// While the class is being initialised, the address of that thread's block; otherwise zero.
    pub initializing_thread: AtomicUsize,
    pub(super) next_in_arena: Link<Class>,
}

impl Class {
    pub const ALIGNMENT: usize = 256;
    pub const VTABLE_OFFSET: usize = size_of::<Class>();

    /// An empty class, with room for its virtual method table, for the loader to fill in before anyone else sees it.
    #[expect(clippy::mut_from_ref, reason = "each call allocates a new class")]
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
            method_keys: List::EMPTY,
            gaps: [0; 3],
            modifiers: AtomicU16::new(0),
            initialization_error: Link::null(),
            initializer: Link::null(),
            has_constants_set: AtomicBool::new(false),
            initializing_thread: AtomicUsize::new(0),
            next_in_arena: Link::null(),
        };
        // SAFETY: the place is fresh, aligned and large enough.
        unsafe {
            place.pointer::<Class>().write(class);
            &mut *place.pointer()
        }
    }

    /// Ends the construction of a class whose `depth` and inherited `primary_supers` are set: gives it its secondary
    /// supertypes and its own place in the subtype tables.
    pub fn finish(&'static mut self, secondaries: &[&'static Class]) -> &'static Class {
        let is_secondary = !self.is_primary();
        let inherited = self.superclass.get().map_or(List::EMPTY, |superclass| superclass.secondary_supers);
        let own_bit = u64::from(is_secondary) << self.filter_bit();
        self.secondary_filter = secondaries.iter().fold(own_bit, |filter, class| filter | 1 << class.filter_bit());
        if is_secondary {
            let this: *mut Class = self;
            let count = secondaries.len() + 1;
            let list = self.arena.allocate(Layout::array::<&Class>(count).expect("a small size")).pointer::<&Class>();
            // SAFETY: the list is fresh and has room. It is filled only after the last write to the class that it names.
            unsafe {
                (*this).secondary_supers = List::from_raw(Address::of(list), count);
                list.write(&*this);
                list.add(1).copy_from_nonoverlapping(secondaries.as_ptr(), secondaries.len());
                return &*this;
            }
        }
        let is_inherited = *inherited == *secondaries;
        self.secondary_supers = if is_inherited { inherited } else { self.arena.list(secondaries.iter().copied()) };
        let class: &'static Class = self;
        class.primary_supers[class.depth as usize].set(Some(class));
        class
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

    #[inline]
    pub fn is_initialized(&self) -> bool {
        self.state.load(Acquire) == ClassState::Initialized as u8
    }

    #[inline]
    pub fn is_interface(&self) -> bool {
        self.access.contains(AccessFlags::INTERFACE)
    }

    #[inline]
    pub fn is_array(&self) -> bool {
        matches!(self.shape, Shape::ObjectArray | Shape::PrimitiveArray)
    }

    /// What `Class.getModifiers` says, if it has been asked.
    #[inline]
    pub fn known_modifiers(&self) -> Option<u16> {
        self.modifiers.load(Acquire).checked_sub(1)
    }

    pub fn is_record(&self) -> bool {
        self.access.contains(AccessFlags::FINAL)
            && self.superclass.get().is_some_and(|superclass| superclass.name == b"java/lang/Record")
            && self.attributes().record_components().is_some()
    }

    pub fn is_hidden(&self) -> bool {
        self.flags.contains(ClassFlags::HIDDEN)
    }

    /// What is left of an array class without its dimensions; any other class is its own.
    pub fn element_class(&self) -> &Class {
        let mut class = self;
        while let Some(component) = class.component.get() {
            class = component;
        }
        class
    }

    /// This class, then its superclasses up to `Object`.
    pub fn ancestry(&'static self) -> impl Iterator<Item = &'static Class> + Clone {
        std::iter::successors(Some(self), |class| class.superclass.get())
    }

    /// Every interface that this class implements, or that this interface is or extends.
    pub fn all_interfaces(&self) -> impl Iterator<Item = &'static Class> + use<> {
        self.secondary_supers.get().iter().copied().filter(|class| class.is_interface())
    }

    pub fn declared_method(&self, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        self.method_by_key(member_key(name, descriptor), name, descriptor)
    }

    /// As [`Class::declared_method`], for callers that have the [`member_key`] already.
    #[inline]
    pub fn method_by_key(&self, key: u32, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        let mut candidates = self.method_keys.iter().zip(self.methods.get()).filter(|&(&other, _)| other == key);
        candidates.find(|(_, method)| method.name() == name && method.descriptor() == descriptor).map(|found| found.1)
    }

    /// The first field of this name that the class itself declares.
    pub fn field_named(&self, name: &str) -> Option<&'static Field> {
        self.fields.get().iter().find(|field| field.name() == name.as_bytes())
    }

    pub fn is_primary(&self) -> bool {
        (self.depth as usize) < PRIMARY_SUPERS
    }

    pub fn has_no_subtypes(&self) -> bool {
        let innermost = std::iter::successors(Some(self), |array| array.component.get()).last().unwrap_or(self);
        innermost.access.contains(AccessFlags::FINAL)
    }

    /// Whether a method's compiled code may mention this class without having resolved it: it can't be unloaded first.
    pub fn can_be_assumed_by(&self, method: &Method) -> bool {
        self.arena.is_permanent() || std::ptr::eq(self.arena, method.class().arena)
    }

    /// The method that a virtual or interface call runs on an instance, if that is known without the runtime.
    pub fn selected(&self, resolved: &'static Method) -> Option<&'static Method> {
        match resolved.dispatch() {
            _ if !self.is_subtype_of(resolved.class()) => None,
            Dispatch::Direct => Some(resolved),
            Dispatch::Virtual(index) => self.vtable()[index as usize].get(),
            Dispatch::Interface => self.cached_interface_target(resolved),
        }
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
            Some((name, suffix)) if self.element_class().is_hidden() => format!("{name}/{suffix}"),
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

impl std::hash::Hash for Class {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
