//! Whole bodies: the locking around bytecode, the shortcuts before it, and the bodies of methods that have none.

use std::ops::Range;

use super::calls::method_handle_primitive;
use super::flow::ENTRY_PLACE;
use super::{Result, Translation};
use crate::bytecode::intrinsics::{Shortcut, Work};
use crate::bytecode::{Failure, Leaf, Op, Operand, Slot, Source, Test, intrinsics};
use crate::classfile::instruction::{BinaryOp, Bytecode, Condition, instructions};
use crate::classfile::{AccessFlags, Code, Kind};

/// The local variables and the stack. Some generators declare the most that the format allows, whatever they use.
#[inline]
fn frame_needs(code: &Code) -> (usize, usize) {
    let (locals, stack) = (usize::from(code.max_locals), usize::from(code.max_stack));
    if locals + stack < usize::from(Slot::MAX / 2) {
        return (locals, stack);
    }
    let used = instructions(code.bytecode).map(|(_, bytecode)| match bytecode {
        Bytecode::Load(_, local) | Bytecode::Store(_, local) | Bytecode::Increment(local, _) => usize::from(local) + 2,
        _ => 0,
    });
    // No instruction adds more than two entries, and a handler starts with one.
    (locals.min(used.max().unwrap_or(0)), stack.min(2 * code.bytecode.len() + 1))
}

