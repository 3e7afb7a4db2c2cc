//! The order of the blocks in memory. Rare blocks go last, so that the usual path falls through. A loop that tests at its
//! top is turned to test at its bottom, which saves a jump in each iteration.

use super::Step;
use crate::jit::level2::graph::{BlockId, Graph, Operation};
use crate::jit::level2::shape::Shape;

/// A block is rare if it runs less than this share as often as the branch that leads to it.
const RARE_SHARE: f32 = 0.08;

pub struct Layout {
    pub order: Vec<BlockId>,
    /// For each block, where a jump to it really goes. Blocks that only jump are left out.
    pub destination: Vec<BlockId>,
    /// For each block, whether an innermost loop starts there.
    pub is_aligned: Vec<bool>,
}

impl Layout {
    pub fn of(graph: &Graph, shape: &Shape, steps: &[Vec<Step>]) -> Layout {
        let mut destination: Vec<BlockId> = (0..graph.blocks.len()).collect();
        for &block in shape.order[1..].iter().rev() {
            if steps[block].len() == 1
                && graph[graph.last(block)].op == Operation::Jump
                && shape.loop_headed_by(block).is_none()
            {
                destination[block] = destination[graph.blocks[block].successors[0]];
            }
        }
        let mut is_rare = vec![false; graph.blocks.len()];
        for &block in &shape.order[1..] {
            let makes_it_rare = |&from: &BlockId| {
                let is_unlikely_arm = graph.blocks[from].successors.len() == 2
                    && shape.loop_of[from] == shape.loop_of[block]
                    && graph.blocks[block].frequency < graph.blocks[from].frequency * RARE_SHARE;
                is_rare[from] || is_unlikely_arm || shape.position[from] >= shape.position[block]
            };
            is_rare[block] = graph.blocks[block].predecessors.iter().all(makes_it_rare);
        }
        let placed = shape.order.iter().copied().filter(|&block| destination[block] == block);
        let (mut order, rare): (Vec<BlockId>, Vec<BlockId>) = placed.partition(|&block| !is_rare[block]);

        let mut is_aligned = vec![false; graph.blocks.len()];
        for around in shape.loops.iter().filter(|around| !around.has_inner_loop) {
            let Some(start) = order.iter().position(|&block| block == around.header) else { continue };
            let length = order[start..].iter().take_while(|&&block| shape.contains(around, block)).count();
            let body = &mut order[start..start + length];
            let exits_at_top = graph.blocks[around.header].successors.iter().any(|&next| !shape.contains(around, next));
            if exits_at_top && graph.blocks[body[length - 1]].successors.len() == 1 {
                body.rotate_left(1);
            }
            is_aligned[body[0]] = true;
        }
        order.extend(rare);
        Layout { order, destination, is_aligned }
    }
}
