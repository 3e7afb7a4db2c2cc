//! Whether one class may use another (JVMS 5.4.4). Loading asks it of supertypes, and resolution of every other class.

use crate::classfile::AccessFlags;
use crate::classfile::descriptor::external_class_name;
use crate::method_area::{Class, Loader, LoaderKind, Package};
use crate::runtime::describe::origins;
use crate::thread::Thread;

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
    pub fn of(class: &Class) -> Accessor<'static> {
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
