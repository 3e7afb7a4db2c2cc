//! JNI's functions on classes, and on the identifiers of their members.

use std::ffi::CStr;

use crate::call_static;
use crate::classfile::{AccessFlags, modified_utf8};
use crate::heap::Handle;
use crate::jdk::reflect;
use crate::jdk::release::release;
use crate::memory::Address;
use crate::method_area::{Class, ClassFlags, Field, Loader, Method};
use crate::runtime::exceptions::throw;
use crate::runtime::initialization::initialize;
use crate::runtime::loading::{self, Definition};
use crate::runtime::resolve;
use crate::thread::{Result, Thread};

const NATIVE_LIBRARIES: &str = "jdk/internal/loader/NativeLibraries";

pub fn version(_: &Thread) -> i32 {
    release().jni_version
}

pub fn define(
    thread: &mut Thread,
    name: Option<&CStr>,
    loader: Option<Handle>,
    bytes: Address,
    length: i32,
) -> Result<&'static Class> {
    let bytes = match length {
        // SAFETY: C passes a buffer of this length.
        1.. => unsafe { std::slice::from_raw_parts(bytes.pointer(), length as usize) },
        _ => &[],
    };
    let loader = loading::loader_of(thread, loader);
    loading::define(thread, loader, Definition { name: name.map(CStr::to_bytes), bytes, ..Default::default() })
}

/// The loader of the native method that is running; in `JNI_OnLoad`, that of the library; without a frame, the system's.
fn context_loader(thread: &mut Thread) -> Result<&'static Loader> {
    let Some(class) = thread.frames().next().map(|frame| frame.method.class()) else {
        let system =
            call_static!(thread, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")?;
        return Ok(loading::loader_of(thread, system.reference()));
    };
    if class.flags.contains(ClassFlags::BOOT) && class.name == NATIVE_LIBRARIES.as_bytes() {
        let from = call_static!(thread, NATIVE_LIBRARIES, "getFromClass", "()Ljava/lang/Class;")?.reference();
        return Ok(from.map_or(class, |from| from.get(thread).mirrored_class()).loader());
    }
    Ok(class.loader())
}

pub fn find(thread: &mut Thread, name: Option<&CStr>) -> Result<&'static Class> {
    let name = name.ok_or_else(|| throw(thread, "java/lang/NoClassDefFoundError", "No class name given"))?;
    let name = match name.to_bytes() {
        [b'L', name @ .., b';'] | name => name,
    };
    let loader = context_loader(thread)?;
    let class = loading::load(thread, loader, name)?;
    initialize(thread, class).map(|()| class)
}

pub fn superclass(_: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    Ok(class.superclass.get().filter(|_| !class.is_interface()))
}

pub fn is_assignable_from(_: &mut Thread, class: &'static Class, target: &'static Class) -> Result<bool> {
    Ok(class == target || class.is_subtype_of(target))
}

pub fn module(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    Ok(class
        .mirror()
        .get(thread)
        .reference(crate::field!("java/lang/Class", "module"))
        .map(|module| thread.handle(module)))
}

pub fn method_id<const STATIC: bool>(
    thread: &mut Thread,
    class: &'static Class,
    name: Option<&CStr>,
    descriptor: &CStr,
) -> Result<Address> {
    let (name, descriptor) = (name.unwrap_or(c"<init>").to_bytes(), descriptor.to_bytes());
    initialize(thread, class)?;
    let found = match name {
        [b'<', ..] => class.declared_method(name, descriptor),
        _ => resolve::find_method(class, name, descriptor),
    };
    found.filter(|method| method.is_static() == STATIC).map(|method| Address::of(method)).ok_or_else(|| {
        let [name, descriptor] = [name, descriptor].map(modified_utf8::to_string);
        let message = match found {
            None => name.into_owned(),
            Some(_) => format!("{}{}.{name}{descriptor}", if STATIC { "static " } else { "" }, signature_of(class)),
        };
        throw(thread, "java/lang/NoSuchMethodError", message)
    })
}

fn signature_of(class: &Class) -> String {
    let name = modified_utf8::to_string(class.name);
    if class.is_array() { name.into_owned() } else { format!("L{name};") }
}

pub fn field_id<const STATIC: bool>(
    thread: &mut Thread,
    class: &'static Class,
    name: &CStr,
    descriptor: &CStr,
) -> Result<Address> {
    initialize(thread, class)?;
    // A field of the other kind does not hide the one that is wanted.
    let wanted = |class| {
        resolve::find_field(class, name.to_bytes(), descriptor.to_bytes())
            .filter(|field| field.access.contains(AccessFlags::STATIC) == STATIC)
    };
    let found = std::iter::successors(Some(class), |class| class.superclass.get()).find_map(wanted);
    found
        .map(|field| Address::of(field))
        .ok_or_else(|| throw(thread, "java/lang/NoSuchFieldError", modified_utf8::to_string(name.to_bytes())))
}

pub fn from_reflected_method(thread: &mut Thread, executable: Handle) -> Result<Address> {
    let method = reflect::method_of(executable.get(thread));
    initialize(thread, method.class()).map(|()| Address::of(method))
}

pub fn from_reflected_field(thread: &mut Thread, field: Handle) -> Result<Address> {
    let field = reflect::field_of(field.get(thread));
    initialize(thread, field.class()).map(|()| Address::of(field))
}

pub fn to_reflected_method(thread: &mut Thread, _: Option<Handle>, method: &'static Method) -> Result<Handle> {
    reflect::method_object(thread, method)
}

pub fn to_reflected_field(thread: &mut Thread, _: Option<Handle>, field: &'static Field) -> Result<Handle> {
    reflect::field_object(thread, field)
}
