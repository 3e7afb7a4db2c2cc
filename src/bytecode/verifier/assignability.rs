//! How types relate: which may stand for which (JVMS 4.10.1.2), and where two meet (JVMS 4.10.2.2).
//!
//! Any instance may stand for an interface, since `invokeinterface` checks at run time. So the target is loaded first,
//! and the source only if the target is a class: programs rely on which classes verification leaves unloaded.

use std::iter::successors;

use super::Hierarchy;
use super::error::Step;
use super::types::{Name, Type, Types};
use crate::classfile::MemberRef;

impl<H: Hierarchy> Types<'_, H> {
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Step<bool> {
        if from == to || self.is_proper_subtype(from, to)? {
            return Ok(true);
        }
        // HotSpot loads the class even for an array. If it is missing, a class file of Java 6 gets no second chance.
        if let (Type::Reference(m, _), Type::Reference(n, to)) = (from, to)
            && m > n
            && !to.is_primitive()
        {
            self.load(to)?;
        }
        Ok(false)
    }

    fn is_proper_subtype(&mut self, from: Type, to: Type) -> Step<bool> {
        let (from_dimensions, from, to_dimensions, to) = match (from, to) {
            (_, Type::Top) | (Type::Null, Type::Reference(..)) => return Ok(true),
            (Type::Reference(m, from), Type::Reference(n, to)) if m >= n && !to.is_primitive() => (m, from, n, to),
            _ => return Ok(false),
        };
        // With the dimensions of the target taken off both, the source is an array, a primitive or an instance.
        if from_dimensions > to_dimensions {
            return Ok(matches!(to, Name::OBJECT | Name::CLONEABLE | Name::SERIALIZABLE));
        }
        if from.is_primitive() || to == Name::OBJECT {
            return Ok(!from.is_primitive());
        }
        let target = self.load(to)?;
        if self.hierarchy.is_interface(target) {
            return Ok(true);
        }
        let source = self.load(from)?;
        Ok(self.lineage(source).any(|class| class == target))
    }

    /// A class, then each of its superclasses.
    fn lineage(&self, class: H::Class) -> impl Iterator<Item = H::Class> {
        successors(Some(class), |&class| self.hierarchy.superclass(class))
    }

    /// Whether the current class has a superclass of this name.
    pub fn is_superclass(&self, name: &[u8]) -> bool {
        self.lineage(self.hierarchy.current()).skip(1).any(|class| self.hierarchy.name(class) == name)
    }

    /// The type of a slot that held `old`, once another path brings `new` to it.
    pub fn merge(&mut self, old: Type, new: Type) -> Step<Type> {
        if new == old || self.is_proper_subtype(new, old)? {
            return Ok(old);
        }
        // An array of primitives meets other types as the object that it is.
        let as_object = |dimensions: u8, name: Name| match name.is_primitive() {
            true => (dimensions.saturating_sub(1), Name::OBJECT),
            false => (dimensions, name),
        };
        Ok(match (old, new) {
            (Type::Null, Type::Reference(..)) => new,
            (Type::Reference(m, old), Type::Reference(n, new)) => {
                let ((m, old), (n, new)) = (as_object(m, old), as_object(n, new));
                if m == n {
                    Type::Reference(m, self.common_superclass(old, new)?)
                } else {
                    Type::Reference(m.min(n), Name::OBJECT)
                }
            }
            _ => Type::Top,
        })
    }

    fn common_superclass(&mut self, first: Name, second: Name) -> Step<Name> {
        if first == Name::OBJECT || second == Name::OBJECT {
            return Ok(Name::OBJECT);
        }
        let (first, second) = (self.load(first)?, self.load(second)?);
        let common = self.lineage(first).find(|&class| self.lineage(second).any(|other| other == class));
        Ok(common.map_or(Name::OBJECT, |class| self.name_of(class)))
    }

    /// A protected member that is inherited from another package may be used only on the current class and its
    /// subclasses (JVMS 4.10.1.8).
    pub fn passes_protected_check(&mut self, member: &MemberRef<'_>, owner: Type, receiver: Type) -> Step<bool> {
        let Type::Reference(0, owner) = owner else { return Ok(true) };
        if receiver == self.current || !self.is_superclass(member.class) {
            return Ok(true);
        }
        let (class, current) = (self.load(owner)?, self.hierarchy.current());
        if !self.hierarchy.is_protected_elsewhere(class, member) {
            return Ok(true);
        }
        if receiver.is_array() {
            return Ok(owner == Name::OBJECT && member.name == b"clone");
        }
        // An interface must not reach `Object`'s protected methods on every object, as assignability would let it.
        if receiver == Name::OBJECT.instance() && self.hierarchy.is_interface(current) {
            return Ok(false);
        }
        self.is_assignable(receiver, self.current)
    }
}
