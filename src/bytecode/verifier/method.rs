//! The method being verified, and the work that both algorithms share: finding the instructions, checking the exception
//! table, making the first frame, and passing a frame to the handlers.

use std::mem;

use smallvec::SmallVec;

use super::Hierarchy;
use super::error::{Fault, Step, VerifyError, ensure};
use super::frame::{Frame, append};
use super::types::{Name, Type, Types};
use crate::classfile::instruction::{Bytecode, decode};
use crate::classfile::modified_utf8::to_string as text;
use crate::classfile::{AccessFlags, Code, Handler, Member, mnemonic};

/// Frames times locals can be billions in a hostile method, so its work is limited. Comparing a slot costs 1.
const BUDGET: usize = 1 << 29;
/// What keeping a slot costs, which limits a method's frames to 256 MB.
pub(super) const COST_OF_KEEPING: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Algorithm {
    TypeChecking,
    Inference,
}

bitflags::bitflags! {
    /// What starts at a byte of the code.
    #[derive(Clone, Copy)]
    pub(super) struct Marks: u8 {
        const INSTRUCTION = 1;
        const NEW = 2;
        const TRY_BLOCK = 4;
    }
}

pub(super) struct Method<'t, 'a, H: Hierarchy> {
    pub types: &'t mut Types<'a, H>,
    pub member: Member<'a>,
    pub code: Code<'a>,
    pub algorithm: Algorithm,
    /// The instruction at hand, and the frame before it.
    pub bci: usize,
    pub frame: Frame,
    /// `None` for `void`.
    pub result: Option<Type>,
    /// Whether the locals have changed since the handlers last saw them.
    pub handlers_are_stale: bool,
    /// Each handler with the type that it catches.
    handlers: SmallVec<[(Handler, Type); 4]>,
    marks: Vec<Marks>,
    budget: usize,
}

impl<'t, 'a, H: Hierarchy> Method<'t, 'a, H> {
    pub fn new(types: &'t mut Types<'a, H>, member: Member<'a>, code: Code<'a>, algorithm: Algorithm) -> Self {
        let locals = Vec::with_capacity(code.max_locals.into());
        let stack = Vec::with_capacity(code.max_stack.into());
        Self {
            types,
            member,
            code,
            algorithm,
            bci: 0,
            frame: Frame { locals, stack, this_uninitialized: false },
            result: None,
            handlers_are_stale: true,
            handlers: SmallVec::new(),
            marks: vec![Marks::empty(); code.bytecode.len()],
            budget: BUDGET,
        }
    }

    pub fn begin(&mut self) -> Step {
        while self.bci < self.marks.len() {
            let (bytecode, next) = self.decode()?;
            let is_new = matches!(bytecode, Bytecode::New(_));
            self.marks[self.bci] = if is_new { Marks::INSTRUCTION | Marks::NEW } else { Marks::INSTRUCTION };
            self.bci = next;
        }
        self.bci = 0;
        self.code.handlers().try_for_each(|handler| self.add_handler(handler))?;
        self.receive_arguments();
        Ok(())
    }

    #[inline(always)]
    pub fn decode(&self) -> Step<(Bytecode<'a>, usize)> {
        decode(self.code.bytecode, self.bci).map_err(Fault::new)
    }

    #[inline]
    pub fn is_marked(&self, bci: usize, mark: Marks) -> bool {
        self.marks.get(bci).is_some_and(|marks| marks.contains(mark))
    }

    /// Whether `start..end` is a run of whole instructions.
    pub fn is_instruction_range(&self, start: usize, end: usize) -> bool {
        self.is_marked(start, Marks::INSTRUCTION)
            && (end == self.marks.len() || self.is_marked(end, Marks::INSTRUCTION))
    }

