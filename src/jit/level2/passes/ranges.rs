//! Counted loops: those whose `int` counter steps by a constant toward a limit that doesn't change. A range check on the
//! counter, plus something that doesn't change, becomes two checks before the loop, of its first and last values, and so does
//! a guard that compares the counter. An innermost one ends soon enough to need no poll.

use bromo_arch::Features;

use super::hoisting::{may_guard_entry, move_to_entry};
use crate::bytecode::{Op, Test};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{BasicType, Kind};
use crate::flags::flags;
use crate::jit::level2::graph::{BlockId, Check, Clobber, Graph, Id, Node, Operation};
use crate::jit::level2::shape::{Loop, Shape};
use crate::method_area::Reason;

/// A shorter loop spends more on the checks before it than it saves.
const FEWEST_ITERATIONS: f32 = 6.0;
const MOST_ITERATIONS_WITHOUT_POLL: i64 = 1 << 26;

pub struct Counter {
    pub phi: Id,
    pub step: i64,
    pub limit: Id,
    /// The counter's last value is at most, or going down at least, the limit plus this.
    pub last_from_limit: i64,
    /// The loop ends when the counter equals the limit, so it counts only if it starts on the right side of that.
    pub must_meet: bool,
    /// From this block on, the counter is within the limit.
    pub checked_from: BlockId,
}

fn find_counter(graph: &Graph, shape: &Shape, around: &Loop) -> Option<Counter> {
    let back_edges = &graph.blocks[around.header].predecessors[1..];
    around.blocks.iter().find_map(|&block| {
        let branch = &graph[graph.last(block)];
        let Operation::Branch(test @ Test { kind: Kind::Int, .. }) = branch.op else { return None };
        let (test, checked_from) = match graph.blocks[block].successors[..] {
            [stay, exit] if !shape.contains(around, exit) => (test, stay),
            [exit, stay] if !shape.contains(around, exit) => (test.negated(), stay),
            _ => return None,
        };
        let is_limit = |position: usize| shape.is_invariant(graph, around, branch.inputs[position]);
        let (test, phi, limit) = if is_limit(1) {
            (test, branch.inputs[0], branch.inputs[1])
        } else {
            (test.swapped(), branch.inputs[1], branch.inputs[0])
        };
        if graph[phi].op != Operation::Phi
            || graph[phi].block != around.header
            || !shape.is_invariant(graph, around, limit)
        {
            return None;
        }
        let (_, step) = graph.as_sum(graph[phi].inputs[1]);
        let last_from_limit = match (test.condition, step.signum()) {
            (Condition::Lt, 1) | (Condition::Gt, -1) => -step.signum(),
            (Condition::Ne, _) if step.abs() == 1 => -step,
            (Condition::Le, 1) | (Condition::Ge, -1) => 0,
            _ => return None,
        };
        let is_steady = graph[phi].inputs[1..].iter().all(|&next| graph.as_sum(next) == (phi, step));
        (is_steady && back_edges.iter().all(|&from| graph.dominates(checked_from, from))).then_some(Counter {
            phi,
            step,
            limit,
            last_from_limit,
            must_meet: test.condition == Condition::Ne,
            checked_from,
        })
    })
}

/// Adds nodes before a loop. They work in `long`, so nothing overflows.
pub struct Entry<'a> {
    pub graph: &'a mut Graph,
    pub around: &'a Loop,
}

