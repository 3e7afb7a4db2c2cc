//! The shape of the control flow: an order of the blocks, their dominators, and the loops. The builder makes only
//! reducible graphs, so every cycle has a header that dominates it.

use super::graph::{BlockId, Clobber, Graph, Id};

pub struct Loop {
    pub header: BlockId,
    pub parent: Option<usize>,
    /// With those of inner loops, in order.
    pub blocks: Vec<BlockId>,
    pub has_inner_loop: bool,
}

pub struct Shape {
    /// Each block comes after its forward predecessors, and a loop's blocks lie together.
    pub order: Vec<BlockId>,
    /// For each block, its place in the order.
    pub position: Vec<usize>,
    /// Inner ones first.
    pub loops: Vec<Loop>,
    /// For each block, the innermost loop that it is in.
    pub loop_of: Vec<Option<usize>>,
}

impl Shape {
    /// Also drops the blocks that can't be reached, and sets the dominators.
    pub fn of(graph: &mut Graph) -> Shape {
        let order = reverse_postorder(graph);
        let mut shape =
            Shape { position: Vec::new(), loop_of: vec![None; graph.blocks.len()], loops: Vec::new(), order };
        shape.number(graph);
        shape.drop_unreachable(graph);
        for &block in &shape.order[1..] {
            let forward = graph.blocks[block]
                .predecessors
                .iter()
                .copied()
                .filter(|&from| shape.position[from] < shape.position[block]);
            let dominator = forward.reduce(|first, second| graph.common_dominator(first, second));
            graph.set_dominator(block, dominator.expect("a reachable block has a forward predecessor"));
        }
        shape.find_loops(graph);
        shape.gather_loops(graph);
        shape
    }

    fn number(&mut self, graph: &Graph) {
        self.position = vec![usize::MAX; graph.blocks.len()];
        self.order.iter().enumerate().for_each(|(position, &block)| self.position[block] = position);
    }

    fn drop_unreachable(&self, graph: &mut Graph) {
        for block in 0..graph.blocks.len() {
            if self.position[block] == usize::MAX {
                graph.blocks[block] = Default::default();
            }
            while let Some(dead) =
                graph.blocks[block].predecessors.iter().position(|&from| self.position[from] == usize::MAX)
            {
                graph.blocks[block].predecessors.remove(dead);
                graph.phis(block).collect::<Vec<Id>>().into_iter().for_each(|phi| _ = graph[phi].inputs.remove(dead));
            }
        }
    }

    /// Walks back from each header's backward edges, stepping over the inner loops that are already known.
    fn find_loops(&mut self, graph: &Graph) {
        for &header in self.order.iter().rev() {
            let backward =
                graph.blocks[header].predecessors.iter().filter(|&&from| self.position[from] >= self.position[header]);
            let mut pending: Vec<BlockId> = backward.copied().collect();
            if pending.is_empty() {
                continue;
            }
            let this = self.loops.len();
            self.loops.push(Loop { header, parent: None, blocks: Vec::new(), has_inner_loop: false });
            self.loop_of[header] = Some(this);
            while let Some(block) = pending.pop() {
                match std::iter::successors(self.loop_of[block], |&inner| self.loops[inner].parent).last() {
                    None => {
                        self.loop_of[block] = Some(this);
                        pending.extend(&graph.blocks[block].predecessors);
                    }
                    Some(inner) if inner != this => {
                        (self.loops[inner].parent, self.loops[this].has_inner_loop) = (Some(this), true);
                        pending.push(graph.blocks[self.loops[inner].header].predecessors[0]);
                    }
                    Some(_) => {}
                }
            }
        }
    }

    /// Sorts the blocks by the places of the headers around them, which moves a loop's exits after it.
    fn gather_loops(&mut self, graph: &Graph) {
        if self.loops.is_empty() {
            return;
        }
        let mut order = std::mem::take(&mut self.order);
        order.sort_by_cached_key(|&block| {
            let headers = self.loops_around(block).map(|around| self.position[self.loops[around].header]);
            let mut key: smallvec::SmallVec<[usize; 4]> =
                std::iter::once(self.position[block]).chain(headers).collect();
            key.reverse();
            key
        });
        for &block in &order {
            let mut next = self.loop_of[block];
            while let Some(around) = next {
                self.loops[around].blocks.push(block);
                next = self.loops[around].parent;
            }
        }
        self.order = order;
        self.number(graph);
    }

    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.loop_of[block], |&inner| self.loops[inner].parent)
    }

    pub fn loop_headed_by(&self, block: BlockId) -> Option<&Loop> {
        self.loop_of[block].map(|index| &self.loops[index]).filter(|found| found.header == block)
    }

    pub fn contains(&self, around: &Loop, block: BlockId) -> bool {
        self.position[block].wrapping_sub(self.position[around.header]) < around.blocks.len()
    }

    pub fn is_invariant(&self, graph: &Graph, around: &Loop, value: Id) -> bool {
        !self.contains(around, graph[value].block)
    }
}

impl Loop {
    /// The block that jumps into the loop.
    pub fn entry(&self, graph: &Graph) -> BlockId {
        graph.blocks[self.header].predecessors[0]
    }

    pub fn nodes<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Id> + 'a {
        self.blocks.iter().flat_map(|&block| graph.blocks[block].nodes.iter().copied())
    }

    /// What an iteration may do to memory.
    pub fn clobbers(&self, graph: &Graph) -> Vec<Clobber> {
        let mut clobbers = Vec::new();
        for clobber in self.nodes(graph).map(|id| graph[id].clobber()) {
            if clobber == Clobber::Everything {
                return vec![clobber];
            }
            if clobber != Clobber::Nothing && !clobbers.contains(&clobber) {
                clobbers.push(clobber);
            }
        }
        clobbers
    }
}

/// The likelier of two successors comes first.
fn reverse_postorder(graph: &Graph) -> Vec<BlockId> {
    let (mut order, mut seen, mut path) = (Vec::new(), vec![false; graph.blocks.len()], vec![(0, 0)]);
    while let Some((block, visited)) = path.pop() {
        let successors = &graph.blocks[block].successors;
        let is_swapped =
            matches!(successors[..], [first, second] if graph.blocks[second].frequency > graph.blocks[first].frequency);
        let Some(position) = successors.len().checked_sub(visited + 1) else {
            order.push(block);
            continue;
        };
        let next = successors[position ^ usize::from(is_swapped)];
        path.push((block, visited + 1));
        if !std::mem::replace(&mut seen[next], true) {
            path.push((next, 0));
        }
    }
    order.reverse();
    order
}
