//! Whole bodies: the locking around bytecode, and the bodies of methods that have none.

use super::calls::method_handle_primitive;
use super::{Result, Translation};
use crate::bytecode::{Failure, Op, Operand, Slot, Source, Test, intrinsics};
use crate::classfile::instruction::Condition;
use crate::classfile::{AccessFlags, Kind};

impl Translation<'_> {
    pub(super) fn body(&mut self) -> Result<()> {
        let source = self.source;
        let is_synchronized = source.access.contains(AccessFlags::SYNCHRONIZED) && source.name != b"<clinit>";
        let parameter_words = self.out.parameters.iter().map(|kind| kind.slots()).sum();
        let (locals, stack, length) = match &source.code {
            Some(code) => {
                (usize::from(code.max_locals).max(parameter_words), code.max_stack.into(), code.bytecode.len())
            }
            None if source.access.contains(AccessFlags::NATIVE) => (parameter_words, parameter_words + 4, 0),
            None => return Err(Failure::Abstract),
        };
        self.reset(locals + usize::from(is_synchronized), stack, length)?;
        if is_synchronized {
            self.enter_lock(locals as Slot)?;
        }
        match &source.code {
            Some(code) => self.translate_bytecode(code)?,
            None => self.native_body()?,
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
        self.emit(Op::Fail(failure), 0, 0, &[]);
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
        let out = &mut *self.out;
        (0..).zip(&out.parameters).try_for_each(|(slot, &kind)| out.stack.push(Operand::of_slot(kind, slot)))?;
        self.apply(op, self.out.parameters.len(), 0)
    }

    fn native_body(&mut self) -> Result<()> {
        let source = self.source;
        self.begin_block();
        if self.lock.is_some() {
            self.add_handler(self.out.blocks.len() as u32, 0);
        }
        if let Some(shortcut) = intrinsics::native_shortcut(source.class_name, source.name).filter(|_| source.trusted) {
            self.apply_to_parameters(shortcut)?;
            let (answer, slow_block) = (self.out.stack.peek(0)?, self.out.blocks.len() as u32 + 1);
            self.emit(Op::If(Test::new(Condition::Eq, Kind::Int)), 0, slow_block, &[answer, Operand::zero(Kind::Int)]);
            self.begin_block();
            self.leave()?;
            self.begin_block();
            self.out.stack.restore(&Default::default())?;
        }
        let result = self.result.kind();
        let primitive = method_handle_primitive(source.class_name, source.name).filter(|_| source.trusted);
        self.apply_to_parameters(primitive.map_or(Op::CallNative(result), |kind| Op::Call(kind, result)))?;
        self.leave()
    }
}
