//! Removing branches: those on a value that each predecessor knows, and those that a conditional move does better.

use super::cleanup::use_counts;
use crate::bytecode::Op;
use crate::classfile::Kind;
use crate::classfile::instruction::BinaryOp;
use crate::jit::level2::graph::{BlockId, Graph, Id, Node, Operation};
use crate::jit::level2::shape::Shape;

/// A branch that goes one way less often than this is predicted well enough.
const LEAST_SHARE_TO_CONVERT: f32 = 0.12;
/// Both arms' nodes and the selects are done every time.
const MOST_CONVERTED_NODES: usize = 5;

/// An inlined predicate merges constants into a phi, only to test it. This sends each constant's way straight on. Returns
/// whether it changed anything.
pub fn thread(graph: &mut Graph, shape: &Shape) -> bool {
    let (uses, mut changed) = (use_counts(graph), false);
    for &block in shape.order.iter().rev().filter(|&&block| shape.loop_headed_by(block).is_none()) {
        let &[phi, branch] = &graph.blocks[block].nodes[..] else { continue };
        let (Operation::Phi, Operation::Branch(test), &[tested, constant]) =
            (graph[phi].op, graph[branch].op, &graph[branch].inputs[..])
        else {
            continue;
        };
        if tested != phi || uses[phi.index()] != 1 || !graph[constant].is_constant() {
            continue;
        }
        let outcomes: Vec<Option<bool>> =
            graph[phi].inputs.iter().map(|&input| graph.decide(test, input, constant)).collect();
        if outcomes.iter().all(Option::is_none) {
            continue;
        }
        let arms = [0, 1].map(|position| split_edge(graph, block, position));
        for (position, outcome) in outcomes.into_iter().enumerate().rev() {
            let Some(holds) = outcome else { continue };
            let from = graph.blocks[block].predecessors.remove(position);
            graph[phi].inputs.remove(position);
            graph.blocks[from].successors.clear();
            graph.connect(from, arms[usize::from(!holds)]);
        }
        changed = true;
    }
    changed
}

/// Puts an empty block before a successor, which it returns, so that others may jump there too.
fn split_edge(graph: &mut Graph, from: BlockId, position: usize) -> BlockId {
    let arm = graph.blocks[from].successors[position];
    let between = graph.new_block(graph.blocks[arm].frequency);
    graph.append(between, Node::new(Operation::Jump, None, &[]));
    graph.blocks[arm].predecessors.clear();
    graph.connect(between, arm);
    graph.blocks[between].predecessors.push(from);
    graph.blocks[from].successors[position] = between;
    arm
}

/// Two integers as one value plus two constants, if they are.
fn as_increments(graph: &Graph, arms: [Id; 2]) -> Option<(Id, [i64; 2])> {
    let [(base, first), (other, second)] = arms.map(|arm| graph.as_sum(arm));
    (base == other && matches!(graph[base].kind, Some(Kind::Int | Kind::Long))).then_some((base, [first, second]))
}

/// Turns a branch whose arms only choose between integers or references into selects. Returns whether there was one.
pub fn convert_to_selects(graph: &mut Graph, shape: &Shape) -> bool {
    let mut changed = false;
    for &block in shape.order.iter().rev() {
        let branch = graph.last(block);
        let (Operation::Branch(test), &[yes, no]) = (graph[branch].op, &graph.blocks[block].successors[..]) else {
            continue;
        };
        let (&[join], &[other_join]) = (&graph.blocks[yes].successors[..], &graph.blocks[no].successors[..]) else {
            continue;
        };
        let body = |arm: BlockId| graph.blocks[arm].nodes.split_last().map_or(&[][..], |(_, body)| body);
        let work: Vec<Id> = [body(yes), body(no)].concat();
        let ways = [yes, no].map(|arm| graph.blocks[join].predecessors.iter().position(|&from| from == arm));
        let [Some(yes_way), Some(no_way)] = ways else { continue };
        let phis: Vec<Id> =
            graph.phis(join).filter(|&phi| graph[phi].inputs[yes_way] != graph[phi].inputs[no_way]).collect();
        let rarer = graph.blocks[yes].frequency.min(graph.blocks[no].frequency);
        let arms_of = |phi: Id| [yes_way, no_way].map(|way| graph[phi].inputs[way]);
        // These cost a cycle or two, and leave a loop without a branch.
        let is_cheap = matches!(phis[..], [phi] if match (&work[..], arms_of(phi)) {
            ([], arms) => {
                let tested = &graph[branch].inputs;
                arms.iter().all(|&arm| matches!(graph.number_of(arm), Some(0 | 1))) || arms.iter().all(|arm| tested.contains(arm))
            }
            ([_], arms) => as_increments(graph, arms).is_some(),
            _ => false,
        });
        let is_worthwhile = join == other_join
            && shape.loop_headed_by(join).is_none_or(|_| yes_way.min(no_way) > 0)
            && (is_cheap || rarer >= graph.blocks[block].frequency * LEAST_SHARE_TO_CONVERT)
            && work.len() + phis.len() <= MOST_CONVERTED_NODES
            && work.iter().all(|&id| matches!(graph[id].op, Operation::Pure(_) | Operation::Select(_)))
            && phis.iter().chain(&work).all(|&id| graph[id].kind.is_some_and(|kind| !kind.is_floating()));
        if !is_worthwhile {
            continue;
        }
        work.into_iter().for_each(|id| graph.place_before_jump(block, id));
        let tested = std::mem::take(&mut graph[branch].inputs);
        for phi in phis {
            let (arms, kind) =
                ([yes_way, no_way].map(|way| graph[phi].inputs[way]), graph[phi].kind.expect("a phi has a kind"));
            let increments = as_increments(graph, arms);
            let [yes, no] = increments.map_or(arms, |(_, amounts)| amounts.map(|amount| graph.number(kind, amount)));
            let mut add = |op: Operation, inputs: &[Id]| {
                let id = graph.create(block, Node::new(op, Some(kind), inputs));
                graph.place_before_jump(block, id);
                id
            };
            let select = add(Operation::Select(test), &[tested[0], tested[1], yes, no]);
            let sum =
                increments.map(|(base, _)| add(Operation::Pure(Op::Binary(BinaryOp::Add, kind)), &[base, select]));
            graph[phi].inputs[yes_way] = sum.unwrap_or(select);
        }
        (graph[branch].op, changed) = (Operation::Jump, true);
        graph.blocks[block].successors.pop();
        graph.blocks[yes].frequency = graph.blocks[block].frequency;
        [yes, no].into_iter().for_each(|arm| graph.blocks[arm].nodes = vec![graph.last(arm)]);
    }
    changed
}
