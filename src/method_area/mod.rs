//! The method area: classes, their run-time constant pools, register code, profiles and compiled code.
//!
//! But for compiled code and its side tables, which the [`code_cache`] owns, it is plain data in [`Arena`]s:
//! no `Box`, no `Vec`, no pointer into the executable. A `&'static` into an arena
//! holds until the arena is unloaded, which happens only when no object, frame or other live arena leads to it.

mod arena;
mod class;
pub mod code_cache;
mod compiled;
mod frozen_table;
mod interface_table;
mod items;
mod link;
mod loader;
mod member;
pub mod metaspace;
mod method_code;
mod name_table;
mod root;
mod snapshot;
mod stored_code;

pub use arena::{Arena, Usage};
pub use class::{Class, ClassFlags, ClassState, PRIMARY_SUPERS, ReferenceKind, ReferenceRun, Shape};
pub use compiled::{CompiledMethod, Entrance, Note, Poll, Residents, Scope, Site, SiteKind};
pub use frozen_table::FrozenTable;
pub use interface_table::InterfaceTable;
pub use items::Items;
pub use link::{Link, List, short_address};
pub use loader::{Loader, LoaderKind, Module, ModuleSet, Package};
pub use member::{CallSite, Dispatch, Field, Method, MethodFlags, member_key};
pub use method_code::{BranchProfile, Execution, HandlePath, Linked, MethodCode, ReceiverProfile, profile_words};
pub use name_table::{NameTable, Named};
pub use root::Root;
pub use snapshot::{Location, Making, Part, Reason, Role, Snapshot, UnallocatedObject};
pub use stored_code::StoredCode;
