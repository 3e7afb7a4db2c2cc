//! Fusing pairs of nodes that one template does better than two. No pass comes after this, so none need know the results.

use rustc_hash::FxHashMap;

use crate::bytecode::{Op, Test};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{BasicType, Kind};
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::jit::level2::graph::{Check, Graph, Id, Operation, Place, Property};
use crate::jit::level2::passes::{remove_unused, use_counts};
use crate::jit::level2::shape::Shape;

pub fn fuse(graph: &mut Graph, shape: &Shape) {
    let uses = use_counts(graph);
    for id in graph.placed().collect::<Vec<Id>>() {
        if let [input, constant] = graph[id].inputs[..]
            && uses[input.index()] == 1
            && let Some(constant) = graph.number_of(constant)
        {
            fuse_with_input(graph, id, input, constant);
        }
    }
    graph.settle();
    if fold_displacements(graph, shape) {
        remove_unused(graph);
    }
    fold_null_checks(graph);
}

/// For a node that is the only user of its first input, and whose second is a constant.
fn fuse_with_input(graph: &mut Graph, id: Id, input: Id, constant: i64) {
    match (graph[id].op, graph[input].op, constant) {
        (Operation::Pure(Op::Binary(BinaryOp::And, _)), Operation::Load(Place::Element(BasicType::Byte)), 0xFF) => {
            // A boolean is the byte that is loaded without its sign.
            graph[input].op = Operation::Load(Place::Element(BasicType::Boolean));
            graph.replace(id, input);
        }
        (
            Operation::Branch(test) | Operation::Guard(Check::Holds(test)),
            Operation::Inspect(Property::IsInstance(class)),
            0,
        ) if matches!(test.condition, Condition::Eq | Condition::Ne) => {
            let (object, wanted, block) = (graph[input].inputs[0], test.condition == Condition::Ne, graph[id].block);
            graph[id].inputs = [object][..].into();
            graph.replace(input, object);
            if let Operation::Guard(_) = graph[id].op {
                graph[id].op = Operation::Guard(Check::Instance(class, wanted));
            } else {
                graph[id].op = Operation::BranchOnInstance(class);
                graph.blocks[block].successors.swap(0, usize::from(!wanted));
            }
        }
        _ => {}
    }
}

/// Reaches `array[i + 1]` by `i`, where that has been an index before and so is not negative. Returns whether any did.
fn fold_displacements(graph: &mut Graph, shape: &Shape) -> bool {
    let (mut first_used_in, mut changed) = (FxHashMap::default(), false);
    for &block in &shape.order {
        for position in 0..graph.blocks[block].nodes.len() {
            let id = graph.blocks[block].nodes[position];
            let (Operation::Load(Place::Element(ty)) | Operation::Store(Place::Element(ty))) = graph[id].op else {
                continue;
            };
            let (base, elements) = graph.as_sum(graph[id].inputs[1]);
            let bytes = elements * ty.size() as i64;
            if (1..=i64::from(i8::MAX) - ELEMENTS_OFFSET as i64).contains(&bytes)
                && first_used_in.get(&base).is_some_and(|&used| graph.dominates(used, block))
            {
                (graph[id].inputs[1], graph[id].displacement, changed) = (base, bytes as u8, true);
            } else {
                first_used_in.entry(graph[id].inputs[1]).or_insert(block);
            }
        }
    }
    changed
}

/// A null check costs nothing where the next node would fault anyway. That node takes the check's state.
fn fold_null_checks(graph: &mut Graph) {
    let is_not_null = Operation::Guard(Check::Holds(Test::new(Condition::Ne, Kind::Reference)));
    for block in 0..graph.blocks.len() {
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.dedup_by(|next, check| {
            let faults = match graph[*next].op {
                Operation::Inspect(property) => !matches!(property, Property::IsInstance(_)),
                Operation::Load(place) | Operation::Store(place) => matches!(place, Place::Field(_)),
                _ => false,
            };
            let guard = &graph[*check];
            let folds = faults
                && guard.op == is_not_null
                && graph.number_of(guard.inputs[1]) == Some(0)
                && guard.inputs[0] == graph[*next].inputs[0];
            if folds {
                (graph[*next].state, graph[*next].virtuals, graph[*next].reason) =
                    (guard.state, guard.virtuals.clone(), guard.reason);
                *check = *next;
            }
            folds
        });
        graph.blocks[block].nodes = nodes;
    }
}
