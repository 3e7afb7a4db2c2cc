//! Deriving a class from a class file (JVMS 5.3.5).
//!
//! Whatever can fail or reach a safepoint comes first, the mirror last of all. Only then is anything put in an arena, so a
//! failed definition leaves nothing behind, and the collector never sees half a class.

use std::sync::atomic::AtomicU32;

use super::accessor::Accessor;
use super::hierarchy::Supertypes;
use super::layout::Layout;
use super::members::{annotated_flags, new_field, new_method};
use super::vtable::{Plan, is_virtual};
use super::{boot, constraints, keep_alive, loaders, make_room, mirror, package_name};
use crate::classfile::descriptor::external_class_name;
use crate::classfile::modified_utf8::to_string;
use crate::classfile::{AccessFlags, ClassFile, Member};
use crate::events::{self, Event};
use crate::flags::flags;
use crate::heap::Handle;
use crate::method_area::{
    Arena, Class, ClassFlags, Link, Loader, LoaderKind, MethodFlags, Package, Usage, member_key, short_address,
};
use crate::runtime::exceptions::throw;
use crate::thread::{Result, Thread, Throw};

const RETURN: u8 = 0xB1;

#[derive(Default)]
pub struct Definition<'a> {
    /// The name that the class must have, if the caller knows it. A hidden class takes this name, whatever its own.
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
    let is_generated = loader.kind == LoaderKind::Boot && definition.hidden.is_some();
    let original = definition.name.and_then(|name| boot::library_class(loader, name));
    let original = original.filter(|&original| original == definition.bytes);
    let definition = Definition { bytes: original.unwrap_or(definition.bytes), ..definition };
    let file = parse(thread, loader, &definition, is_generated || original.is_some())?;
    let name = definition.name.unwrap_or(file.name());
    if name.starts_with(b"java/") && !matches!(loader.kind, LoaderKind::Boot | LoaderKind::Platform) {
        let (loader, package) = (loader.describe(thread), external_class_name(package_name(name)));
        let message = format!("Class loader {loader} tried to load prohibited package name: {package}");
        return Err(throw(thread, "java/lang/SecurityException", message));
    }
    let derive = |thread: &mut Thread| match derive(thread, loader, &file, &definition, original.is_some())? {
        Outcome::Defined(class) => Ok(class),
        Outcome::Existing(class) => Err(duplicate(thread, loader, class)),
    };
    if definition.hidden.is_some() { derive(thread) } else { loaders::with_lock(thread, loader, derive) }
}

pub(super) fn parse<'a>(
    thread: &mut Thread,
    loader: &Loader,
    definition: &Definition<'a>,
    is_trusted: bool,
) -> Result<ClassFile<'a>> {
    let is_checked = !is_trusted && loader.kind != LoaderKind::Reflection || flags().bytecode_verification_local;
    let parsed = match is_checked {
        true => ClassFile::parse_checked(definition.bytes, boot::dialect().class_file_version, flags().enable_preview),
        false => ClassFile::parse(definition.bytes),
    };
    let file = parsed.map_err(|error| {
        let name = definition.name.map_or("<Unknown>".into(), to_string);
        throw(thread, error.kind.class_name(), error.message(&name))
    })?;
    match definition.name {
        Some(name) if name != file.name() && definition.hidden.is_none() => {
            let message = format!("{} (wrong name: {})", to_string(name), to_string(file.name()));
            Err(throw(thread, super::NOT_FOUND, message))
        }
        _ => Ok(file),
    }
}

