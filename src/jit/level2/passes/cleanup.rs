//! Removing what does nothing.

use crate::jit::level2::graph::{Graph, Id};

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
