//! The types in the locals and on the operand stack, and the checked moves that the rules are made of.
//!
//! A `long` or `double` takes two slots, and both are checked when it is read, so a store needn't look at its
//! neighbours.

use super::Hierarchy;
use super::error::{Fault, Step, ensure};
use super::method::Method;
use super::types::Type;
use crate::classfile::Kind;
use crate::classfile::instruction::StackOp;

pub(super) const BAD_OPERAND: &str = "Bad type on operand stack";

#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    /// The locals past the end are `Top`, so that a large `max_locals` costs nothing.
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
    /// Whether this is a constructor that has yet to call another.
    pub this_uninitialized: bool,
}

impl Frame {
    #[inline]
    pub fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or(Type::Top)
    }

    pub fn slots_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        self.locals.iter_mut().chain(&mut self.stack)
    }
}

/// Appends the one or two slots of a value.
#[inline]
pub(super) fn append(slots: &mut Vec<Type>, value: Type) {
    slots.push(value);
    if let Some(high) = value.high_half() {
        slots.push(high);
    }
}

impl<H: Hierarchy> Method<'_, '_, H> {
    /// The stack's limit is checked once for each instruction, when it has pushed everything.
    #[inline]
    pub fn push(&mut self, value: Type) {
        append(&mut self.frame.stack, value);
    }

    #[inline]
    pub fn pop_slot(&mut self) -> Step<Type> {
        self.frame.stack.pop().ok_or_else(underflow)
    }

    /// Pops a value that can stand for `needed`, and returns its own type.
    #[inline]
    pub fn pop(&mut self, needed: Type) -> Step<Type> {
        if let Some(high) = needed.high_half() {
            self.pop_slot_as(high)?;
        }
        self.pop_slot_as(needed)
    }

    #[inline]
    fn pop_slot_as(&mut self, needed: Type) -> Step<Type> {
        let found = self.pop_slot()?;
        self.expect(found, needed, BAD_OPERAND)?;
        Ok(found)
    }

    #[inline]
    pub fn expect(&mut self, found: Type, needed: Type, phrase: &str) -> Step {
        if self.types.is_assignable(found, needed)? { Ok(()) } else { Err(self.types.mismatch(phrase, found, needed)) }
    }

    /// Pops one slot that satisfies `is_right`, which `wanted` puts in words.
    #[inline]
    pub fn pop_where(&mut self, wanted: &str, is_right: impl FnOnce(Type) -> bool) -> Step<Type> {
        let found = self.pop_slot()?;
        if is_right(found) { Ok(found) } else { Err(self.unwanted(BAD_OPERAND, found, wanted)) }
    }

    #[cold]
    fn unwanted(&self, phrase: &str, found: Type, wanted: &str) -> Fault {
        Fault::new(phrase).because(format!("Type {} is not {wanted}", self.types.describe(found)))
    }

    /// `pop`, `dup`, `swap` and their kin move any values, but never half of one.
    pub fn shuffle(&mut self, operation: StackOp) -> Step {
        let (count, pushes) = operation.effect();
        let base = self.frame.stack.len().checked_sub(count).ok_or_else(underflow)?;
        let mut popped = [Type::Int; 4];
        popped[..count].copy_from_slice(&self.frame.stack[base..]);
        // The slots are cut from the stack at the deepest, and from each other at the first one pushed back.
        let cuts = [popped[0], popped[pushes.first().map_or(0, |&slot| usize::from(slot))]];
        if let Some(&half) =
            cuts.iter().find(|slot| slot.is_high_half()).or(popped.iter().find(|&&slot| slot == Type::Top))
        {
            return Err(self.unwanted(BAD_OPERAND, half, "a whole value"));
        }
        self.frame.stack.truncate(base);
        self.frame.stack.extend(pushes.iter().map(|&slot| popped[usize::from(slot)]));
        Ok(())
    }

    /// The index of a local variable, if the method has it.
    #[inline]
    pub fn local_index(&self, kind: Kind, local: u16) -> Step<usize> {
        ensure!(usize::from(local) + kind.slots() <= self.code.max_locals.into(), "Illegal local variable number");
        Ok(local.into())
    }

    /// The type in a local variable, which must be of this kind.
    #[inline]
    pub fn read_local(&self, kind: Kind, local: u16) -> Step<Type> {
        const BAD_LOCAL: &str = "Bad local variable type";
        let index = self.local_index(kind, local)?;
        let found = self.frame.local(index);
        if kind == Kind::Reference {
            return if found.is_reference() { Ok(found) } else { Err(self.unwanted(BAD_LOCAL, found, "a reference")) };
        }
        if found != Type::of(kind) {
            return Err(self.types.mismatch(BAD_LOCAL, found, Type::of(kind)));
        }
        match (found.high_half(), self.frame.local(index + 1)) {
            (Some(high), next) if next != high => Err(self.types.mismatch(BAD_LOCAL, next, high)),
            _ => Ok(found),
        }
    }

    #[inline]
    pub fn write_local(&mut self, kind: Kind, local: u16, value: Type) -> Step {
        let index = self.local_index(kind, local)?;
        if self.frame.locals.len() < index + kind.slots() {
            self.frame.locals.resize(index + kind.slots(), Type::Top);
        }
        self.frame.locals[index] = value;
        if let Some(high) = value.high_half() {
            self.frame.locals[index + 1] = high;
        }
        self.handlers_are_stale = true;
        Ok(())
    }
}

#[cold]
fn underflow() -> Fault {
    Fault::new("Operand stack underflow").because("Attempt to pop empty stack.")
}
