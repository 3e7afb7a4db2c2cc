//! Vectorisation. A counted loop that only maps elements to elements, or gathers them into integer sums and their like, gets a
//! vector loop in front of it, and is left with the last few iterations. Arrays may be the same one, so all accesses to a type
//! that is stored must use one index.

use bromo_arch::{Size, VECTOR_BYTES, VectorOp};
use rustc_hash::FxHashMap;

use super::ranges::{Counter, Entry, Index, split_index};
use crate::bytecode::{Op, PairOp, Test, UnaryOp};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{BasicType, Kind};
use crate::jit::level2::graph::{Graph, Id, Operation, Place};
use crate::jit::level2::shape::{Loop, Shape};
use crate::templates::{VECTOR_REGISTERS, VectorLoop, VectorStep};

/// Each input takes a general register.
pub const MOST_INPUTS: usize = 9;

enum Input {
    Array(Id, BasicType, Index),
    Invariant(Id),
    Constant(i64),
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
    /// Each phi that gathers, with its operation and its step.
    totals: Vec<(Id, Op, usize)>,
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

    fn array(&mut self, array: Id, ty: BasicType, index: Index) -> Option<usize> {
        let known = self
            .inputs
            .iter()
            .position(|input| matches!(*input, Input::Array(other, _, at) if (other, at) == (array, index)));
        self.shape
            .is_invariant(self.graph, self.around, array)
            .then(|| known.map_or_else(|| self.input(Input::Array(array, ty, index)), |known| known + 2))
    }

    /// For the node that gives a phi its next value. Neither gets a step, so nothing else in the loop can use them.
    fn gather(&mut self, phi: Id, op: Op, inputs: &[Id]) -> Option<()> {
        let value = *inputs.iter().find(|&&input| input != phi).filter(|_| inputs.contains(&phi))?;
        let vector =
            vector_op(op).filter(|_| op.result().is_some_and(|kind| kind.basic_type().size() == self.lane.bytes()))?;
        // Each lane starts from something that changes nothing when it is combined with the phi's first value.
        let start = self.input(match vector {
            VectorOp::Add | VectorOp::Xor => Input::Constant(0),
            VectorOp::And | VectorOp::Or | VectorOp::Min | VectorOp::Max => Input::Invariant(self.graph[phi].inputs[0]),
            _ => return None,
        });
        let (value, total) = (self.value(value)?, self.step(VectorStep::Broadcast(start)));
        self.step(VectorStep::Gather(vector, total, value));
        self.totals.push((phi, op, total));
        Some(())
    }

    /// An integer that fills its lanes, sign and all, as a comparison needs.
    fn whole_value(&mut self, id: Id) -> Option<usize> {
        match self.graph[id].op {
            _ if self.graph[id].kind?.basic_type().size() == self.lane.bytes() => self.value(id),
            Operation::Number(number) => {
                let input = self.input(Input::Constant(number));
                Some(self.step(VectorStep::Broadcast(input)))
            }
            Operation::Load(_) if !self.shape.is_invariant(self.graph, self.around, id) => self.value(id),
            _ => None,
        }
    }

    fn choose(&mut self, test: Test, inputs: &[Id]) -> Option<usize> {
        let is_integer =
            |kind: Kind| matches!(kind, Kind::Int | Kind::Long) && kind.basic_type().size() <= self.lane.bytes();
        let kind = self.graph[inputs[2]].kind?;
        (is_integer(test.kind) && is_integer(kind) && kind.basic_type().size() == self.lane.bytes()).then_some(())?;
        let (left, right) = (self.whole_value(inputs[0])?, self.whole_value(inputs[1])?);
        let (yes, no) = (self.value(inputs[2])?, self.value(inputs[3])?);
        let mask = self.step(match test.condition {
            Condition::Eq | Condition::Ne => VectorStep::Apply(VectorOp::Equal, left, right),
            Condition::Gt | Condition::Le => VectorStep::Apply(VectorOp::Greater, left, right),
            Condition::Lt | Condition::Ge => VectorStep::Apply(VectorOp::Greater, right, left),
        });
        let is_strict = matches!(test.condition, Condition::Eq | Condition::Gt | Condition::Lt);
        Some(self.step(if is_strict { VectorStep::Choose(mask, yes, no) } else { VectorStep::Choose(mask, no, yes) }))
    }

