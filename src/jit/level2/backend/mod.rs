//! From the graph to machine code: [fusion], [liveness], then register [allocation], which turns each block into [`Step`]s,
//! then a [layout] of the blocks, then [emission](emit).

mod allocation;
mod emit;
mod fusion;
mod joins;
mod layout;
mod liveness;
mod operands;
mod snapshots;

use bromo_arch::{Assembler, Move, Reg, Value};
use smallvec::SmallVec;

use super::graph::{Graph, Id};
use super::shape::Shape;
use super::{Refusal, Request};
use crate::method_area::Note;
use crate::method_area::{CompiledMethod, Root};

/// On-stack replacement grows a frame without a check, into the thread's reserve.
const MOST_SLOTS: usize = 4000;

pub struct Output {
    pub asm: Assembler,
    /// All but its number and its place.
    pub method: CompiledMethod,
    pub notes: Vec<Note>,
    pub inlining_log: String,
    /// The calls after which provisional code is to be replaced.
    pub provisional_calls: u32,
}

enum Step {
    Move(Move),
    Parallel(Vec<Move>),
    /// For a call, this only selects the method.
    Node {
        id: Id,
        result: Reg,
        inputs: SmallVec<[Value; 4]>,
        snapshot: u32,
    },
    Call {
        id: Id,
        snapshot: u32,
    },
}

pub fn generate(graph: &mut Graph, roots: &[Option<&'static Root>], request: Request) -> Result<Output, Refusal> {
    let shape = Shape::of(graph);
    fusion::fuse(graph, &shape);
    let liveness = liveness::Liveness::of(graph, &shape);
    let allocation = allocation::allocate(graph, &shape, &liveness, roots, request);
    if allocation.slot_count > MOST_SLOTS {
        return Err(Refusal::TooLarge);
    }
    Ok(emit::emit(graph, &layout::Layout::of(graph, &shape, &allocation.steps), allocation, request))
}