pub(super) enum Outcome {
    Defined(&'static Class),
    /// The loader has a class of this name already.
    Existing(&'static Class),
}

/// `is_trusted` is for the class library's own classes, whose supertypes need no checks.
pub(super) fn derive(
    thread: &mut Thread,
    loader: &'static Loader,
    file: &ClassFile,
    definition: &Definition,
    is_trusted: bool,
) -> Result<Outcome> {
    let name = definition.name.unwrap_or(file.name());
    let supertypes = Supertypes::load(thread, loader, file)?;
    let package = loader.package(package_name(name), loader.unnamed_module);
    let methods: Vec<Member> = file.methods().collect();
    let keys: Vec<u32> = methods.iter().map(|method| member_key(method.name, method.descriptor)).collect();
    if !is_trusted {
        let accessor = Accessor { name, package, loader };
        supertypes.check(thread, accessor, file)?;
        supertypes.check_overrides(thread, accessor, &methods, &keys)?;
    }
    make_room(thread, file.bytes.len())?;
    let layout = Layout::of(file, supertypes.superclass, loader.kind, mirror::base_size());
    let vtable = Plan::new(file.access, package, supertypes.superclass, &methods, &keys);
    let mirror = mirror::allocate(thread, layout.mirror_size)?;
    let draft = Draft { loader, package, file, definition, supertypes, methods, keys, layout, vtable };

    let mut is_new = false;
    let mut build = |thread: &Thread| {
        is_new = true;
        draft.build(thread, mirror)
    };
    let class = match definition.hidden {
        Some(_) => build(thread),
        None => constraints::define(thread, loader, name, build)?,
    };
    if !is_new {
        return Ok(Outcome::Existing(class));
    }
    events::publish(Event::ClassLoaded { class, source: &definition.source.unwrap_or("__JVM_DefineClass__") });
    Ok(Outcome::Defined(class))
}

/// All that is known of a class before it takes up room in an arena.
struct Draft<'a> {
    loader: &'static Loader,
    package: &'static Package,
    file: &'a ClassFile<'a>,
    definition: &'a Definition<'a>,
    supertypes: Supertypes,
    methods: Vec<Member<'a>>,
    keys: Vec<u32>,
    layout: Layout,
    vtable: Plan,
}

impl Draft<'_> {
    fn build(&self, thread: &Thread, mirror: Option<Handle>) -> &'static Class {
        let Draft { file, layout, definition, .. } = self;
        // Nothing in a boot image is ever unloaded.
        let is_unloadable_alone = definition.hidden.is_some_and(|hidden| !hidden.strong) && !Arena::are_gathered();
        let arena = if is_unloadable_alone { Arena::new(false) } else { self.loader.arena };
        let class = Class::allocate(arena, &[], self.vtable.length);
        class.file =
            boot::in_library(file.bytes).unwrap_or_else(|| arena.for_usage(Usage::Rare).store_bytes(file.bytes));
        class.pool_offsets = arena.for_usage(Usage::Rare).list(file.offsets.iter().copied());
        class.resolved = arena.for_usage(Usage::Rare).list(file.offsets.iter().map(|_| AtomicU32::new(0)));
        class.attributes_offset = file.attributes().offset();
        class.name = match definition.hidden {
            None => class.pool().class_name(file.this_class).unwrap_or_default(),
            Some(_) => {
                let suffix = format!("+{:#018x}", short_address(class));
                arena.store_bytes(&[definition.name.unwrap_or(file.name()), suffix.as_bytes()].concat())
            }
        };
        (class.loader, class.package) = (Link::new(Some(self.loader)), Link::new(Some(self.package)));
        (class.access, class.flags, class.shape) = (file.access, self.flags(), layout.shape);
        (class.instance_size, class.gaps) = (layout.instance.size, layout.instance.gaps);
        class.references = arena.list(layout.references.iter().copied());
        class.static_references = layout.static_references;
        class.fields = arena.list(file.fields().zip(&layout.offsets).map(|(field, &offset)| new_field(&field, offset)));
        let is_privileged = class.flags.contains(ClassFlags::PRIVILEGED);
        let common = if class.is_hidden() { MethodFlags::HIDDEN } else { MethodFlags::empty() };
        class.methods = arena.for_usage(Usage::Written).list(self.methods.iter().enumerate().map(|(index, method)| {
            let flags = if is_privileged { common | annotated_flags(method.attributes) } else { common };
            new_method(method, self.keys[index], self.vtable.indices[index], flags)
        }));
        class.method_keys = arena.list(self.keys.iter().copied());
        let secondaries = self.supertypes.inherit(class);

        let class = class.finish(&secondaries);
        class.fields.iter().for_each(|field| field.class.set(Some(class)));
        class.methods.iter().for_each(|method| method.class.set(Some(class)));
        self.vtable.apply(class);
        class.initializer.set(class.declared_method(b"<clinit>", b"()V").filter(|method| method.is_static()));
        // A hidden class can be named in no other way.
        class.resolved[usize::from(file.this_class)].store(short_address(class), std::sync::atomic::Ordering::Relaxed);
        if let Some(host) = definition.hidden.and_then(|hidden| hidden.nest_host) {
            keep_alive(thread, arena, host.arena);
            class.nest_host.set(Some(host));
        }
        if let Some(mirror) = mirror {
            mirror::attach(thread, class, mirror.get(thread), definition.protection_domain, definition.class_data);
            if is_unloadable_alone {
                arena.holder.set(Some(mirror.get(thread)));
            }
        }
        arena.add_class(class);
        class
    }

    fn flags(&self) -> ClassFlags {
        let mut flags = match self.loader.kind {
            LoaderKind::Boot => ClassFlags::BOOT | ClassFlags::PRIVILEGED,
            LoaderKind::Platform => ClassFlags::PRIVILEGED,
            _ => ClassFlags::empty(),
        };
        if let Some(hidden) = self.definition.hidden {
            flags |= ClassFlags::HIDDEN | if hidden.privileged { ClassFlags::PRIVILEGED } else { ClassFlags::empty() };
        }
        flags.set(ClassFlags::LOCATED, self.definition.source.is_some_and(|source| source.contains(":/")));
        let inherits = |flag| self.supertypes.iter().any(|supertype| supertype.flags.contains(flag));
        let is_interface = self.file.access.contains(AccessFlags::INTERFACE);
        let is_default = |method: &Member| !method.access.intersects(AccessFlags::ABSTRACT | AccessFlags::STATIC);
        let has_defaults = inherits(ClassFlags::HAS_DEFAULTS) || is_interface && self.methods.iter().any(is_default);
        flags.set(ClassFlags::HAS_DEFAULTS, has_defaults);

        let is_finalizer = |method: &&Member| method.name == b"finalize" && method.descriptor == b"()V";
        let has_finalizer = match self.methods.iter().find(is_finalizer).filter(|method| is_virtual(method)) {
            Some(finalizer) => finalizer.attributes.code().is_none_or(|code| code.bytecode != [RETURN]),
            None => inherits(ClassFlags::HAS_FINALIZER),
        };
        flags.set(ClassFlags::HAS_FINALIZER, has_finalizer && !is_interface);
        flags
    }
}

fn duplicate(thread: &mut Thread, loader: &Loader, class: &'static Class) -> Throw {
    let (loader, origin) = (loader.describe(thread), class.describe_origin_and_parent(thread));
    let (kind, name) = (class.kind_name(), class.java_name());
    let message = format!("loader {loader} attempted duplicate {kind} definition for {name}. ({origin})");
    throw(thread, "java/lang/LinkageError", message)
}
