//! Partial unrolling. A small counted loop whose body is one straight path gets a *main loop* in front of it, which does several
//! iterations for each test of the counter, and is left with the last few.
//!
//! Where the body has another way out, the main loop only leaves for the original one, which does that iteration again and
//! takes the exit. So no value gains a second definition outside, but nothing may have been stored before such an exit.

use rustc_hash::FxHashMap;

use super::ranges::{Counter, Entry};
use crate::bytecode::{Op, PairOp, Test};
use crate::classfile::instruction::Condition;
use crate::classfile::{BasicType, Kind};
use crate::jit::level2::graph::{BlockId, Graph, Id, Inputs, Node, Operation, State};
use crate::jit::level2::shape::Loop;

/// The main loop has at most this many nodes, and this many copies of the body.
const MOST_NODES: usize = 56;
const MOST_COPIES: usize = 4;
/// The iterations for each copy that the loop must usually make.
const FEWEST_ROUNDS: f32 = 4.0;

/// What one iteration does, in order. A branch has the test that stays in the loop.
fn straight_body(graph: &Graph, around: &Loop, counter: &Counter) -> Option<Vec<(Id, Operation)>> {
    let (mut body, mut has_stored) = (Vec::new(), false);
    for (position, &block) in around.blocks.iter().enumerate() {
        let (successors, next) =
            (&graph.blocks[block].successors, around.blocks.get(position + 1).unwrap_or(&around.header));
        let way_on = successors.iter().position(|successor| successor == next)?;
        (graph.blocks[block].predecessors.len() == if position == 0 { 2 } else { 1 }).then_some(())?;
        for &id in &graph.blocks[block].nodes {
            let op = match graph[id].op {
                Operation::Phi if position == 0 => continue,
                Operation::Jump => continue,
                Operation::Branch(_) if *next == counter.checked_from => continue,
                Operation::Branch(test) if !has_stored => {
                    Operation::Branch(if way_on == 0 { test } else { test.negated() })
                }
                op @ (Operation::Store(_) | Operation::Effect(Op::Store(..))) => {
                    has_stored = true;
                    op
                }
                op @ (Operation::Pure(_) | Operation::Select(_) | Operation::Inspect(_) | Operation::Guard(_)) => op,
                op @ (Operation::Load(_) | Operation::KeepAlive | Operation::Effect(Op::Load(..))) => op,
                _ => return None,
            };
            body.push((id, op));
        }
    }
    Some(body)
}

/// The main loop runs while the counter is short of this, so that every copy is within the limit.
fn main_limit(entry: &mut Entry, counter: &Counter, copies: usize) -> Id {
    let (clamp, end) = if counter.step > 0 { (PairOp::Max, i32::MIN) } else { (PairOp::Min, i32::MAX) };
    let margin = counter.last_from_limit - (copies as i64 - 1) * counter.step + counter.step.signum();
    let inputs = [entry.offset(counter.limit, margin), entry.graph.number(Kind::Long, end.into())];
    let clamped = entry.add(Operation::Pure(Op::Pair(clamp, Kind::Long)), Some(Kind::Long), &inputs);
    entry.add(Operation::Pure(Op::Convert(Kind::Long, BasicType::Int)), Some(Kind::Int), &[clamped])
}

struct Copier<'a> {
    graph: &'a mut Graph,
    block: BlockId,
    /// The present copy of each of the loop's values.
    copies: FxHashMap<Id, Id>,
    /// The original loop's phis, with their values at the start of the present copy.
    phis: Vec<(Id, Id)>,
    /// Where the main loop's exits meet, and its phi for each of the original's.
    join: (BlockId, Vec<Id>),
}

