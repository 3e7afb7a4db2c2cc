//! The heap: object layout, references from Rust, and the spaces that objects live in.

pub mod card_table;
mod generations;
mod global_handles;
mod handle;
mod huge_pages;
pub mod image_space;
pub mod layout;
mod method_handles;
mod mutator;
mod object;
mod object_starts;
mod regions;
mod sizes;
mod space;
pub mod string_table;

pub use generations::{Generations, generations};
pub use global_handles::{GLOBAL_HANDLES, GlobalHandles, WEAK_HANDLES};
pub use handle::{Handle, ReferenceCell};
pub use mutator::{Mutator, Tlab};
pub use object::Object;
pub use regions::{Region, Regions, Role};
pub use sizes::{Bounds, SPACE_GRAIN, SizeError, Sizes, physical_memory};
pub use space::Space;
