//! Class loaders, their packages and their modules, as the VM knows them. Each lives in its loader's arena.

use std::sync::atomic::AtomicBool;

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
#[derive(Default)]
pub struct Package {
    /// The internal name, such as `java/lang`.
    pub name: &'static [u8],
    pub module: Link<Module>,
    pub exported_to_all: AtomicBool,
    pub exported_to_unnamed: AtomicBool,
    pub exported_to: ModuleSet,
    /// Where the boot loader first found a class of this package; null until then.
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
    pub reads_all_unnamed: AtomicBool,
    pub reads: ModuleSet,
    pub loader: Link<Loader>,
    /// The `java.lang.Module`.
    pub object: Root,
}

/// Modules that are read or exported to. It keeps none of them alive: unloading empties their places.
#[derive(Default)]
pub struct ModuleSet(Link<ModulePlace>);

struct ModulePlace {
    module: Link<Module>,
    next: Link<ModulePlace>,
}

impl ModuleSet {
    fn places(&self) -> impl Iterator<Item = &'static Link<Module>> + use<> {
        self.0.chain(|place| &place.next).map(|place| &place.module)
    }

    pub fn contains(&self, module: &Module) -> bool {
        self.places().any(|place| place.get() == Some(module))
    }

    /// Returns the module's place, if it is new to the set. `arena` is the one that holds the set.
    pub fn insert(&self, arena: &Arena, module: &'static Module) -> Option<&'static Link<Module>> {
        if self.contains(module) {
            return None;
        }
        self.places().find(|place| place.get().is_none() && place.publish(module) == module).or_else(|| {
            let place = arena.store(ModulePlace { module: Link::new(Some(module)), next: Link::null() });
            self.0.push(place, &place.next);
            Some(&place.module)
        })
    }
}

impl Loader {
    /// A loader with no classes, whose arena has no holder yet.
    pub fn new(kind: LoaderKind) -> &'static Loader {
        let arena = Arena::new(kind.is_built_in());
        let unnamed_module: &Module = arena.store(Module::default());
        let (classes, packages, modules) = Default::default();
        let loader = arena.store(Loader { arena, kind, classes, packages, modules, unnamed_module });
        unnamed_module.loader.set(Some(loader));
        arena.adopt(&unnamed_module.object);
        loader
    }

    /// The package of this name, which is in `module` if it is new.
    pub fn package(&self, name: &[u8], module: &'static Module) -> &'static Package {
        self.packages.get_or_insert(self.arena, name, || {
            let name = self.arena.store_bytes(name);
            self.arena.store(Package { name, module: Link::new(Some(module)), ..Package::default() })
        })
    }
}

impl LoaderKind {
    pub fn is_built_in(self) -> bool {
        matches!(self, LoaderKind::Boot | LoaderKind::Platform | LoaderKind::Application)
    }
}

impl Package {
    #[inline]
    pub fn module(&self) -> &'static Module {
        self.module.get().expect("a package has a module")
    }
}

impl Module {
    pub fn loader(&self) -> &'static Loader {
        self.loader.get().expect("a module has a loader")
    }

    pub fn is_of_jdk(&self) -> bool {
        self.name == b"java.base" || self.location.get().is_some_and(|location| location.starts_with(b"jrt:"))
    }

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
        self.package().module()
    }
}
