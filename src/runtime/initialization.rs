//! Initialisation (JVMS 5.5). One short lock guards the changes of every class's state, and no Java code runs under it.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use super::exceptions::{THROWABLE, is_instance, summary, throw, throw_stack_overflow, throw_with_cause};
use super::linking::link;
use super::{engine, loading, strings};
use crate::classfile::{AccessFlags, Constant};
use crate::heap::Handle;
use crate::memory::Address;
use crate::method_area::{Class, ClassFlags, ClassState};
use crate::thread::{Result, Thread, Throw};
use crate::{call_virtual, construct, field};

const INITIALIZER_ERROR: &str = "java/lang/ExceptionInInitializerError";

static STATES: Mutex<()> = Mutex::new(());
static FINISHED: Condvar = Condvar::new();

/// Links and initialises the class. On return it is initialised, or this thread is initialising it.
#[inline]
pub fn initialize(thread: &mut Thread, class: &'static Class) -> Result<()> {
    if class.is_initialized() { Ok(()) } else { thread.scope(|thread| initialize_now(thread, class)) }
}

/// Whether no Java code would run if the class were initialised now.
pub fn runs_nothing(class: &'static Class) -> bool {
    let is_silent = |class: &Class| class.is_initialized() || class.initializer.get().is_none();
    let interfaces = class.all_interfaces().filter(|interface| interface.flags.contains(ClassFlags::HAS_DEFAULTS));
    class.ancestry().chain(interfaces).all(is_silent)
}

pub(super) fn advance_to_linked(class: &Class) {
    let _states = STATES.lock();
    class.set_state(class.state().max(ClassState::Linked));
}

#[inline(never)]
fn initialize_now(thread: &mut Thread, class: &'static Class) -> Result<()> {
    if thread.is_stack_exhausted() {
        return Err(throw_stack_overflow(thread));
    }
    thread.handle(class.mirror().get(thread));
    link(thread, class)?;
    if loading::is_ahead_of_time() && !class.flags.contains(ClassFlags::BOOT) && !runs_nothing(class) {
        return Err(throw(thread, "java/lang/InternalError", "Only a run initialises a program's classes"));
    }
    let this_thread = Address::of(thread.block()).0;
    loop {
        let states = STATES.lock();
        match class.state() {
            ClassState::Initializing if class.initializing_thread.load(Relaxed) != this_thread => {}
            ClassState::Initializing | ClassState::Initialized => return Ok(()),
            ClassState::Erroneous => {
                drop(states);
                return Err(failed_before(thread, class));
            }
            ClassState::Loaded | ClassState::Linked => {
                class.initializing_thread.store(this_thread, Relaxed);
                class.set_state(ClassState::Initializing);
                break;
            }
        }
        drop(states);
        thread.blocked(|| FINISHED.wait_while(&mut STATES.lock(), |_| class.state() == ClassState::Initializing));
    }

    let outcome = run(thread, class).map_err(|pending| thread.catch(pending));
    if let Err(exception) = outcome {
        remember_failure(thread, class, exception);
    }
    let states = STATES.lock();
    class.initializing_thread.store(0, Relaxed);
    class.set_state(if outcome.is_ok() { ClassState::Initialized } else { ClassState::Erroneous });
    drop(states);
    FINISHED.notify_all();
    outcome.map_err(|exception| as_error(thread, exception))
}

fn run(thread: &mut Thread, class: &'static Class) -> Result<()> {
    set_constants(thread, class)?;
    if let Some(superclass) = class.superclass.get().filter(|_| !class.is_interface()) {
        initialize(thread, superclass)?;
        initialize_interfaces(thread, class)?;
    }
    class
        .initializer
        .get()
        .map_or(Ok(()), |initializer| engine::enter(thread, initializer, Default::default()).map(drop))
}

