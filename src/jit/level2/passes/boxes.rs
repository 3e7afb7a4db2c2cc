//! Box elimination. `valueOf` chooses between a shared box and a new one, which scalar replacement can't see through. But its
//! number is known, so reads of it fold, and a box that only states then name is left for deoptimisation to make.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::jit::level2::graph::{Graph, Id, Operation, VirtualObject};
use crate::method_area::{Making, Part};

/// Returns whether any box went.
pub fn replace_unused(graph: &mut Graph) -> bool {
    let mut unused: FxHashSet<Id> = graph.placed().filter(|&id| graph[id].op == Operation::Boxed).collect();
    if !unused.is_empty() {
        graph.placed().flat_map(|id| &graph[id].inputs).for_each(|input| _ = unused.remove(input));
        super::escape::needed_in_recovery(graph).iter().for_each(|value| _ = unused.remove(value));
    }
    if unused.is_empty() {
        return false;
    }
    for id in graph.placed().collect::<Vec<Id>>() {
        let mut named = SmallVec::<[Id; 4]>::new();
        graph.for_each_state_value(id, |value| {
            named.extend((unused.contains(&value) && !named.contains(&value)).then_some(value))
        });
        for allocation in named {
            let value = graph[allocation].ty.and_then(|ty| ty.class.field_named("value")).expect("a box has a value");
            let fields = vec![(Part::Field(value), graph[allocation].inputs[1])];
            graph[id].virtuals.push(VirtualObject { allocation, making: Making::Box, fields });
        }
    }
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|id| !unused.contains(id)));
    unused.iter().for_each(|&id| graph[id].inputs.clear());
    true
}

pub fn unwrap_the_rest(graph: &mut Graph) {
    let boxes: Vec<Id> = graph.placed().filter(|&id| graph[id].op == Operation::Boxed).collect();
    if !boxes.is_empty() {
        boxes.into_iter().for_each(|id| graph.replace(id, graph[id].inputs[0]));
        graph.settle();
    }
}
