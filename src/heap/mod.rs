//! The heap: object layout, references from Rust, and the spaces that objects live in.

pub mod card_table;
mod handle;
pub mod layout;
mod mutator;
mod object;

pub use handle::{Handle, ReferenceCell};
pub use mutator::{Mutator, Tlab};
pub use object::Object;
