//! When methods are compiled.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::method_area::{CompiledMethod, Method, MethodCode};
use crate::thread::Thread;

pub(super) fn restart_count(method: &Method) {
    method.execution.countdown.store(i32::MAX, Relaxed);
}

pub(super) fn on_entry(thread: &mut Thread, code: &'static MethodCode) {
    restart_count(code.method);
    if code_cache_is_full() {
        super::eviction::evict(thread);
    }
}
fn code_cache_is_full() -> bool {
    false
}

pub(super) fn code_for_loop(_: &mut Thread, _: &'static MethodCode, _: usize) -> Option<&'static CompiledMethod> {
    None
}

pub(super) fn note_late_execution(_: &mut Thread, _: &'static CompiledMethod) {}

pub fn compilation_time() -> Duration {
    Duration::ZERO
}

pub fn print_statistics() {}
