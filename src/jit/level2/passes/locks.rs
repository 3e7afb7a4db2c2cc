//! Lock coarsening: a lock that is released and at once taken again is simply kept. Nothing between the two may look at the
//! frame, and a loop's jump always parts them, so other threads still get their turn.

use crate::bytecode::Op;
use crate::jit::level2::graph::{Graph, Id, Operation};
use crate::method_area::ClassFlags;

/// Other bytecode may release a lock that it does not hold, and must then throw.
fn is_sure_to_hold(graph: &Graph, exit: Id) -> bool {
    let scope = graph.frames(graph[exit].state).next().map(|state| &graph.scopes[usize::from(state.scope)]);
    scope.is_some_and(|scope| scope.code.method.class().flags.contains(ClassFlags::BOOT))
}

pub fn coarsen(graph: &mut Graph) {
    for block in 0..graph.blocks.len() {
        let (mut needless, mut released) = (Vec::new(), None);
        for &id in &graph.blocks[block].nodes {
            match graph[id].op {
                Operation::Effect(Op::MonitorExit) => released = is_sure_to_hold(graph, id).then_some(id),
                Operation::Effect(Op::MonitorEnter) => {
                    let same = released.take().filter(|&exit| graph[exit].inputs == graph[id].inputs);
                    needless.extend(same.into_iter().flat_map(|exit| [exit, id]));
                }
                _ if graph[id].state.is_some() => released = None,
                _ => {}
            }
        }
        graph.blocks[block].nodes.retain(|id| !needless.contains(id));
    }
}
