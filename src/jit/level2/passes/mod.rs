//! The optimisations, in the order in which they run.

mod boxes;
mod cleanup;
mod escape;
mod hoisting;
mod jumps;
mod locks;
mod memory;
mod numbering;
mod ranges;
mod unrolling;
pub mod vectors;

pub use cleanup::{remove_unused, use_counts};

use super::graph::{Graph, Operation};
use super::shape::Shape;
use crate::flags::flags;

/// Each round frees the objects that only the last round's objects held.
const ESCAPE_ROUNDS: usize = 4;

pub fn optimize(graph: &mut Graph) {
    let flags = flags();
    let mut shape = simplify(graph);
    for _ in 0..ESCAPE_ROUNDS {
        if !(flags.do_escape_analysis && boxes::replace_unused(graph) | escape::replace_objects(graph, &shape)) {
            break;
        }
        shape = simplify(graph);
    }
    boxes::unwrap_the_rest(graph);
    locks::coarsen(graph);
    if jumps::thread(graph, &shape) {
        shape = simplify(graph);
    }
    if flags.use_conditional_moves && jumps::convert_to_selects(graph, &shape) {
        shape = simplify(graph);
    }
    let mut counted = Vec::new();
    for around in &shape.loops {
        if flags.use_loop_predicate {
            hoisting::hoist(graph, &shape, around);
        }
        counted.extend(ranges::optimize_counted_loop(graph, &shape, around).map(|counter| (around, counter)));
    }
    for (around, counter) in counted.into_iter().filter(|_| flags.loop_unroll_limit > 0) {
        unrolling::unroll(graph, around, &counter);
    }
    for node in graph.nodes.iter_mut().filter(|node| node.op == Operation::Jump) {
        (node.state, node.virtuals) = Default::default();
    }
    if shape.loops.is_empty() {
        return remove_unused(graph);
    }
    // Hoisting may have emptied more arms.
    shape = simplify(graph);
    if flags.use_conditional_moves && jumps::convert_to_selects(graph, &shape) {
        simplify(graph);
    }
}

fn simplify(graph: &mut Graph) -> Shape {
    let mut shape = Shape::of(graph);
    cleanup::remove_needless_phis(graph);
    if flags().use_value_numbering && numbering::number_values(graph, &shape) {
        shape = Shape::of(graph);
    }
    cleanup::remove_needless_phis(graph);
    if cleanup::cut_after_failing_guards(graph) {
        shape = Shape::of(graph);
        cleanup::remove_needless_phis(graph);
    }
    remove_unused(graph);
    shape
}
