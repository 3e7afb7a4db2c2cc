//! Level 2: the optimiser. It [builds](build) a graph in SSA form, inlining as it goes, improves it in [passes], allocates
//! registers and emits through the same templates as level 1 ([`backend`]).
//!
//! It compiles only what the profile has seen. A *guard* checks each assumption, and when one fails, or an exception that
//! was not expected needs a handler, the frame is *deoptimised*: replaced by interpreter frames.
//!
//! Code for later runs also guards that classes are initialised. Where it reads a constant that only a run will know, it is
//! *provisional*: it counts its calls, and is compiled again once it has proved hot.

mod backend;
mod build;
mod fold;
mod graph;
mod passes;
mod shape;

pub use backend::Output;

use crate::flags::flags;
use crate::method_area::{Class, Field, Loader, MethodCode};
use crate::thread::Thread;

/// The nodes that provisional code runs before it is replaced: some ten milliseconds' worth.
const PROVISIONAL_WORK: f32 = 5e7;

/// How the compiler finds classes, without loading any.
#[derive(Clone, Copy)]
pub struct Lookups {
    pub loaded_class: fn(&Loader, &[u8]) -> Option<&'static Class>,
    /// By the index in a class's pool.
    pub resolved_class: fn(&Class, u16) -> Option<&'static Class>,
    /// Set if the code is for later runs. It picks the final fields that each of them sets anew.
    pub is_of_one_run: Option<fn(&Field) -> bool>,
}

/// What to compile.
#[derive(Clone, Copy)]
pub struct Request {
    pub code: &'static MethodCode,
    /// For on-stack replacement, the first instruction of the loop at which the code is entered.
    pub loop_header: Option<u32>,
}

/// Why a method stays at level 1.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("too large")]
    TooLarge,
    #[error("tangled control flow")]
    Tangled,
    #[error("the runtime reads its frame")]
    FrameIsRead,
    #[error("it needs the constants of its run")]
    NeedsConstants,
}

/// The caller keeps the method's class alive. Only building reads the heap, so the rest holds up no collection.
pub fn compile(thread: &mut Thread, request: Request, lookups: Lookups) -> Result<Output, Refusal> {
    let build::Built { mut graph, mut objects, inlining_log } = build::build(thread, request, lookups)?;
    thread.blocked(|| passes::optimize(&mut graph));
    let work: f32 = graph.blocks.iter().map(|block| block.frequency * block.nodes.len() as f32).sum();
    if graph.is_provisional && work > PROVISIONAL_WORK / 2.0 {
        return Err(Refusal::NeedsConstants);
    }
    let roots = objects.roots(thread, &graph, request.code.method.class().arena);
    let mut output = thread.blocked(|| backend::generate(&mut graph, &roots, request))?;
    output.provisional_calls = (PROVISIONAL_WORK / work) as u32;
    output.inlining_log = if flags().print_inlining { inlining_log } else { String::new() };
    Ok(output)
}
