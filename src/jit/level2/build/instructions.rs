//! The nodes for each instruction that doesn't jump. Its checks become guards of their own, which later passes can remove.

use super::{Activation, Builder, Result};
use crate::bytecode::{Op, Test};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{AccessFlags, BasicType, FieldType, Kind};
use crate::jit::level2::Refusal;
use crate::jit::level2::graph::{Check, Clobber, Id, Inputs, Node, Operation, Place, Property, Type};
use crate::method_area::{Class, ClassFlags, Field, Linked, Reason};

/// What a block this infrequent does hardly counts.
const RARE: f32 = 0.05;

impl Builder<'_> {
    /// Returns whether control goes on to the next instruction.
    pub(super) fn instruction(&mut self, at: &mut Activation, inputs: Inputs) -> Result<bool> {
        let instruction = &at.code.instructions[at.index];
        let (op, linked) = (instruction.op, self.link_of(at)?);
        let result = match (op, linked) {
            (Op::CheckCast | Op::InstanceOf, None) if self.may_guess(at, Reason::Unlinked) => {
                let null = self.graph.number(Kind::Reference, 0);
                self.guard(
                    at,
                    Check::Holds(Test::new(Condition::Eq, Kind::Reference)),
                    &[inputs[0], null],
                    Reason::Unlinked,
                );
                self.graph.number(Kind::Int, 0)
            }
            (_, None) if self.may_guess(at, Reason::Unlinked) => {
                let state = self.state_before(at);
                self.add(Node { state, reason: Reason::Unlinked, ..Node::new(Operation::Deoptimize, None, &[]) });
                return Ok(false);
            }
            (Op::Call(..) | Op::CallNative(_), Some(linked)) => match self.call(at, linked, &inputs)? {
                Some(result) => result,
                None => return Ok(false),
            },
            (_, Some(linked)) => self.linked_instruction(at, op, linked, &inputs),
            (_, None) => self.effect(at, op, None, &inputs),
        };
        if let Some((_, slot)) = instruction.defined() {
            at.values[usize::from(slot)] = result;
        }
        Ok(op.falls_through())
    }

    /// What the instruction has linked to. Code for later runs checks that the class that it needs is initialised by then.
    fn link_of(&mut self, at: &mut Activation) -> Result<Option<Linked>> {
        if self.lookups.is_of_one_run.is_none() {
            return Ok(at.method.linked(at.index));
        }
        if let Some(class) = at.method.awaited(at.index).filter(|class| !class.is_initialized()) {
            let mirror = self.object_in(&class.mirror);
            self.guard(at, Check::Initialized(class), &[mirror], Reason::Uninitialized);
        }
        let linked = at.method.resolved(at.index);
        if let Some(Linked::Field(field)) = linked
            && field.access.contains(AccessFlags::STATIC | AccessFlags::FINAL)
            && !field.class().is_initialized()
            && self.graph.blocks[self.block].frequency > RARE
        {
            // A call through a handle that is no constant is many times slower.
            if field.descriptor().starts_with(b"Ljava/lang/invoke/") {
                return Err(Refusal::NeedsConstants);
            }
            self.graph.is_provisional = true;
        }
        Ok(linked)
    }

    pub(super) fn effect(&mut self, at: &Activation, op: Op, linked: Option<Linked>, inputs: &[Id]) -> Id {
        let state = self.state_within(at);
        self.add(Node { state, linked, ..Node::new(Operation::Effect(op), op.result(), inputs) })
    }

    pub(super) fn narrowed(&mut self, ty: BasicType, value: Id) -> Id {
        if (1..BasicType::Int.size()).contains(&ty.size()) {
            return self.value(Operation::Pure(Op::Convert(Kind::Int, ty)), Kind::Int, &[value]);
        }
        value
    }

    /// Returns the result. For an instruction without one, that is any node.
    fn linked_instruction(&mut self, at: &mut Activation, op: Op, linked: Linked, inputs: &[Id]) -> Id {
        if crate::templates::faults_on_null(op) {
            self.guard_non_zero(at, Kind::Reference, inputs[0]);
        }
        let (op, linked, inputs) = self.with_known_class(op, inputs).unwrap_or((op, linked, inputs));
        let kind = op.result().unwrap_or(Kind::Int);
        match (op, linked) {
            (Op::Move(_), _) => inputs[0],
            (Op::Catch, _) => at.values[usize::from(at.code.instructions[at.index].result)],
            (Op::Throw, _) => {
                self.guard_non_zero(at, Kind::Reference, inputs[0]);
                at.note_throw(self.block, inputs[0]);
                inputs[0]
            }
            (Op::Literal(kind), _) => self.graph.number(kind, at.code.literal(&at.code.instructions[at.index]) as i64),
            (_, Linked::Root(root)) => self.object_in(root),
            (_, Linked::Site(site)) => self.object_in(&site.appendix),
            (Op::Binary(BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long), _)
                if !self
                    .graph
                    .number_of(inputs[1])
                    .is_some_and(|divisor| divisor != 0 && i32::try_from(divisor).is_ok()) =>
            {
                if at.method.has_failed(at.index, Reason::Throws) {
                    self.guard_non_zero(at, kind, inputs[1]);
                }
                self.effect(at, op, Some(linked), inputs)
            }
            (
                Op::Binary(..)
                | Op::Unary(..)
                | Op::Pair(..)
                | Op::FusedMultiplyAdd(_)
                | Op::Convert(..)
                | Op::Compare(..)
                | Op::CurrentThread,
                _,
            ) => self.value(Operation::Pure(op), kind, inputs),
            (_, Linked::Field(field)) => self.access_field(field, op.result(), inputs),
            (Op::ArrayLength, _) => self.length(inputs[0]),
            (Op::ArrayLoad(ty) | Op::ArrayStore(ty), _) => self.access_element(at, ty, inputs),
            (Op::GetClass, _) => match self.type_of(inputs[0]).filter(|ty| ty.is_exact) {
                Some(ty) => {
                    self.keep(ty.class);
                    self.object_in(&ty.class.mirror)
                }
                None => self.inspect(Property::Mirror, inputs[0]),
            },
            (Op::InstanceOf, Linked::Class(class)) => self.inspect(Property::IsInstance(class), inputs[0]),
            (Op::CheckCast, Linked::Class(class)) => {
                if self.type_of(inputs[0]).and_then(|ty| ty.is_instance_of(class)) != Some(true) {
                    self.guard(at, Check::Cast(class), inputs, Reason::Throws);
                    self.show_type(inputs[0], Type::below(class));
                }
                inputs[0]
            }
            (_, Linked::Class(class)) => self.allocate(at, op, class, inputs),
            (Op::MonitorEnter | Op::MonitorExit, _) => {
                // Removing the lock of an object that doesn't escape may leave a guard here.
                let state = self.state_before(at);
                self.add(Node { state, linked: Some(linked), ..Node::new(Operation::Effect(op), None, inputs) })
            }
            (Op::CallLeaf(leaf), _) => self.call_leaf(leaf, inputs),
            (Op::NewMultiArray, _) => self.new_multi_array(at, inputs),
            (Op::Store(..), _) => {
                let store = self.effect(at, op, Some(linked), inputs);
                self.graph[store].reach = match self.type_of(inputs[0]) {
                    _ if self.graph.number_of(inputs[0]).is_some() => Clobber::Nothing,
                    Some(ty) if ty.class.is_array() => Clobber::Elements,
                    _ => Clobber::Everything,
                };
                store
            }
            _ => self.effect(at, op, Some(linked), inputs),
        }
    }

    pub(super) fn allocate(&mut self, at: &Activation, op: Op, class: &'static Class, inputs: &[Id]) -> Id {
        let linked = (!class.flags.contains(ClassFlags::HAS_FINALIZER)).then_some(Linked::Class(class));
        let allocation = self.effect(at, op, linked, inputs);
        self.graph[allocation].ty = Some(Type::exact(class));
        allocation
    }

    fn access_field(&mut self, field: &'static Field, result: Option<Kind>, inputs: &[Id]) -> Id {
        let holder = if field.is_static() { self.object_in(&field.class().mirror) } else { inputs[0] };
        let Some(kind) = result else {
            return self.add(Node::new(
                Operation::Store(Place::Field(field)),
                None,
                &[holder, inputs[inputs.len() - 1]],
            ));
        };
        self.constant_field(holder, field).unwrap_or_else(|| {
            let ty = self
                .declared_type(field.class(), FieldType { basic: field.basic_type, descriptor: field.descriptor() });
            self.add(Node { ty, ..Node::new(Operation::Load(Place::Field(field)), Some(kind), &[holder]) })
        })
    }

    pub(super) fn length(&mut self, array: Id) -> Id {
        self.constant_length(array).unwrap_or_else(|| self.inspect(Property::Length, array))
    }

    fn access_element(&mut self, at: &mut Activation, ty: BasicType, inputs: &[Id]) -> Id {
        let (array, index, length) = (inputs[0], inputs[1], self.length(inputs[0]));
        self.guard(at, Check::InBounds, &[index, length], Reason::Throws);
        let array_class = self.type_of(array).map(|ty| ty.class).filter(|class| class.is_array());
        let Some(&value) = inputs.get(2) else {
            let element = array_class
                .and_then(|class| Self::verified_type(class.component.get()?))
                .filter(|_| ty == BasicType::Reference);
            let load = Node { ty: element, ..Node::new(Operation::Load(Place::Element(ty)), ty.kind(), inputs) };
            return self.constant_element(array, index).unwrap_or_else(|| self.add(load));
        };
        let fits_any = self.graph.largest(value).is_some_and(|largest| largest <= 1);
        let (ty, value) = match (ty, array_class.map(|class| class.element_type)) {
            (BasicType::Boolean, Some(BasicType::Boolean)) => (BasicType::Byte, self.narrowed(ty, value)),
            (BasicType::Boolean, known) if known.is_some() || fits_any => (BasicType::Byte, value),
            _ => (ty, value),
        };
        if ty == BasicType::Reference {
            self.guard(at, Check::Storable, &[array, value], Reason::Misuse);
        }
        self.add(Node::new(Operation::Store(Place::Element(ty)), None, &[array, index, value]))
    }
}
