//! The bytecode verifier (JVMS 4.10). Compiled code trusts its verdict, which follows HotSpot's.
//!
//! The rules say what each instruction does to a frame of types. Two drivers share them: `type_checking` makes one
//! pass against the frames that the compiler declared, and `inference` computes the frames of old class files by
//! data flow. Other classes are loaded only when two different names must be related.

#![forbid(unsafe_code)]

mod assignability;
mod error;
mod frame;
mod inference;
mod members;
mod method;
mod rules;
mod stack_map;
#[cfg(test)]
mod test_hierarchy;
#[cfg(test)]
mod tests;
mod type_checking;
mod types;

pub use error::{Rejection, VerifyError};

use self::method::{Algorithm, Method};
use self::types::Types;
use crate::classfile::{ClassFile, MemberRef, Version};

/// What the verifier asks about classes, on behalf of the class that it verifies.
pub trait Hierarchy {
    type Class: Copy + Eq;
    /// Why a class could not be loaded.
    type Error;

    /// The class being verified.
    fn current(&self) -> Self::Class;

    /// Loads a class, never an array, through the current class's loader. It is neither linked nor initialised.
    fn load(&mut self, name: &[u8]) -> Result<Self::Class, Self::Error>;

    fn name(&self, class: Self::Class) -> &[u8];

    /// `Object` for an interface, and `None` for `Object`.
    fn superclass(&self, class: Self::Class) -> Option<Self::Class>;

    fn is_interface(&self, class: Self::Class) -> bool;

    /// Whether looking up this field or method, from `class` upwards, finds one that is protected and is declared in
    /// another run-time package than the current class's. `member.tag` tells a field from a method.
    fn is_protected_elsewhere(&self, class: Self::Class, member: &MemberRef<'_>) -> bool;
}

/// Verifies every method of a class that has passed [`ClassFile::check`].
pub fn verify<H: Hierarchy>(class: &ClassFile<'_>, hierarchy: &mut H) -> Result<(), VerifyError<H::Error>> {
    let mut types = Types::new(class, hierarchy);
    let mut verify_by = |algorithm| {
        for member in class.methods() {
            let Some(code) = member.attributes.code() else { continue };
            let mut method = Method::new(&mut types, member, code, algorithm);
            let verdict = method.begin().and_then(|()| match algorithm {
                Algorithm::TypeChecking => type_checking::check(&mut method),
                Algorithm::Inference => inference::infer(&mut method),
            });
            verdict.map_err(|fault| method.explain(fault))?;
        }
        Ok(())
    };
    match class.version.major {
        ..Version::JAVA_6 => verify_by(Algorithm::Inference),
        // Tools of this version's day often left stale stack maps behind, so it gets a second chance.
        Version::JAVA_6 => match verify_by(Algorithm::TypeChecking) {
            Err(VerifyError::Rejected(Rejection { is_final: false, .. })) => verify_by(Algorithm::Inference),
            verdict => verdict,
        },
        _ => verify_by(Algorithm::TypeChecking),
    }
}
