//! Simplifying one node from its inputs: constant folding and algebra. Building and value numbering both use it.

use super::graph::{Check, Graph, Id, Node, Operation, Place, Property, Type};
use crate::bytecode::{Op, PairOp, Source, Test, UnaryOp};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{BasicType, Kind};
use crate::method_area::{Class, Link, Method, short_address};

impl Type {
    pub fn exact(class: &'static Class) -> Type {
        Type { class, is_exact: true }
    }

    /// Any subtype of the class.
    pub fn below(class: &'static Class) -> Type {
        Type { class, is_exact: class.has_no_subtypes() }
    }

    /// Whether a reference of this type is an instance of the class, if that can be told.
    pub fn is_instance_of(self, class: &Class) -> Option<bool> {
        let is_subtype = self.class.is_subtype_of(class);
        (is_subtype || self.is_exact).then_some(is_subtype)
    }
}

impl Graph {
    pub fn is_never_null(&self, id: Id) -> bool {
        match self[id].op {
            Operation::Object(_) | Operation::Inspect(Property::Mirror) | Operation::Raise | Operation::Boxed => true,
            Operation::Effect(op) => {
                matches!(op, Op::New | Op::NewArray(_) | Op::NewMultiArray | Op::Constant(Source::OwnClass))
            }
            Operation::Parameter(0) => self.has_receiver,
            _ => false,
        }
    }

    /// Puts a node in its usual form, with a constant second. Returns a value that makes it needless, if there is one.
    pub fn fold(&mut self, node: &mut Node) -> Option<Id> {
        let is_constant = |position: usize| self[node.inputs[position]].is_constant();
        match node.op {
            Operation::Pure(op) if op.is_commutative() && is_constant(0) => node.inputs.swap(0, 1),
            Operation::Guard(Check::Holds(ref mut test)) | Operation::Branch(ref mut test) if is_constant(0) => {
                *test = test.swapped();
                node.inputs.swap(0, 1);
            }
            _ => {}
        }
        self.look_through_select(node);
        self.drop_narrowing(node);
        match (node.op, node.kind, &node.inputs[..]) {
            (Operation::Pure(Op::Binary(op, Kind::Int | Kind::Long)), Some(kind), &[left, right]) => {
                self.fold_binary(node, op, kind, left, right)
            }
            (Operation::Pure(Op::Convert(Kind::Int | Kind::Long, to)), Some(kind), &[value]) => {
                self.fold_conversion(to, kind, value)
            }
            (Operation::Pure(op), Some(kind), inputs) => {
                let numbers: smallvec::SmallVec<[i64; 3]> =
                    inputs.iter().map(|&input| self.number_of(input)).collect::<Option<_>>()?;
                let value = match (op, &numbers[..]) {
                    (Op::Unary(UnaryOp::Negate, Kind::Int | Kind::Long), [value]) => value.wrapping_neg(),
                    (Op::Unary(UnaryOp::Reinterpret, _), &[bits]) => bits,
                    (Op::Pair(PairOp::Min, Kind::Int | Kind::Long), &[left, right]) => left.min(right),
                    (Op::Pair(PairOp::Max, Kind::Int | Kind::Long), &[left, right]) => left.max(right),
                    (Op::Compare(Kind::Long, _), [left, right]) => left.cmp(right) as i64,
                    _ => return None,
                };
                Some(self.number(kind, value))
            }
            (
                Operation::Select(test @ Test { kind: kind @ (Kind::Int | Kind::Long), .. }),
                _,
                &[left, right, yes, no],
            ) if [yes, no] == [left, right] || [no, yes] == [left, right] => {
                let takes_less = match test.condition {
                    Condition::Lt | Condition::Le => yes == left,
                    Condition::Gt | Condition::Ge => yes == right,
                    Condition::Eq => return Some(no),
                    Condition::Ne => return Some(yes),
                };
                node.op = Operation::Pure(Op::Pair(if takes_less { PairOp::Min } else { PairOp::Max }, kind));
                node.inputs.truncate(2);
                None
            }
            (Operation::Select(test), _, &[left, right, yes, no]) => {
                self.decide(test, left, right).map(|holds| if holds { yes } else { no })
            }
            (Operation::Inspect(Property::IsSubtype), _, &[class, other]) => {
                (class == other).then(|| self.number(Kind::Int, 1))
            }
            (Operation::Load(Place::Field(field)), _, &[object]) if self[object].op == Operation::Boxed => {
                let is_its_value = self[object].ty.is_some_and(|ty| ty.class == field.class());
                is_its_value.then(|| self.resolve(self[object].inputs[1]))
            }
            (Operation::Inspect(property), _, &[object]) => self.fold_property(property, object, self[object].ty),
            _ => None,
        }
    }

