//! Which access flags may go together (JVMS 4.1, 4.5, 4.6). A flag means nothing in a file older than the flag.

use super::{Checker, Verdict, text};
use crate::classfile::{AccessFlags as Flags, FormatError, FormatErrorKind, Member, Version};

fn has_two_visibilities(access: Flags) -> bool {
    (access & (Flags::PUBLIC | Flags::PRIVATE | Flags::PROTECTED)).bits().count_ones() > 1
}

impl Checker<'_> {
    /// The flags if the file is of this version or later, and otherwise none.
    fn since(&self, major: u16, flags: Flags) -> Flags {
        if self.major >= major { flags } else { Flags::empty() }
    }

    pub(super) fn refuse_module(&self, access: Flags) -> Verdict {
        if access.intersects(self.since(Version::JAVA_9, Flags::MODULE)) {
            let message = "{class} is not a class because access_flag ACC_MODULE is set";
            return Err(FormatError::of_kind(FormatErrorKind::NoClassDefFound, message));
        }
        Ok(())
    }

    pub(super) fn check_class_modifiers(&self, access: Flags) -> Verdict {
        let is_legal = if access.contains(Flags::INTERFACE) {
            let forbidden = Flags::FINAL | self.since(Version::JAVA_5, Flags::SUPER | Flags::ENUM);
            access.contains(Flags::ABSTRACT) && !access.intersects(forbidden)
        } else {
            !access.contains(Flags::ABSTRACT | Flags::FINAL)
                && !access.intersects(self.since(Version::JAVA_5, Flags::ANNOTATION))
        };
        verdict(is_legal, || format!("Illegal class modifiers in class {{class}}: {:#X}", access.bits()))
    }

    pub(super) fn check_field_modifiers(&self, access: Flags) -> Verdict {
        let is_legal = if self.is_interface() {
            let forbidden = Flags::VOLATILE | Flags::TRANSIENT | self.since(Version::JAVA_5, Flags::ENUM);
            access.contains(Flags::PUBLIC | Flags::STATIC | Flags::FINAL) && !access.intersects(forbidden)
        } else {
            !access.contains(Flags::FINAL | Flags::VOLATILE)
        };
        let message = || format!("Illegal field modifiers in class {{class}}: {:#X}", access.bits());
        verdict(is_legal && !has_two_visibilities(access), message)
    }

    pub(super) fn check_method_modifiers(&self, method: &Member<'_>) -> Verdict {
        let access = method.access;
        let never_abstract = {
            let strict = if self.major < Version::JAVA_17 { Flags::STRICT } else { Flags::empty() };
            let lately = self.since(Version::JAVA_5, Flags::SYNCHRONIZED | strict);
            Flags::FINAL | Flags::NATIVE | Flags::STATIC | lately
        };
        let is_abstract = access.contains(Flags::ABSTRACT);
        let is_legal = if self.is_interface() && self.major < Version::JAVA_8 {
            let forbidden = never_abstract | self.since(Version::JAVA_5, Flags::PRIVATE | Flags::PROTECTED);
            access.contains(Flags::PUBLIC | Flags::ABSTRACT) && !access.intersects(forbidden)
        } else if has_two_visibilities(access) || is_abstract && access.intersects(never_abstract | Flags::PRIVATE) {
            false
        } else if self.is_interface() {
            access.intersects(Flags::PUBLIC | Flags::PRIVATE)
                && !access.intersects(Flags::NATIVE | Flags::FINAL | Flags::SYNCHRONIZED)
        } else {
            let never_constructor =
                Flags::STATIC | Flags::FINAL | Flags::SYNCHRONIZED | Flags::NATIVE | Flags::ABSTRACT;
            method.name != b"<init>"
                || !access.intersects(never_constructor | self.since(Version::JAVA_5, Flags::BRIDGE))
        };
        let message =
            || format!("Method {} in class {{class}} has illegal modifiers: {:#X}", text(method.name), access.bits());
        verdict(is_legal, message)
    }
}

fn verdict(is_legal: bool, message: impl FnOnce() -> String) -> Verdict {
    if is_legal { Ok(()) } else { Err(FormatError::new(message())) }
}
