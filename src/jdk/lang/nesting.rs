//! `java.lang.Class`: how classes enclose, nest with and seal one another.

use crate::class;
use crate::classfile::{Indices, InnerClass};
use crate::heap::Handle;
use crate::jdk::reflect::class_array;
use crate::method_area::Class;
use crate::runtime::exceptions::{is_pending, throw};
use crate::runtime::{objects, resolve, strings};
use crate::thread::{Result, Thread};

natives! {
    "java/lang/Class" {
        "getDeclaringClass0" => declaring_class,
        "getSimpleBinaryName0" => simple_name,
        "getDeclaredClasses0" => declared_classes,
        "getEnclosingMethod0" => enclosing_method,
        "getNestHost0" => resolve::nest_host,
        "getNestMembers0" => nest_members,
        "getPermittedSubclasses0" => permitted_subclasses,
    }
    "jdk/internal/reflect/Reflection" {
        "areNestMates" => are_nest_mates,
    }
}

/// Whether an entry in the pool of `class` stands for `other`. That of a hidden class has another name than the class.
fn names(class: &Class, index: u16, other: &Class) -> bool {
    class
        .pool()
        .class_name(index)
        .is_some_and(|name| name == other.name || resolve::resolved_class(class, index) == Some(other))
}

/// The entry for `inner` in the `InnerClasses` of `class`.
fn entry_for(class: &Class, inner: &Class) -> Option<InnerClass<'static>> {
    class.attributes().inner_classes().find(|entry| names(class, entry.inner, inner))
}

/// Both classes must say that one is a member of the other.
fn check_agreement(thread: &mut Thread, outer: &Class, inner: &Class) -> Result<()> {
    if entry_for(outer, inner).is_some_and(|entry| names(outer, entry.outer, outer)) {
        return Ok(());
    }
    let message = format!("{} and {} disagree on InnerClasses attribute", outer.java_name(), inner.java_name());
    Err(throw(thread, "java/lang/IncompatibleClassChangeError", message))
}

fn declaring_class(thread: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    let Some(entry) = entry_for(class, class).filter(|entry| entry.outer != 0) else { return Ok(None) };
    let outer = resolve::class(thread, class, entry.outer)?;
    check_agreement(thread, outer, class)?;
    Ok(Some(outer))
}

fn simple_name(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    entry_for(class, class).and_then(|entry| entry.simple_name).map(|name| strings::interned(thread, name)).transpose()
}

fn declared_classes(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    let entries = class.attributes().inner_classes();
    let members = entries.filter(|entry| names(class, entry.outer, class));
    let members = members.map(|entry| resolve::class(thread, class, entry.inner)).collect::<Result<Vec<_>>>()?;
    class_array(thread, &members)
}

/// The enclosing class, and the method's name and descriptor if there is a method.
fn enclosing_method(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    let Some(enclosing) = class.attributes().enclosing_method() else { return Ok(None) };
    let mut parts = [Some(resolve::class(thread, class, enclosing.class)?.mirror()), None, None];
    if let Some(method) = enclosing.method {
        parts[1] = Some(strings::from_modified_utf8(thread, method.name)?);
        parts[2] = Some(strings::from_modified_utf8(thread, method.descriptor)?);
    }
    let object = class!(thread, "java/lang/Object")?;
    objects::array_of(thread, object, parts, |_, part| Ok(part)).map(Some)
}

/// Those of the listed classes that can be loaded.
fn loadable(thread: &mut Thread, class: &'static Class, listed: Indices) -> Result<Vec<&'static Class>> {
    let mut classes = Vec::new();
    for index in listed {
        match resolve::class(thread, class, index) {
            Ok(found) => classes.push(found),
            Err(thrown) if is_pending(thread, "java/lang/VirtualMachineError") => return Err(thrown),
            Err(thrown) => _ = thread.catch(thrown),
        }
    }
    Ok(classes)
}

fn nest_members(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    let host = resolve::nest_host(thread, class)?;
    let mut members = vec![host];
    for member in loadable(thread, host, host.attributes().nest_members())? {
        if resolve::nest_host(thread, member)? == host {
            members.push(member);
        }
    }
    class_array(thread, &members)
}

fn are_nest_mates(thread: &mut Thread, one: &'static Class, other: &'static Class) -> Result<bool> {
    Ok(resolve::nest_host(thread, one)? == resolve::nest_host(thread, other)?)
}

fn permitted_subclasses(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    let Some(listed) = class.attributes().permitted_subclasses() else { return Ok(None) };
    let permitted = loadable(thread, class, listed)?;
    class_array(thread, &permitted).map(Some)
}
