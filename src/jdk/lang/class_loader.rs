//! Finding and defining classes for the library. It speaks in dotted names, and the runtime in internal ones.

use std::cell::Cell;

use crate::classfile::{descriptor, modified_utf8};
use crate::field;
use crate::heap::Handle;
use crate::jdk::natives::nothing;
use crate::method_area::Class;
use crate::runtime::exceptions::{throw, throw_without_message};
use crate::runtime::initialization::initialize;
use crate::runtime::loading::{self, Definition, Hidden};
use crate::runtime::{linking, strings};
use crate::thread::{Result, Thread};

natives! {
    "java/lang/Class" {
        "forName0" => for_name,
    }
    "java/lang/ClassLoader" {
        "registerNatives" => nothing,
        "findBootstrapClass" => find_bootstrap_class,
        "findLoadedClass0" => find_loaded_class,
        "defineClass0" => define_through_lookup,
        "defineClass1" => define_from_array,
        "defineClass2" => define_from_buffer,
    }
    "jdk/internal/misc/Unsafe" {
        "defineClass0" => define_unsafely,
    }
}

/// The flags of `ClassLoader.defineClass0`.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 1 << 1;
const STRONG: i32 = 1 << 2;
const VM_ANNOTATIONS: i32 = 1 << 3;

pub(super) fn internal_name(thread: &Thread, name: Handle) -> Vec<u8> {
    let mut name = strings::to_modified_utf8(name.get(thread));
    name.iter_mut().filter(|byte| **byte == b'.').for_each(|dot| *dot = b'/');
    name
}

fn for_name(thread: &mut Thread, name: Handle, initializes: bool, loader: Option<Handle>) -> Result<&'static Class> {
    const NOT_FOUND: &str = "java/lang/ClassNotFoundException";
    if strings::units(name.get(thread)).any(|unit| unit == u16::from(b'/')) {
        let name = strings::to_string(name.get(thread));
        return Err(throw(thread, NOT_FOUND, name));
    }
    let (name, loader) = (internal_name(thread, name), loading::loader_of(thread, loader));
    let found = if descriptor::is_class_name(&name) { loading::find(thread, loader, &name)? } else { None };
    let class = found.ok_or_else(|| throw(thread, NOT_FOUND, modified_utf8::to_string(&name)))?;
    if initializes {
        initialize(thread, class)?;
    }
    Ok(class)
}

fn find_bootstrap_class(thread: &mut Thread, name: Option<Handle>) -> Result<Option<&'static Class>> {
    match name.map(|name| internal_name(thread, name)).filter(|name| descriptor::is_class_name(name)) {
        Some(name) => loading::find(thread, loading::boot_loader(), &name),
        None => Ok(None),
    }
}

fn find_loaded_class(thread: &mut Thread, loader: Handle, name: Option<Handle>) -> Result<Option<&'static Class>> {
    let loader = loading::loader_of(thread, Some(loader));
    Ok(name.and_then(|name| loading::find_loaded(loader, &internal_name(thread, name))))
}

/// A copy, since the array may move or change while the class is defined.
fn copy_bytes(thread: &mut Thread, array: Handle, start: i32, length: i32) -> Result<Vec<u8>> {
    let range = usize::try_from(start).ok().zip(usize::try_from(length).ok());
    let bytes = range.and_then(|(start, length)| array.get(thread).elements::<u8>().get(start..start + length));
    let bytes = bytes.map(|bytes| bytes.iter().map(Cell::get).collect());
    bytes.ok_or_else(|| throw_without_message(thread, "java/lang/ArrayIndexOutOfBoundsException"))
}

fn define(
    thread: &mut Thread,
    loader: Option<Handle>,
    name: Option<Handle>,
    source: Option<Handle>,
    definition: Definition,
) -> Result<&'static Class> {
    let name = name.map(|name| internal_name(thread, name));
    let source = source.map(|source| strings::to_string(source.get(thread)));
    let loader = loading::loader_of(thread, loader);
    let definition =
        Definition { name: name.as_deref(), source: source.as_deref().or(definition.source), ..definition };
    loading::define(thread, loader, definition)
}

#[expect(clippy::too_many_arguments, reason = "the library's signature")]
fn define_from_array(
    thread: &mut Thread,
    loader: Option<Handle>,
    name: Option<Handle>,
    array: Handle,
    start: i32,
    length: i32,
    protection_domain: Option<Handle>,
    source: Option<Handle>,
) -> Result<&'static Class> {
    let bytes = &copy_bytes(thread, array, start, length)?;
    define(thread, loader, name, source, Definition { bytes, protection_domain, ..Definition::default() })
}

#[expect(clippy::too_many_arguments, reason = "the library's signature")]
fn define_from_buffer(
    thread: &mut Thread,
    loader: Option<Handle>,
    name: Option<Handle>,
    buffer: Handle,
    start: i32,
    length: i32,
    protection_domain: Option<Handle>,
    source: Option<Handle>,
) -> Result<&'static Class> {
    let address = buffer.get(thread).get::<usize>(field!("java/nio/Buffer", "address")) + start as usize;
    // SAFETY: the library passes a direct buffer, with its position and what remains of it.
    let bytes = &unsafe { std::slice::from_raw_parts(address as *const u8, length as usize) }.to_vec();
    define(thread, loader, name, source, Definition { bytes, protection_domain, ..Definition::default() })
}

#[expect(clippy::too_many_arguments, reason = "the library's signature")]
fn define_unsafely(
    thread: &mut Thread,
    _unsafe: Handle,
    name: Option<Handle>,
    array: Handle,
    start: i32,
    length: i32,
    loader: Option<Handle>,
    protection_domain: Option<Handle>,
) -> Result<&'static Class> {
    define_from_array(thread, loader, name, array, start, length, protection_domain, None)
}

/// `Lookup.defineClass` and `Lookup.defineHiddenClass`.
#[expect(clippy::too_many_arguments, reason = "the library's signature")]
fn define_through_lookup(
    thread: &mut Thread,
    _loader: Option<Handle>,
    lookup: &'static Class,
    name: Option<Handle>,
    array: Handle,
    start: i32,
    length: i32,
    protection_domain: Option<Handle>,
    initializes: bool,
    flags: i32,
    class_data: Option<Handle>,
) -> Result<&'static Class> {
    let bytes = &copy_bytes(thread, array, start, length)?;
    let nest_host = (flags & NESTMATE != 0).then(|| crate::runtime::resolve::nest_host(thread, lookup)).transpose()?;
    let hidden = Hidden { nest_host, strong: flags & STRONG != 0, privileged: flags & VM_ANNOTATIONS != 0 };
    let hidden = (flags & HIDDEN != 0).then_some(hidden);
    let source = nest_host.map(Class::java_name);
    let source = source.as_deref().or(Some("__JVM_LookupDefineClass__"));
    let definition = Definition { name: None, bytes, protection_domain, source, class_data, hidden };
    let class = define(thread, lookup.loader().object(), name, None, definition)?;
    if class.package() != lookup.package() {
        let message = "Lookup class and defined class are in different packages";
        return Err(throw(thread, "java/lang/IllegalArgumentException", message));
    }
    if initializes { initialize(thread, class) } else { linking::link(thread, class) }?;
    Ok(class)
}
