//! Java threads, which are OS threads: their state, their stacks and frames, safepoints and monitors.

mod block;
mod frame;
mod safepoint;

pub use block::{Anchor, LOCK_STACK_CAPACITY, LockStack, Result, STACK_RESERVE, Thread, ThreadBlock, Throw};
pub use frame::JavaFrame;
pub use safepoint::World;