    fn add_handler(&mut self, entry: Handler) -> Step {
        let Handler { start, end, handler, catch_type } = entry;
        if !self.is_instruction_range(start.into(), end.into()) {
            return Err(Fault::malformed(format_args!("Illegal exception table range [{start}, {end})")));
        }
        let is_entry = handler == 0 && self.algorithm == Algorithm::Inference;
        if is_entry || !self.is_marked(handler.into(), Marks::INSTRUCTION) {
            return Err(Fault::malformed(format_args!("Illegal exception table handler {handler}")));
        }
        let throwable = Name::THROWABLE.instance();
        let caught = if catch_type == 0 { throwable } else { self.types.class_constant(catch_type)? };
        ensure!(
            self.types.is_assignable(caught, throwable)?,
            "Catch type is not a subclass of Throwable in exception handler {handler}"
        );
        self.marks[usize::from(start)] |= Marks::TRY_BLOCK;
        self.handlers.push((entry, caught));
        Ok(())
    }

    fn receive_arguments(&mut self) {
        if !self.member.access.contains(AccessFlags::STATIC) {
            self.frame.this_uninitialized = self.is_constructor() && self.types.current != Name::OBJECT.instance();
            let this = if self.frame.this_uninitialized { Type::UninitializedThis } else { self.types.current };
            self.frame.locals.push(this);
        }
        let signature = self.types.signature(self.member.descriptor);
        for &parameter in &self.types.parameters[signature.parameters] {
            append(&mut self.frame.locals, parameter);
        }
        self.result = signature.result;
    }

    pub fn is_constructor(&self) -> bool {
        self.member.name == b"<init>"
    }

    /// Applies an instruction's rule to the frame, and calls `throw_to` with each handler that it may throw to, the
    /// frame being the handler's for the moment.
    #[inline(always)]
    pub fn step(&mut self, bytecode: Bytecode<'a>, mut throw_to: impl FnMut(&mut Self, usize) -> Step) -> Step {
        if self.handlers.is_empty() {
            return self.execute(bytecode);
        }
        if self.handlers_are_stale || self.is_marked(self.bci, Marks::TRY_BLOCK) {
            self.visit_handlers(&mut throw_to)?;
            self.handlers_are_stale = false;
        }
        let was_uninitialized = self.frame.this_uninitialized;
        self.execute(bytecode)?;
        // A constructor that throws leaves its object neither new nor initialised, so a handler must accept both.
        if self.handlers_are_stale && matches!(bytecode, Bytecode::Invoke(..)) {
            let is_uninitialized = mem::replace(&mut self.frame.this_uninitialized, was_uninitialized);
            self.visit_handlers(&mut throw_to)?;
            self.frame.this_uninitialized = is_uninitialized;
        }
        Ok(())
    }

    fn visit_handlers(&mut self, throw_to: &mut impl FnMut(&mut Self, usize) -> Step) -> Step {
        self.spend(self.handlers.len())?;
        let mut operands = None;
        for index in 0..self.handlers.len() {
            let (entry, caught) = self.handlers[index];
            if entry.covers(self.bci) {
                operands.get_or_insert_with(|| SmallVec::<[Type; 16]>::from_slice(&self.frame.stack));
                self.frame.stack.clear();
                self.push(caught);
                self.check_stack_limit()?;
                throw_to(self, entry.handler.into())?;
            }
        }
        if let Some(operands) = operands {
            self.spend(operands.len())?;
            operands[..].clone_into(&mut self.frame.stack);
        }
        Ok(())
    }

    #[inline]
    pub fn check_stack_limit(&self) -> Step {
        if self.frame.stack.len() > self.code.max_stack.into() {
            return Err(Fault::new("Operand stack overflow").because("Exceeded max stack size."));
        }
        Ok(())
    }

    #[inline]
    pub fn spend(&mut self, cost: usize) -> Step {
        ensure!(cost <= self.budget, "Method is too complex to verify");
        self.budget -= cost;
        Ok(())
    }

    #[cold]
    pub fn explain(&mut self, fault: Fault) -> VerifyError<H::Error> {
        if let Some(error) = self.types.load_error.take() {
            return VerifyError::Load(error);
        }
        let [class, name, descriptor] = [self.types.class.name(), self.member.name, self.member.descriptor].map(text);
        let instruction = self.code.bytecode.get(self.bci).map_or("<end>", |&opcode| mnemonic(opcode));
        VerifyError::Rejected(fault.at(&format!("{class}.{name}{descriptor} @{}: {instruction}", self.bci)))
    }
}
