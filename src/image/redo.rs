//! What a restore does anew: the part of the library's state that belongs to one run. Where it can, a step calls the code
//! that a cold boot runs. The steps find what they need by name, so that one table serves every release.

#![forbid(unsafe_code)]

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::key::is_module_option;
use crate::classfile::AccessFlags;
use crate::flags::flags;
use crate::jdk::{platform_string, settings};
use crate::method_area::{Arena, Field, Link, List, Method};
use crate::observe::counters::counters;
use crate::runtime::call::call;
use crate::runtime::loading::boot_loader;
use crate::runtime::strings;
use crate::thread::{Result, Thread};
use crate::{call_static, call_virtual, class, construct, field, method, optional_field};

const COLLECTIONS: &str = "java/util/ImmutableCollections";
const MAP: &str = "java/util/concurrent/ConcurrentHashMap";
const BUILT_IN_LOADER: &str = "jdk/internal/loader/BuiltinClassLoader";
const SYSTEM: &str = "java/lang/System";
const PROPERTIES: &str = "java/util/Properties";
const STATIC_PROPERTY: &str = "jdk/internal/util/StaticProperty";

type Step = fn(&mut Thread) -> Result<()>;

/// Those that set final fields come first, before any method can be compiled that would take them for constants.
const STEPS: [Step; 8] = [
    iteration_order,
    processor_count,
    native_identifiers,
    properties,
    working_directory,
    standard_streams,
    termination_signals,
    class_path,
];

/// The final and `@Stable` fields that the steps set, by class. An empty name stands for all.
const SET_ANEW: [(&str, &str); 5] = [
    (COLLECTIONS, "SALT32L"),
    (COLLECTIONS, "REVERSE"),
    (MAP, "NCPU"),
    (STATIC_PROPERTY, ""),
    (BUILT_IN_LOADER, "ucp"),
];

/// Whether stored code must read the field, though it looks constant.
pub(super) fn is_of_one_run(field: &Field) -> bool {
    let is_named = |name: &str| name.is_empty() || field.name() == name.as_bytes();
    SET_ANEW.iter().any(|&(class, name)| field.class().name == class.as_bytes() && is_named(name))
}

bromo_arch::kept! {
    /// The natives with which the initialised classes set up the C statics of `libjava.so`.
    static NATIVE_INITIALIZERS: Link<List<&Method>> = Link::null();
    static CLASS_COUNT: AtomicU64 = AtomicU64::new(0);
}

pub fn redo(thread: &mut Thread) -> Result<()> {
    counters().classes_loaded += CLASS_COUNT.load(Relaxed);
    STEPS.iter().try_for_each(|step| thread.scope(step))
}

/// Notes what the steps must know of the builder, once that has run its last Java code.
pub(super) fn save() {
    let classes = boot_loader().arena.classes().filter(|class| class.is_initialized());
    let mut initializers: Vec<_> = classes
        .flat_map(|class| [&b"initIDs"[..], b"initNative"].map(|name| class.declared_method(name, b"()V")))
        .flatten()
        .filter(|method| method.access.contains(AccessFlags::NATIVE | AccessFlags::STATIC))
        .collect();
    initializers.reverse();
    NATIVE_INITIALIZERS.set(Some(Arena::permanent_list(initializers)));
    let counters = counters();
    CLASS_COUNT.store(counters.classes_loaded - counters.classes_unloaded, Relaxed);
}

macro_rules! statics {
    ($thread:expr, $class:expr) => {
        class!($thread, $class)?.mirror().get($thread)
    };
}

/// The salt decides only where the iteration of `Set.of` and `Map.of` starts, so existing sets stay valid.
fn iteration_order(thread: &mut Thread) -> Result<()> {
    let (statics, salt) = (statics!(thread, COLLECTIONS), RandomState::new().hash_one(()) as u32);
    statics.set(field!(COLLECTIONS, "SALT32L"), i64::from(salt));
    statics.set(field!(COLLECTIONS, "REVERSE"), u8::from(salt.is_multiple_of(2)));
    Ok(())
}

fn processor_count(thread: &mut Thread) -> Result<()> {
    statics!(thread, MAP).set(field!(MAP, "NCPU"), flags().processors() as i32);
    Ok(())
}

fn native_identifiers(thread: &mut Thread) -> Result<()> {
    let initializers = NATIVE_INITIALIZERS.get().map_or(&[][..], |list| list.get());
    initializers.iter().try_for_each(|method| call(thread, method, &[]).map(drop))
}

