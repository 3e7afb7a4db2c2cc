//! Vectorisation. A counted loop that only maps elements to elements gets a vector loop in front of it, and is left with the
//! last few iterations. Arrays may be the same one, so all accesses to a type that is stored must use one index.

use bromo_arch::{Size, VECTOR_BYTES, VectorOp};
use rustc_hash::FxHashMap;

use super::ranges::{Counter, Entry, Index, split_index};
use crate::bytecode::{Op, PairOp, UnaryOp};
use crate::classfile::instruction::BinaryOp;
use crate::classfile::{BasicType, Kind};
use crate::jit::level2::graph::{Graph, Id, Operation, Place};
use crate::jit::level2::shape::{Loop, Shape};
use crate::templates::{VECTOR_REGISTERS, VectorLoop, VectorStep};

/// Each input takes a general register.
pub const MOST_INPUTS: usize = 9;

enum Input {
    Array(Id, Index),
    Invariant(Id),
    Distance(i64),
}

struct Plan<'a> {
    graph: &'a Graph,
    shape: &'a Shape,
    around: &'a Loop,
    lane: Size,
    /// Those after the counter's two.
    inputs: Vec<Input>,
    steps: Vec<VectorStep>,
    step_of: FxHashMap<Id, usize>,
}

fn vector_op(op: Op) -> Option<VectorOp> {
    use {BinaryOp::*, VectorOp as V};
    match op {
        Op::Binary(op, Kind::Float | Kind::Double) => {
            [V::FloatAdd, V::FloatSub, V::FloatMul, V::FloatDiv].get(op as usize).copied()
        }
        Op::Binary(Div | Rem, _) => None,
        Op::Binary(op, _) => {
            let integer = [(Add, V::Add), (Sub, V::Sub), (Mul, V::Mul), (And, V::And), (Or, V::Or), (Xor, V::Xor)];
            let shifts = [(Shl, V::ShiftLeft), (Shr, V::ShiftRight), (Ushr, V::ShiftRightUnsigned)];
            integer.into_iter().chain(shifts).find(|&(scalar, _)| scalar == op).map(|(_, vector)| vector)
        }
        Op::Pair(PairOp::Min, Kind::Int) => Some(V::Min),
        Op::Pair(PairOp::Max, Kind::Int) => Some(V::Max),
        _ => None,
    }
}

impl Plan<'_> {
    fn input(&mut self, input: Input) -> usize {
        self.inputs.push(input);
        self.inputs.len() + 1
    }

    fn step(&mut self, step: VectorStep) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn value(&mut self, id: Id) -> Option<usize> {
        if !self.step_of.contains_key(&id) && self.shape.is_invariant(self.graph, self.around, id) {
            let input = self.input(Input::Invariant(id));
            let step = self.step(VectorStep::Broadcast(input));
            self.step_of.insert(id, step);
        }
        self.step_of.get(&id).copied()
    }

    fn array(&mut self, array: Id, index: Index) -> Option<usize> {
        let known = self
            .inputs
            .iter()
            .position(|input| matches!(*input, Input::Array(other, at) if (other, at) == (array, index)));
        self.shape
            .is_invariant(self.graph, self.around, array)
            .then(|| known.map_or_else(|| self.input(Input::Array(array, index)), |known| known + 2))
    }

    /// Narrow lanes hold only the low bits of an `int`, which is all that the operations that they have depend on.
    fn compute(&mut self, op: Op, inputs: &[Id]) -> Option<usize> {
        if matches!(op, Op::Convert(Kind::Int, ty) if ty != BasicType::Boolean && ty.size() == self.lane.bytes() && ty.kind() == Some(Kind::Int))
        {
            return self.value(inputs[0]);
        }
        let fits = op.result()?.basic_type().size() == self.lane.bytes().max(BasicType::Int.size());
        let (vector, left) =
            (vector_op(op).filter(|vector| fits && vector.exists_for(self.lane))?, self.value(inputs[0])?);
        let right = if matches!(op, Op::Binary(op, _) if op.is_shift()) {
            let input = self.input(Input::Distance(self.graph.number_of(inputs[1])? & i64::from(self.lane.bits() - 1)));
            self.step(VectorStep::Broadcast(input))
        } else {
            self.value(inputs[1])?
        };
        Some(self.step(VectorStep::Apply(vector, left, right)))
    }
}

