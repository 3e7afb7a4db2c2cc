//! The garbage collector.

mod allocation;
mod collector;
mod critical;

pub use allocation::{allocate, allocate_array};
pub use collector::{before_unloading, collect, describe_references, make_room_for_metadata};
pub use critical::{enter_critical, leave_critical};

pub use crate::events::Cause;
use crate::flags::flags;
use crate::heap::{Generations, SizeError, Sizes};
use crate::memory::MapError;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error(transparent)]
    Map(#[from] MapError),
}

/// Reserves the heap that the flags ask for.
pub fn start() -> Result<(), StartError> {
    let heap = Generations::reserve(Sizes::new(flags())?)?;
    heap.spaces().iter().for_each(|space| space.resize(usize::MAX));
    Ok(())
}