/// The first half of `System.initPhase1`. It also gives `libjava.so` its encoding, and `VM` the limit of direct memory.
fn properties(thread: &mut Thread) -> Result<()> {
    const VM: &str = "jdk/internal/misc/VM";
    let vm = class!(thread, VM)?.mirror();
    let level: i32 = vm.get(thread).get(field!(VM, "initLevel"));
    vm.get(thread).set(field!(VM, "initLevel"), 0i32);
    vm.get(thread).set_reference(field!(VM, "savedProps"), None);
    let all = call_static!(thread, "jdk/internal/util/SystemProps", "initProperties", "()Ljava/util/Map;")?;
    call_static!(thread, "java/lang/VersionProps", "init", "(Ljava/util/Map;)V", all)?;
    call_static!(thread, VM, "saveProperties", "(Ljava/util/Map;)V", all)?;
    vm.get(thread).set(field!(VM, "initLevel"), level);

    let public = call_static!(thread, SYSTEM, "createProperties", "(Ljava/util/Map;)Ljava/util/Properties;", all)?;
    let public = public.reference().expect("it returns a new object");
    // The module system takes its options out as it reads them.
    let names = settings().properties.iter().map(|(name, _)| name);
    for name in names.filter(|name| is_module_option(&name.to_string_lossy())) {
        let name = platform_string(thread, name)?;
        call_virtual!(thread, PROPERTIES, "remove", "(Ljava/lang/Object;)Ljava/lang/Object;", public, name)?;
    }
    statics!(thread, SYSTEM).set_reference(field!(SYSTEM, "props"), Some(public.get(thread)));
    let initializer = method!(thread, STATIC_PROPERTY, "<clinit>", "()V")?;
    call(thread, initializer, &[]).map(drop)
}

fn working_directory(thread: &mut Thread) -> Result<()> {
    const FILE: &str = "java/io/File";
    let folder = call_static!(thread, STATIC_PROPERTY, "userDir", "()Ljava/lang/String;")?.reference();
    let statics = statics!(thread, FILE);
    let file_system = statics.reference(optional_field!(FILE, "FS").unwrap_or_else(|| field!(FILE, "fs")));
    let file_system = file_system.expect("the class is initialised");
    file_system.set_reference(field!("java/io/UnixFileSystem", "userDir"), folder.map(|folder| folder.get(thread)));
    Ok(())
}

/// The streams have never been used, and their encodings are part of the key. Only how they were opened differs.
fn standard_streams(thread: &mut Thread) -> Result<()> {
    const DESCRIPTOR: &str = "java/io/FileDescriptor";
    let offsets = [field!(DESCRIPTOR, "in"), field!(DESCRIPTOR, "out"), field!(DESCRIPTOR, "err")];
    for (number, offset) in (0i32..).zip(offsets) {
        let appends: bool = call_static!(thread, DESCRIPTOR, "getAppend", "(I)Z", number)?.primitive();
        let descriptor = statics!(thread, DESCRIPTOR).reference(offset);
        descriptor.inspect(|descriptor| descriptor.set(field!(DESCRIPTOR, "append"), u8::from(appends)));
    }
    Ok(())
}

fn termination_signals(thread: &mut Thread) -> Result<()> {
    const TERMINATOR: &str = "java/lang/Terminator";
    statics!(thread, TERMINATOR).set_reference(field!(TERMINATOR, "handler"), None);
    call_static!(thread, TERMINATOR, "setup", "()V").map(drop)
}

/// As in the initialiser of `ClassLoaders`: an empty path means the working directory, unless there is a main module.
fn class_path(thread: &mut Thread) -> Result<()> {
    const LOADERS: &str = "jdk/internal/loader/ClassLoaders";
    let mut property = |name| {
        let name = strings::from_str(thread, name)?;
        Ok(call_static!(thread, SYSTEM, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", name)?.reference())
    };
    let (path, main_module) = (property("java.class.path")?, property("jdk.module.main")?);
    let path = path.filter(|path| main_module.is_none() || strings::units(path.get(thread)).len() > 0);
    let path = construct!(thread, "jdk/internal/loader/URLClassPath", "(Ljava/lang/String;Z)V", path, false)?;
    let loader = statics!(thread, LOADERS).reference(field!(LOADERS, "APP_LOADER"));
    let loader = loader.expect("the class is initialised");
    loader.set_reference(field!(BUILT_IN_LOADER, "ucp"), Some(path.get(thread)));
    Ok(())
}
