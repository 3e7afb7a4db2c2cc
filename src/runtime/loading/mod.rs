//! Creating and loading classes (JVMS 5.3). Names are internal ones, in modified UTF-8.
#![allow(unused_variables)]
use crate::classfile::BasicType;
use crate::heap::{Handle, Object};
use crate::method_area::{Class, Loader};
use crate::thread::{Result, Thread};
use std::path::PathBuf;

/// Where the boot loader looks.
pub struct BootPath {
    /// The JDK's `lib/modules`.
    pub image: PathBuf,
    pub appended: Vec<PathBuf>,
    pub patches: Vec<(String, Vec<PathBuf>)>,
}

/// Reserves the metaspace, opens the class library and loads the first classes. It needs the heap, and runs no Java code.
pub fn start(thread: &mut Thread, path: BootPath) -> std::result::Result<(), String> {
    unimplemented!()
}
pub fn boot_loader() -> &'static Loader {
    unimplemented!()
}
/// The VM's side of a `java.lang.ClassLoader`; null is the boot loader.
pub fn loader_of(thread: &Thread, object: Option<Handle>) -> &'static Loader {
    unimplemented!()
}
impl Loader {
    /// The `java.lang.ClassLoader`, or `None` for the boot loader.
    pub fn object(&self) -> Option<Handle> {
        unimplemented!()
    }
}
/// Loads a class or array class, or throws `NoClassDefFoundError`.
pub fn load(thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<&'static Class> {
    unimplemented!()
}
/// As `load`, but the boot loader's miss is `None`, and another's `ClassNotFoundException` is left as it is.
pub fn find(thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<&'static Class>> {
    unimplemented!()
}
/// Loads the class of a field descriptor, or of `V`.
pub fn load_type(thread: &mut Thread, loader: &'static Loader, descriptor: &[u8]) -> Result<&'static Class> {
    unimplemented!()
}
/// The class, if `loader` has defined it or initiated its loading. Runs no Java code.
pub fn find_loaded(loader: &Loader, name: &[u8]) -> Option<&'static Class> {
    unimplemented!()
}
pub fn primitive_class(ty: BasicType) -> &'static Class {
    unimplemented!()
}
pub fn primitive_array_class(element: BasicType) -> &'static Class {
    unimplemented!()
}
/// The class of arrays of `component`, which is not `void`, and has fewer than 255 dimensions.
pub fn array_class(thread: &mut Thread, component: &'static Class) -> Result<&'static Class> {
    unimplemented!()
}

#[derive(Default)]
pub struct Definition<'a> {
    /// The name that the class must have, if the caller knows it.
    pub name: Option<&'a [u8]>,
    pub bytes: &'a [u8],
    pub protection_domain: Option<Handle>,
    /// Where the bytes came from, for logs.
    pub source: Option<&'a str>,
    pub class_data: Option<Handle>,
    pub hidden: Option<Hidden>,
}

#[derive(Clone, Copy)]
pub struct Hidden {
    /// The host of the nest to join.
    pub nest_host: Option<&'static Class>,
    /// Whether the class lives as long as its loader.
    pub strong: bool,
    /// Whether its annotations to the VM count.
    pub privileged: bool,
}

/// Checks and defines a class, without linking it. A local handle keeps it alive until the current scope ends.
pub fn define(thread: &mut Thread, loader: &'static Loader, definition: Definition) -> Result<&'static Class> {
    unimplemented!()
}
/// Forgets what refers to arenas that are about to be unloaded. The world is stopped.
pub fn purge(is_dead: &dyn Fn(&crate::method_area::Arena) -> bool) {
    unimplemented!()
}
/// The flags that `Class.getModifiers` gives.
pub fn modifiers(class: &Class) -> u16 {
    unimplemented!()
}
/// The class's `ProtectionDomain`.
pub fn protection_domain<'a>(thread: &'a Thread, class: &Class) -> Option<Object<'a>> {
    unimplemented!()
}

/// Offsets of the fields that the VM adds to the library's classes.
pub mod injected {
    /// In a mirror, the `Object[]` of signers, for releases where that is no Java field.
    pub const SIGNERS: usize = 20;
    /// In a `ResolvedMethodName`, the method's 32-bit address.
    pub const VMTARGET: usize = 8;
    /// In a `ResolvedMethodName`, the mirror of the method's class.
    pub const VMHOLDER: usize = 12;
}
