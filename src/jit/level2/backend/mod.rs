//! From the graph to machine code: [liveness], then register [allocation], which turns each block into [`Step`]s, then a
//! [layout] of the blocks, then [emission](emit).

mod allocation;
mod emit;
mod joins;
mod layout;
mod liveness;
mod operands;
mod snapshots;

use bromo_arch::{Assembler, Move, Reg, Value};
use smallvec::SmallVec;

use super::graph::{Check, Graph, Id, Operation, Place, Property};
use super::shape::Shape;
use super::{Refusal, Request};
use crate::bytecode::Test;
use crate::classfile::Kind;
use crate::classfile::instruction::Condition;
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
    fold_null_checks(graph);
    let liveness = liveness::Liveness::of(graph, &shape);
    let allocation = allocation::allocate(graph, &shape, &liveness, roots, request);
    if allocation.slot_count > MOST_SLOTS {
        return Err(Refusal::TooLarge);
    }
    Ok(emit::emit(graph, &layout::Layout::of(graph, &shape, &allocation.steps), allocation, request))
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
