//! Why a class file was refused.

use std::fmt;

/// The `LinkageError` that a refusal becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatErrorKind {
    ClassFormat,
    UnsupportedClassVersion,
    /// The file describes a module, not a class.
    NoClassDefFound,
}

impl FormatErrorKind {
    /// The internal name of the error's class.
    pub fn class_name(self) -> &'static str {
        match self {
            Self::ClassFormat => "java/lang/ClassFormatError",
            Self::UnsupportedClassVersion => "java/lang/UnsupportedClassVersionError",
            Self::NoClassDefFound => "java/lang/NoClassDefFoundError",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    pub kind: FormatErrorKind,
    /// The message, with `{class}` where the class's name goes: a damaged file may not tell it.
    template: String,
}

impl FormatError {
    #[cold]
    pub(super) fn new(template: impl Into<String>) -> Self {
        Self::of_kind(FormatErrorKind::ClassFormat, template)
    }

    #[cold]
    pub(super) fn of_kind(kind: FormatErrorKind, template: impl Into<String>) -> Self {
        Self { kind, template: template.into() }
    }

    #[cold]
    pub(super) fn in_file(fault: fmt::Arguments<'_>) -> Self {
        Self::new(format!("{fault} in class file {{class}}"))
    }

    #[cold]
    pub(super) fn truncated() -> Self {
        Self::new("Truncated class file")
    }

    /// The error's message, for the class that was asked for under this internal name.
    pub fn message(&self, class_name: &str) -> String {
        self.template.replace("{class}", class_name)
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message("<Unknown>"))
    }
}

impl std::error::Error for FormatError {}