/// Initialises the superinterfaces that declare a default method, each after those that it extends.
fn initialize_interfaces(thread: &mut Thread, class: &'static Class) -> Result<()> {
    if !class.flags.contains(ClassFlags::HAS_DEFAULTS) {
        return Ok(());
    }
    let mut seen = Vec::new();
    let mut path = vec![(class, class.interfaces.get().iter())];
    while let Some((current, remaining)) = path.last_mut() {
        match remaining.find(|next| next.flags.contains(ClassFlags::HAS_DEFAULTS) && !seen.contains(next)) {
            Some(next) => {
                seen.push(next);
                path.push((next, next.interfaces.get().iter()));
            }
            None => {
                let without_body = AccessFlags::ABSTRACT | AccessFlags::STATIC;
                if *current != class && current.methods.iter().any(|method| !method.access.intersects(without_body)) {
                    initialize(thread, current)?;
                }
                path.pop();
            }
        }
    }
    Ok(())
}

/// No program can read the fields before the class is initialised, so an image may do this early.
pub fn set_constants(thread: &mut Thread, class: &'static Class) -> Result<()> {
    if class.has_constants_set.load(Relaxed) {
        return Ok(());
    }
    for field in class.fields.iter().filter(|field| field.is_static()) {
        let bits = match field.attributes().constant_value() {
            Some(Constant::Integer(value)) => value as u64,
            Some(Constant::Long(value)) => value as u64,
            Some(Constant::Float(value)) => value.to_bits().into(),
            Some(Constant::Double(value)) => value.to_bits(),
            Some(Constant::String(text)) => strings::interned(thread, text)?.get(thread).address().0 as u64,
            _ => continue,
        };
        class.mirror().get(thread).store_bits(field.offset as usize, field.basic_type, bits);
    }
    class.has_constants_set.store(true, Relaxed);
    Ok(())
}

fn as_error(thread: &mut Thread, exception: Handle) -> Throw {
    if is_instance(exception.get(thread), "java/lang/Error") {
        return thread.throw(exception.get(thread));
    }
    match construct!(thread, INITIALIZER_ERROR, "(Ljava/lang/Throwable;)V", exception) {
        Ok(error) => thread.throw(error.get(thread)),
        Err(pending) => pending,
    }
}

/// Keeps a summary of the exception, since the exception itself could keep anything alive. Without memory, it keeps none.
fn remember_failure(thread: &mut Thread, class: &Class, exception: Handle) {
    match summarize(thread, exception) {
        Ok(summary) => {
            let root = class.arena.new_root();
            root.set(Some(summary.get(thread)));
            class.initialization_error.set(Some(root));
        }
        Err(pending) => drop(thread.catch(pending)),
    }
}

fn summarize(thread: &mut Thread, exception: Handle) -> Result<Handle> {
    let name = thread.java_thread.get(thread).and_then(|this| this.reference(field!("java/lang/Thread", "name")));
    let name = name.map(strings::to_string).unwrap_or_default();
    let message = format!("Exception {} [in thread \"{name}\"]", summary(exception.get(thread)));
    let message = strings::from_str(thread, &message)?;
    let summary = construct!(thread, INITIALIZER_ERROR, "(Ljava/lang/String;)V", message)?;
    let trace = call_virtual!(thread, THROWABLE, "getStackTrace", "()[Ljava/lang/StackTraceElement;", exception)?;
    let object = summary.get(thread);
    object.set_reference(field!(THROWABLE, "stackTrace"), trace.reference().map(|trace| trace.get(thread)));
    object.set_reference(field!(THROWABLE, "backtrace"), None);
    Ok(summary)
}

fn failed_before(thread: &mut Thread, class: &Class) -> Throw {
    let message = format!("Could not initialize class {}", class.java_name());
    match class.initialization_error.get().and_then(|root| root.cell().handle()) {
        Some(cause) => throw_with_cause(thread, loading::NOT_FOUND, Some(&message), cause),
        None => throw(thread, loading::NOT_FOUND, message),
    }
}
