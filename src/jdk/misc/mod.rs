//! The natives of the library's internal packages.

pub(super) mod jimage;
pub(super) mod scoped_memory;
pub mod signals;
pub(super) mod unsafe_access;
pub(super) mod unsafe_layout;
pub(super) mod vm;
