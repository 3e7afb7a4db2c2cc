//! Exceptions that stay in the compiled code. An explicit `throw` whose handler is there is a jump.
//!
//! A check that has failed before becomes a branch to such a throw. The runtime makes its exception, with the usual message
//! and stack trace, but only if something uses it. A call whose exceptions have been caught before is followed by a test for
//! a pending one. Any other exception that the frame handles deoptimises it.

use super::flow::Flow;
use super::{Activation, Builder};
use crate::bytecode::{Op, Test};
use crate::classfile::Kind;
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::jit::level2::graph::{BlockId, Check, Id, Inputs, Node, Operation, Property, Type};
use crate::method_area::{Class, Linked, Reason};

/// How often an instruction that has thrown is taken to.
const THROWING_SHARE: f32 = 0.05;
/// An array, an index and a value are the most that an exception's message tells of.
const INPUTS_OF_A_MESSAGE: usize = 3;

/// An exception that the current instruction throws from a block, with the slots as they were then.
pub(super) struct Thrown {
    block: BlockId,
    exception: Id,
    values: Vec<Id>,
}

impl Activation {
    pub(super) fn note_throw(&mut self, block: BlockId, exception: Id) {
        self.thrown.push(Thrown { block, exception, values: self.values.clone() });
    }
}

impl Builder<'_> {
    /// Throws the current instruction's own exception where a check fails, and goes on where it passes.
    pub(super) fn throw_unless(&mut self, at: &mut Activation, check: Check, inputs: &[Id]) {
        let ([passed, failed], thrown) = match check {
            Check::Holds(test) => {
                let thrown = if test.kind == Kind::Reference { "NullPointer" } else { "Arithmetic" };
                (self.fork(test, inputs, 1.0 - THROWING_SHARE), thrown)
            }
            Check::InBounds => {
                let [index, length] = [0, 1].map(|position| self.widened(inputs[position]));
                let low_half = self.graph.number(Kind::Long, u32::MAX.into());
                let tested = [self.binary(BinaryOp::And, index, low_half), length];
                (
                    self.fork(Test::new(Condition::Lt, Kind::Long), &tested, 1.0 - THROWING_SHARE),
                    "ArrayIndexOutOfBounds",
                )
            }
            Check::Cast(class) => (self.fork_on_cast(class, inputs[0]), "ClassCast"),
            _ => unreachable!("the others fail for other reasons"),
        };
        self.block = failed;
        let operands = at.code.inputs(&at.code.instructions[at.index]).iter().take(INPUTS_OF_A_MESSAGE);
        let inputs: Inputs = operands.map(|&operand| self.operand(at, operand)).collect();
        let ty = self.library_class(&format!("java/lang/{thrown}Exception")).map(Type::exact);
        let state = self.state_within(at);
        let exception = self.add(Node { state, ty, ..Node::new(Operation::Raise, Some(Kind::Reference), &inputs) });
        at.note_throw(failed, exception);
        self.block = passed;
    }

    /// The blocks for when a cast passes and when it fails.
    fn fork_on_cast(&mut self, class: &'static Class, object: Id) -> [BlockId; 2] {
        let tested = [self.inspect(Property::IsInstance(class), object), self.graph.number(Kind::Int, 0)];
        let [is_instance, is_not] = self.fork(Test::new(Condition::Ne, Kind::Int), &tested, 1.0 - 2.0 * THROWING_SHARE);
        self.block = is_not;
        let tested = [object, self.graph.number(Kind::Reference, 0)];
        let [is_null, failed] = self.fork(Test::new(Condition::Eq, Kind::Reference), &tested, 0.5);
        self.merge(vec![(is_instance, Vec::new()), (is_null, Vec::new())], 0..0);
        [self.block, failed]
    }

    /// Has the call that was just added come back here with its exception, if one is expected.
    pub(super) fn catching(&mut self, at: &mut Activation, call: Id) -> Id {
        if at.expects_exceptions() {
            self.graph[call].reason = Reason::Catches;
            let take = Node::new(Operation::Effect(Op::Catch), Some(Kind::Reference), &[]);
            let tested =
                [self.add(Node { linked: Some(Linked::Nothing), ..take }), self.graph.number(Kind::Reference, 0)];
            let [threw, returned] = self.fork(Test::new(Condition::Ne, Kind::Reference), &tested, THROWING_SHARE);
            at.note_throw(threw, tested[0]);
            self.block = returned;
        }
        call
    }

    /// Sends on what the current instruction, of block `number`, has thrown.
    pub(super) fn dispatch_exceptions(&mut self, at: &mut Activation, flow: &mut Flow, number: usize) {
        while let Some(Thrown { block, exception, values }) = at.thrown.pop() {
            let resumed = (std::mem::replace(&mut self.block, block), std::mem::replace(&mut at.values, values));
            self.dispatch(at, flow, number, exception);
            (self.block, at.values) = resumed;
        }
    }

    fn dispatch(&mut self, at: &Activation, flow: &mut Flow, number: usize, exception: Id) {
        let mut leaves_method = at.is_in_try;
        for handler in at.code.handlers_of(&at.code.blocks[number]) {
            let caught = (handler.catch_type != 0)
                .then(|| (self.lookups.resolved_class)(at.method.method.class(), handler.catch_type));
            if handler.block as usize <= number || caught == Some(None) {
                leaves_method = false;
                break;
            }
            let mut otherwise = None;
            if let Some(class) = caught.flatten() {
                match self.type_of(exception).and_then(|ty| ty.is_instance_of(class)) {
                    Some(true) => {}
                    Some(false) => continue,
                    None => {
                        let tested =
                            [self.inspect(Property::IsInstance(class), exception), self.graph.number(Kind::Int, 0)];
                        let [matched, other] = self.fork(Test::new(Condition::Ne, Kind::Int), &tested, 0.5);
                        (self.block, otherwise) = (matched, Some(other));
                        self.show_type(exception, Type::below(class));
                    }
                }
            }
            let mut values = at.values.clone();
            values[usize::from(at.code.instructions[at.code.blocks[handler.block as usize].start as usize].result)] =
                exception;
            flow.pending.entry(handler.block as usize).or_default().push((self.block, values));
            let Some(other) = otherwise else { return };
            self.block = other;
        }
        if leaves_method {
            flow.exits.throws.push((self.block, exception));
        } else {
            self.effect(at, Op::Throw, Some(Linked::Nothing), &[exception]);
        }
    }
}
