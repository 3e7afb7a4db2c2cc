//! The execution engine: what generated code calls when it cannot go on alone.

use crate::memory::MapError;
use crate::method_area::Method;
use crate::thread::{Result, Thread};

/// Reserves the code cache and generates the stubs. It comes before the first call of a Java method.
pub fn start() -> std::result::Result<(), MapError> {
    Ok(())
}

pub(super) fn enter(thread: &mut Thread, _method: &'static Method, _arguments: &[u64]) -> Result<u64> {
    thread.check_exception().map(|()| 0)
}
