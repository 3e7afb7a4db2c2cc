//! The grammar of names and descriptors (JVMS 4.2, 4.3). Before Java 5, a name had to be a Java identifier.

use super::{Checker, Verdict, text};
use crate::classfile::{BasicType, FieldType, FormatError, MethodDescriptor, Version, descriptor};

const MAX_DIMENSIONS: usize = 255;

/// What a string is used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    ClassName,
    FieldName,
    MethodName,
    FieldDescriptor,
    MethodDescriptor,
}

#[derive(Clone, Copy, Default)]
pub(super) struct StringFacts {
    /// A bit for each role that the string is known to fit.
    roles: u8,
    /// For a method descriptor: whether it returns nothing, and the slots of its parameters, saturated.
    returns_void: bool,
    parameter_slots: u16,
    /// The first index met with the same spelling, or 0 until asked for.
    identity: u16,
}

impl<'a> Checker<'a> {
    /// The `Utf8` constant at an index that has been checked.
    pub(super) fn string(&self, index: u16) -> &'a [u8] {
        self.pool.utf8(index).unwrap_or_default()
    }

    /// A number that two `Utf8` constants share exactly if they are equal.
    pub(super) fn identity(&mut self, index: u16) -> u16 {
        let string = self.string(index);
        let facts = &mut self.strings[usize::from(index)];
        if facts.identity == 0 {
            facts.identity = *self.first_spelling.entry(string).or_insert(index);
        }
        facts.identity
    }

    pub(super) fn check_class_name(&mut self, name: u16) -> Verdict {
        require!(self.fits(name, Role::ClassName), "Illegal class name \"{}\"", text(self.string(name)));
        Ok(())
    }

    pub(super) fn check_field_name(&mut self, name: u16) -> Verdict {
        if self.fits(name, Role::FieldName) { Ok(()) } else { Err(self.illegal_name("field", name)) }
    }

    pub(super) fn check_field(&mut self, name: u16, descriptor: u16) -> Verdict {
        self.check_field_name(name)?;
        if self.fits(descriptor, Role::FieldDescriptor) {
            Ok(())
        } else {
            Err(self.illegal_signature("Field", name, descriptor))
        }
    }

    /// Returns the slots that the parameters take.
    pub(super) fn check_method(&mut self, name: u16, descriptor: u16) -> Verdict<usize> {
        if !self.fits(name, Role::MethodName) {
            return Err(self.illegal_name("method", name));
        }
        let is_well_formed = self.fits(descriptor, Role::MethodDescriptor);
        let StringFacts { returns_void, parameter_slots, .. } = self.strings[usize::from(descriptor)];
        let suits_name = match self.string(name) {
            b"<clinit>" if self.major >= Version::JAVA_7 => returns_void && parameter_slots == 0,
            b"<clinit>" | b"<init>" => returns_void,
            _ => true,
        };
        if is_well_formed && suits_name {
            Ok(parameter_slots.into())
        } else {
            Err(self.illegal_signature("Method", name, descriptor))
        }
    }

    #[cold]
    fn illegal_name(&self, what: &str, name: u16) -> FormatError {
        FormatError::new(format!("Illegal {what} name \"{}\" in class {{class}}", text(self.string(name))))
    }

    #[cold]
    pub(super) fn illegal_signature(&self, what: &str, name: u16, descriptor: u16) -> FormatError {
        let string = self.string(descriptor);
        let types: Vec<_> = match MethodDescriptor(string) {
            method if string.starts_with(b"(") => method.parameters().collect(),
            _ => FieldType::parse(string).into_iter().collect(),
        };
        let is_misspelt =
            |ty: &FieldType| matches!(ty.element().1, [b'L', name @ .., b';'] if !self.is_class_name(name));
        if self.major >= Version::JAVA_5 && types.iter().any(is_misspelt) {
            return FormatError::in_file(format_args!(
                "Class name is empty or contains illegal character in descriptor"
            ));
        }
        let (name, descriptor) = (text(self.string(name)), text(string));
        FormatError::new(format!("{what} \"{name}\" in class {{class}} has illegal signature \"{descriptor}\""))
    }

    pub(super) fn fits(&mut self, index: u16, role: Role) -> bool {
        let bit = 1 << role as u8;
        if self.strings[usize::from(index)].roles & bit != 0 {
            return true;
        }
        let string = self.string(index);
        let fits = match (role, string) {
            (Role::ClassName, [b'[', ..]) | (Role::FieldDescriptor, _) => self.is_field_descriptor(string),
            (Role::ClassName, _) => self.is_class_name(string),
            (Role::FieldName, _) => self.is_simple_name(string),
            (Role::MethodName, b"<init>" | b"<clinit>") => true,
            (Role::MethodName, _) => self.is_simple_name(string) && !string.iter().any(|byte| b"<>".contains(byte)),
            (Role::MethodDescriptor, _) => self.measure_method_descriptor(index),
        };
        if fits {
            self.strings[usize::from(index)].roles |= bit;
        }
        fits
    }

    /// Whether a method descriptor is well formed; if it is, notes its shape.
    fn measure_method_descriptor(&mut self, index: u16) -> bool {
        let string = self.string(index);
        let (mut length, mut slots) = (1, 0);
        for parameter in MethodDescriptor(string).parameters() {
            if !self.is_field_type(parameter) {
                return false;
            }
            length += parameter.descriptor.len();
            slots += parameter.basic.slots();
        }
        let (Some(b'('), Some([b')', result @ ..])) = (string.first(), string.get(length..)) else { return false };
        let facts = &mut self.strings[usize::from(index)];
        facts.returns_void = result == b"V";
        facts.parameter_slots = slots.try_into().unwrap_or(u16::MAX);
        result == b"V" || self.is_field_descriptor(result)
    }

    fn is_field_descriptor(&self, string: &[u8]) -> bool {
        FieldType::parse(string)
            .is_some_and(|field| field.descriptor.len() == string.len() && self.is_field_type(field))
    }

    fn is_field_type(&self, field: FieldType<'_>) -> bool {
        let (dimensions, element) = field.element();
        dimensions <= MAX_DIMENSIONS
            && match element {
                [b'L', name @ .., b';'] => self.is_class_name(name),
                primitive => BasicType::of(primitive).is_some_and(|basic| basic != BasicType::Void),
            }
    }

    fn is_class_name(&self, name: &[u8]) -> bool {
        if self.major < Version::JAVA_5 {
            return is_identifier(name, true) && !name.windows(2).any(|pair| pair == b"//");
        }
        descriptor::is_binary_name(name)
    }

    fn is_simple_name(&self, name: &[u8]) -> bool {
        if self.major < Version::JAVA_5 {
            return is_identifier(name, false);
        }
        !name.is_empty() && !name.iter().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
    }
}

/// Any character beyond ASCII counts as a letter.
fn is_identifier(name: &[u8], with_slashes: bool) -> bool {
    let is_part = |&byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..) || with_slashes && byte == b'/'
    };
    name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(is_part)
}
