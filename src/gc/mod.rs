//! The garbage collector: precise, moving and generational.
//!
//! The parts each do one job on a stopped world: `roots` and `scan` find references, `scavenger` copies the young
//! generation, `marker` and `compactor` collect the whole heap, `references` and `unloading` settle what died. `serial`
//! and `sizing` are the policy that puts them together, and `allocation` and `collector` are the ways in.

mod allocation;
mod bitmap;
mod collector;
mod compactor;
mod critical;
mod dead_wood;
mod generational;
mod inspection;
mod marker;
mod names;
pub mod pause;
pub mod pending;
mod references;
mod roots;
mod scan;
mod scavenger;
mod sizing;
mod unloading;
mod verifier;
pub mod workers;

pub use allocation::{allocate, allocate_array, try_allocate, try_allocate_array};
pub use collector::{collect, make_room_for_metadata, max_heap_size, occupancy, pool_bounds};
pub use critical::{enter_critical, leave_critical};
pub use inspection::for_each_reachable;
pub use names::{Names, names};
pub use references::{describe_references, referent_offset};
pub use unloading::before_unloading;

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

/// Reserves the heap that the flags ask for. See [`Generations::reserve`] for `builds_image`.
pub fn start(builds_image: bool) -> Result<(), StartError> {
    let heap = Generations::reserve(Sizes::new(flags())?, builds_image)?;
    collector::install(generational::Generational::new(heap)?);
    Ok(())
}
