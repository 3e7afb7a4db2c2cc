//! Which classes check their assertions. A directive for the class beats one for its package, a deeper package beats
//! an outer one, and of two for the same scope the later counts.

use crate::classfile::BasicType;
use crate::heap::Handle;
use crate::jdk::settings;
use crate::method_area::{Class, ClassFlags};
use crate::runtime::{loading, objects, strings};
use crate::thread::{Result, Thread};
use crate::{class, field};

#[derive(Debug, PartialEq, Eq)]
pub struct AssertionDirective {
    pub scope: AssertionScope,
    pub enabled: bool,
}

/// Names are dotted, as in `java.lang.AssertionStatusDirectives`.
#[derive(Debug, PartialEq, Eq)]
pub enum AssertionScope {
    /// The default for the boot loader's classes.
    SystemClasses,
    /// The default for all other classes.
    UserClasses,
    /// A package with those below it. The unnamed package is the empty string.
    Package(String),
    Class(String),
}

natives! {
    "java/lang/Class" {
        "desiredAssertionStatus0" => desired_status,
    }
    "java/lang/ClassLoader" {
        "retrieveDirectives" => retrieve_directives,
    }
}

fn status_in(directives: &[AssertionDirective], scope: AssertionScope) -> Option<bool> {
    directives.iter().rfind(|directive| directive.scope == scope).map(|directive| directive.enabled)
}

fn is_enabled(directives: &[AssertionDirective], class: &str, default: AssertionScope) -> bool {
    let packages = class.rmatch_indices('.').map(|(dot, _)| &class[..dot]).chain((!class.contains('.')).then_some(""));
    std::iter::once(AssertionScope::Class(class.to_owned()))
        .chain(packages.map(|package| AssertionScope::Package(package.to_owned())))
        .chain([default])
        .find_map(|scope| status_in(directives, scope))
        .unwrap_or(false)
}

fn desired_status(_: &mut Thread, class: &'static Class) -> Result<bool> {
    let directives = &settings().assertions;
    let is_system = class.flags.contains(ClassFlags::BOOT);
    let default = if is_system { AssertionScope::SystemClasses } else { AssertionScope::UserClasses };
    Ok(!directives.is_empty() && is_enabled(directives, &class.java_name(), default))
}

fn retrieve_directives(thread: &mut Thread) -> Result<Handle> {
    const DIRECTIVES: &str = "java/lang/AssertionStatusDirectives";
    let directives = &settings().assertions;
    let (mut classes, mut packages) = (Vec::new(), Vec::new());
    for directive in directives {
        match &directive.scope {
            AssertionScope::Class(name) => classes.push((name, directive.enabled)),
            AssertionScope::Package(name) => packages.push((name, directive.enabled)),
            _ => {}
        }
    }
    let (class, string) = (class!(thread, DIRECTIVES)?, class!(thread, "java/lang/String")?);
    let result = objects::new_instance(thread, class)?;
    for (list, names_field, switches_field) in [
        (classes, field!(DIRECTIVES, "classes"), field!(DIRECTIVES, "classEnabled")),
        (packages, field!(DIRECTIVES, "packages"), field!(DIRECTIVES, "packageEnabled")),
    ] {
        let names =
            objects::array_of(thread, string, &list, |thread, (name, _)| strings::from_str(thread, name).map(Some))?;
        let booleans = loading::primitive_array_class(BasicType::Boolean);
        let switches = objects::new_array(thread, booleans, list.len() as i32)?.get(thread);
        switches.elements().iter().zip(&list).for_each(|(switch, &(_, enabled))| switch.set(u8::from(enabled)));
        result.get(thread).set_reference(names_field, Some(names.get(thread)));
        result.get(thread).set_reference(switches_field, Some(switches));
    }
    let default = status_in(directives, AssertionScope::UserClasses).unwrap_or(false);
    result.get(thread).set(field!(DIRECTIVES, "deflt"), u8::from(default));
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::AssertionScope::*;
    use super::{AssertionDirective, is_enabled};

    #[test]
    fn the_most_specific_and_then_the_latest_directive_counts() {
        let directives = [
            (Class("a.b.On".into()), true),
            (Package("a.b".into()), true),
            (Package("a.b".into()), false),
            (Package("a".into()), true),
            (Package("".into()), false),
            (UserClasses, true),
        ]
        .map(|(scope, enabled)| AssertionDirective { scope, enabled });
        let enabled = |class| is_enabled(&directives, class, UserClasses);
        assert_eq!(["a.b.On", "a.b.c.Off", "a.bc.On", "Off", "z.On"].map(enabled), [true, false, true, false, true]);
        assert!(!is_enabled(&directives, "java.lang.String", SystemClasses));
    }
}