impl Copier<'_> {
    fn value(&self, id: Id) -> Id {
        self.copies.get(&id).copied().unwrap_or(id)
    }

    fn state(&mut self, state: Option<usize>) -> Option<usize> {
        let frames: Vec<usize> = std::iter::successors(state, |&state| self.graph.states[state].caller).collect();
        frames.into_iter().rev().fold(None, |caller, frame| {
            let original = &self.graph.states[frame];
            let values = original.values.as_ref().map(|values| values.iter().map(|&value| self.value(value)).collect());
            self.graph.states.push(State { values, caller, ..*original });
            Some(self.graph.states.len() - 1)
        })
    }

    fn jump(&mut self, from: BlockId, to: BlockId) {
        self.graph.append(from, Node::new(Operation::Jump, None, &[]));
        self.graph.connect(from, to);
    }

    /// Goes on in a new block if the test holds, and otherwise to the original loop.
    fn leave_unless(&mut self, branch: Operation, inputs: &[Id]) {
        self.graph.append(self.block, Node::new(branch, None, inputs));
        let [stay, exit] =
            [self.block, self.join.0].map(|like| self.graph.new_block(self.graph.blocks[like].frequency));
        [stay, exit].into_iter().for_each(|next| self.graph.connect(self.block, next));
        self.jump(exit, self.join.0);
        self.phis.iter().zip(&self.join.1).for_each(|(&(_, value), &phi)| self.graph[phi].inputs.push(value));
        self.block = stay;
    }

    fn iteration(&mut self, body: &[(Id, Operation)]) {
        self.copies.extend(self.phis.iter().copied());
        for &(id, op) in body {
            let inputs: Inputs = self.graph[id].inputs.iter().map(|&input| self.value(input)).collect();
            if let Operation::Branch(_) = op {
                self.leave_unless(op, &inputs);
                continue;
            }
            let mut node = Node { inputs, state: self.state(self.graph[id].state), ..self.graph[id].clone() };
            node.virtuals
                .iter_mut()
                .flat_map(|object| &mut object.fields)
                .for_each(|(_, value)| *value = self.value(*value));
            self.copies.insert(id, self.graph.append(self.block, node));
        }
        self.phis = self.phis.iter().map(|&(phi, _)| (phi, self.value(self.graph[phi].inputs[1]))).collect();
    }
}

pub fn unroll(graph: &mut Graph, around: &Loop, counter: &Counter) {
    let Some(body) = straight_body(graph, around, counter) else { return };
    let (entry, header) = (around.entry(graph), around.header);
    let [entries, iterations] = [entry, header].map(|block| graph.blocks[block].frequency);
    let copies = (MOST_NODES / body.len().max(1)).min((iterations / entries / FEWEST_ROUNDS) as usize).min(MOST_COPIES);
    if copies < 2 {
        return;
    }
    let limit = main_limit(&mut Entry { graph, around }, counter, copies);
    let [main, join] = [iterations / copies as f32, entries].map(|frequency| graph.new_block(frequency));
    around.blocks.iter().for_each(|&block| graph.blocks[block].frequency = entries * copies as f32 / 2.0);
    graph.blocks[main].may_gain_predecessors = true;
    graph.blocks[entry].successors.clear();
    graph.connect(entry, main);

    let (mut phis, mut merged) = (Vec::new(), Vec::new());
    for phi in graph.phis(header).collect::<Vec<Id>>() {
        let (kind, first) = (graph[phi].kind, graph[phi].inputs[0]);
        phis.push((phi, graph.append(main, Node::new(Operation::Phi, kind, &[first]))));
        merged.push(graph.append(join, Node::new(Operation::Phi, kind, &[])));
        graph[phi].inputs[0] = merged[merged.len() - 1];
    }
    graph.append(join, Node::new(Operation::Jump, None, &[]));
    graph.blocks[join].successors.push(header);
    graph.blocks[header].predecessors[0] = join;

    let mut copier =
        Copier { graph, block: main, copies: phis.iter().copied().collect(), phis: phis.clone(), join: (join, merged) };
    let is_short = Test::new(if counter.step > 0 { Condition::Lt } else { Condition::Gt }, Kind::Int);
    copier.leave_unless(Operation::Branch(is_short), &[copier.value(counter.phi), limit]);
    (0..copies).for_each(|_| copier.iteration(&body));
    copier.jump(copier.block, main);
    phis.iter().zip(copier.phis).for_each(|(&(_, phi), (_, next))| graph[phi].inputs.push(next));
}
