//! Format checking (JVMS 4.8), for classes that aren't trusted. The verdicts and their wording are HotSpot's.
//!
//! Once a class passes, each index that it holds names a constant of the right kind, each name and descriptor is well
//! formed, and each attribute that the VM reads is whole. The bytecode and the stack maps are left to the verifier.
//!
//! Time is linear in the size of the file: a string is examined once for each role, however often it is referred to.

/// Refuses the class unless the condition holds. The message gains " in class file NAME".
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::classfile::FormatError::in_file(format_args!($($message)+)));
        }
    };
}

mod attributes;
mod code;
mod constants;
mod members;
mod modifiers;
mod names;

use rustc_hash::{FxHashMap, FxHashSet};

use self::attributes::Owner;
use self::names::StringFacts;
use super::modified_utf8::to_string as text;
use super::{AccessFlags, ClassFile, ConstantPool, FormatError, FormatErrorKind, Reader, Tag, Version};

type Verdict<T = ()> = Result<T, FormatError>;

const OBJECT: &[u8] = b"java/lang/Object";

impl<'a> ClassFile<'a> {
    /// Parses and checks. The version is judged first, because a later format may not even parse.
    pub fn parse_checked(bytes: &'a [u8], max_major: u16, preview_enabled: bool) -> Verdict<Self> {
        Version::read(&mut Reader::new(bytes))?.check(max_major, preview_enabled)?;
        let class = Self::parse(bytes)?;
        class.check(max_major, preview_enabled)?;
        Ok(class)
    }

    /// Checks the version and the format. `max_major` is the class file version of the JDK in use.
    pub fn check(&self, max_major: u16, preview_enabled: bool) -> Verdict {
        self.version.check(max_major, preview_enabled)?;
        let mut checker = Checker {
            class: self,
            pool: self.pool(),
            major: self.version.major,
            strings: vec![StringFacts::default(); self.offsets.len()],
            first_spelling: FxHashMap::default(),
            bootstraps_needed: 0,
        };
        checker.check_class()
    }
}

impl Version {
    const PREVIEW_MINOR: u16 = u16::MAX;

    fn check(self, max_major: u16, preview_enabled: bool) -> Verdict {
        let Self { major, minor } = self;
        let compiled = |how: &str| format!("{{class}} (class file version {major}.{minor}) was compiled with {how}");
        let message = if major < Self::JAVA_1 {
            compiled("an invalid major version")
        } else if major > max_major {
            format!(
                "{{class}} has been compiled by a more recent version of the Java Runtime (class file version \
                 {major}.{minor}), this version of the Java Runtime only recognizes class file versions up to \
                 {max_major}.0"
            )
        } else if major < Self::JAVA_12 || minor == 0 {
            return Ok(());
        } else if minor != Self::PREVIEW_MINOR {
            compiled("an invalid non-zero minor version")
        } else if major != max_major {
            compiled(&format!(
                "preview features that are unsupported. This version of the Java Runtime only recognizes preview \
                 features for class file version {max_major}.{minor}"
            ))
        } else if !preview_enabled {
            format!(
                "Preview features are not enabled for {{class}} (class file version {major}.{minor}). Try running \
                 with '--enable-preview'"
            )
        } else {
            return Ok(());
        };
        Err(FormatError::of_kind(FormatErrorKind::UnsupportedClassVersion, message))
    }
}

struct Checker<'a> {
    class: &'a ClassFile<'a>,
    pool: ConstantPool<'a>,
    major: u16,
    /// What is known of each `Utf8` constant, by pool index.
    strings: Vec<StringFacts>,
    /// The first pool index met for each member name and descriptor: a pool may spell one string twice.
    first_spelling: FxHashMap<&'a [u8], u16>,
    /// One more than the highest bootstrap method that a constant refers to.
    bootstraps_needed: usize,
}

impl Checker<'_> {
    fn check_class(&mut self) -> Verdict {
        // A module's pool has tags that no class may have, so its flag is looked at first.
        self.refuse_module(self.class.access)?;
        self.check_constants()?;
        self.check_class_modifiers(self.class.access)?;
        self.check_supertypes()?;
        self.check_fields()?;
        self.check_methods()?;
        self.check_attributes(self.class.attributes(), Owner::Class)?;
        let bootstraps = self.class.attributes().bootstrap_methods().count();
        let has_table = self.class.attributes().find("BootstrapMethods").is_some();
        require!(has_table || self.bootstraps_needed == 0, "Missing BootstrapMethods attribute");
        require!(bootstraps >= self.bootstraps_needed, "Short length on BootstrapMethods");
        Ok(())
    }

    fn check_supertypes(&mut self) -> Verdict {
        let ClassFile { this_class, super_class, interfaces, .. } = *self.class;
        require!(self.is(this_class, Tag::Class), "Invalid this class index {this_class} in constant pool");
        require!(!self.is_array(this_class), "Bad class name");
        let is_object = super_class == 0 && self.class.name() == OBJECT;
        require!(is_object || self.is(super_class, Tag::Class), "Invalid superclass index {super_class}");
        require!(!self.is_array(super_class), "Bad superclass name");
        require!(
            !self.is_interface() || self.class.super_name() == Some(OBJECT),
            "Interfaces must have java.lang.Object as superclass"
        );
        let mut seen = FxHashSet::default();
        for index in interfaces {
            require!(self.is(index, Tag::Class), "Interface name has bad constant pool index {index}");
            require!(!self.is_array(index), "Bad interface name");
            let name = self.pool.class_name(index).unwrap_or_default();
            require!(seen.insert(name), "Duplicate interface name \"{}\"", text(name));
        }
        Ok(())
    }

    fn is(&self, index: u16, tag: Tag) -> bool {
        self.pool.tag(index) == Some(tag)
    }

    fn is_array(&self, class: u16) -> bool {
        matches!(self.pool.class_name(class), Some([b'[', ..]))
    }

    fn is_interface(&self) -> bool {
        self.class.access.contains(AccessFlags::INTERFACE)
    }
}