    /// A test of a choice between constants is the test that made the choice.
    fn look_through_select(&self, node: &mut Node) {
        let (Operation::Guard(Check::Holds(test)) | Operation::Branch(test)) = &mut node.op else { return };
        if let (Operation::Select(choice), &[left, right, yes, no]) =
            (self[node.inputs[0]].op, &self[node.inputs[0]].inputs[..])
            && let [Some(for_yes), Some(for_no)] =
                [yes, no].map(|it| self.decide(*test, self.resolve(it), node.inputs[1]))
            && for_yes != for_no
        {
            *test = if for_yes { choice } else { choice.negated() };
            node.inputs = [left, right].map(|input| self.resolve(input))[..].into();
        }
    }

    /// A store keeps only the low bits anyway.
    fn drop_narrowing(&self, node: &mut Node) {
        if let (Operation::Store(place), Some(value)) = (node.op, node.inputs.last_mut())
            && let Operation::Pure(Op::Convert(Kind::Int, ty @ (BasicType::Byte | BasicType::Char | BasicType::Short))) =
                self[*value].op
            && place.basic_type() == ty
        {
            *value = self.resolve(self[*value].inputs[0]);
        }
    }

    pub fn fold_property(&mut self, property: Property, object: Id, ty: Option<Type>) -> Option<Id> {
        let exact = ty.filter(|ty| ty.is_exact).map(|ty| ty.class);
        match property {
            Property::Length if matches!(self[object].op, Operation::Effect(Op::NewArray(_))) => {
                Some(self.resolve(self[object].inputs[0]))
            }
            Property::Class => Some(self.constant(Operation::Pointer(short_address(exact?)), Kind::Int)),
            Property::VirtualMethod(offset) => {
                let method =
                    exact?.vtable().get((offset as usize - Class::VTABLE_OFFSET) / size_of::<Link<Method>>())?.get()?;
                Some(self.constant(Operation::Pointer(short_address(method)), Kind::Int))
            }
            Property::IsInstance(_) if self.number_of(object).is_some() => Some(self.number(Kind::Int, 0)),
            Property::IsInstance(class) => {
                let answer = ty?.is_instance_of(class).filter(|&answer| !answer || self.is_never_null(object))?;
                Some(self.number(Kind::Int, answer.into()))
            }
            _ => None,
        }
    }

    fn fold_binary(&mut self, node: &mut Node, op: BinaryOp, kind: Kind, left: Id, right: Id) -> Option<Id> {
        use BinaryOp::*;
        let Some(constant) = self.number_of(right) else {
            let [(base, first), (other, second)] = [left, right].map(|value| self.as_sum(value));
            return match op {
                Sub if base == other => Some(self.number(kind, first.wrapping_sub(second))),
                Xor if left == right => Some(self.number(kind, 0)),
                Shl | Shr | Ushr if self.number_of(left) == Some(0) => Some(left),
                _ => None,
            };
        };
        let distance = constant as u32 & if kind == Kind::Int { 31 } else { 63 };
        if let Some(value) = self.number_of(left) {
            let unsigned = if kind == Kind::Int { u64::from(value as u32) } else { value as u64 };
            let result = match op {
                Add => value.wrapping_add(constant),
                Sub => value.wrapping_sub(constant),
                Mul => value.wrapping_mul(constant),
                Div => value.wrapping_div(constant),
                Rem => value.wrapping_rem(constant),
                Shl => value << distance,
                Shr => value >> distance,
                Ushr => (unsigned >> distance) as i64,
                And => value & constant,
                Or => value | constant,
                Xor => value ^ constant,
            };
            return Some(self.number(kind, result));
        }
        match (op, constant) {
            (Add | Sub | Or | Xor, 0) | (Mul | Div, 1) | (And, -1) => Some(left),
            (Shl | Shr | Ushr, _) if distance == 0 => Some(left),
            (Mul | And, 0) => Some(right),
            (And, _)
                if constant & (constant.wrapping_add(1)) == 0
                    && self.largest(left).is_some_and(|largest| largest <= constant) =>
            {
                Some(left)
            }
            (Add | Sub, _) => {
                let (base, offset) = self.as_sum(left);
                let total = self.number(
                    kind,
                    if op == Add { offset.wrapping_add(constant) } else { offset.wrapping_sub(constant) },
                );
                (node.op, node.inputs) = (Operation::Pure(Op::Binary(Add, kind)), [base, total][..].into());
                (self.number_of(total) == Some(0)).then_some(base)
            }
            _ => None,
        }
    }

    /// An integer as a value plus a constant.
    pub fn as_sum(&self, id: Id) -> (Id, i64) {
        match (self[id].op, &self[id].inputs[..]) {
            (Operation::Pure(Op::Binary(BinaryOp::Add, _)), &[base, offset])
                if let Some(offset) = self.number_of(offset) =>
            {
                (self.resolve(base), offset)
            }
            _ => (id, 0),
        }
    }

