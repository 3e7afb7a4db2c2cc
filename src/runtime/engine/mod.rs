//! The execution engine: what generated code calls when it cannot go on alone.

mod ahead;
mod deoptimize;
mod entry;
mod eviction;
mod execute;
mod faults;
mod installation;
mod leaves;
mod link;
mod optimizer;
mod report;
mod tiering;
mod trace;
mod traps;
mod unwind;

pub use ahead::{forget_initialization, new_work, precompile, prelink, prepare};
use smallvec::SmallVec;

use crate::events::{self, Event};
use crate::flags::flags;
use crate::gc;
use crate::memory::{Address, MapError};
use crate::method_area::Method;
use crate::method_area::code_cache::{self, CALL_STUB};
use crate::templates::stubs;
use crate::thread::frame::REGISTER_ARGUMENTS;
use crate::thread::{Anchor, Result, Thread, ThreadBlock};

/// Reserves the code cache and generates the stubs. It comes before the first call of a Java method.
pub fn start() -> std::result::Result<(), MapError> {
    code_cache::reserve(crate::memory::within_share(flags().reserved_code_cache_size, 32))?;
    stubs::generate();
    faults::install_handler();
    super::loading::ON_OVERRIDE.get_or_init(|| installation::invalidate_callers_of);
    gc::before_unloading(eviction::forget_dead_arenas);
    if flags().ci_time {
        events::subscribe(|event| matches!(event, Event::Exiting).then(report::print_totals).unwrap_or_default());
    }
    Ok(())
}

/// Runs a method on arguments as its slots would hold them.
pub(super) fn enter(thread: &mut Thread, method: &'static Method, mut arguments: SmallVec<[u64; 8]>) -> Result<u64> {
    type CallStub = extern "C" fn(&ThreadBlock, &Method, *const u64, usize, &Anchor) -> u64;
    // SAFETY: `start` put a function of this type there.
    let call_stub = unsafe { std::mem::transmute::<usize, CallStub>(CALL_STUB.start as usize) };
    debug_assert!(thread.check_exception().is_ok(), "a call of {} with an exception pending", method.short_name());
    arguments.resize(arguments.len().max(REGISTER_ARGUMENTS).next_multiple_of(2), 0);
    thread.runtime_functions.set(Address::of(traps::FUNCTIONS.as_ptr()));
    let anchor = thread.anchor.get();
    let result = call_stub(thread, method, arguments.as_ptr(), arguments.len(), &anchor);
    thread.anchor.set(anchor);
    thread.check_exception().map(|()| result)
}
