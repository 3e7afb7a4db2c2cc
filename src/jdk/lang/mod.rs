//! The natives of `java.lang`.

mod array_copy;
pub mod assertions;
pub(super) mod callers;
pub(super) mod class;
pub(super) mod class_loader;
pub(super) mod memory;
pub(super) mod module;
pub(super) mod nesting;
pub(super) mod numbers;
pub(super) mod object;
pub(super) mod properties;
pub(super) mod stack_walker;
pub(super) mod system;
pub(super) mod throwable;
