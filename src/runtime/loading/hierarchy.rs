//! A new class's supertypes: loading them, the rules that they impose (JVMS 5.3.5), and the tables for subtype checks.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use smallvec::SmallVec;

use super::accessor::{Accessor, ClassDenial};
use super::vtable::{can_override, find_virtual};
use crate::classfile::descriptor::external_class_name;
use crate::classfile::modified_utf8::to_string;
use crate::classfile::{AccessFlags, ClassFile, Member};
use crate::method_area::{Class, Link, Loader, PRIMARY_SUPERS, Package};
use crate::runtime::exceptions::{throw, throw_stack_overflow};
use crate::thread::{Result, Thread};

const INCOMPATIBLE: &str = "java/lang/IncompatibleClassChangeError";

type Name = SmallVec<[u8; 96]>;

thread_local! {
    /// The classes whose supertypes this thread is loading. It has no destructor, since native code may call Java from one.
    static UNFINISHED: RefCell<ManuallyDrop<Vec<(&'static Loader, Name)>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

pub struct Supertypes {
    pub superclass: Option<&'static Class>,
    pub interfaces: SmallVec<[&'static Class; 4]>,
}

impl Supertypes {
    pub fn load(thread: &mut Thread, loader: &'static Loader, file: &ClassFile) -> Result<Supertypes> {
        let mut load = |name| match loader.classes.get(name) {
            Some(class) => Ok(class),
            None => load_supertype(thread, loader, file.name(), name),
        };
        let interfaces = file.interface_names().map(&mut load).collect::<Result<_>>()?;
        Ok(Supertypes { superclass: file.super_name().map(load).transpose()?, interfaces })
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static Class> {
        self.superclass.into_iter().chain(self.interfaces.iter().copied())
    }

    /// Whether `class`, which is being defined from `file`, may have these supertypes.
    pub fn check(&self, thread: &mut Thread, class: Accessor, file: &ClassFile) -> Result<()> {
        let name = || external_class_name(file.name());
        for (index, supertype) in self.iter().enumerate() {
            let is_superclass = index == 0 && self.superclass.is_some();
            let other = || supertype.java_name();
            let fault = if is_superclass && supertype.is_interface() {
                format!("class {} has interface {} as super class", name(), other())
            } else if !is_superclass && !supertype.is_interface() {
                let origin = supertype.describe_origin(thread);
                format!("class {} can not implement {}, because it is not an interface ({origin})", name(), other())
            } else if supertype.access.contains(AccessFlags::FINAL) {
                format!("class {} cannot inherit from final class {}", name(), other())
            } else if !permits(supertype, class.package, file) {
                let relation = match (is_superclass, file.access.contains(AccessFlags::INTERFACE)) {
                    (true, _) => "inherit from sealed class",
                    (false, true) => "extend sealed interface",
                    (false, false) => "implement sealed interface",
                };
                format!("class {} cannot {relation} {}", name(), other())
            } else if let Some(denial) = class.denial(supertype) {
                let message = inaccessible(thread, class, supertype, denial);
                return Err(throw(thread, "java/lang/IllegalAccessError", message));
            } else {
                continue;
            };
            return Err(throw(thread, INCOMPATIBLE, fault));
        }
        Ok(())
    }

    pub fn check_overrides(
        &self,
        thread: &mut Thread,
        class: Accessor,
        methods: &[Member],
        keys: &[u32],
    ) -> Result<()> {
        let inherited = self.superclass.into_iter().flat_map(Class::ancestry).flat_map(|class| class.methods.get());
        let mut finals = inherited.filter(|method| method.access.contains(AccessFlags::FINAL));
        let overridden =
            finals.find(|method| can_override(class.package, method) && find_virtual(methods, keys, method).is_some());
        let Some(method) = overridden else { return Ok(()) };
        let (holder, name, descriptor) = (method.class().java_name(), method.name(), method.descriptor());
        let method = format!("{holder}.{}{}", to_string(name), to_string(descriptor));
        Err(throw(thread, INCOMPATIBLE, format!("class {} overrides final method {method}", class.java_name())))
    }

    /// Gives a new class its depth and its primary supertypes, and returns the secondary ones.
    pub fn inherit(&self, class: &mut Class) -> SmallVec<[&'static Class; 16]> {
        class.superclass = Link::new(self.superclass);
        class.interfaces = class.arena.list(self.interfaces.iter().copied());
        let mut secondaries = SmallVec::new();
        if let Some(superclass) = self.superclass {
            class.primary_supers = superclass.primary_supers.each_ref().map(|primary| Link::new(primary.get()));
            class.depth = (superclass.depth + 1).min(PRIMARY_SUPERS as u32);
            secondaries.extend_from_slice(&superclass.secondary_supers);
        }
        if class.is_interface() {
            class.depth = PRIMARY_SUPERS as u32;
        }
        for &interface in self.interfaces.iter().flat_map(|interface| interface.secondary_supers.get()) {
            if !secondaries.contains(&interface) {
                secondaries.push(interface);
            }
        }
        secondaries
    }
}

fn load_supertype(thread: &mut Thread, loader: &'static Loader, of: &[u8], name: &[u8]) -> Result<&'static Class> {
    if thread.is_stack_exhausted() {
        return Err(throw_stack_overflow(thread));
    }
    let entry = (loader, SmallVec::from_slice(of));
    if UNFINISHED.with_borrow(|unfinished| unfinished.contains(&entry)) {
        return Err(throw(thread, "java/lang/ClassCircularityError", to_string(of)));
    }
    UNFINISHED.with_borrow_mut(|unfinished| unfinished.push(entry));
    let supertype = super::load(thread, loader, name);
    UNFINISHED.with_borrow_mut(|unfinished| {
        unfinished.pop();
        if unfinished.is_empty() {
            unfinished.shrink_to_fit();
        }
    });
    supertype
}

fn permits(supertype: &Class, package: &Package, file: &ClassFile) -> bool {
    let Some(mut permitted) = supertype.attributes().permitted_subclasses() else { return true };
    supertype.module() == package.module()
        && (file.access.contains(AccessFlags::PUBLIC) || supertype.package() == package)
        && permitted.any(|index| supertype.pool().class_name(index) == Some(file.name()))
}

fn inaccessible(thread: &Thread, class: Accessor, supertype: &'static Class, denial: ClassDenial) -> String {
    let role = if supertype.is_interface() { "superinterface" } else { "superclass" };
    match class.explain(thread, supertype, denial) {
        Some(reason) => {
            format!("{role} {}check failed: {reason}", if supertype.is_interface() { "" } else { "access " })
        }
        None => {
            let is_abstract = supertype.access.contains(AccessFlags::ABSTRACT) && !supertype.is_interface();
            format!(
                "class {} cannot access its {}{role} {} ({})",
                class.java_name(),
                if is_abstract { "abstract " } else { "" },
                supertype.java_name(),
                class.describe_with(thread, supertype),
            )
        }
    }
}