    /// Narrow lanes hold only the low bits of an `int`, which is all that the operations that they have depend on.
    fn compute(&mut self, op: Op, inputs: &[Id]) -> Option<usize> {
        if matches!(op, Op::Convert(Kind::Int, ty) if ty != BasicType::Boolean && ty.size() == self.lane.bytes() && ty.kind() == Some(Kind::Int))
        {
            return self.value(inputs[0]);
        }
        // A load has widened it already.
        if op == Op::Convert(Kind::Int, BasicType::Long) && matches!(self.graph[inputs[0]].op, Operation::Load(_)) {
            return self.step_of.get(&inputs[0]).copied().filter(|_| self.lane == Size::Qword);
        }
        let fits = op.result()?.basic_type().size() == self.lane.bytes().max(BasicType::Int.size());
        let (vector, left) =
            (vector_op(op).filter(|vector| fits && vector.exists_for(self.lane))?, self.value(inputs[0])?);
        let right = if matches!(op, Op::Binary(op, _) if op.is_shift()) {
            let input = self.input(Input::Constant(self.graph.number_of(inputs[1])? & i64::from(self.lane.bits() - 1)));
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
    let phis: Vec<Id> = graph.phis(around.header).filter(|&phi| phi != counter.phi).collect();
    let stored = accesses.iter().filter(|&&(.., is_store)| is_store).map(|&(ty, ..)| ty);
    let lane = stored.chain(phis.iter().filter_map(|&phi| Some(graph[phi].kind?.basic_type()))).next()?.size();
    let conflicts = |&(ty, index, is_store): &(BasicType, _, bool)| {
        is_store && accesses.iter().any(|other| other.0 == ty && other.1 != index)
    };
    let is_unfit = |&(ty, _, is_store): &(BasicType, _, bool)| {
        let widens = !is_store && ty.kind() == Some(Kind::Int) && ty.size() < lane && lane >= BasicType::Int.size();
        ty.size() != lane && !widens || matches!(ty, BasicType::Reference | BasicType::Boolean)
    };
    if accesses.is_empty() || accesses.iter().any(|access| conflicts(access) || is_unfit(access)) {
        return None;
    }
    let (inputs, steps, step_of, totals) = Default::default();
    let mut plan = Plan { graph, shape, around, lane: Size::of_bytes(lane), inputs, steps, step_of, totals };
    for id in around.nodes(graph) {
        let node = &graph[id];
        let step = match (node.op, access(id)) {
            (Operation::Phi, _) if node.block == around.header => continue,
            (Operation::Jump, _) => continue,
            (Operation::Branch(_), _)
                if graph.blocks[around.header].successors.contains(&counter.checked_from)
                    && node.block == around.header =>
            {
                continue;
            }
            // The counter's next value and the indices, which nothing else may use.
            (Operation::Pure(_), _) if split_index(graph, shape, around, counter.phi, id).is_some() => continue,
            _ if node.block == around.header => return None,
            (Operation::Pure(op), _) if let Some(&phi) = phis.iter().find(|&&phi| graph[phi].inputs[1..] == [id]) => {
                plan.gather(phi, op, &node.inputs)?;
                continue;
            }
            (Operation::Pure(op), _) => plan.compute(op, &node.inputs)?,
            (Operation::Select(test), _) => plan.choose(test, &node.inputs)?,
            (_, Some((ty, index, is_store))) => {
                let array = plan.array(node.inputs[0], ty, index?)?;
                let step = if is_store {
                    VectorStep::Store(array, plan.value(node.inputs[2])?)
                } else {
                    VectorStep::Load(array, ty)
                };
                plan.step(step)
            }
            _ => return None,
        };
        plan.step_of.insert(id, step);
    }
    let fits = plan.steps.len() <= VECTOR_REGISTERS.size() && plan.inputs.len() + 2 <= MOST_INPUTS;
    (fits && plan.totals.len() == phis.len()).then_some(plan)
}

/// The loop's range checks and its poll are gone already. Returns whether it could.
pub fn vectorize(graph: &mut Graph, shape: &Shape, around: &Loop, counter: &Counter) -> bool {
    let iterations = graph.blocks[around.header].frequency / graph.blocks[around.entry(graph)].frequency;
    let worthwhile =
        |plan: &Plan| counter.step == 1 && iterations * plan.lane.bytes() as f32 >= (VECTOR_BYTES * 3 / 2) as f32;
    let Some(Plan { lane, inputs, steps, totals, .. }) = plan(graph, shape, around, counter).filter(worthwhile) else {
        return false;
    };
    let first = graph[counter.phi].inputs[0];
    graph.vector_loops.push(VectorLoop { lane, steps });
    let op = Operation::VectorLoop(graph.vector_loops.len() - 1);
    let mut entry = Entry { graph, around };
    let mut values = vec![first, entry.offset(counter.limit, counter.last_from_limit + 1)];
    for input in inputs {
        values.push(match input {
            Input::Array(array, _, (0, None)) => array,
            // An address inside the array, which is safe since no safepoint comes before its last use.
            Input::Array(array, ty, index) => {
                let [zero, size] = [0, ty.size() as i64].map(|number| entry.graph.number(Kind::Long, number));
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
            Input::Constant(number) => entry.graph.number(Kind::Long, number),
        });
    }
    let rest = entry.add(op, Some(Kind::Int), &values);
    // Nothing may come between the loop and the reading of its registers.
    let gathered: Vec<Id> =
        totals.iter().map(|&(_, op, step)| entry.add(Operation::VectorResult(step), op.result(), &[])).collect();
    for ((phi, op, _), gathered) in totals.into_iter().zip(gathered) {
        let first = entry.graph[phi].inputs[0];
        entry.graph[phi].inputs[0] = entry.add(Operation::Pure(op), op.result(), &[gathered, first]);
    }
    graph[counter.phi].inputs[0] = rest;
    true
}
