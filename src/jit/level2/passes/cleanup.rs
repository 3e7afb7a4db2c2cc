//! Removing what does nothing.

use crate::jit::level2::graph::{Block, Check, Graph, Id, Node, Operation};

/// A phi whose inputs are all one value, or itself, is that value.
pub fn remove_needless_phis(graph: &mut Graph) {
    let mut phis: Vec<Id> = (0..graph.blocks.len()).flat_map(|block| graph.phis(block)).collect();
    loop {
        let count = phis.len();
        phis.retain(|&phi| {
            let mut others = graph[phi].inputs.iter().map(|&input| graph.resolve(input)).filter(|&input| input != phi);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            only.inspect(|&only| graph.replace(phi, only)).is_none()
        });
        if phis.len() == count {
            return graph.settle();
        }
    }
}

/// Makes what follows a guard that is sure to fail unreachable, and returns whether there was any. That code may take an
/// object for one of another class, and once the guard's inputs are constants no later pass can tell that it depends on it.
pub fn cut_after_failing_guards(graph: &mut Graph) -> bool {
    let block_count = graph.blocks.len();
    for block in 0..block_count {
        let fails = |pair: &[Id]| match (graph[pair[0]].op, &graph[pair[0]].inputs[..]) {
            (Operation::Guard(Check::Holds(test)), &[left, right]) => {
                graph[pair[1]].op != Operation::Deoptimize && graph.decide(test, left, right) == Some(false)
            }
            _ => false,
        };
        let Some(position) = graph.blocks[block].nodes.windows(2).position(fails) else { continue };
        let (guard, rest) = (graph.blocks[block].nodes[position], graph.blocks.len());
        graph.blocks[block].nodes.truncate(position + 1);
        let successors = std::mem::take(&mut graph.blocks[block].successors);
        for &successor in &successors {
            graph.blocks[successor]
                .predecessors
                .iter_mut()
                .filter(|from| **from == block)
                .for_each(|from| *from = rest);
        }
        graph.blocks.push(Block { successors, ..Block::default() });
        let Node { state, reason, virtuals, .. } = graph[guard].clone();
        graph.append(block, Node { state, reason, virtuals, ..Node::new(Operation::Deoptimize, None, &[]) });
    }
    graph.blocks.len() > block_count
}

pub fn remove_unused(graph: &mut Graph) {
    let (mut is_used, mut is_state_seen) = (vec![false; graph.nodes.len()], vec![false; graph.states.len()]);
    let mut pending: Vec<Id> =
        graph.blocks.iter().flat_map(|block| &block.nodes).copied().filter(|&id| !graph[id].is_removable()).collect();
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut is_used[id.index()], true) {
            continue;
        }
        let node = &graph[id];
        pending.extend(
            node.inputs.iter().chain(node.virtuals.iter().flat_map(|object| &object.fields).map(|(_, value)| value)),
        );
        let mut next = node.state;
        while let Some(state) = next.filter(|&state| !std::mem::replace(&mut is_state_seen[state], true)) {
            let Some(values) = &graph.states[state].values else { break };
            pending.extend(values.iter().filter(|value| !is_used[value.index()]));
            next = graph.states[state].caller;
        }
    }
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|id| is_used[id.index()]));
}

/// How many inputs and states name each node.
pub fn use_counts(graph: &Graph) -> Vec<u32> {
    let mut counts = vec![0; graph.nodes.len()];
    for &id in graph.blocks.iter().flat_map(|block| &block.nodes) {
        graph[id].inputs.iter().for_each(|input| counts[input.index()] += 1);
        graph.for_each_state_value(id, |value| counts[value.index()] += 1);
    }
    counts
}