impl Entry<'_> {
    pub fn add(&mut self, op: Operation, kind: Option<Kind>, inputs: &[Id]) -> Id {
        let mut node = Node::new(op, kind, inputs);
        self.graph.fold(&mut node).unwrap_or_else(|| {
            let id = self.graph.create(0, node);
            move_to_entry(self.graph, self.around, id, Reason::Range);
            id
        })
    }

    fn widen(&mut self, value: Id) -> Id {
        self.add(Operation::Pure(Op::Convert(Kind::Int, BasicType::Long)), Some(Kind::Long), &[value])
    }

    pub fn apply(&mut self, op: BinaryOp, left: Id, right: Id) -> Id {
        self.add(Operation::Pure(Op::Binary(op, Kind::Long)), Some(Kind::Long), &[left, right])
    }

    /// `value + offset`, where `offset` is a number.
    pub fn offset(&mut self, value: Id, offset: i64) -> Id {
        let (value, offset) = (self.widen(value), self.graph.number(Kind::Long, offset));
        self.apply(BinaryOp::Add, value, offset)
    }

    /// What an index is when the counter, as a `long`, is `counter`.
    pub fn index_at(&mut self, counter: Id, (constant, term): Index) -> Id {
        let constant = self.graph.number(Kind::Long, constant);
        let sum = self.apply(BinaryOp::Add, counter, constant);
        term.map_or(sum, |(op, term)| {
            let term = self.widen(term);
            self.apply(op, sum, term)
        })
    }

    /// The lowest and the highest value that the counter has within its limit.
    fn extremes(&mut self, counter: &Counter) -> [Id; 2] {
        let first = self.widen(self.graph[counter.phi].inputs[0]);
        let mut last = self.offset(counter.limit, counter.last_from_limit);
        if counter.step > 1 && counter.step.count_ones() == 1 {
            let (span, mask) = (self.apply(BinaryOp::Sub, last, first), self.graph.number(Kind::Long, -counter.step));
            let whole_steps = self.apply(BinaryOp::And, span, mask);
            last = self.apply(BinaryOp::Add, first, whole_steps);
        }
        if counter.step > 0 { [first, last] } else { [last, first] }
    }

    fn require(&mut self, left: Id, condition: Condition, right: Id) {
        self.add(Operation::Guard(Check::Holds(Test::new(condition, Kind::Long))), None, &[left, right]);
    }
}

/// What an index adds to the counter: a constant, and perhaps a term that doesn't change.
pub type Index = (i64, Option<(BinaryOp, Id)>);

pub fn split_index(graph: &Graph, shape: &Shape, around: &Loop, phi: Id, index: Id) -> Option<Index> {
    let (base, constant) = graph.as_sum(index);
    let term = match (graph[base].op, &graph[base].inputs[..]) {
        _ if base == phi => None,
        (Operation::Pure(Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), _)), &[left, term]) if left == phi => {
            Some((op, term))
        }
        (Operation::Pure(Op::Binary(BinaryOp::Add, _)), &[term, right]) if right == phi => Some((BinaryOp::Add, term)),
        _ => return None,
    };
    term.is_none_or(|(_, term)| shape.is_invariant(graph, around, term)).then_some((constant, term))
}

/// Returns the counter, unless a vector loop now does most of the work.
pub fn optimize_counted_loop(graph: &mut Graph, shape: &Shape, around: &Loop) -> Option<Counter> {
    let counter = find_counter(graph, shape, around)?;
    let frequency = |block: BlockId| graph.blocks[block].frequency;
    let is_long = frequency(around.header) >= frequency(around.entry(graph)) * FEWEST_ITERATIONS;
    let may_guard = is_long && may_guard_entry(graph, around, Reason::Range);
    if !rule_out_wrapping(&mut Entry { graph, around }, &counter, may_guard) {
        return None;
    }
    // A loop that synchronises, or has no real limit, may be waiting for a thread that is waiting for a collection.
    let is_unbounded = graph.number_of(counter.limit).is_some_and(|limit| limit.abs() > MOST_ITERATIONS_WITHOUT_POLL);
    let ends_soon = !around.has_inner_loop && !is_unbounded && around.clobbers(graph) != [Clobber::Everything];
    let mut needless: Vec<Id> =
        around.nodes(graph).filter(|&id| graph[id].op == Operation::Poll && ends_soon).collect();
    let is_check = |id: &Id| {
        matches!(graph[*id].op, Operation::Guard(_)) && graph.dominates(counter.checked_from, graph[*id].block)
    };
    for check in around.nodes(graph).filter(is_check).filter(|_| flags().range_check_elimination).collect::<Vec<Id>>() {
        let is_common = graph.blocks[graph[check].block].frequency * 4.0 >= graph.blocks[around.header].frequency;
        let mut entry = Entry { graph, around };
        let is_covered = match entry.graph[check].op {
            Operation::Guard(Check::InBounds) => {
                cover_range_check(&mut entry, shape, &counter, check, may_guard && is_common)
            }
            Operation::Guard(Check::Holds(test)) if may_guard && is_common => {
                cover_comparison(&mut entry, shape, &counter, check, test)
            }
            _ => None,
        };
        needless.extend(is_covered.map(|()| check));
    }
    around.blocks.iter().for_each(|&block| graph.blocks[block].nodes.retain(|id| !needless.contains(id)));
    let is_vectorized =
        flags().use_super_word && Features::get().vectors && super::vectors::vectorize(graph, shape, around, &counter);
    (!is_vectorized).then_some(counter)
}

