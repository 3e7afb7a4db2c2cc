//! Scalar replacement. An object that is only read, written and locked is never allocated, nor is a short array whose indices
//! are constants: each field or element, and the lock count, becomes an SSA value. States that name it record those values, so
//! that deoptimisation can make it after all.
//!
//! Making it may fail. So an object stays if the frames would need it to run a handler for the `OutOfMemoryError`.

use rustc_hash::FxHashMap;

use crate::bytecode::{Op, Test, live_slots};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{BasicType, Kind};
use crate::jit::level2::graph::{BlockId, Check, Graph, Id, Node, Operation, Place, VirtualObject};
use crate::jit::level2::shape::Shape;
use crate::method_area::{self, Making, Part};

/// Bounds the tables, which have a value for each variable in each block.
const MOST_VARIABLES: usize = 400;

/// Each variable's value, or `None` where its object doesn't exist.
type Values = Vec<Option<Id>>;

struct Replacement<'a> {
    graph: &'a mut Graph,
    /// The variables of each object that goes.
    objects: FxHashMap<Id, Vec<(Part, usize)>>,
    kinds: Vec<Kind>,
}

/// How a node makes an object, if it is one that could go.
fn making(graph: &Graph, node: &Node) -> Option<Making> {
    match node.allocated_class()? {
        class if class.is_array() => graph.short_length(node).map(Making::Array),
        class => (class.shape == method_area::Shape::Instance).then_some(Making::Instance),
    }
}

/// The part of its first input that a node uses, if that is all that it does with it. Behind a check that always fails, an
/// access need not fit its object.
fn part_used(graph: &Graph, node: &Node) -> Option<Part> {
    let object = &graph[*node.inputs.first()?];
    match node.op {
        Operation::Load(Place::Field(field)) | Operation::Store(Place::Field(field)) => {
            object.allocated_class()?.is_subtype_of(field.class()).then_some(Part::Field(field))
        }
        Operation::Load(place) | Operation::Store(place) => {
            let Making::Array(length) = making(graph, object)? else { return None };
            let index = u8::try_from(graph.number_of(node.inputs[1])?).ok().filter(|&index| index < length)?;
            (Place::Element(object.allocated_class()?.element_type).alias() == place).then_some(Part::Element(index))
        }
        Operation::Effect(Op::MonitorEnter | Op::MonitorExit) => Some(Part::Locks),
        _ => None,
    }
}

/// Visits the values that a node's frames need for catching an `OutOfMemoryError`, the handlers of locks aside.
fn for_each_value_in_recovery(graph: &Graph, node: &Node, mut visit: impl FnMut(Id)) {
    let mut is_caught = false;
    for state in graph.frames(node.state) {
        let Some(values) = &state.values else { return };
        if is_caught {
            values.iter().copied().for_each(&mut visit);
            continue;
        }
        let (code, index) = (graph.scopes[usize::from(state.scope)].code, state.index as usize);
        let view = code.view();
        if let Some(handler) = code.memory_handlers(index).find(|handler| view.lock_released_by(handler).is_none()) {
            let needed = code.liveness().at_block(handler.block as usize).slots;
            let live = live_slots(&view, index, code.liveness(), state.has_inputs).into_iter().zip(values);
            live.filter(|&((slot, _), _)| needed.contains(slot)).for_each(|(_, &value)| visit(value));
            is_caught = true;
        }
    }
}

pub fn needed_in_recovery(graph: &Graph) -> Vec<Id> {
    let mut needed = Vec::new();
    if graph.scopes.iter().any(|scope| !scope.code.view().handlers.is_empty()) {
        graph.placed().for_each(|id| for_each_value_in_recovery(graph, &graph[id], |value| needed.push(value)));
    }
    needed
}

/// Returns whether any object went.
pub fn replace_objects(graph: &mut Graph, shape: &Shape) -> bool {
    let nodes = || shape.order.iter().flat_map(|&block| &graph.blocks[block].nodes).copied();
    let mut parts: FxHashMap<Id, Vec<Part>> =
        nodes().filter(|&id| making(graph, &graph[id]).is_some()).map(|id| (id, Vec::new())).collect();
    if !parts.is_empty() {
        needed_in_recovery(graph).iter().for_each(|value| _ = parts.remove(value));
    }
    for node in nodes().map(|id| &graph[id]) {
        for (position, input) in node.inputs.iter().enumerate() {
            let Some(used) = parts.get_mut(input) else { continue };
            match part_used(graph, node).filter(|_| position == 0) {
                Some(part) if used.contains(&part) => {}
                Some(part) => used.push(part),
                None => _ = parts.remove(input),
            }
        }
    }
    let (mut objects, mut kinds) = (FxHashMap::default(), Vec::new());
    for (id, used) in nodes().filter_map(|id| Some((id, parts.get(&id)?))) {
        if kinds.len() + used.len() <= MOST_VARIABLES {
            objects.insert(id, used.iter().copied().zip(kinds.len()..).collect());
            let class = graph[id].allocated_class().expect("it is an allocation");
            kinds.extend(used.iter().map(|part| part.basic_type(class).kind().unwrap_or(Kind::Int)));
        }
    }
    if objects.is_empty() {
        return false;
    }
    Replacement { graph, objects, kinds }.run(shape);
    true
}

