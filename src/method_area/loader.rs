//! Class loaders, their packages and their modules, as the VM knows them. Each lives in its loader's arena.

use super::{Arena, Class, Link, NameTable, Named, Root};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoaderKind {
    Boot,
    Platform,
    Application,
    /// Reflection's loader for generated accessors, which sees what its parent sees.
    Reflection,
    Custom,
}

pub struct Loader {
    /// Its holder is the `java.lang.ClassLoader`, or null for the boot loader.
    pub arena: &'static Arena,
    pub kind: LoaderKind,
    /// The classes that this loader has defined or initiated the loading of.
    pub classes: NameTable<Class>,
    pub packages: NameTable<Package>,
    pub modules: NameTable<Module>,
    pub unnamed_module: &'static Module,
}

/// A run-time package (JVMS 5.3): a name and a defining loader.
pub struct Package {
    /// The internal name, such as `java/lang`.
    pub name: &'static [u8],
    pub module: Link<Module>,
    pub exports: std::sync::atomic::AtomicU8,
    /// Where the boot loader first found a class of this package; empty until then.
    pub source: Link<&'static [u8]>,
}

/// A run-time module (JVMS 5.3.6).
#[derive(Default)]
pub struct Module {
    /// Empty for an unnamed module.
    pub name: &'static [u8],
    pub is_open: bool,
    pub version: Link<&'static [u8]>,
    pub location: Link<&'static [u8]>,
    pub reads_all_unnamed: std::sync::atomic::AtomicBool,
    /// The `java.lang.Module`.
    pub object: Root,
}

impl Module {
    pub fn is_named(&self) -> bool {
        !self.name.is_empty()
    }
}

macro_rules! named {
    ($($ty:ty)*) => {$(
        impl Named for $ty {
            fn name(&self) -> &[u8] {
                self.name
            }
        }
    )*};
}
named!(Class Package Module);

macro_rules! equal_to_itself {
    ($($ty:ty)*) => {$(
        impl PartialEq for $ty {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }
    )*};
}
equal_to_itself!(Loader Package Module);

impl Class {
    /// The defining loader; an array's is that of its element class.
    #[inline]
    pub fn loader(&self) -> &'static Loader {
        self.loader.get().expect("a class has a loader")
    }

    /// An array's package is that of its element class, and a primitive type's is `java/lang`.
    #[inline]
    pub fn package(&self) -> &'static Package {
        self.package.get().expect("a class has a package")
    }

    #[inline]
    pub fn module(&self) -> &'static Module {
        self.package().module.get().expect("a package has a module")
    }
}