/// Returns whether the counter is now sure to stop at its limit.
fn rule_out_wrapping(entry: &mut Entry, counter: &Counter, may_guard: bool) -> bool {
    let (overshoot, rises) = (counter.last_from_limit + counter.step, counter.step > 0);
    let fits = entry.graph.number_of(counter.limit).is_some_and(|limit| i32::try_from(limit + overshoot).is_ok());
    if !counter.must_meet && (overshoot == 0 || fits) {
        return true;
    }
    if may_guard {
        let (value, end) = if counter.must_meet {
            (entry.widen(entry.graph[counter.phi].inputs[0]), entry.widen(counter.limit))
        } else {
            let end = entry.graph.number(Kind::Long, if rises { i32::MAX } else { i32::MIN }.into());
            (entry.offset(counter.limit, overshoot), end)
        };
        entry.require(value, if rises { Condition::Le } else { Condition::Ge }, end);
    }
    may_guard
}

/// Makes sure before the loop that a range check passes, if that can be done.
fn cover_range_check(entry: &mut Entry, shape: &Shape, counter: &Counter, check: Id, may_guard: bool) -> Option<()> {
    let (graph, around) = (&*entry.graph, entry.around);
    let (index, length) = (graph[check].inputs[0], graph[check].inputs[1]);
    let index @ (constant, term) = split_index(graph, shape, around, counter.phi, index)?;
    let ends = [(graph[counter.phi].inputs[0], constant), (counter.limit, constant + counter.last_from_limit)];
    let [(low, low_offset), (high, high_offset)] = if counter.step > 0 { ends } else { [ends[1], ends[0]] };
    let least = graph.number_of(low).or(graph.largest(low).map(|_| 0));
    let is_safe = [least.is_some_and(|least| least + low_offset >= 0), high == length && high_offset < 0]
        .map(|holds| holds && term.is_none());
    (is_safe == [true; 2] || may_guard && shape.is_invariant(graph, around, length)).then_some(())?;
    let bounds = [(Condition::Ge, entry.graph.number(Kind::Int, 0)), (Condition::Lt, length)];
    for (end, (condition, bound)) in bounds.into_iter().enumerate().filter(|&(end, _)| !is_safe[end]) {
        let extreme = entry.extremes(counter)[end];
        let (index, bound) = (entry.index_at(extreme, index), entry.widen(bound));
        entry.require(index, condition, bound);
    }
    Some(())
}

/// The same, for a guard that compares the counter itself with something that doesn't change.
fn cover_comparison(entry: &mut Entry, shape: &Shape, counter: &Counter, check: Id, test: Test) -> Option<()> {
    let (condition, bound) = match entry.graph[check].inputs[..] {
        [left, bound] if left == counter.phi => (test.condition, bound),
        [bound, right] if right == counter.phi => (test.swapped().condition, bound),
        _ => return None,
    };
    let end = match condition {
        _ if !shape.is_invariant(entry.graph, entry.around, bound) => return None,
        Condition::Gt | Condition::Ge => 0,
        Condition::Lt | Condition::Le => 1,
        Condition::Eq | Condition::Ne => return None,
    };
    let (extreme, bound) = (entry.extremes(counter)[end], entry.widen(bound));
    entry.require(extreme, condition, bound);
    Some(())
}
