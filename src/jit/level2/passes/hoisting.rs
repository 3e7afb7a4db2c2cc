//! Moving what doesn't change out of a loop.
//!
//! A guard moves too, and then deoptimises to the loop's start; if it ever does, that loop's guards stay from then on. A read
//! of an object is safe only after the checks on that object, so it moves only if no guard or branch that is still in the
//! loop has looked at its inputs.

use rustc_hash::FxHashSet;

use crate::classfile::Kind;
use crate::jit::level2::graph::{Check, Graph, Id, Inputs, Node, Operation, Property};
use crate::jit::level2::shape::{Loop, Shape};
use crate::method_area::Reason;

/// Nothing moves from a block that runs in fewer than this share of the iterations.
const LEAST_SHARE: f32 = 0.15;

/// Whether guards may be placed before the loop, for a reason.
pub fn may_guard_entry(graph: &Graph, around: &Loop, reason: Reason) -> bool {
    let state = graph.frames(graph[graph.last(around.entry(graph))].state).next();
    state.is_some_and(|state| {
        graph.speculates && !graph.scopes[usize::from(state.scope)].code.has_failed(state.index as usize, reason)
    })
}

/// Moves a node to the end of the loop's entry block. A guard takes the state there.
pub fn move_to_entry(graph: &mut Graph, around: &Loop, id: Id, reason: Reason) {
    let entry = around.entry(graph);
    if let Operation::Guard(check) = graph[id].op {
        let reason = if let Check::Initialized(_) = check { Reason::Uninitialized } else { reason };
        let jump = &graph[graph.last(entry)];
        (graph[id].state, graph[id].virtuals, graph[id].reason) = (jump.state, jump.virtuals.clone(), reason);
    }
    graph.place_before_jump(entry, id);
}

/// The values that a guard or branch may show to be safe to use.
fn subjects(graph: &Graph, node: &Node) -> Inputs {
    if node.op == Operation::Guard(Check::InBounds) {
        return node.inputs[..1].into();
    }
    let (mut subjects, mut pending) = (Inputs::new(), node.inputs.clone());
    while let Some(value) = pending.pop() {
        match graph[value].op {
            Operation::Inspect(property) if property != Property::Length => {
                pending.extend_from_slice(&graph[value].inputs)
            }
            _ => {}
        }
        subjects.extend((graph[value].kind == Some(Kind::Reference)).then_some(value));
    }
    subjects
}

pub fn hoist(graph: &mut Graph, shape: &Shape, around: &Loop) {
    let (clobbers, moves_guards) = (around.clobbers(graph), may_guard_entry(graph, around, Reason::Hoisted));
    let mut checked_in_loop = FxHashSet::default();
    for &block in &around.blocks {
        let is_common = graph.blocks[block].frequency >= graph.blocks[around.header].frequency * LEAST_SHARE;
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.retain(|&id| {
            let node = &graph[id];
            let is_safe = || !node.inputs.iter().any(|input| checked_in_loop.contains(input));
            let can_move = is_common
                && node.inputs.iter().all(|&input| shape.is_invariant(graph, around, input))
                && match node.op {
                    Operation::Pure(_) | Operation::Select(_) | Operation::Inspect(Property::IsInstance(_)) => true,
                    Operation::Inspect(_) => is_safe(),
                    _ if node.is_pure_call() => is_safe(),
                    Operation::Load(place) => {
                        !place.is_fickle() && !clobbers.iter().any(|clobber| clobber.affects(place)) && is_safe()
                    }
                    Operation::Guard(Check::Stress) => false,
                    Operation::Guard(Check::Storable) => moves_guards && is_safe(),
                    Operation::Guard(_) => moves_guards,
                    _ => false,
                };
            if can_move {
                move_to_entry(graph, around, id, Reason::Hoisted);
            } else if matches!(node.op, Operation::Guard(_) | Operation::Branch(_)) {
                checked_in_loop.extend(subjects(graph, node));
            }
            !can_move
        });
        graph.blocks[block].nodes = nodes;
    }
}
