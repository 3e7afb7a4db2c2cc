//! The class library's well-known classes, fields and methods. Each use of a macro looks its name up once.
//!
//! ```text
//! let name = object.reference(field!("java/lang/Thread", "name"));
//! call_static!(thread, "java/lang/System", "initPhase2", "(ZZ)I", false, false)?.primitive::<i32>()
//! ```

use smallvec::SmallVec;

use super::call::{Value, call};
use super::exceptions::throw;
use super::initialization::initialize;
use super::{linking, loading, objects, resolve};
use crate::heap::Handle;
use crate::method_area::{Class, Field, Link, Method};
use crate::thread::{Result, Thread};

/// `Result<&Class>`: a class of the boot loader, loaded but not initialised.
#[macro_export]
macro_rules! class {
    ($thread:expr, $name:expr) => {{
        bromo_arch::kept! { static CACHE: $crate::method_area::Link<$crate::method_area::Class> = $crate::method_area::Link::null(); }
        $crate::runtime::known::cached(&CACHE, || $crate::runtime::known::class($thread, $name))
    }};
}

/// The offset of a field that a loaded class of the boot loader declares: in an instance, or if static in the mirror.
#[macro_export]
macro_rules! field {
    ($class:expr, $name:expr) => {{
        bromo_arch::kept! { static CACHE: $crate::method_area::Link<$crate::method_area::Field> = $crate::method_area::Link::null(); }
        CACHE.get().unwrap_or_else(|| CACHE.publish($crate::runtime::known::field($class, $name))).offset as usize
    }};
}

/// As [`field!`], but an `Option`, for a field that only some releases have.
#[macro_export]
macro_rules! optional_field {
    ($class:expr, $name:expr) => {{
        bromo_arch::kept! { static CACHE: std::sync::OnceLock<Option<usize>> = std::sync::OnceLock::new(); }
        *CACHE.get_or_init(|| $crate::runtime::known::optional_field($class, $name).map(|field| field.offset as usize))
    }};
}

/// `Result<&Method>`: a method of a class of the boot loader, which is linked but not initialised.
#[macro_export]
macro_rules! method {
    ($thread:expr, $class:expr, $name:expr, $descriptor:expr) => {{
        bromo_arch::kept! { static CACHE: $crate::method_area::Link<$crate::method_area::Method> = $crate::method_area::Link::null(); }
        $crate::runtime::known::cached(&CACHE, || $crate::runtime::known::method($thread, $class, $name, $descriptor))
    }};
}

/// `Result<Value>`: initialises the class and calls its static method. Each argument is `Into<Value>`.
#[macro_export]
macro_rules! call_static {
    ($thread:expr, $class:expr, $name:expr, $descriptor:expr $(, $argument:expr)* $(,)?) => {{
        let arguments = [$($crate::runtime::call::Value::from($argument)),*];
        $crate::method!($thread, $class, $name, $descriptor)
            .and_then(|method| $crate::runtime::known::call_static($thread, method, &arguments))
    }};
}

/// `Result<Value>`: calls an instance method, as `invokevirtual` would. The receiver's `Handle` is the first argument.
#[macro_export]
macro_rules! call_virtual {
    ($thread:expr, $class:expr, $name:expr, $descriptor:expr, $receiver:expr $(, $argument:expr)* $(,)?) => {{
        let (receiver, arguments) = ($receiver, [$($crate::runtime::call::Value::from($argument)),*]);
        $crate::method!($thread, $class, $name, $descriptor)
            .and_then(|method| $crate::runtime::known::call_virtual($thread, method, receiver, &arguments))
    }};
}

/// `Result<Handle>`: `new`, with the constructor of this descriptor.
#[macro_export]
macro_rules! construct {
    ($thread:expr, $class:expr, $descriptor:expr $(, $argument:expr)* $(,)?) => {{
        let arguments = [$($crate::runtime::call::Value::from($argument)),*];
        $crate::method!($thread, $class, "<init>", $descriptor)
            .and_then(|method| $crate::runtime::known::construct($thread, method, &arguments))
    }};
}

#[inline]
pub fn cached<T>(cache: &Link<T>, find: impl FnOnce() -> Result<&'static T>) -> Result<&'static T> {
    cache.get().map_or_else(|| Ok(cache.publish(find()?)), Ok)
}

pub fn class(thread: &mut Thread, name: &str) -> Result<&'static Class> {
    loading::load(thread, loading::boot_loader(), name.as_bytes())
}

pub fn optional_field(class: &str, name: &str) -> Option<&'static Field> {
    let loaded = loading::find_loaded(loading::boot_loader(), class.as_bytes());
    loaded.unwrap_or_else(|| panic!("{class} is loaded before its fields are used")).field_named(name)
}

#[cold]
pub fn field(class: &str, name: &str) -> &'static Field {
    optional_field(class, name).unwrap_or_else(|| panic!("this JDK's {class} has no field {name}"))
}

pub fn method(thread: &mut Thread, class_name: &str, name: &str, descriptor: &str) -> Result<&'static Method> {
    let class = class(thread, class_name)?;
    linking::link(thread, class)?;
    resolve::find_method(class, name.as_bytes(), descriptor.as_bytes())
        .ok_or_else(|| throw(thread, "java/lang/NoSuchMethodError", format!("{class_name}.{name}{descriptor}")))
}

pub fn call_static(thread: &mut Thread, method: &'static Method, arguments: &[Value]) -> Result<Value> {
    initialize(thread, method.class())?;
    call(thread, method, arguments)
}

fn call_on(thread: &mut Thread, method: &'static Method, receiver: Handle, arguments: &[Value]) -> Result<Value> {
    let arguments: SmallVec<[Value; 8]> = std::iter::once(receiver.into()).chain(arguments.iter().copied()).collect();
    call(thread, method, &arguments)
}

pub fn call_virtual(
    thread: &mut Thread,
    method: &'static Method,
    receiver: Handle,
    arguments: &[Value],
) -> Result<Value> {
    let class = receiver.get(thread).class();
    let selected = resolve::select(thread, class, method)?;
    call_on(thread, selected, receiver, arguments)
}

pub fn construct(thread: &mut Thread, constructor: &'static Method, arguments: &[Value]) -> Result<Handle> {
    let object = objects::new_instance(thread, constructor.class())?;
    call_on(thread, constructor, object, arguments)?;
    Ok(object)
}