    /// The largest value of an integer that is known not to be negative.
    pub fn largest(&self, id: Id) -> Option<i64> {
        let node = &self[id];
        let of_type = |ty: BasicType| match ty {
            BasicType::Boolean => Some(1),
            BasicType::Char => Some(u16::MAX.into()),
            _ => None,
        };
        match node.op {
            Operation::Number(value) => Some(value),
            Operation::Pure(Op::Binary(BinaryOp::And, _)) => self.number_of(node.inputs[1]),
            Operation::Pure(Op::Binary(BinaryOp::Ushr, Kind::Int)) => self
                .number_of(node.inputs[1])
                .filter(|distance| distance & 31 != 0)
                .map(|distance| i64::from(u32::MAX) >> (distance & 31)),
            Operation::Pure(Op::Convert(_, ty)) => of_type(ty),
            Operation::Load(place) => of_type(place.basic_type()),
            Operation::Inspect(Property::Length) => Some(i32::MAX.into()),
            Operation::Select(_) => {
                let [yes, no] = [2, 3].map(|arm| self.number_of(node.inputs[arm]).filter(|&value| value >= 0));
                Some(yes?.max(no?))
            }
            Operation::Inspect(Property::IsInstance(_) | Property::IsSubtype) => Some(1),
            Operation::Phi if !self.blocks[node.block].may_gain_predecessors => node
                .inputs
                .iter()
                .try_fold(0, |largest, &input| Some(self.number_of(input).filter(|&value| value >= 0)?.max(largest))),
            _ => None,
        }
        .filter(|&largest| largest >= 0)
    }

    fn fold_conversion(&mut self, to: BasicType, kind: Kind, value: Id) -> Option<Id> {
        let Some(number) = self.number_of(value) else {
            let limit = [1, i8::MAX.into(), u16::MAX.into(), i16::MAX.into()].get(to as usize).copied();
            return match self[value].op {
                Operation::Pure(Op::Convert(Kind::Int, BasicType::Long)) if to == BasicType::Int => {
                    Some(self.resolve(self[value].inputs[0]))
                }
                Operation::Pure(Op::Convert(_, earlier)) if earlier == to => Some(value),
                Operation::Load(place) if place.basic_type() == to => Some(value),
                _ => (self.largest(value)? <= limit?).then_some(value),
            };
        };
        let bits = match to {
            BasicType::Boolean => number & 1,
            BasicType::Byte => (number as i8).into(),
            BasicType::Char => (number as u16).into(),
            BasicType::Short => (number as i16).into(),
            BasicType::Float => (number as f32).to_bits().into(),
            BasicType::Double => (number as f64).to_bits() as i64,
            _ => number,
        };
        Some(self.number(kind, bits))
    }

    /// The outcome of a test, if its inputs settle it. A constant is second.
    pub fn decide(&self, test: Test, left: Id, right: Id) -> Option<bool> {
        let order = match (self[left].op, self[right].op) {
            _ if test.kind.is_floating() => return None,
            _ if left == right => 0,
            (Operation::Number(left), Operation::Number(right)) => left.cmp(&right) as i8,
            _ if self[left].is_constant() && self[right].is_constant() => 1,
            (_, Operation::Number(0)) if test.kind == Kind::Reference && self.is_never_null(left) => 1,
            (_, Operation::Number(0))
                if matches!(test.condition, Condition::Lt | Condition::Ge) && self.largest(left).is_some() =>
            {
                1
            }
            (_, Operation::Number(limit))
                if test.kind != Kind::Reference && self.largest(left).is_some_and(|largest| largest < limit) =>
            {
                -1
            }
            _ => return None,
        };
        Some(Test::holds(test.condition, order))
    }

    /// Whether a check is sure to pass.
    pub fn passes(&self, check: Check, inputs: &[Id]) -> bool {
        let is_instance = |object: Id, class: &Class| {
            self.number_of(object).is_some()
                || class.depth == 0
                || self[object].ty.and_then(|ty| ty.is_instance_of(class)) == Some(true)
        };
        match (check, inputs) {
            (Check::Holds(test), &[left, right]) => self.decide(test, left, right) == Some(true),
            (Check::InBounds, &[index, length]) => {
                self.largest(index).zip(self.number_of(length)).is_some_and(|(largest, length)| largest < length)
            }
            (Check::Cast(class), &[object]) => is_instance(object, class),
            (Check::Storable, &[array, value]) => {
                let component = self[array].ty.filter(|ty| ty.is_exact).and_then(|ty| ty.class.component.get());
                let came_from_it =
                    matches!(self[value].op, Operation::Load(Place::Element(_))) && self[value].inputs[0] == array;
                self.number_of(value).is_some()
                    || came_from_it
                    || component.is_some_and(|component| is_instance(value, component))
            }
            _ => false,
        }
    }
}
