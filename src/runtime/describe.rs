//! How error messages name loaders, modules, classes and methods. The wording is HotSpot's.

use super::strings;
use crate::classfile::modified_utf8::to_string;
use crate::classfile::{AccessFlags, MethodDescriptor};
use crate::field;
use crate::method_area::{Class, Loader, LoaderKind, Method, Module};
use crate::thread::Thread;

impl Loader {
    /// `'app'`, or `com.example.PluginLoader @1b6d3586`.
    pub fn describe(&self, thread: &Thread) -> String {
        let Some(object) = self.object().map(|object| object.get(thread)) else { return "'bootstrap'".to_owned() };
        let name = object.reference(field!("java/lang/ClassLoader", "nameAndId"));
        name.map_or_else(|| object.class().java_name(), strings::to_string)
    }
}

impl Module {
    /// `java.sql@17.0.2`, or `None` for an unnamed module.
    pub fn versioned_name(&self) -> Option<String> {
        let version = self.version.get().map(|version| format!("@{}", to_string(version))).unwrap_or_default();
        self.is_named().then(|| format!("{}{version}", to_string(self.name)))
    }

    /// `module java.sql`, or `unnamed module @0x1b6d3586`.
    pub fn describe(&self, thread: &Thread) -> String {
        if self.is_named() {
            return format!("module {}", to_string(self.name));
        }
        format!("unnamed module @{:#x}", self.object.get(thread).map_or(0, |object| thread.identity_hash(object)))
    }

    /// `module java.base of loader 'bootstrap'`. The JDK's own modules are shown without their version.
    pub(super) fn describe_with_loader(&self, thread: &Thread) -> String {
        let loader = self.loader();
        let is_of_jdk = matches!(loader.kind, LoaderKind::Boot | LoaderKind::Platform)
            || self.name.starts_with(b"jdk.") && self.location.get().is_some_and(|at| at.starts_with(b"jrt:/"));
        let module = match self.version.get().filter(|_| !is_of_jdk) {
            _ if !self.is_named() => "unnamed module".to_owned(),
            Some(version) => format!("module {}@{}", to_string(self.name), to_string(version)),
            None => format!("module {}", to_string(self.name)),
        };
        format!("{module} of loader {}", loader.describe(thread))
    }
}

/// Says where two classes come from, given their names and modules.
pub(super) fn origins(thread: &Thread, first: (&str, &Module), second: (&str, &Module)) -> String {
    let [(first, place), (second, other)] =
        [first, second].map(|(name, module)| (name, module.describe_with_loader(thread)));
    match place == other {
        true => format!("{first} and {second} are in {place}"),
        false => format!("{first} is in {place}; {second} is in {other}"),
    }
}

impl Class {
    pub fn kind_name(&self) -> &'static str {
        match self.access.contains(AccessFlags::ABSTRACT) {
            _ if self.is_interface() => "interface",
            true => "abstract class",
            false => "class",
        }
    }

    /// `java.lang.String is in module java.base of loader 'bootstrap'`.
    pub(super) fn describe_origin(&self, thread: &Thread) -> String {
        format!("{} is in {}", self.java_name(), self.module().describe_with_loader(thread))
    }

    pub(super) fn describe_origin_and_parent(&self, thread: &Thread) -> String {
        let (origin, loader) = (self.describe_origin(thread), self.loader());
        match loader.kind.is_built_in() {
            true => origin,
            false => format!("{origin}, parent loader {}", loader.parent(thread).describe(thread)),
        }
    }

    pub(super) fn describe_with(&self, thread: &Thread, other: &Class) -> String {
        origins(thread, (&self.java_name(), self.module()), (&other.java_name(), other.module()))
    }
}

/// `int indexOf(java.lang.String, int)`, with `prefix` before the name.
pub(super) fn signature(prefix: &str, name: &[u8], descriptor: &[u8]) -> String {
    let descriptor = MethodDescriptor(descriptor);
    let parameters: Vec<_> = descriptor.parameters().map(|parameter| parameter.external_name()).collect();
    format!("{} {prefix}{}({})", descriptor.result().external_name(), to_string(name), parameters.join(", "))
}

pub(super) fn method_in(class: &Class, name: &[u8], descriptor: &[u8]) -> String {
    format!("'{}'", signature(&format!("{}.", class.java_name()), name, descriptor))
}

impl Method {
    /// `'int java.lang.String.indexOf(java.lang.String, int)'`, quotes included.
    pub fn describe(&self) -> String {
        method_in(self.class(), self.name(), self.descriptor())
    }
}
