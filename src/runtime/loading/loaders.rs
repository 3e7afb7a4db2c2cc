//! The tie between a `java.lang.ClassLoader` and the VM's loader, which is made at its first use.

use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::{boot_loader, injected};
use crate::field;
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::{Arena, ClassFlags, Loader, LoaderKind, short_address};
use crate::thread::{Thread, monitor};

/// The VM's side of a `java.lang.ClassLoader`; null is the boot loader.
pub fn loader_of(thread: &Thread, object: Option<Handle>) -> &'static Loader {
    let Some(object) = object.map(|object| object.get(thread)) else { return boot_loader() };
    peer(object).unwrap_or_else(|| {
        static MAKING: Mutex<()> = Mutex::new(());
        let _making = MAKING.lock();
        peer(object).unwrap_or_else(|| adopt(object))
    })
}

fn peer(object: Object) -> Option<&'static Loader> {
    let address = Address(object.atomic_u32(injected::PEER).load(Acquire) as usize);
    // SAFETY: only `adopt` writes the field, and the object keeps the loader's arena alive.
    unsafe { address.pointer::<Loader>().as_ref() }
}

fn adopt(object: Object) -> &'static Loader {
    let class = object.class();
    let loader = Loader::new(match class.name {
        _ if !class.flags.contains(ClassFlags::BOOT) => LoaderKind::Custom,
        b"jdk/internal/loader/ClassLoaders$PlatformClassLoader" => LoaderKind::Platform,
        b"jdk/internal/loader/ClassLoaders$AppClassLoader" => LoaderKind::Application,
        b"jdk/internal/reflect/DelegatingClassLoader" => LoaderKind::Reflection,
        _ => LoaderKind::Custom,
    });
    loader.arena.holder.set(Some(object));
    loader.unnamed_module.object.set(object.reference(field!("java/lang/ClassLoader", "unnamedModule")));
    object.atomic_u32(injected::PEER).store(short_address(loader), Release);
    loader
}

impl Loader {
    /// The `java.lang.ClassLoader`, or `None` for the boot loader. This handle does not keep it alive.
    pub fn object(&self) -> Option<Handle> {
        self.arena.holder.cell().handle()
    }

    /// The loader that this one delegates to.
    pub fn parent(&self, thread: &Thread) -> &'static Loader {
        let parent =
            self.object().and_then(|this| this.get(thread).reference(field!("java/lang/ClassLoader", "parent")));
        loader_of(thread, parent.map(|parent| thread.handle(parent)))
    }
}

/// Runs `body` while it holds the loader's monitor, unless the loader is parallel capable and so does its own locking.
pub fn with_lock<T>(thread: &mut Thread, loader: &Loader, body: impl FnOnce(&mut Thread) -> T) -> T {
    let object = loader.object().map(|object| object.get(thread));
    let serial = object.filter(|object| object.reference(field!("java/lang/ClassLoader", "parallelLockMap")).is_none());
    let Some(lock) = serial.map(|object| thread.handle(object)) else { return body(thread) };
    monitor::enter(thread, lock);
    let result = body(thread);
    // Only bytecode that left a monitor which it never entered can make this fail.
    monitor::exit(thread, lock.get(thread)).ok();
    result
}

/// Keeps `other` from being unloaded before `arena`, which is about to point into it.
pub fn keep_alive(thread: &Thread, arena: &Arena, other: &'static Arena) {
    if let Some(root) = arena.add_dependency(other) {
        root.set(other.holder.get(thread));
    }
}
