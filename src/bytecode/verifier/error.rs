//! Why verification failed.

use std::fmt::Display;

#[derive(Debug, PartialEq, Eq)]
pub enum VerifyError<E> {
    Rejected(Rejection),
    /// A class that the verifier needed could not be loaded.
    Load(E),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The internal name of the error to throw: `VerifyError`, or `ClassFormatError` for a malformed table.
    pub error_class: &'static str,
    /// The cause, then the class, method and instruction.
    pub message: String,
    /// Whether inference may not overrule it, even in a version that allows that.
    pub(super) is_final: bool,
}

/// A failure that doesn't know its place yet. It is one word, so that the rules' results stay in registers.
#[derive(Debug)]
pub(super) struct Fault(Box<Cause>);

#[derive(Debug)]
struct Cause {
    error_class: &'static str,
    phrase: String,
    reason: Option<String>,
    is_final: bool,
}

pub(super) type Step<T = ()> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(phrase: impl Display) -> Self {
        let phrase = phrase.to_string();
        Self(Box::new(Cause { error_class: "java/lang/VerifyError", phrase, reason: None, is_final: false }))
    }

    #[cold]
    pub fn malformed(phrase: impl Display) -> Self {
        let mut fault = Self::new(phrase);
        fault.0.error_class = "java/lang/ClassFormatError";
        fault
    }

    #[cold]
    pub fn because(mut self, reason: impl Display) -> Self {
        self.0.reason = Some(reason.to_string());
        self
    }

    pub fn into_final(mut self) -> Self {
        self.0.is_final = true;
        self
    }

    pub fn at(self, location: &str) -> Rejection {
        let Cause { error_class, phrase, reason, is_final } = *self.0;
        let reason = reason.map(|reason| format!("\n  Reason:\n    {reason}")).unwrap_or_default();
        let message = format!("{phrase}\nException Details:\n  Location:\n    {location}{reason}");
        Rejection { error_class, message, is_final }
    }
}

/// Fails with a `VerifyError` of this phrase unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($phrase:tt)+) => {
        if !$condition {
            return Err($crate::bytecode::verifier::error::Fault::new(format_args!($($phrase)+)));
        }
    };
}
pub(super) use ensure;
