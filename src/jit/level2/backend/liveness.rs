//! Where each value is needed. Nodes are numbered along the order of the blocks. From each use, liveness is marked back to
//! the definition, which takes time in proportion to the result. Constants are never live: they can be made again.

use smallvec::SmallVec;

use super::operands::{Takes, is_immediate, takes};
use crate::jit::level2::graph::{BlockId, Graph, Id, Operation};
use crate::jit::level2::shape::Shape;

/// A use that gains from a register.
#[derive(Clone, Copy)]
pub struct Use {
    pub position: u32,
    pub weight: f32,
}

pub struct Liveness {
    /// For each block, what is live at its start, less its phis.
    pub live_in: Vec<Vec<Id>>,
    /// For each block, the position of its first node.
    pub starts: Vec<u32>,
    /// For each node, the values that are not needed after it, its own included.
    pub dying: Vec<SmallVec<[Id; 2]>>,
    /// For each value, its uses by position.
    pub uses: Vec<SmallVec<[Use; 2]>>,
    /// For each value, the last position at which it is live.
    pub ends: Vec<u32>,
    /// For each value, a phi that it flows into.
    pub flows_into: Vec<Option<Id>>,
}

/// The values that a block's jump hands to its successor's phis, with those phis.
pub fn phi_inputs(graph: &Graph, block: BlockId) -> impl Iterator<Item = (Id, Id)> {
    graph.blocks[block].successors.first().into_iter().flat_map(move |&next| {
        let way = graph.blocks[next]
            .predecessors
            .iter()
            .position(|&from| from == block)
            .expect("edges are recorded at both ends");
        graph.phis(next).map(move |phi| (graph[phi].inputs[way], phi))
    })
}

fn for_each_need(graph: &Graph, id: Id, mut visit: impl FnMut(Id)) {
    if graph[id].op != Operation::Phi {
        let mut variable = |value: Id| {
            if !graph[value].is_constant() && graph[id].virtuals.iter().all(|object| object.allocation != value) {
                visit(value);
            }
        };
        graph[id].inputs.iter().copied().for_each(&mut variable);
        graph.for_each_state_value(id, variable);
    }
}

impl Liveness {
    pub fn of(graph: &Graph, shape: &Shape) -> Liveness {
        let (values, blocks) = (graph.nodes.len(), graph.blocks.len());
        let mut liveness = Liveness {
            live_in: vec![Vec::new(); blocks],
            starts: vec![0; blocks],
            dying: vec![SmallVec::new(); values],
            uses: vec![SmallVec::new(); values],
            ends: vec![0; values],
            flows_into: vec![None; values],
        };
        let needed_in = liveness.find_uses(graph, shape);
        liveness.mark_live(graph, needed_in);
        let mut needed_later_in = vec![usize::MAX; values];
        shape.order.iter().for_each(|&block| liveness.find_deaths(graph, block, &mut needed_later_in));
        liveness
    }

    /// Returns, for each value, the blocks that need it.
    fn find_uses(&mut self, graph: &Graph, shape: &Shape) -> Vec<SmallVec<[BlockId; 2]>> {
        let mut needed_in = vec![SmallVec::<[BlockId; 2]>::new(); graph.nodes.len()];
        let mut position = 0;
        for &block in &shape.order {
            let weight = graph.blocks[block].frequency;
            let mut need = |value: Id| {
                if needed_in[value.index()].last() != Some(&block) {
                    needed_in[value.index()].push(block);
                }
            };
            self.starts[block] = position;
            for &id in &graph.blocks[block].nodes {
                let node = &graph[id];
                for (index, &input) in node.inputs.iter().enumerate().filter(|_| node.op != Operation::Phi) {
                    let weight = match takes(graph, node, index) {
                        Takes::Register => weight,
                        _ if is_immediate(&graph[input]) => continue,
                        Takes::Constant => weight,
                        Takes::Anything if graph[input].is_constant() => continue,
                        Takes::Anything => weight / 2.0,
                    };
                    self.uses[input.index()].push(Use { position, weight });
                }
                for_each_need(graph, id, &mut need);
                position += 1;
            }
            for (input, phi) in phi_inputs(graph, block).filter(|&(input, _)| !graph[input].is_constant()) {
                need(input);
                self.uses[input.index()].push(Use { position: position - 1, weight: weight / 2.0 });
                self.flows_into[input.index()].get_or_insert(phi);
            }
        }
        needed_in
    }

    fn mark_live(&mut self, graph: &Graph, needed_in: Vec<SmallVec<[BlockId; 2]>>) {
        let mut pending = Vec::new();
        for (value, blocks) in (0..).map(Id).zip(needed_in) {
            pending.extend(blocks);
            while let Some(block) = pending.pop() {
                if block != graph[value].block && self.live_in[block].last() != Some(&value) {
                    self.live_in[block].push(value);
                    pending.extend(&graph.blocks[block].predecessors);
                }
            }
        }
    }

    fn find_deaths(&mut self, graph: &Graph, block: BlockId, needed_later_in: &mut [BlockId]) {
        let (nodes, start) = (&graph.blocks[block].nodes, self.starts[block]);
        let handed_on = graph.blocks[block].successors.iter().flat_map(|&next| &self.live_in[next]).copied();
        for value in handed_on.chain(phi_inputs(graph, block).map(|(input, _)| input)) {
            (needed_later_in[value.index()], self.ends[value.index()]) = (block, start + nodes.len() as u32 - 1);
        }
        for (offset, &id) in nodes.iter().enumerate().rev() {
            let mut note = |value: Id| {
                if std::mem::replace(&mut needed_later_in[value.index()], block) != block {
                    self.dying[id.index()].push(value);
                    self.ends[value.index()] = start + offset as u32;
                }
            };
            note(id);
            for_each_need(graph, id, note);
        }
    }

    pub fn is_live_at(&self, block: BlockId, value: Id) -> bool {
        self.live_in[block].binary_search(&value).is_ok()
    }

    /// A value's uses from a position on.
    pub fn uses_from(&self, value: Id, position: u32) -> &[Use] {
        let uses = &self.uses[value.index()];
        &uses[uses.partition_point(|earlier| earlier.position < position)..]
    }
}
