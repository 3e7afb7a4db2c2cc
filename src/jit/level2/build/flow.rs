//! Reading a method's blocks in order, merging the slots where paths meet.
//!
//! A backward jump closes a loop only if the header dominates it. Otherwise, as when on-stack replacement enters an inner
//! loop, the blocks from that header on are read a second time, which keeps the graph reducible.

use std::collections::BTreeMap;

use super::{Activation, Builder, MOST_NODES, Result};
use crate::bytecode::{Op, Test};
use crate::classfile::instruction::Condition;
use crate::classfile::{BasicType, Kind};
use crate::flags::flags;
use crate::jit::level2::Refusal;
use crate::jit::level2::graph::{BlockId, Check, Id, Node, Operation, Property, Type};
use crate::method_area::Reason;

/// The iterations assumed of a loop whose profile doesn't say.
const USUAL_ITERATIONS: f32 = 10.0;
const MOST_ITERATIONS: f32 = 1000.0;
/// The instructions that unrolling may add to one method.
const MOST_UNROLLED: usize = 400;
/// A branch must have run this often before a way that it never went is left out.
const FEWEST_TO_PRUNE: u32 = 20;
/// The share of a way that has never been taken.
const NEVER: f32 = 1e-6;

/// A block that has yet to be given its jump, with the values that it carries.
pub(super) type Edge = (BlockId, Vec<Id>);

/// The ways out of an inlined method.
#[derive(Default)]
pub(super) struct Exits {
    /// Each carries the result, if there is one.
    pub returns: Vec<Edge>,
    /// Each with its exception, which a caller has a handler around.
    pub throws: Vec<(BlockId, Id)>,
}

#[derive(Default)]
pub(super) struct Flow {
    /// The edges that wait for each block.
    pub pending: BTreeMap<usize, Vec<Edge>>,
    /// The latest reading of each loop header.
    headers: BTreeMap<usize, Edge>,
    /// How many instructions unrolling has had read again.
    unrolled: usize,
    pub exits: Exits,
}

/// One past the last block of a loop, with those of the loops that start within it.
fn loop_end(at: &Activation, header: usize) -> usize {
    let (mut end, mut next) = (header + 1, header);
    while next < end {
        (end, next) = (end.max(at.code.blocks[next].loop_end as usize), next + 1);
    }
    end
}

