//! Bytecode: verifying it, translating it to register code, and what is known about each.

#![forbid(unsafe_code)]

mod intrinsics;
mod leaf;
mod liveness;
mod locals;
pub mod null_message;
mod op;
mod register_code;
#[cfg(test)]
mod tests;
mod translate;
pub mod verifier;

pub(crate) use leaf::with_leaves;
pub use leaf::{Effect, Leaf};
pub use liveness::{HeldReferences, Live, Liveness, SlotSet, for_each_reference, kinds_at, live_slots};
pub use locals::locals_at;
pub use op::{CONSTANT_ARGUMENTS, CallKind, Failure, Op, PairOp, Source, Test, UnaryOp};
pub use register_code::{Block, Handler, Instruction, Operand, RegisterCode, Slot, SwitchTable};
pub use translate::{MethodSource, Translator};
