//! Load elimination: what is known to be in memory at a point, from earlier loads and stores.

use crate::classfile::BasicType;
use crate::jit::level2::graph::{BlockId, Clobber, Graph, Id, Operation, Place};
use crate::jit::level2::shape::Shape;

/// The oldest entry makes way past this many.
const MOST_ENTRIES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    place: Place,
    object: Id,
    index: Option<Id>,
    value: Id,
}

#[derive(Clone, Default)]
pub struct Memory(Vec<Entry>);

impl Memory {
    /// What holds on every way into a block, given what holds at the ends of the earlier ones.
    pub fn at_start(graph: &Graph, shape: &Shape, block: BlockId, ends: &[Memory]) -> Memory {
        let Some((&first, others)) = graph.blocks[block].predecessors.split_first() else { return Memory::default() };
        let mut memory = ends[first].clone();
        match shape.loop_headed_by(block) {
            Some(around) if !memory.0.is_empty() => {
                around.clobbers(graph).into_iter().for_each(|clobber| memory.forget(clobber))
            }
            _ => memory.0.retain(|entry| others.iter().all(|&other| ends[other].0.contains(entry))),
        }
        memory
    }

    fn forget(&mut self, clobber: Clobber) {
        if clobber != Clobber::Nothing {
            self.0.retain(|entry| !clobber.affects(entry.place));
        }
    }

    fn remember(&mut self, entry: Entry) {
        if self.0.len() == MOST_ENTRIES {
            self.0.remove(0);
        }
        self.0.push(entry);
    }

    /// Takes account of a node. For a load, returns its value if that is known.
    pub fn step(&mut self, graph: &Graph, id: Id) -> Option<Id> {
        let node = &graph[id];
        let entry = |place: Place, value: Id| Entry {
            place,
            object: node.inputs[0],
            index: matches!(place, Place::Element(_)).then(|| node.inputs[1]),
            value,
        };
        match node.op {
            Operation::Load(place) if !place.is_fickle() => {
                let load = entry(place, id);
                let known = self.0.iter().find(|known| Entry { value: id, ..**known } == load).map(|known| known.value);
                if known.is_none() {
                    self.remember(load);
                }
                return known;
            }
            Operation::Store(place) if !place.is_fickle() => {
                let store = entry(place, node.inputs[node.inputs.len() - 1]);
                self.0.retain(|known| known.place.alias() != place.alias() || are_apart(graph, known, &store));
                // A narrow store keeps only part of its value.
                if place.basic_type().size() >= BasicType::Int.size() {
                    self.remember(store);
                }
            }
            _ => self.forget(node.clobber()),
        }
        None
    }
}

fn are_apart(graph: &Graph, first: &Entry, second: &Entry) -> bool {
    let is_fresh = |object: Id| graph[object].allocated_class().is_some();
    let existed_before = |object: Id| matches!(graph[object].op, Operation::Object(_) | Operation::Parameter(_));
    let are_distinct = |one: Id, other: Id| is_fresh(one) && (is_fresh(other) || existed_before(other));
    let as_sum = |index: Id| {
        graph.number_of(index).map_or((Some(graph.as_sum(index).0), graph.as_sum(index).1), |number| (None, number))
    };
    let differ_by_a_constant =
        |(one, other): (Id, Id)| as_sum(one).0 == as_sum(other).0 && as_sum(one).1 != as_sum(other).1;
    first.object != second.object
        && (are_distinct(first.object, second.object) || are_distinct(second.object, first.object))
        || first.index.zip(second.index).is_some_and(differ_by_a_constant)
}
