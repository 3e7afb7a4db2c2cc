//! Translation from bytecode to register code, in one pass of abstract interpretation.
//!
//! Loads, constants and stack shuffles emit nothing: they only move operands on a [virtual stack](stack). Blocks are
//! translated [as they are reached](flow), lowest bytecode index first, so dead code vanishes, a loop's test comes before
//! its body, and each call of a subroutine gets its own copy. Locking for `synchronized` becomes explicit.

mod bodies;
mod bytecodes;
mod calls;
mod flow;
mod stack;

use std::ops::Range;

pub(super) use stack::slots_of_parameters;

use super::{Block, Failure, Handler, Instruction, Op, Operand, RegisterCode, Slot};
use crate::classfile::{AccessFlags, BasicType, ClassFile, Code, ConstantPool, Kind, Member, MethodDescriptor};

/// Bounds the copies of subroutines; code without them stays far below it.
const MOST_INSTRUCTIONS: usize = 1 << 20;
/// Bounds the size of the liveness tables.
const MOST_INSTRUCTIONS_TIMES_SLOTS: usize = 1 << 31;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Copy)]
pub struct MethodSource<'a> {
    pub class_name: &'a [u8],
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub access: AccessFlags,
    pub pool: ConstantPool<'a>,
    pub code: Option<Code<'a>>,
    /// If the class is an interface that is not trusted, its own index in the pool.
    pub interface: Option<u16>,
    /// Part of the boot class library, which javac compiled.
    pub trusted: bool,
    /// Puts an [`Op::Trace`] before each bytecode, and leaves none out.
    pub is_traced: bool,
    /// Whether the processor has an intrinsic operation.
    pub supports: fn(Op) -> bool,
}

impl<'a> MethodSource<'a> {
    /// A method of a class file that no VM has loaded.
    pub fn of(class: &'a ClassFile, method: Member<'a>) -> MethodSource<'a> {
        MethodSource {
            class_name: class.name(),
            name: method.name,
            descriptor: method.descriptor,
            access: method.access,
            pool: class.pool(),
            code: method.attributes.code(),
            interface: None,
            trusted: false,
            is_traced: false,
            supports: |_| true,
        }
    }
}

/// Translates methods one after another, reusing its buffers.
#[derive(Default)]
pub struct Translator {
    instructions: Vec<Instruction>,
    operands: Vec<Operand>,
    blocks: Vec<Block>,
    handlers: Vec<Handler>,
    data: Vec<u32>,
    parameters: Vec<Kind>,
    stack: stack::VirtualStack,
    flow: flow::Flow,
}

/// The translation of one method.
struct Translation<'a> {
    out: &'a mut Translator,
    source: &'a MethodSource<'a>,
    result: BasicType,
    /// The slot that holds a synchronized method's lock.
    lock: Option<Operand>,
    bci: u16,
}

impl Translator {
    /// A method that cannot be translated gets a body that throws.
    pub fn translate(&mut self, source: &MethodSource) -> RegisterCode<'_> {
        let descriptor = MethodDescriptor(source.descriptor);
        self.parameters.clear();
        self.parameters.extend((!source.access.contains(AccessFlags::STATIC)).then_some(Kind::Reference));
        self.parameters.extend(descriptor.parameters().filter_map(|parameter| parameter.basic.kind()));
        let mut translation = Translation { out: self, source, result: descriptor.result().basic, lock: None, bci: 0 };
        if let Err(failure) = translation.body() {
            translation.failing_body(failure);
        }
        self.code()
    }

    fn code(&self) -> RegisterCode<'_> {
        RegisterCode {
            instructions: &self.instructions,
            operands: &self.operands,
            blocks: &self.blocks,
            handlers: &self.handlers,
            data: &self.data,
            parameters: &self.parameters,
            local_count: self.stack.local_count(),
            slot_count: self.stack.slot_count(),
        }
    }
}

impl Translation<'_> {
    fn reset(&mut self, locals: usize, stack: usize, bytecode_length: usize) -> Result<()> {
        let out = &mut *self.out;
        out.instructions.clear();
        out.operands.clear();
        out.blocks.clear();
        out.handlers.clear();
        out.data.clear();
        out.flow.reset(bytecode_length);
        self.lock = None;
        out.stack.reset(&out.parameters, locals, stack)
    }

    fn check_size(&self) -> Result<()> {
        let out = &*self.out;
        let size = out.instructions.len() + out.blocks.len() + out.handlers.len();
        let fits = size < MOST_INSTRUCTIONS
            && out.operands.len() + out.data.len() < Instruction::MOST_OPERANDS
            && size * out.stack.slot_count() < MOST_INSTRUCTIONS_TIMES_SLOTS;
        fits.then_some(()).ok_or(Failure::TooLarge)
    }

    fn add_operands(&mut self, inputs: &[Operand]) -> Range<usize> {
        let start = self.out.operands.len();
        self.out.operands.extend_from_slice(inputs);
        start..self.out.operands.len()
    }

    /// Appends an instruction whose inputs are already fit for it.
    #[inline]
    fn emit(&mut self, op: Op, result: Slot, detail: u32, inputs: &[Operand]) {
        let inputs = self.add_operands(inputs);
        self.out.instructions.push(Instruction::new(op, self.bci, result, detail, inputs));
    }
}
