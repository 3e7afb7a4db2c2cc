//! An explicit `throw` whose handler is in the compiled code is a jump. Every other exception goes through the runtime.

use super::flow::Flow;
use super::{Activation, Builder};
use crate::bytecode::{Op, Test};
use crate::classfile::Kind;
use crate::classfile::instruction::Condition;
use crate::jit::level2::graph::{BlockId, Id, Property, Type};
use crate::method_area::Linked;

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
