//! Value numbering: a node goes if it folds, or if an equal one dominates it. That removes repeated null, type and range
//! checks as well, and a branch counts as a check in each of its arms. The same walk removes [repeated loads](super::memory).

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::Memory;
use crate::bytecode::Test;
use crate::jit::level2::graph::{BlockId, Check, Graph, Id, Inputs, Node, Operation};
use crate::jit::level2::shape::Shape;

#[derive(Default)]
struct Known(FxHashMap<(Operation, Inputs), Occurrences>);

/// Each node with the block from which it is available.
type Occurrences = SmallVec<[(BlockId, Id); 1]>;

impl Known {
    fn find(&self, graph: &Graph, block: BlockId, op: Operation, inputs: &Inputs) -> Option<Id> {
        // The latest are the likeliest to dominate, and a bound keeps long chains of equal nodes linear.
        const MOST_TRIED: usize = 8;
        let mut candidates = self.0.get(&(op, inputs.clone()))?.iter().rev().take(MOST_TRIED);
        candidates.find(|(from, _)| graph.dominates(*from, block)).map(|&(_, id)| id)
    }

    fn add(&mut self, block: BlockId, op: Operation, inputs: &Inputs, id: Id) {
        self.0.entry((op, inputs.clone())).or_default().push((block, id));
    }
}

fn holds(test: Test) -> Operation {
    Operation::Guard(Check::Holds(test))
}

/// Returns whether it removed an edge.
pub fn number_values(graph: &mut Graph, shape: &Shape) -> bool {
    let (mut known, mut removed_edge) = (Known::default(), false);
    let mut memories: Vec<Memory> = vec![Memory::default(); graph.blocks.len()];
    for &block in &shape.order {
        let mut memory = Memory::at_start(graph, shape, block, &memories);
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.retain(|&id| {
            graph.resolve_inputs(id);
            let mut node = Node::new(graph[id].op, graph[id].kind, &graph[id].inputs);
            let folded = graph.fold(&mut node);
            (graph[id].op, graph[id].inputs) = (node.op, node.inputs.clone());
            let equal = folded.or_else(|| match node.op {
                Operation::Guard(Check::Stress) => None,
                Operation::Guard(check) if graph.passes(check, &node.inputs) => Some(id),
                _ if node.is_pure_call()
                    || matches!(
                        node.op,
                        Operation::Pure(_) | Operation::Select(_) | Operation::Inspect(_) | Operation::Guard(_)
                    ) =>
                {
                    let equal = known.find(graph, block, node.op, &node.inputs);
                    if equal.is_none() {
                        known.add(block, node.op, &node.inputs, id);
                    }
                    equal
                }
                Operation::Branch(test) => {
                    removed_edge |= branch(graph, &mut known, id, test);
                    None
                }
                _ => memory.step(graph, id),
            });
            equal.inspect(|&equal| graph.replace(id, equal)).is_none()
        });
        (graph.blocks[block].nodes, memories[block]) = (nodes, memory);
    }
    removed_edge
}

/// Returns whether the branch became a jump.
fn branch(graph: &mut Graph, known: &mut Known, id: Id, test: Test) -> bool {
    let (block, inputs) = (graph[id].block, graph[id].inputs.clone());
    let shown = [(test, true), (test.negated(), false)]
        .into_iter()
        .find(|&(test, _)| known.find(graph, block, holds(test), &inputs).is_some());
    let Some(outcome) = graph.decide(test, inputs[0], inputs[1]).or(shown.map(|(_, outcome)| outcome)) else {
        graph.blocks[block]
            .successors
            .iter()
            .zip([test, test.negated()])
            .for_each(|(&arm, test)| known.add(arm, holds(test), &inputs, id));
        return false;
    };
    graph.blocks[block].successors.remove(usize::from(outcome));
    (graph[id].op, graph[id].inputs) = (Operation::Jump, Inputs::new());
    true
}
