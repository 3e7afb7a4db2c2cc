//! Loading constraints (JVMS 5.3.4): for a name, sets of loaders that must all load the same class.
//!
//! Few constraints need recording. A name in `java/` has one class in the whole process, the built-in loaders always agree
//! with each other, and two loaders that have both loaded a name are simply compared. The lock is never held across a
//! safepoint.

use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::keep_alive;
use crate::classfile::descriptor::external_class_name;
use crate::classfile::{FieldType, MethodDescriptor};
use crate::method_area::{Arena, Class, Loader};
use crate::runtime::exceptions::throw;
use crate::thread::{Result, Thread, Throw};

type Name = Box<[u8]>;
type Group = Vec<&'static Loader>;

static GROUPS: LazyLock<Mutex<FxHashMap<Name, Vec<Group>>>> = LazyLock::new(Mutex::default);

fn loaded_by(group: &[&'static Loader], name: &[u8]) -> Option<&'static Class> {
    group.iter().find_map(|loader| loader.classes.get(name))
}

/// Makes `loader` an initiating loader of `class`, and returns the class that it has under that name.
pub fn record(thread: &mut Thread, loader: &'static Loader, class: &'static Class) -> Result<&'static Class> {
    if loader.classes.get(class.name) == Some(class) {
        return Ok(class);
    }
    keep_alive(thread, loader.arena, class.arena);
    insert(thread, loader, class.name, Some(class), |_| class)
}

/// Enters the class that `build` makes, unless the loader has one of that name already, which is then returned.
pub fn define(
    thread: &mut Thread,
    loader: &'static Loader,
    name: &[u8],
    build: impl FnOnce(&Thread) -> &'static Class,
) -> Result<&'static Class> {
    insert(thread, loader, name, None, build)
}

fn insert(
    thread: &mut Thread,
    loader: &'static Loader,
    name: &[u8],
    existing: Option<&'static Class>,
    build: impl FnOnce(&Thread) -> &'static Class,
) -> Result<&'static Class> {
    let groups = GROUPS.lock();
    let group = groups.get(name).and_then(|groups| groups.iter().find(|group| group.contains(&loader)));
    match group.and_then(|group| loaded_by(group, name)) {
        Some(required) if existing != Some(required) && loader.classes.get(name).is_none() => {
            drop(groups);
            Err(violation(thread, loader, required))
        }
        _ => Ok(loader.classes.get_or_insert(loader.arena, name, || build(thread))),
    }
}

fn violation(thread: &mut Thread, loader: &Loader, required: &'static Class) -> Throw {
    let kind = required.kind_name();
    let message = format!(
        "loader constraint violation: loader {} wants to load {kind} {}. A different {kind} with the same name was \
         previously loaded by {}. ({})",
        loader.describe(thread),
        required.java_name(),
        required.loader().describe(thread),
        required.describe_origin_and_parent(thread),
    );
    throw(thread, "java/lang/LinkageError", message)
}

/// Whether two loaders could disagree about any name.
#[inline]
pub fn may_differ(first: &Loader, second: &Loader) -> bool {
    first != second && !(first.kind.is_built_in() && second.kind.is_built_in())
}

/// Makes both loaders agree on each class in a field or method descriptor, or gives the name of one that they differ on.
pub fn impose(first: &'static Loader, second: &'static Loader, descriptor: &[u8]) -> std::result::Result<(), String> {
    if !may_differ(first, second) {
        return Ok(());
    }
    let method = descriptor.starts_with(b"(").then_some(MethodDescriptor(descriptor));
    let parameters = method.into_iter().flat_map(MethodDescriptor::parameters);
    let types = parameters.chain(method.map(MethodDescriptor::result).or_else(|| FieldType::parse(descriptor)));
    let names = types.filter_map(|ty| FieldType::parse(ty.element().1)?.class_name());
    match names.filter(|name| !name.starts_with(b"java/")).find(|name| !unite(first, second, name)) {
        Some(name) => Err(external_class_name(name)),
        None => Ok(()),
    }
}

fn unite(first: &'static Loader, second: &'static Loader, name: &[u8]) -> bool {
    if let (Some(first), Some(second)) = (first.classes.get(name), second.classes.get(name)) {
        return first == second;
    }
    let mut all = GROUPS.lock();
    let groups = all.entry(name.into()).or_default();
    let mut take = |loader| match groups.iter().position(|group| group.contains(&loader)) {
        Some(index) => groups.swap_remove(index),
        None => vec![loader],
    };
    let mut united = take(first);
    let other = if united.contains(&second) { Vec::new() } else { take(second) };
    let agree = loaded_by(&united, name).zip(loaded_by(&other, name)).is_none_or(|(first, second)| first == second);
    if agree {
        united.extend(other);
    } else {
        groups.push(other);
    }
    groups.push(united);
    agree
}

pub fn purge(is_dead: &dyn Fn(&Arena) -> bool) {
    GROUPS.lock().retain(|_, groups| {
        groups.retain_mut(|group| {
            group.retain(|loader| !is_dead(loader.arena));
            group.len() > 1
        });
        !groups.is_empty()
    });
}