impl Builder<'_> {
    /// Reads all that can be reached from block `first`, which the current block leads to. Returns an inlined method's exits.
    pub(super) fn read_blocks(&mut self, at: &mut Activation, first: usize) -> Result<Exits> {
        let mut flow = Flow::default();
        flow.pending.insert(first, vec![(self.block, at.values.clone())]);
        let mut from = first;
        loop {
            let ahead = flow.pending.range(from..).next().map(|(&number, _)| number);
            let mut behind = flow.pending.range(..from).rev().map(|(&header, _)| header);
            let again = behind.next().filter(|&header| ahead.is_none_or(|ahead| ahead >= loop_end(at, header)));
            let Some((number, edges)) = again.or(ahead).and_then(|number| flow.pending.remove_entry(&number)) else {
                return Ok(flow.exits);
            };
            let live = at.liveness.at_block(number).slots;
            let caught =
                at.code.instructions.get(at.code.blocks[number].start as usize).filter(|first| first.op == Op::Catch);
            at.values = self.merge(edges, live.iter().chain(caught.map(|catch| catch.result)).map(usize::from));
            if self.unrolls(at, &mut flow, number) {
                flow.headers.remove(&number);
            } else if at.code.blocks[number].is_loop_header() {
                self.begin_loop(at, number);
                flow.headers.insert(number, (self.block, at.values.clone()));
            }
            self.read_block(at, &mut flow, number)?;
            if self.graph.nodes.len() + self.graph.blocks.len() > MOST_NODES {
                return Err(Refusal::TooLarge);
            }
            self.thread.poll();
            from = number + 1;
        }
    }

    /// Whether a block is the header of a short loop whose test is between constants. Its next iteration is then read as
    /// straight code, and its backward jump has the header read again.
    fn unrolls(&mut self, at: &Activation, flow: &mut Flow, number: usize) -> bool {
        let header = &at.code.blocks[number];
        let ([test], true) = (&at.code.instructions[header.indices()], header.is_loop_header()) else { return false };
        let (Op::If(Test { kind: Kind::Int, .. }), &[left, right]) = (test.op, at.code.inputs(test)) else {
            return false;
        };
        let [left, right] = [left, right].map(|input| self.operand(at, input));
        let Some((counter, limit)) = self.graph.number_of(left).zip(self.graph.number_of(right)) else { return false };
        let size = (at.code.blocks[loop_end(at, number) - 1].end - header.start) as usize;
        let remaining = counter.abs_diff(limit) as usize;
        let fits =
            remaining <= flags().loop_unroll_limit as usize && flow.unrolled + remaining.max(1) * size <= MOST_UNROLLED;
        flow.unrolled += if fits { size } else { 0 };
        fits && flags().loop_unroll_limit > 0
    }

    fn jump(&mut self, from: BlockId, to: BlockId, state: Option<usize>) {
        self.graph.append(from, Node { state, ..Node::new(Operation::Jump, None, &[]) });
        self.graph.connect(from, to);
    }

    /// Makes the block where the edges meet the current one, and returns their values, merged at the `live` positions.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>, live: impl Iterator<Item = usize>) -> Vec<Id> {
        if let [(only, values)] = &mut edges[..] {
            self.block = *only;
            return std::mem::take(values);
        }
        let blocks = || edges.iter().map(|&(block, _)| block);
        let join = self.graph.new_block(blocks().map(|block| self.graph.blocks[block].frequency).sum());
        let dominator = blocks().reduce(|first, second| self.graph.common_dominator(first, second));
        self.graph.set_dominator(join, dominator.expect("there are edges"));
        let mut values = edges[0].1.clone();
        for position in live.filter(|&position| edges.iter().any(|(_, other)| other[position] != edges[0].1[position]))
        {
            let inputs: Vec<Id> = edges.iter().map(|(_, values)| values[position]).collect();
            let mut types = inputs
                .iter()
                .filter(|&&input| self.graph.number_of(input).is_none())
                .map(|&input| self.graph[input].ty);
            let ty = types.next().flatten().filter(|&first| types.all(|other| other == Some(first)));
            values[position] =
                self.graph.append(join, Node { ty, ..Node::new(Operation::Phi, self.graph[inputs[0]].kind, &inputs) });
        }
        blocks().for_each(|block| self.jump(block, join, None));
        self.block = join;
        values
    }

    fn begin_loop(&mut self, at: &mut Activation, number: usize) {
        let blocks = &at.code.blocks[number..loop_end(at, number)];
        let indices = blocks[0].start as usize..blocks[blocks.len() - 1].end as usize;
        at.move_to(indices.start);
        let (mut is_written, mut repeats, mut first_test) = (vec![false; at.code.slot_count], 0, None);
        for index in indices {
            let instruction = &at.code.instructions[index];
            instruction.defined().into_iter().for_each(|(_, slot)| is_written[usize::from(slot)] = true);
            if matches!(instruction.op, Op::If(_) | Op::Goto) {
                let (taken, not_taken) = at.method.branch_profile(index).counts();
                first_test =
                    first_test.or((instruction.op != Op::Goto).then_some(u64::from(taken) + u64::from(not_taken)));
                repeats += if instruction.detail as usize == number { u64::from(taken) } else { 0 };
            }
        }
        let iterations = match first_test {
            Some(tests) if repeats > 0 => {
                (tests as f32 / tests.saturating_sub(repeats).max(1) as f32).clamp(1.0, MOST_ITERATIONS)
            }
            _ => USUAL_ITERATIONS,
        };
        let (entry, state) = (self.block, self.state_before(at));
        self.block = self.graph.new_block(self.graph.blocks[entry].frequency * iterations);
        self.graph.blocks[self.block].may_gain_predecessors = true;
        self.graph.set_dominator(self.block, entry);
        self.jump(entry, self.block, state);
        for slot in at.liveness.at_block(number).slots.iter().map(usize::from).filter(|&slot| is_written[slot]) {
            at.values[slot] = self
                .graph
                .append(self.block, Node::new(Operation::Phi, self.graph[at.values[slot]].kind, &[at.values[slot]]));
        }
    }

    /// Sends the current block on to a block of register code.
    fn go_to(&mut self, at: &mut Activation, flow: &mut Flow, target: usize, is_backward: bool) -> Result<()> {
        let open =
            flow.headers.get(&target).filter(|(header, _)| is_backward && self.graph.dominates(*header, self.block));
        let Some((header, values)) = open else {
            flow.pending.entry(target).or_default().push((self.block, at.values.clone()));
            return Ok(());
        };
        for slot in at.liveness.at_block(target).slots.iter().map(usize::from) {
            let at_header = &mut self.graph[values[slot]];
            if at_header.op == Operation::Phi && at_header.block == *header {
                at_header.inputs.push(at.values[slot]);
            } else if at.values[slot] != values[slot] {
                return Err(Refusal::Tangled);
            }
        }
        let state = Some(self.state(at, false, false));
        self.add(Node { state, ..Node::new(Operation::Poll, None, &[]) });
        self.jump(self.block, *header, None);
        Ok(())
    }

    fn read_block(&mut self, at: &mut Activation, flow: &mut Flow, number: usize) -> Result<()> {
        for index in at.code.blocks[number].indices() {
            at.move_to(index);
            self.graph.reading = Some((at.scope, index as u32));
            let instruction = &at.code.instructions[index];
            let inputs: smallvec::SmallVec<[Id; 4]> =
                at.code.inputs(instruction).iter().map(|&input| self.operand(at, input)).collect();
            let target = instruction.detail as usize;
            match instruction.op {
                Op::Goto => return self.go_to(at, flow, target, target <= number),
                Op::If(test) => return self.branch(at, flow, test, &inputs, [target, number + 1]),
                Op::TableSwitch | Op::LookupSwitch => return self.switch(at, flow, inputs[0]),
                Op::Return(ty) => {
                    self.leave(at, flow, ty, &inputs);
                    return Ok(());
                }
                _ => {
                    let goes_on = self.instruction(at, inputs)?;
                    self.dispatch_exceptions(at, flow, number);
                    if !goes_on {
                        return Ok(());
                    }
                }
            }
        }
        self.go_to(at, flow, number + 1, false)
    }

    fn leave(&mut self, at: &Activation, flow: &mut Flow, ty: BasicType, inputs: &[Id]) {
        let narrowed: Vec<Id> = inputs.iter().map(|&value| self.narrowed(ty, value)).collect();
        if at.caller.is_some() {
            flow.exits.returns.push((self.block, narrowed));
        } else {
            self.add(Node::new(Operation::Return(ty.kind().map_or(ty, Kind::basic_type)), None, &narrowed));
        }
    }

    /// A new block that `from` leads to with some probability.
    fn successor(&mut self, from: BlockId, probability: f32) -> BlockId {
        let block = self.graph.new_block(self.graph.blocks[from].frequency * probability);
        self.graph.set_dominator(block, from);
        self.graph.connect(from, block);
        block
    }

    /// Ends the current block with a test, and returns the blocks for when it holds and when it doesn't.
    pub(super) fn fork(&mut self, test: Test, inputs: &[Id], probability: f32) -> [BlockId; 2] {
        self.add(Node::new(Operation::Branch(test), None, inputs));
        [probability, 1.0 - probability].map(|probability| self.successor(self.block, probability))
    }

    /// Leaves out the way on which a test fails.
    fn assume(&mut self, at: &mut Activation, test: Test, inputs: [Id; 2]) {
        let (check, failing) = (Check::Holds(test), self.failing_truth_value(test, inputs));
        // Jump threading does away with a branch on a lone phi, and a counted loop is known by the branch on its counter.
        let (block, graph) = (&self.graph.blocks[self.block], &self.graph);
        let is_own_phi = |&input: &Id| graph[input].op == Operation::Phi && graph[input].block == self.block;
        let is_lone = failing.is_some() && block.nodes == inputs[..1];
        let may_count = block.may_gain_predecessors && test.kind == Kind::Int;
        let stays_branch = inputs.iter().any(is_own_phi) && (is_lone || may_count);
        if graph.passes(check, &inputs) || failing.is_none() && !stays_branch {
            return self.guard(at, check, &inputs, Reason::Unreached);
        }
        // The frame is wanted only for the truth value that fails, so the code need never make one.
        let state = self.state(at, true, true);
        for value in self.graph.states[state].values.iter_mut().flatten().filter(|value| **value == inputs[0]) {
            *value = failing.unwrap_or(*value);
        }
        let leave = |op, inputs| Node { state: Some(state), reason: Reason::Unreached, ..Node::new(op, None, inputs) };
        if stays_branch {
            let [passed, failed] = self.fork(test, &inputs, 1.0 - NEVER);
            self.graph.append(failed, leave(Operation::Deoptimize, &[]));
            self.block = passed;
        } else {
            self.add(leave(Operation::Guard(check), &inputs));
        }
    }

    /// The value of its first input for which a test fails, if that is zero or one.
    fn failing_truth_value(&mut self, test: Test, inputs: [Id; 2]) -> Option<Id> {
        (test.kind == Kind::Int && self.graph.largest(inputs[0])? == 1).then_some(())?;
        let truths = [0, 1].map(|truth| self.graph.number(Kind::Int, truth));
        let [for_false, for_true] = truths.map(|truth| self.graph.decide(test, truth, inputs[1]));
        (for_false? != for_true?).then_some(truths[usize::from(for_false?)])
    }

    fn branch(
        &mut self,
        at: &mut Activation,
        flow: &mut Flow,
        test: Test,
        inputs: &[Id],
        targets: [usize; 2],
    ) -> Result<()> {
        let (taken, not_taken) = at.method.branch_profile(at.index).counts();
        let (test, inputs) = if self.graph[inputs[0]].is_constant() {
            (test.swapped(), [inputs[1], inputs[0]])
        } else {
            (test, [inputs[0], inputs[1]])
        };
        let is_one_sided = taken.min(not_taken) == 0 && taken.max(not_taken) >= FEWEST_TO_PRUNE;
        let only_way = self
            .graph
            .decide(test, inputs[0], inputs[1])
            .or((is_one_sided && self.may_guess(at, Reason::Unreached)).then_some(taken > 0));
        let ways = match only_way {
            Some(holds) => {
                self.assume(at, if holds { test } else { test.negated() }, inputs);
                [holds.then_some(self.block), (!holds).then_some(self.block)]
            }
            None => self.fork(test, &inputs, (taken as f32 + 0.5) / (taken as f32 + not_taken as f32 + 1.0)).map(Some),
        };
        for ((way, target), test) in ways.into_iter().zip(targets).zip([test, test.negated()]) {
            let Some(way) = way else { continue };
            self.block = way;
            if let Operation::Inspect(Property::IsInstance(class)) = self.graph[inputs[0]].op
                && (test.condition, self.graph.number_of(inputs[1])) == (Condition::Ne, Some(0))
            {
                self.show_type(self.graph[inputs[0]].inputs[0], Type::below(class));
            }
            self.go_to(at, flow, target, target < targets[1])?;
        }
        Ok(())
    }

    fn switch(&mut self, at: &mut Activation, flow: &mut Flow, key: Id) -> Result<()> {
        let table = at.code.switch(&at.code.instructions[at.index]);
        let cases = table.cases.iter().map(|&[key, target]| (key as i32, target as usize));
        if let Some(key) = self.graph.number_of(key) {
            let target = cases.clone().find(|case| i64::from(case.0) == key).map_or(table.default, |case| case.1);
            return self.go_to(at, flow, target, false);
        }
        let mut positions = rustc_hash::FxHashMap::from_iter([(table.default, 0)]);
        let mut targets = vec![table.default];
        let mut position_of =
            |target: usize| *positions.entry(target).or_insert_with(|| (targets.len(), targets.push(target)).0);
        self.graph.switches.push(
            cases.map(|(key, target)| (key, position_of(target))).filter(|&(_, position)| position != 0).collect(),
        );
        self.add(Node::new(Operation::Switch(self.graph.switches.len() - 1), None, &[key]));
        let from = self.block;
        for &target in &targets {
            self.block = self.successor(from, 1.0 / targets.len() as f32);
            self.go_to(at, flow, target, false)?;
        }
        Ok(())
    }
}
