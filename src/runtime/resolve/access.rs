//! Access control (JVMS 5.4.4).

use super::ILLEGAL_ACCESS;
use crate::classfile::descriptor::external_class_name;
use crate::classfile::{AccessFlags, Version};
use crate::method_area::{Class, Loader, LoaderKind, Package};
use crate::runtime::describe::origins;
use crate::runtime::exceptions::{is_pending, throw};
use crate::runtime::loading::ahead::location;
use crate::thread::{Result, Thread};

/// A class that refers to another. It may still be in the making.
#[derive(Clone, Copy)]
pub struct Accessor<'a> {
    pub name: &'a [u8],
    pub package: &'static Package,
    pub loader: &'static Loader,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassDenial {
    PackagePrivate,
    Unread,
    Unexported,
}

impl Accessor<'_> {
    fn of(class: &Class) -> Accessor<'static> {
        Accessor { name: class.name, package: class.package(), loader: class.loader() }
    }

    pub fn java_name(self) -> String {
        external_class_name(self.name)
    }

    #[inline]
    pub fn denial(self, class: &Class) -> Option<ClassDenial> {
        let (module, package) = (self.package.module(), class.package());
        if package == self.package || self.loader.kind == LoaderKind::Reflection {
            None
        } else if !class.access.contains(AccessFlags::PUBLIC) {
            Some(ClassDenial::PackagePrivate)
        } else if module == package.module() || class.element_class().file.is_empty() {
            None
        } else if !module.can_read(package.module()) {
            Some(ClassDenial::Unread)
        } else {
            (!package.is_exported_to(module)).then_some(ClassDenial::Unexported)
        }
    }

    /// The reason for a denial that modules cause.
    pub fn explain(self, thread: &Thread, class: &Class, denial: ClassDenial) -> Option<String> {
        let (from, to) = (self.package.module().describe(thread), class.module().describe(thread));
        let reason = match denial {
            ClassDenial::PackagePrivate => return None,
            ClassDenial::Unread => format!("{from} does not read {to}"),
            ClassDenial::Unexported => {
                format!("{to} does not export {} to {from}", external_class_name(class.package().name))
            }
        };
        let (accessor, class) = (self.java_name(), class.java_name());
        Some(format!("class {accessor} (in {from}) cannot access class {class} (in {to}) because {reason}"))
    }

    pub fn describe_with(self, thread: &Thread, class: &Class) -> String {
        origins(thread, (&self.java_name(), self.package.module()), (&class.java_name(), class.module()))
    }
}

pub fn check_class(thread: &mut Thread, from: &Class, class: &Class) -> Result<()> {
    let class = class.element_class();
    let Some(denial) = Accessor::of(from).denial(class).filter(|_| !is_relaxed(thread, from, class)) else {
        return Ok(());
    };
    let message = Accessor::of(from).explain(thread, class, denial).unwrap_or_else(|| {
        let origins = class.describe_with(thread, from);
        format!("failed to access class {} from class {} ({origins})", class.java_name(), from.java_name())
    });
    Err(throw(thread, ILLEGAL_ACCESS, message))
}

/// Compilers before Java 5 broke the access rules, so HotSpot lets such classes of one origin use each other freely.
fn is_relaxed(thread: &Thread, from: &Class, class: &Class) -> bool {
    [from, class].iter().all(|class| class.pool().major_version() < Version::JAVA_5)
        && from.loader() == class.loader()
        && from.loader().kind.is_built_in()
        && location(thread, from) == location(thread, class)
}

/// Whether `from` may use a member of `holder` that it names through the class `named`.
#[inline]
pub fn can_access_member(
    thread: &mut Thread,
    from: &'static Class,
    named: &Class,
    holder: &'static Class,
    access: AccessFlags,
) -> Result<bool> {
    if access.contains(AccessFlags::PUBLIC) || from == holder {
        return Ok(true);
    }
    let is_allowed = if access.contains(AccessFlags::PRIVATE) {
        nest_host(thread, from)? == nest_host(thread, holder)?
    } else {
        let is_related = || from.is_subtype_of(named) || named.is_subtype_of(from);
        from.package() == holder.package()
            || access.contains(AccessFlags::PROTECTED)
                && from.is_subtype_of(holder)
                && (access.contains(AccessFlags::STATIC) || is_related())
    };
    Ok(is_allowed || from.loader().kind == LoaderKind::Reflection || is_relaxed(thread, from, holder))
}

/// The host of the class's nest, which is the class itself if its claim is invalid.
pub fn nest_host(thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    if let Some(host) = class.nest_host.get() {
        return Ok(host);
    }
    let claim = class.attributes().nest_host().filter(|_| !class.is_hidden());
    let claimed = match claim.map(|index| super::class(thread, class, index)).transpose() {
        Err(pending) if !is_pending(thread, "java/lang/VirtualMachineError") => {
            thread.catch(pending);
            None
        }
        outcome => outcome?,
    };
    let host = claimed.filter(|host| {
        host.package() == class.package()
            && host.attributes().nest_members().any(|index| host.pool().class_name(index) == Some(class.name))
    });
    Ok(class.nest_host.publish(host.unwrap_or(class)))
}