impl Replacement<'_> {
    fn run(&mut self, shape: &Shape) {
        let mut ends: Vec<Values> = vec![Vec::new(); self.graph.blocks.len()];
        let mut loop_phis = Vec::new();
        for &block in &shape.order {
            let old_nodes = std::mem::take(&mut self.graph.blocks[block].nodes);
            let mut values = self.merge(block, shape.loop_headed_by(block).is_some(), &ends, &mut loop_phis);
            old_nodes.into_iter().for_each(|id| self.step(block, id, &mut values));
            ends[block] = values;
        }
        for (phi, variable) in loop_phis {
            let back_edges = &self.graph.blocks[self.graph[phi].block].predecessors[1..];
            let inputs: Vec<Id> = back_edges
                .iter()
                .map(|&from| ends[from][variable].expect("the object was made before the loop"))
                .collect();
            self.graph[phi].inputs.extend(inputs);
        }
        self.graph.settle();
    }

    fn merge(&mut self, block: BlockId, is_loop: bool, ends: &[Values], loop_phis: &mut Vec<(Id, usize)>) -> Values {
        let predecessors = self.graph.blocks[block].predecessors.clone();
        let forward = if is_loop { &predecessors[..1] } else { &predecessors[..] };
        if let ([only], false) = (forward, is_loop) {
            return ends[*only].clone();
        }
        let merged = (0..self.kinds.len()).map(|variable| {
            let inputs: smallvec::SmallVec<[Id; 4]> =
                forward.iter().map(|&from| ends[from][variable]).collect::<Option<_>>()?;
            let first = *inputs.first()?;
            if !is_loop && inputs.iter().all(|&input| input == first) {
                return Some(first);
            }
            let phi = self.graph.append(block, Node::new(Operation::Phi, Some(self.kinds[variable]), &inputs));
            loop_phis.extend(is_loop.then_some((phi, variable)));
            Some(phi)
        });
        merged.collect()
    }

    fn pure(&mut self, block: BlockId, op: Op, inputs: &[Id]) -> Id {
        let mut node = Node::new(Operation::Pure(op), Some(Kind::Int), inputs);
        self.graph.fold(&mut node).unwrap_or_else(|| self.graph.append(block, node))
    }

    /// Puts a node back in its block, unless it makes or uses an object that goes.
    fn step(&mut self, block: BlockId, id: Id, values: &mut Values) {
        if let Some(variables) = self.objects.get(&id) {
            return variables
                .iter()
                .for_each(|&(_, variable)| values[variable] = Some(self.graph.number(self.kinds[variable], 0)));
        }
        self.record_objects(id, values);
        let node = &self.graph[id];
        let variables = node.inputs.first().and_then(|object| self.objects.get(object));
        let variable =
            variables.and_then(|all| all.iter().find(|&&(part, _)| Some(part) == part_used(self.graph, node)));
        let Some(&(_, variable)) = variable else { return self.graph.blocks[block].nodes.push(id) };
        let current = values[variable].expect("an object is made before it is used");
        values[variable] = Some(match node.op {
            Operation::Store(place) if place.basic_type().size() < BasicType::Int.size() => {
                self.pure(block, Op::Convert(Kind::Int, place.basic_type()), &[node.inputs[node.inputs.len() - 1]])
            }
            Operation::Store(_) => node.inputs[node.inputs.len() - 1],
            Operation::Effect(op) => {
                let [zero, one] = [0, 1].map(|number| self.graph.number(Kind::Int, number));
                if op == Op::MonitorExit {
                    let guard = &mut self.graph[id];
                    (guard.op, guard.inputs) = (
                        Operation::Guard(Check::Holds(Test::new(Condition::Gt, Kind::Int))),
                        [current, zero][..].into(),
                    );
                    self.graph.blocks[block].nodes.push(id);
                }
                self.pure(
                    block,
                    Op::Binary(if op == Op::MonitorExit { BinaryOp::Sub } else { BinaryOp::Add }, Kind::Int),
                    &[current, one],
                )
            }
            _ => {
                self.graph.replace(id, current);
                current
            }
        });
    }

    /// Gives a node the contents of the objects that its state names.
    fn record_objects(&mut self, id: Id, values: &Values) {
        let mut named: Vec<Id> = Vec::new();
        self.graph.for_each_state_value(id, |value| {
            named.extend((self.objects.contains_key(&value) && !named.contains(&value)).then_some(value))
        });
        for allocation in named {
            let contents = self.objects[&allocation]
                .iter()
                .map(|&(part, variable)| (part, values[variable].expect("a named object exists")));
            let making = making(self.graph, &self.graph[allocation]).expect("it is one that goes");
            self.graph[id].virtuals.push(VirtualObject { allocation, making, fields: contents.collect() });
        }
    }
}
