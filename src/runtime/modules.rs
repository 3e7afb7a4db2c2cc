//! Run-time modules (JVMS 5.3.6). The class library decides what they are, and tells the VM what access checks need.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::exceptions::throw;
use super::loading::{boot_loader, injected, java_base, loader_of};
use super::strings;
use crate::classfile::descriptor::external_class_name;
use crate::classfile::modified_utf8::to_string;
use crate::field;
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::{Arena, Link, Loader, LoaderKind, Module, ModuleSet, Package, short_address};
use crate::thread::{Result, Thread};

const MODULE: &str = "java/lang/Module";
const BAD_ARGUMENT: &str = "java/lang/IllegalArgumentException";
const BAD_STATE: &str = "java/lang/IllegalStateException";

/// The places in module sets that hold a module which may be unloaded first, each with the arena that it lies in.
static WEAK_PLACES: Mutex<Vec<(&Arena, &Link<Module>)>> = Mutex::new(Vec::new());

pub struct Declaration {
    pub is_open: bool,
    pub version: Option<Vec<u8>>,
    pub location: Option<Vec<u8>>,
    /// Internal names.
    pub packages: Vec<Vec<u8>>,
}

fn loader_of_module(thread: &Thread, module: Object) -> &'static Loader {
    loader_of(thread, module.reference(field!(MODULE, "loader")).map(|loader| thread.handle(loader)))
}

/// The VM's side of a `java.lang.Module`. One that was never defined is its loader's unnamed module.
pub fn module_of(thread: &Thread, object: Handle) -> &'static Module {
    let object = object.get(thread);
    // SAFETY: only `define` writes the field, and the object keeps its loader's arena alive.
    let named = unsafe { Address(object.get::<u32>(injected::PEER) as usize).pointer::<Module>().as_ref() };
    named.unwrap_or_else(|| loader_of_module(thread, object).unnamed_module)
}

pub fn define(thread: &mut Thread, object: Handle, declaration: &Declaration) -> Result<()> {
    static DEFINING: Mutex<()> = Mutex::new(());
    let name = object.get(thread).reference(field!(MODULE, "name")).map(strings::to_modified_utf8);
    let name = name.ok_or_else(|| throw(thread, BAD_ARGUMENT, "Module name cannot be null"))?;
    let loader = loader_of_module(thread, object.get(thread));
    let is_base = name == java_base().name && loader == boot_loader();

    let defining = DEFINING.lock();
    if let Some((class, message)) = conflict(thread, loader, &name, declaration, is_base) {
        drop(defining);
        return Err(throw(thread, class, message));
    }
    let arena = loader.arena;
    let module = loader.modules.get_or_insert(arena, &name, || {
        if is_base {
            return java_base();
        }
        let (name, is_open) = (arena.store_bytes(&name), declaration.is_open);
        let module: &Module =
            arena.store(Module { name, is_open, loader: Link::new(Some(loader)), ..Module::default() });
        arena.adopt(&module.object);
        module
    });
    for (link, text) in [(&module.version, &declaration.version), (&module.location, &declaration.location)] {
        link.set(text.as_ref().map(|text| &*arena.store(arena.store_bytes(text))));
    }
    object.get(thread).set(injected::PEER, short_address(module));
    set_object(thread, module, object);
    for package in &declaration.packages {
        loader.package(package, module);
    }
    Ok(())
}

/// The class and message of the exception, if the module can't be defined.
fn conflict(
    thread: &Thread,
    loader: &Loader,
    name: &[u8],
    declaration: &Declaration,
    is_base: bool,
) -> Option<(&'static str, String)> {
    let module = to_string(name);
    if loader.modules.get(name).is_some() {
        return Some((BAD_STATE, format!("Module {module} is already defined")));
    }
    let is_privileged = matches!(loader.kind, LoaderKind::Boot | LoaderKind::Platform);
    declaration.packages.iter().find_map(|name| {
        if !is_privileged && (name == b"java" || name.starts_with(b"java/")) {
            let (loader, package) = (loader.object()?.get(thread).class().java_name(), external_class_name(name));
            let message =
                format!("Class loader (instance of): {loader} tried to define prohibited package name: {package}");
            return Some((BAD_ARGUMENT, message));
        }
        let place = match loader.packages.get(name).filter(|_| !is_base)?.module() {
            other if other.is_named() => format!("another module, {},", to_string(other.name)),
            _ => "the unnamed module".to_owned(),
        };
        let package = to_string(name);
        Some((
            BAD_STATE,
            format!("Package {package} for module {module} is already in {place} defined to the class loader"),
        ))
    })
}

/// Gives a module its object. The boot loader may have defined classes in it already, whose mirrors get it too.
pub fn set_object(thread: &Thread, module: &'static Module, object: Handle) {
    module.object.set(Some(object.get(thread)));
    if module == java_base() || module == boot_loader().unnamed_module {
        for class in Arena::all().flat_map(Arena::classes).filter(|class| class.module() == module) {
            class.mirror().get(thread).set_reference(field!("java/lang/Class", "module"), Some(object.get(thread)));
        }
    }
}

fn insert(set: &ModuleSet, owner: &Module, module: &'static Module) {
    let (arena, other) = (owner.loader().arena, module.loader().arena);
    if let Some(place) = set.insert(arena, module)
        && !other.is_permanent()
        && !std::ptr::eq(arena, other)
    {
        WEAK_PLACES.lock().push((arena, place));
    }
}

pub(super) fn purge(is_dead: &dyn Fn(&Arena) -> bool) {
    WEAK_PLACES.lock().retain(|&(arena, place)| {
        place.set(place.get().filter(|module| !is_dead(module.loader().arena)));
        place.get().is_some() && !is_dead(arena)
    });
}

/// Who may use a package.
pub enum Audience {
    All,
    AllUnnamed,
    Module(&'static Module),
}

impl Module {
    /// `None` stands for every unnamed module.
    pub fn add_reads(&self, other: Option<&'static Module>) {
        match other {
            Some(other) if self.is_named() => insert(&self.reads, self, other),
            Some(_) => {}
            None => self.reads_all_unnamed.store(true, Relaxed),
        }
    }

    pub fn add_exports(&self, thread: &mut Thread, package: &[u8], audience: Audience) -> Result<()> {
        if !self.is_named() || self.is_open {
            return Ok(());
        }
        let found = self.loader().packages.get(package).filter(|package| package.module() == self);
        let package = found.ok_or_else(|| {
            let (package, module) = (to_string(package), to_string(self.name));
            throw(thread, BAD_ARGUMENT, format!("Package {package} not found in from_module {module}"))
        })?;
        match audience {
            Audience::All => package.exported_to_all.store(true, Relaxed),
            Audience::AllUnnamed => package.exported_to_unnamed.store(true, Relaxed),
            Audience::Module(module) => insert(&package.exported_to, self, module),
        }
        Ok(())
    }

    pub fn can_read(&self, other: &Module) -> bool {
        !self.is_named()
            || other == java_base()
            || !other.is_named() && self.reads_all_unnamed.load(Relaxed)
            || self.reads.contains(other)
    }
}

impl Package {
    pub fn is_exported_to(&self, module: &Module) -> bool {
        self.exported_to_all.load(Relaxed)
            || !self.module().is_named()
            || self.module().is_open
            || !module.is_named() && self.exported_to_unnamed.load(Relaxed)
            || self.exported_to.contains(module)
    }
}
