//! Closing a shared memory scope. An access checks its scope and touches the memory within one `@Scoped` method, and the
//! library marks the scope closed first. So the memory may go once each thread has been seen outside such methods.

use std::ptr;

use crate::jdk::natives::nothing;
use crate::method_area::{ClassFlags, Method};
use crate::thread::{Result, Thread, ThreadBlock};

/// How many frames an access puts on top of its `@Scoped` method, at most.
const ACCESS_DEPTH: usize = 10;

natives! {
    "jdk/internal/misc/ScopedMemoryAccess" {
        "registerNatives" => nothing,
        "closeScope0" => await_accesses,
    }
}

fn is_scoped(method: &Method) -> bool {
    const SCOPED: &[u8] = b"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;";
    method.class().flags.contains(ClassFlags::BOOT) && method.attributes().annotation_types().any(|ty| ty == SCOPED)
}

fn await_accesses(thread: &mut Thread) -> Result<bool> {
    let mut accessing: Option<Vec<*const ThreadBlock>> = None;
    while accessing.as_ref().is_none_or(|threads| !threads.is_empty()) {
        accessing = Some(thread.stop_the_world(|world| {
            let threads = world.threads().iter().copied();
            threads
                .filter(|&other| accessing.as_ref().is_none_or(|earlier| earlier.contains(&ptr::from_ref(other))))
                .filter(|other| other.frames().take(ACCESS_DEPTH).any(|frame| is_scoped(frame.method)))
                .map(ptr::from_ref)
                .collect()
        }));
        thread.blocked(std::thread::yield_now);
    }
    Ok(true)
}
