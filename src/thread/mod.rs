//! Java threads, which are OS threads: their state, their stacks and frames, safepoints and monitors.

mod block;
mod delays;
pub mod frame;
pub mod monitor;
mod native_stack;
mod park;
mod safepoint;
mod scratch;
mod signal_stack;
mod status;

pub use block::{Anchor, Result, STACK_RESERVE, Thread, ThreadBlock, Throw};
pub use delays::{DELAYS_ARE_TIMED, Delay, Delays};
pub use frame::JavaFrame;
pub use monitor::LOCK_STACK_CAPACITY;
pub use native_stack::NativeStack;
pub use park::{Interrupted, Parker};
pub use safepoint::{World, is_stop_wanted, prepare_safepoints};
pub use scratch::with_scratch;
pub use status::{Status, THREAD_FIELDS, ThreadFields};
