//! Selection (JVMS 5.4.6): which method a call runs, given the method that it resolved to.

use super::lookup::Signature;
use super::{ILLEGAL_ACCESS, INCOMPATIBLE};
use crate::classfile::AccessFlags;
use crate::classfile::modified_utf8::to_string;
use crate::method_area::{Class, Dispatch, Method};
use crate::runtime::describe::{method_in, signature};
use crate::runtime::exceptions::throw;
use crate::thread::{Result, Thread, Throw};

/// Two default methods, neither more specific than the other.
pub struct Conflict([&'static Method; 2]);

/// The method that a virtual or interface call of `resolved` runs on an instance of `receiver`.
#[inline]
pub fn select(thread: &mut Thread, receiver: &'static Class, resolved: &'static Method) -> Result<&'static Method> {
    if !receiver.is_subtype_of(resolved.class()) {
        let (class, interface) = (receiver.java_name(), resolved.class().java_name());
        return Err(throw(
            thread,
            INCOMPATIBLE,
            format!("Class {class} does not implement the requested interface {interface}"),
        ));
    }
    let selected = match resolved.dispatch() {
        Dispatch::Direct | Dispatch::Virtual(Method::NOT_VIRTUAL) => resolved,
        Dispatch::Virtual(slot) => receiver.vtable()[slot as usize].get().expect("a table has no empty slot"),
        Dispatch::Interface => {
            return receiver
                .cached_interface_target(resolved)
                .map_or_else(|| select_and_cache(thread, receiver, resolved), Ok);
        }
    };
    check_concrete(thread, receiver, resolved, selected)
}

fn select_and_cache(
    thread: &mut Thread,
    receiver: &'static Class,
    resolved: &'static Method,
) -> Result<&'static Method> {
    let selected = find_selected(receiver, resolved).map_err(|conflict| conflict.throw(thread))?;
    if !selected.access.contains(AccessFlags::PUBLIC) {
        return Err(throw(thread, ILLEGAL_ACCESS, method_in(receiver, selected.name(), selected.descriptor())));
    }
    check_concrete(thread, receiver, resolved, selected)?;
    receiver.cache_interface_target(resolved, selected);
    Ok(selected)
}

/// What a public interface method selects, which may be abstract.
pub fn find_selected(
    receiver: &'static Class,
    resolved: &'static Method,
) -> std::result::Result<&'static Method, Conflict> {
    let can_override = |method: &Method| !method.access.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC);
    search(receiver, resolved, can_override)
}

/// What `invokespecial` of `resolved` selects, starting from `class`.
pub fn select_special(
    thread: &mut Thread,
    class: &'static Class,
    resolved: &'static Method,
) -> Result<&'static Method> {
    if resolved.class() == class {
        return Ok(resolved);
    }
    let is_candidate =
        |method: &Method| !method.is_static() && (!class.is_interface() || method.access.contains(AccessFlags::PUBLIC));
    search(class, resolved, is_candidate).map_err(|conflict| conflict.throw(thread))
}

/// Looks in the class and its superclasses, and then among the maximally specific superinterface methods.
fn search(
    class: &'static Class,
    resolved: &'static Method,
    is_candidate: impl Fn(&Method) -> bool,
) -> std::result::Result<&'static Method, Conflict> {
    let signature = Signature::of(resolved);
    if let Some(method) =
        class.ancestry().filter_map(|class| signature.declared_in(class)).find(|method| is_candidate(method))
    {
        return Ok(method);
    }
    let candidates = signature.most_specific(class);
    let mut defaults = candidates.iter().copied().filter(|method| !method.access.contains(AccessFlags::ABSTRACT));
    match (defaults.next(), defaults.next()) {
        (Some(first), Some(second)) => Err(Conflict([first, second])),
        (only, _) => Ok(only.or(candidates.first().copied()).unwrap_or(resolved)),
    }
}

impl Conflict {
    fn throw(self, thread: &mut Thread) -> Throw {
        let [first, second] =
            self.0.map(|method| format!("{}.{}", to_string(method.class().name), to_string(method.name())));
        throw(thread, INCOMPATIBLE, format!("Conflicting default methods: {first} {second}"))
    }
}

#[inline]
fn check_concrete(
    thread: &mut Thread,
    receiver: &Class,
    resolved: &Method,
    selected: &'static Method,
) -> Result<&'static Method> {
    match selected.access.contains(AccessFlags::ABSTRACT) {
        true => Err(throw_abstract_method(thread, receiver, resolved, selected)),
        false => Ok(selected),
    }
}

/// For a call of `resolved` on an instance of `receiver` that selected an abstract method.
#[cold]
pub fn throw_abstract_method(thread: &mut Thread, receiver: &Class, resolved: &Method, selected: &Method) -> Throw {
    let mut message = format!(
        "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
        receiver.java_name(),
        if resolved.access.contains(AccessFlags::ABSTRACT) { "abstract " } else { "" },
        signature("", resolved.name(), resolved.descriptor()),
        resolved.class().kind_name(),
        resolved.class().java_name(),
    );
    if selected != resolved {
        message += &format!(" Selected method is 'abstract {}.", &selected.describe()[1..]);
    }
    throw(thread, "java/lang/AbstractMethodError", message)
}
