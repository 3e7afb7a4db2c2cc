//! The access and property flags of classes, fields and methods. Some bits mean one thing for each.

use super::Version;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct AccessFlags: u16 {
        const PUBLIC = 0x0001;
        const PRIVATE = 0x0002;
        const PROTECTED = 0x0004;
        const STATIC = 0x0008;
        const FINAL = 0x0010;
        const SUPER = 0x0020;
        const SYNCHRONIZED = 0x0020;
        const VOLATILE = 0x0040;
        const BRIDGE = 0x0040;
        const TRANSIENT = 0x0080;
        const VARARGS = 0x0080;
        const NATIVE = 0x0100;
        const INTERFACE = 0x0200;
        const ABSTRACT = 0x0400;
        const STRICT = 0x0800;
        const SYNTHETIC = 0x1000;
        const ANNOTATION = 0x2000;
        const ENUM = 0x4000;
        const MODULE = 0x8000;
    }
}

impl AccessFlags {
    /// Compilers before Java 6 could leave `ABSTRACT` off an interface.
    pub(super) fn of_class(bits: u16, major: u16) -> Self {
        let flags = Self::from_bits_retain(bits);
        if flags.contains(Self::INTERFACE) && major < Version::JAVA_6 { flags | Self::ABSTRACT } else { flags }
    }

    /// Only `STATIC` counts on `<clinit>`, and before Java 7 it goes without saying (JVMS 2.9.2).
    pub(super) fn of_class_initializer(self, major: u16) -> Self {
        if major < Version::JAVA_7 { Self::STATIC } else { self & Self::STATIC }
    }
}
