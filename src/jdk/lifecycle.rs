//! The start of the class library, and the end of the process.

use std::sync::Once;

use super::misc::unsafe_layout;
use super::release::release;
use super::{Settings, threads};
use crate::call_static;
use crate::events::{self, Event};
use crate::method_area::Class;
use crate::runtime::initialization::initialize;
use crate::runtime::{exceptions, known, loading};
use crate::thread::{Result, Thread};

static STARTED: Once = Once::new();

fn initialize_all(thread: &mut Thread, names: &[&str]) -> Result<()> {
    names.iter().try_for_each(|name| known::class(thread, name).and_then(|class| initialize(thread, class)))
}

/// Initialises the class library, with the caller as its main thread.
///
/// Returns false if the library could not make its modules, and has said why.
pub fn start(thread: &mut Thread, settings: Settings) -> Result<bool> {
    const SYSTEM: &str = "java/lang/System";
    settings.install();
    super::install_binder();
    initialize_all(thread, &["java/lang/String", SYSTEM, "java/lang/Class"])?;
    unsafe_layout::define_constants(thread)?;
    threads::create_first(thread)?;
    // The library reaches the insides of reflection and of references through what these register.
    initialize_all(thread, &["java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
    call_static!(thread, SYSTEM, "initPhase1", "()V")?;
    exceptions::preallocate(thread)?;
    if release().reflects_through_handles {
        initialize_all(thread, &["java/lang/invoke/MethodHandle", "java/lang/invoke/MethodHandleNatives"])?;
    }
    if call_static!(thread, SYSTEM, "initPhase2", "(ZZ)I", true, false)?.primitive::<i32>() != 0 {
        return Ok(false);
    }
    call_static!(thread, SYSTEM, "initPhase3", "()V")?;
    STARTED.call_once(|| ());
    Ok(true)
}

/// As [`start`], for a class library that comes from a boot image. `redo` gives it this run's state.
pub fn resume(thread: &mut Thread, settings: Settings, redo: fn(&mut Thread) -> Result<()>) -> Result<()> {
    settings.install();
    super::install_binder();
    threads::services::restore(thread);
    redo(thread)?;
    STARTED.call_once(|| ());
    Ok(())
}

pub(super) fn has_started() -> bool {
    STARTED.is_completed()
}

/// Waits until [`start`] has succeeded.
pub(super) fn await_start() {
    STARTED.wait();
}

/// Ends the main thread, reporting a pending exception. Then waits for the other threads that are no daemons, runs the
/// shutdown hooks, and halts.
pub fn finish(thread: &mut Thread, status: i32) -> ! {
    const SHUTDOWN: &str = "java/lang/Shutdown";
    threads::end(thread);
    // If the heap is too full for a new thread object, the old one serves.
    if let Err(thrown) = threads::adopt(thread, Some(b"DestroyJavaVM"), None, false) {
        thread.catch(thrown);
    }
    threads::await_last_user_thread(thread);
    // A hook is registered with that class, so without it there is none.
    if loading::find_loaded(loading::boot_loader(), SHUTDOWN.as_bytes()).is_some_and(Class::is_initialized)
        && let Err(thrown) = call_static!(thread, SHUTDOWN, "shutdown", "()V")
    {
        thread.catch(thrown);
    }
    halt(thread, status)
}

/// Ends the process. Nothing is torn down: only the C library flushes its streams and runs its exit handlers.
pub fn halt(thread: &mut Thread, status: i32) -> ! {
    events::publish(Event::Exiting);
    thread.enter_blocked();
    std::process::exit(status)
}
