//! Linking (JVMS 5.4). Layout and dispatch tables are made with the class, so what is left is to verify it and to impose
//! the loading constraints of its overriding methods. Threads may do both at once, and a failure is simply met again.

use super::exceptions::{throw, throw_stack_overflow};
use super::initialization::advance_to_linked;
use super::loading::{can_override, constraints, in_library};
use super::{resolve, verification};
use crate::classfile::AccessFlags;
use crate::flags::flags;
use crate::method_area::{Class, ClassState, LoaderKind, Method};
use crate::thread::{Result, Thread};

#[inline]
pub fn link(thread: &mut Thread, class: &'static Class) -> Result<()> {
    if class.state() == ClassState::Loaded { link_now(thread, class) } else { Ok(()) }
}

fn link_now(thread: &mut Thread, class: &'static Class) -> Result<()> {
    if thread.is_stack_exhausted() {
        return Err(throw_stack_overflow(thread));
    }
    for supertype in class.superclass.get().iter().chain(class.interfaces.get()) {
        link(thread, supertype)?;
    }
    if needs_verification(class) {
        thread.scope(|thread| verification::verify(thread, class))?;
    }
    if !class.loader().kind.is_built_in() && !class.is_interface() {
        constrain_overriding(thread, class)?;
    }
    advance_to_linked(class);
    Ok(())
}

fn needs_verification(class: &Class) -> bool {
    match class.loader().kind {
        LoaderKind::Boot => flags().bytecode_verification_local && !class.is_hidden(),
        // Its accessors break the rules on purpose.
        LoaderKind::Reflection => false,
        _ if in_library(class.file).is_some() => flags().bytecode_verification_local,
        _ => flags().bytecode_verification_remote,
    }
}

/// JVMS 5.4.2: a method and each that it overrides or implements must mean the same classes by their descriptor.
fn constrain_overriding(thread: &mut Thread, class: &'static Class) -> Result<()> {
    let inherited = class.superclass.get().map_or(&[][..], Class::vtable);
    for (old, new) in inherited.iter().zip(class.vtable()).filter_map(|(old, new)| old.get().zip(new.get())) {
        constrain(thread, class, new, old)?;
    }
    let declared = class.all_interfaces().flat_map(|interface| interface.methods.get());
    for declared in declared.filter(|method| can_override(class.package(), method)) {
        if let Ok(selected) = resolve::find_selected(class, declared)
            && !selected.access.contains(AccessFlags::ABSTRACT)
        {
            constrain(thread, class, selected, declared)?;
        }
    }
    Ok(())
}

fn constrain(thread: &mut Thread, class: &Class, selected: &Method, overridden: &Method) -> Result<()> {
    let (new, old) = (selected.class(), overridden.class());
    if !constraints::may_differ(new.loader(), old.loader()) {
        return Ok(());
    }
    constraints::impose(new.loader(), old.loader(), selected.descriptor()).map_err(|name| {
        let is_inherited = class.superclass.get().is_some_and(|superclass| superclass.is_subtype_of(old));
        let (class, new_name, old_name) = (class.java_name(), new.java_name(), old.java_name());
        let [new_loader, old_loader] = [new, old].map(|class| class.loader().describe(thread));
        let mut origins = [new, old].map(|class| class.describe_origin_and_parent(thread));
        let conflict = if !is_inherited {
            origins.reverse();
            format!(
                "in interface itable initialization for class {class}: when selecting method {} the class loader \
                 {old_loader} for super interface {old_name}, and the class loader {new_loader} of the selected method's \
                 {}, {new_name}",
                overridden.describe(),
                new.kind_name(),
            )
        } else {
            format!(
                "for class {class}: when selecting overriding method {} the class loader {new_loader} of the selected \
                 method's type {new_name}, and the class loader {old_loader} for its super type {old_name}",
                selected.describe(),
            )
        };
        let message = format!(
            "loader constraint violation {conflict} have different Class objects for the type {name} used in the signature \
             ({})",
            origins.join("; ")
        );
        throw(thread, "java/lang/LinkageError", message)
    })
}