fn plan<'a>(graph: &'a Graph, shape: &'a Shape, around: &'a Loop, counter: &Counter) -> Option<Plan<'a>> {
    let access = |id: Id| match graph[id].op {
        Operation::Load(Place::Element(ty)) | Operation::Store(Place::Element(ty)) => {
            Some((ty, split_index(graph, shape, around, counter.phi, graph[id].inputs[1]), graph[id].kind.is_none()))
        }
        _ => None,
    };
    let accesses: Vec<_> = around.nodes(graph).filter_map(access).collect();
    let &(stored, ..) = accesses.iter().find(|&&(.., is_store)| is_store)?;
    let conflicts = |&(ty, index, is_store): &(BasicType, _, bool)| {
        is_store && accesses.iter().any(|other| other.0 == ty && other.1 != index)
    };
    let is_unfit = |&(ty, ..): &(BasicType, _, bool)| {
        ty.size() != stored.size() || matches!(ty, BasicType::Reference | BasicType::Boolean)
    };
    if accesses.iter().any(|access| conflicts(access) || is_unfit(access)) {
        return None;
    }
    let (inputs, steps, step_of) = Default::default();
    let mut plan = Plan { graph, shape, around, lane: Size::of_bytes(stored.size()), inputs, steps, step_of };
    for id in around.nodes(graph) {
        let node = &graph[id];
        let step = match (node.op, access(id)) {
            _ if id == counter.phi || node.op == Operation::Jump => continue,
            (Operation::Branch(_), _)
                if graph.blocks[around.header].successors.contains(&counter.checked_from)
                    && node.block == around.header =>
            {
                continue;
            }
            // The counter's next value and the indices, which nothing else may use.
            (Operation::Pure(_), _) if split_index(graph, shape, around, counter.phi, id).is_some() => continue,
            _ if node.block == around.header => return None,
            (Operation::Pure(op), _) => plan.compute(op, &node.inputs)?,
            (_, Some((_, index, is_store))) => {
                let array = plan.array(node.inputs[0], index?)?;
                let step = if is_store {
                    VectorStep::Store(array, plan.value(node.inputs[2])?)
                } else {
                    VectorStep::Load(array)
                };
                plan.step(step)
            }
            _ => return None,
        };
        plan.step_of.insert(id, step);
    }
    (plan.steps.len() <= VECTOR_REGISTERS.size() && plan.inputs.len() + 2 <= MOST_INPUTS).then_some(plan)
}

/// The loop's range checks and its poll are gone already.
pub fn vectorize(graph: &mut Graph, shape: &Shape, around: &Loop, counter: &Counter) {
    let iterations = graph.blocks[around.header].frequency / graph.blocks[around.entry(graph)].frequency;
    let worthwhile =
        |plan: &Plan| counter.step == 1 && iterations * plan.lane.bytes() as f32 >= (VECTOR_BYTES * 3 / 2) as f32;
    let Some(Plan { lane, inputs, steps, .. }) = plan(graph, shape, around, counter).filter(worthwhile) else { return };
    let first = graph[counter.phi].inputs[0];
    graph.vector_loops.push(VectorLoop { lane, steps });
    let op = Operation::VectorLoop(graph.vector_loops.len() - 1);
    let mut entry = Entry { graph, around };
    let mut values = vec![first, entry.offset(counter.limit, counter.last_from_limit + 1)];
    for input in inputs {
        values.push(match input {
            Input::Array(array, (0, None)) => array,
            // An address inside the array, which is safe since no safepoint comes before its last use.
            Input::Array(array, index) => {
                let [zero, size] = [(Kind::Int, 0), (Kind::Long, lane.bytes() as i64)]
                    .map(|(kind, number)| entry.graph.number(kind, number));
                let elements = entry.index_at(zero, index);
                let bytes = entry.apply(BinaryOp::Mul, elements, size);
                entry.add(Operation::Interior, Some(Kind::Long), &[array, bytes])
            }
            Input::Invariant(value) => match entry.graph[value]
                .kind
                .filter(|kind| kind.is_floating())
                .map(|kind| Op::Unary(UnaryOp::Reinterpret, kind))
            {
                Some(as_bits) => entry.add(Operation::Pure(as_bits), as_bits.result(), &[value]),
                None => value,
            },
            Input::Distance(distance) => entry.graph.number(Kind::Long, distance),
        });
    }
    let rest = entry.add(op, Some(Kind::Int), &values);
    graph[counter.phi].inputs[0] = rest;
}
