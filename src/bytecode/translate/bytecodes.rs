//! What each bytecode becomes.

use super::{Result, Translation};
use crate::bytecode::{Failure, Leaf, Op, Operand, Source, Test};
use crate::classfile::instruction::{BinaryOp, Bytecode, decode};
use crate::classfile::{BasicType, Constant, Kind};

/// A box's one field comes right after its header.
const BOXED_VALUE_OFFSET: i64 = 8;

impl Translation<'_> {
    /// Returns where translation goes on, or `None` at the end of the block.
    #[inline]
    pub(super) fn translate(&mut self, bytecode: Bytecode, code: &[u8], next: usize) -> Result<Option<usize>> {
        if self.source.is_traced {
            self.trace();
        }
        match bytecode {
            Bytecode::If(condition, kind, target) => {
                self.out.stack.push(Operand::zero(kind))?;
                self.branch(Test::new(condition, kind), target, next)
            }
            Bytecode::IfCompare(condition, kind, target) => self.branch(Test::new(condition, kind), target, next),
            Bytecode::Compare(kind, nan)
                if !self.out.flow.is_leader(next)
                    && !self.source.is_traced
                    && let Ok((Bytecode::If(condition, _, target), after)) = decode(code, next) =>
            {
                let holds_for_nan = kind.is_floating() && Test::holds(condition, nan);
                self.branch(Test { condition, kind, holds_for_nan }, target, after)
            }
            Bytecode::Goto(target) => self.jump(target),
            Bytecode::Jsr(entry) => self.call_subroutine(entry, next),
            Bytecode::Ret(local) => self.return_from_subroutine(local),
            Bytecode::Switch(switch) => self.switch(switch),
            Bytecode::Return(_) => self.leave(),
            Bytecode::Throw => self.apply(Op::Throw, 1, 0),
            _ => return self.translate_simple(bytecode).map(|()| Some(next)),
        }
        .map(|()| None)
    }

    #[inline]
    fn translate_simple(&mut self, bytecode: Bytecode) -> Result<()> {
        match bytecode {
            Bytecode::NullConst => self.out.stack.push(Operand::zero(Kind::Reference)),
            Bytecode::IntConst(value) => self.push_number(Kind::Int, value.into()),
            Bytecode::LongConst(value) => self.push_number(Kind::Long, value),
            Bytecode::FloatConst(value) => self.push_number(Kind::Float, value.to_bits().into()),
            Bytecode::DoubleConst(value) => self.push_number(Kind::Double, value.to_bits() as i64),
            Bytecode::Ldc(index) | Bytecode::Ldc2(index) => self.load_constant(index),
            Bytecode::Load(kind, local) => self.load(kind, local),
            Bytecode::Store(kind, local) => {
                if kind != self.out.stack.peek(0)?.kind() {
                    self.out.flow.note_return_address(local);
                }
                self.store(self.out.stack.local(local)?)
            }
            Bytecode::Increment(local, amount) => {
                // Entries that name the variable get their copy first, so that the sum can go straight into it.
                let slot = self.out.stack.local(local)?;
                self.evacuate(slot);
                self.load(Kind::Int, local)?;
                self.push_number(Kind::Int, amount.into())?;
                self.apply(Op::Binary(BinaryOp::Add, Kind::Int), 2, 0)?;
                self.store(slot)
            }
            Bytecode::Stack(op) => self.out.stack.shuffle(op),
            Bytecode::Binary(BinaryOp::Rem, Kind::Float) => self.apply(Op::CallLeaf(Leaf::FloatRemainder), 2, 0),
            Bytecode::Binary(BinaryOp::Rem, Kind::Double) => self.apply(Op::CallLeaf(Leaf::DoubleRemainder), 2, 0),
            Bytecode::Binary(op, kind) => self.apply_arithmetic(Op::Binary(op, kind), 2),
            Bytecode::Negate(kind) => self.apply(Op::Unary(crate::bytecode::UnaryOp::Negate, kind), 1, 0),
            Bytecode::Convert(from, to) => self.apply(Op::Convert(from, to), 1, 0),
            Bytecode::Compare(kind, nan) => self.apply(Op::Compare(kind, nan), 2, 0),
            Bytecode::ArrayLength => self.apply(Op::ArrayLength, 1, 0),
            Bytecode::ArrayLoad(ty) => self.apply(Op::ArrayLoad(ty), 2, 0),
            Bytecode::ArrayStore(ty) => {
                let value = self.out.stack.peek(0)?;
                let fits_boolean = self.source.trusted || value.slot().is_none() && (0..=1).contains(&value.constant());
                self.apply(
                    Op::ArrayStore(if ty == BasicType::Byte && !fits_boolean { BasicType::Boolean } else { ty }),
                    3,
                    0,
                )
            }
            Bytecode::GetStatic(index) => self.access_field(Op::GetStatic, 0, index),
            Bytecode::PutStatic(index) => self.access_field(Op::PutStatic, 1, index),
            Bytecode::GetField(index) => self.access_field(Op::GetField, 1, index),
            Bytecode::PutField(index) => self.access_field(Op::PutField, 2, index),
            Bytecode::Invoke(kind, index) => self.invoke(kind, index),
            Bytecode::InvokeDynamic(index) => self.invoke_dynamic(index),
            Bytecode::New(index) => self.apply(Op::New, 0, index.into()),
            Bytecode::NewArray(ty) => self.apply(Op::NewArray(ty), 1, 0),
            Bytecode::NewReferenceArray(index) => self.apply(Op::NewArray(BasicType::Reference), 1, index.into()),
            Bytecode::NewMultiArray(index, lengths) => self.apply(Op::NewMultiArray, lengths.into(), index.into()),
            Bytecode::CheckCast(index) => {
                let object = self.out.stack.peek(0)?;
                if object.slot().is_some() {
                    self.emit(Op::CheckCast, 0, index.into(), &[object]);
                }
                Ok(())
            }
            Bytecode::InstanceOf(index) => self.apply(Op::InstanceOf, 1, index.into()),
            Bytecode::MonitorEnter => self.apply(Op::MonitorEnter, 1, 0),
            Bytecode::MonitorExit => self.apply(Op::MonitorExit, 1, 0),
            _ => Ok(()),
        }
    }

    fn load(&mut self, kind: Kind, local: u16) -> Result<()> {
        self.out.stack.push(Operand::of_slot(kind, self.out.stack.local(local)?))
    }

    /// As `apply`, with a constant input moved to second place where the operation allows.
    pub(super) fn apply_arithmetic(&mut self, op: Op, count: usize) -> Result<()> {
        if op.is_commutative() && self.out.stack.peek(1)?.slot().is_none() {
            self.out.stack.swap_values()?;
        }
        self.apply(op, count, 0)
    }

    fn access_field(&mut self, op: fn(BasicType) -> Op, count: usize, index: u16) -> Result<()> {
        let ty = self.source.pool.member(index).and_then(|field| BasicType::of(field.descriptor));
        self.apply(op(ty.ok_or(Failure::Malformed)?), count, index.into())
    }

    fn load_constant(&mut self, index: u16) -> Result<()> {
        let ty = match self.source.pool.get(index).ok_or(Failure::Malformed)? {
            Constant::Integer(value) => return self.translate_simple(Bytecode::IntConst(value)),
            Constant::Long(value) => return self.translate_simple(Bytecode::LongConst(value)),
            Constant::Float(value) => return self.translate_simple(Bytecode::FloatConst(value)),
            Constant::Double(value) => return self.translate_simple(Bytecode::DoubleConst(value)),
            Constant::Dynamic(constant) => BasicType::of(constant.descriptor).ok_or(Failure::Malformed)?,
            _ => BasicType::Reference,
        };
        self.apply(Op::Constant(Source::Pool), 0, index.into())?;
        if ty != BasicType::Reference {
            self.push_number(Kind::Long, BOXED_VALUE_OFFSET)?;
            self.apply(Op::Load(ty, false), 2, 0)?;
        }
        Ok(())
    }

    /// Returns the top value, or nothing.
    pub(super) fn leave(&mut self) -> Result<()> {
        if let Some(lock) = self.lock {
            self.emit(Op::MonitorExit, 0, 0, &[lock]);
        }
        let widened = self.result.kind().map_or(BasicType::Void, Kind::basic_type);
        let ty = if self.source.trusted { widened } else { self.result };
        self.apply(Op::Return(ty), usize::from(ty != BasicType::Void), 0)
    }
}