impl Translation<'_> {
    pub(super) fn body(&mut self) -> Result<()> {
        let source = self.source;
        let is_synchronized = source.access.contains(AccessFlags::SYNCHRONIZED) && source.name != b"<clinit>";
        let parameter_words = self.out.parameters.iter().map(|kind| kind.slots()).sum();
        let (class, name, descriptor) = (source.class_name, source.name, source.descriptor);
        let may_replace = source.trusted && !(source.is_traced && source.code.is_some());
        let shortcut = match source.code {
            _ if !may_replace || is_synchronized => None,
            Some(_) => intrinsics::bytecode_shortcut(class, name, descriptor),
            None => intrinsics::native_shortcut(class, name),
        };
        let (locals, stack, length) = match &source.code {
            Some(code) => {
                let (locals, stack) = frame_needs(code);
                (locals.max(parameter_words), stack.max(shortcut.map_or(0, |_| parameter_words)), code.bytecode.len())
            }
            None if source.access.contains(AccessFlags::NATIVE) => (parameter_words, parameter_words + 4, 0),
            None => return Err(Failure::Abstract),
        };
        self.reset(locals + usize::from(is_synchronized), stack, length)?;
        if is_synchronized {
            self.enter_lock(locals as Slot)?;
        }
        match (&source.code, intrinsics::function(class, name, descriptor).filter(|_| may_replace)) {
            (_, Some(leaf)) => {
                self.begin_block();
                self.apply_to_parameters(Op::CallLeaf(leaf))?;
                self.leave()?;
            }
            (Some(code), _) => {
                if let Some(shortcut) = shortcut {
                    self.begin_block();
                    self.try_shortcut(shortcut, ENTRY_PLACE)?;
                }
                self.translate_bytecode(code)?;
            }
            (None, _) => self.native_body(shortcut)?,
        }
        if let Some(lock) = self.lock {
            self.begin_block();
            self.out.stack.restore(&Default::default())?;
            self.apply(Op::Catch, 0, 0)?;
            self.emit(Op::MonitorExit, 0, 0, &[lock]);
            self.apply(Op::Throw, 1, 0)?;
        }
        self.end_block();
        Ok(())
    }

    pub(super) fn failing_body(&mut self, failure: Failure) {
        self.reset(0, 0, 0).expect("parameters alone fit a frame");
        self.bci = 0;
        self.begin_block();
        let has_receiver = failure == Failure::Abstract && !self.source.access.contains(AccessFlags::STATIC);
        self.emit(Op::Fail(failure), 0, 0, has_receiver.then_some(Operand::of_slot(Kind::Reference, 0)).as_slice());
        self.end_block();
    }

    /// The lock gets a slot of its own, since bytecode may overwrite `this`.
    fn enter_lock(&mut self, slot: Slot) -> Result<()> {
        self.begin_block();
        if self.source.access.contains(AccessFlags::STATIC) {
            self.apply(Op::Constant(Source::OwnClass), 0, 0)?;
        } else {
            self.out.stack.push(Operand::of_slot(Kind::Reference, 0))?;
        }
        self.store(slot)?;
        let lock = Operand::of_slot(Kind::Reference, slot);
        self.emit(Op::MonitorEnter, 0, 0, &[lock]);
        self.lock = Some(lock);
        Ok(())
    }

    fn apply_to_parameters(&mut self, op: Op) -> Result<()> {
        self.apply_to_slots(op, 0..self.out.parameters.len())
    }

    fn apply_to_slots(&mut self, op: Op, parameters: Range<usize>) -> Result<()> {
        let out = &mut *self.out;
        parameters.clone().try_for_each(|slot| out.stack.push(Operand::of_slot(out.parameters[slot], slot as Slot)))?;
        self.apply(op, parameters.len(), 0)
    }

    /// Returns the leaf's result, or goes to `otherwise` if there is too little work or it declines.
    fn try_shortcut(&mut self, Shortcut { leaf, skips_receiver, least }: Shortcut, otherwise: u32) -> Result<()> {
        if let Some((least, work)) = least {
            self.measure(work, otherwise)?;
            self.push_number(Kind::Int, least.into())?;
            self.apply(Op::If(Test::new(Condition::Lt, Kind::Int)), 2, otherwise)?;
            self.begin_block();
        }
        let first = usize::from(skips_receiver);
        self.apply_to_slots(Op::CallLeaf(leaf), first..self.out.parameters.len().min(first + Leaf::MOST_INPUTS))?;
        let declined = match leaf.result() {
            Kind::Reference => Operand::zero(Kind::Reference),
            kind => Operand::of_constant(kind, Leaf::DECLINED.into()).expect("it fits an operand"),
        };
        self.leave_unless(declined, otherwise)
    }

    /// Pushes the amount of work, or goes to `otherwise` if there is no array to measure.
    fn measure(&mut self, work: Work, otherwise: u32) -> Result<()> {
        let int = |slot| Operand::of_slot(Kind::Int, slot);
        let (op, left, right) = match work {
            Work::Count(count) => return self.out.stack.push(int(count)),
            Work::Between(from, to) => (BinaryOp::Sub, to, from),
            Work::Sum(left, right) => (BinaryOp::Add, left, right),
            Work::Length(slot) => {
                let (array, null) = (Operand::of_slot(Kind::Reference, slot), Operand::zero(Kind::Reference));
                self.emit(Op::If(Test::new(Condition::Eq, Kind::Reference)), 0, otherwise, &[array, null]);
                self.begin_block();
                self.out.stack.push(array)?;
                return self.apply(Op::ArrayLength, 1, 0);
            }
        };
        self.out.stack.push(int(left))?;
        self.out.stack.push(int(right))?;
        self.apply(Op::Binary(op, Kind::Int), 2, 0)
    }

    fn leave_unless(&mut self, declined: Operand, otherwise: u32) -> Result<()> {
        let answer = self.out.stack.peek(0)?;
        self.emit(Op::If(Test::new(Condition::Eq, answer.kind())), 0, otherwise, &[answer, declined]);
        self.begin_block();
        self.leave()?;
        self.out.stack.restore(&Default::default())
    }

    fn native_body(&mut self, shortcut: Option<Shortcut>) -> Result<()> {
        let source = self.source;
        self.begin_block();
        if self.lock.is_some() {
            self.add_handler(self.out.blocks.len() as u32, 0);
        }
        if let Some(shortcut) = shortcut {
            if shortcut.leaf == Leaf::IdentityHash {
                self.apply_to_parameters(Op::KnownHash)?;
                self.leave_unless(Operand::zero(Kind::Int), self.out.blocks.len() as u32 + 1)?;
                self.begin_block();
            }
            self.try_shortcut(shortcut, self.out.blocks.len() as u32 + 1)?;
            self.begin_block();
        }
        let result = self.result.kind();
        let primitive = method_handle_primitive(source.class_name, source.name).filter(|_| source.trusted);
        self.apply_to_parameters(primitive.map_or(Op::CallNative(result), |kind| Op::Call(kind, result)))?;
        self.leave()
    }
}
