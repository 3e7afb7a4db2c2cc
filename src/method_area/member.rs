//! Fields and methods. Their names stay in the class file: nothing is interned, so nothing outlives its class.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU32;

use rustc_hash::FxBuildHasher;

use super::{Class, Execution, Link, Root};
use crate::classfile::{AccessFlags, Attributes, BasicType, modified_utf8};
use crate::memory::CODE_CACHE;

/// A hash of a member's name and descriptor. Look-ups compare it before they compare the text.
pub fn member_key(name: &[u8], descriptor: &[u8]) -> u32 {
    FxBuildHasher.hash_one((name, descriptor)) as u32
}

#[repr(align(8))]
pub struct Field {
    pub class: Link<Class>,
    pub key: u32,
    /// Bytes from the start of the instance, or of the mirror for a static field.
    pub offset: u32,
    pub attributes_offset: u32,
    pub name_index: u16,
    pub descriptor_index: u16,
    pub access: AccessFlags,
    pub basic_type: BasicType,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct MethodFlags: u8 {
        /// Left out of stack traces.
        const HIDDEN = 1;
        const CALLER_SENSITIVE = 1 << 1;
        const FORCE_INLINE = 1 << 2;
        const DONT_INLINE = 1 << 3;
        /// A compiled `LambdaForm`, which caller look-ups skip.
        const LAMBDA_FORM = 1 << 4;
    }
}

#[repr(C, align(8))]
pub struct Method {
    /// Where a call goes: the first-call stub, the interpreter or compiled code.
    pub entry: AtomicU32,
    pub execution: Execution,
    pub class: Link<Class>,
    pub key: u32,
    /// The slot in the virtual method table, or [`Method::NOT_VIRTUAL`].
    pub vtable_index: u32,
    /// For a native method, which function it is bound to, as the binder numbers them; zero until its first call.
    pub native_binding: AtomicU32,
    pub attributes_offset: u32,
    pub name_index: u16,
    pub descriptor_index: u16,
    pub access: AccessFlags,
    pub flags: MethodFlags,
}

/// How a call finds its target from the resolved method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Direct,
    Virtual(u32),
    Interface,
}

/// A linked `invokedynamic` or signature-polymorphic call: it calls `adapter` with the appendix as one more argument.
#[repr(C)]
pub struct CallSite {
    pub appendix: Root,
    pub adapter: &'static Method,
    /// The class that linking made, such as a lambda's.
    pub spun: Option<&'static Class>,
}

macro_rules! member {
    ($($member:ty)*) => {$(
        impl $member {
            #[inline]
            pub fn class(&self) -> &'static Class {
                self.class.get().expect("a member has a class")
            }

            pub fn name(&self) -> &'static [u8] {
                self.class().pool().utf8(self.name_index).unwrap_or_default()
            }

            pub fn descriptor(&self) -> &'static [u8] {
                self.class().pool().utf8(self.descriptor_index).unwrap_or_default()
            }

            pub fn attributes(&self) -> Attributes<'static> {
                Attributes::at(self.class().pool(), self.attributes_offset)
            }

            pub fn is_static(&self) -> bool {
                self.access.contains(AccessFlags::STATIC)
            }
        }

        /// A member is equal only to itself.
        impl PartialEq for $member {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $member {}

        impl std::hash::Hash for $member {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    )*};
}
member!(Field Method);

impl Field {
    /// The access flags that have a meaning for a field.
    pub fn modifiers(&self) -> u16 {
        self.access.bits() & 0x50DF
    }

    /// Whether it is final, and not even reflection may change it.
    pub fn is_trusted_final(&self) -> bool {
        self.access.contains(AccessFlags::FINAL)
            && (self.is_static() || self.class().is_hidden() || self.class().is_record())
    }
}

impl Method {
    /// The first value of `entry`: the stub at the start of the code cache, which translates the method.
    pub const FIRST_CALL: u32 = CODE_CACHE.start as u32;
    /// The `vtable_index` of static and private methods, constructors, interface methods, and final methods that override
    /// nothing.
    pub const NOT_VIRTUAL: u32 = u32::MAX;

    /// How `invokevirtual` or `invokeinterface` of this resolved method finds its target.
    pub fn dispatch(&self) -> Dispatch {
        let class = self.class();
        if self.access.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
            || class.access.contains(AccessFlags::FINAL)
        {
            Dispatch::Direct
        } else if class.is_interface() {
            Dispatch::Interface
        } else {
            Dispatch::Virtual(self.vtable_index)
        }
    }

    /// The access flags that have a meaning for a method.
    pub fn modifiers(&self) -> u16 {
        self.access.bits() & 0x1DFF
    }

    /// Where a class keeps the method that overrides this one, if calls go by the vtable.
    pub fn vtable_offset(&self) -> Option<i32> {
        let Dispatch::Virtual(index) = self.dispatch() else { return None };
        Some((Class::VTABLE_OFFSET + index as usize * size_of::<Link<Method>>()) as i32)
    }

    /// `java.lang.String::length`, as logs name it.
    pub fn short_name(&self) -> String {
        format!("{}::{}", self.class().java_name(), modified_utf8::to_string(self.name()))
    }
}
