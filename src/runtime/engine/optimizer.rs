//! The thread that runs level 2. It starts when the first method is ready for it.

use std::collections::VecDeque;
use std::sync::Once;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::{installation, report};
use crate::flags::flags;
use crate::jit::level2::{self, Lookups, Request};
use crate::memory::MB;
use crate::method_area::Arena;
use crate::runtime::{loading, resolve};
use crate::thread::Thread;

/// The builder recurses once for each level of inlining.
const STACK_SIZE: usize = 4 * MB;

pub(super) const LOOKUPS: Lookups =
    Lookups { loaded_class: loading::find_loaded, resolved_class: resolve::resolved_class, is_of_one_run: None };

static QUEUE: Mutex<VecDeque<Request>> = Mutex::new(VecDeque::new());
static HAS_WORK: Condvar = Condvar::new();

/// Without background compilation, it compiles at once, and may reach a safepoint.
pub(super) fn request(thread: &mut Thread, request: Request) {
    static STARTED: Once = Once::new();
    if !flags().background_compilation {
        return optimize(thread, request);
    }
    // A running loop is waiting for its code, and so goes first.
    if request.loop_header.is_some() {
        QUEUE.lock().push_front(request)
    } else {
        QUEUE.lock().push_back(request)
    }
    HAS_WORK.notify_one();
    // If no thread can be made, the methods just stay at level 1.
    STARTED
        .call_once(|| _ = std::thread::Builder::new().name("Optimizer".to_owned()).stack_size(STACK_SIZE).spawn(serve));
}

fn serve() {
    let thread = &mut Thread::attach();
    loop {
        thread.blocked(|| HAS_WORK.wait_while(&mut QUEUE.lock(), |queue| queue.is_empty()));
        // Taken while running, so that its class can't be unloaded before it is held.
        let next = QUEUE.lock().pop_front();
        next.into_iter().for_each(|request| optimize(thread, request));
    }
}

pub(super) fn forget_dead_arenas(is_dead: &dyn Fn(&Arena) -> bool) {
    QUEUE.lock().retain(|request| !is_dead(request.code.method.class().arena));
}

fn optimize(thread: &mut Thread, request: Request) {
    thread.scope(|thread| {
        request.code.method.class().mirror.get(thread).map(|mirror| thread.handle(mirror));
        let start = Instant::now();
        match level2::compile(thread, request, LOOKUPS) {
            Ok(output) => installation::install_optimized(thread, output, start),
            Err(refusal) => {
                report::refused(request.code, refusal);
                installation::compile_baseline(thread, request.code, false);
            }
        }
    });
}
