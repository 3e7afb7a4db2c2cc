//! The garbage collectors: precise, moving and generational.
//!
//! Shared parts each do one job: `roots`, `scan` and `cards` find references, `scavenger` copies, `marker` marks in a pause
//! or in a `concurrent` cycle, `compactor` slides, and `references` and `unloading` settle what died. They run on `workers`,
//! by `stealing`. A [`collector::Collector`] puts them together, and `pause` does its bookkeeping. `generational` is Serial,
//! ParNew and Parallel, and with `cms` it is CMS; `g1` is G1. `allocation` and `collector` are the ways in.

mod allocation;
mod average;
mod bitmap;
mod bypass;
mod cards;
mod cms;
mod collector;
mod compactor;
mod concurrent;
mod critical;
mod dead_wood;
mod filler;
mod full;
mod g1;
mod generational;
mod inspection;
mod marker;
mod names;
mod pause;
pub mod pending;
mod references;
mod roots;
mod scan;
mod scavenger;
mod sizing;
mod staffing;
mod stealing;
mod unloading;
mod verifier;
mod workers;
mod young;

pub use allocation::{allocate, allocate_array, try_allocate, try_allocate_array};
pub use collector::{collect, make_room_for_metadata, max_heap_size, occupancy, pool_bounds};
pub use critical::{enter_critical, leave_critical};
pub use inspection::for_each_reachable;
pub use names::{Names, names};
pub use references::{describe_references, referent_offset};
pub use unloading::before_unloading;
pub use workers::is_worker;

use self::cms::Cms;
use self::g1::G1;
use self::generational::{Generational, OldGeneration, Threads};
pub use crate::events::Cause;
use crate::flags::{Collector, flags};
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
    // An image is laid out by one thread, so that it is the same each time.
    let threads = || if builds_image { 1 } else { flags().parallel_threads() };
    let (old, minor, full): (&dyn OldGeneration, _, _) = match flags().collector() {
        Collector::G1 => return Ok(G1::new(heap).map(collector::install)?),
        Collector::Serial => (heap, 1, 1),
        Collector::ParNew => (heap, threads(), 1),
        Collector::Parallel => (heap, threads(), threads()),
        Collector::Cms => (Box::leak(Box::new(Cms::new(heap)?)), threads(), 1),
    };
    collector::install(Generational::new(heap, old, Threads { minor, full })?);
    Ok(())
}
