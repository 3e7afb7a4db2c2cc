//! Makes the builder's VM fit to be stored: all objects in one compact run, the growing tables frozen, and nothing left that
//! points into this process or tells what it ran.

use std::error::Error;
use std::sync::atomic::Ordering::Relaxed;

use super::redo;
use crate::flags::Flags;
use crate::gc::{self, Cause, pending};
use crate::heap::{image_space, string_table};
use crate::jdk::threads::{self, THREAD, services};
use crate::memory::Address;
use crate::method_area::{Arena, ClassState, Root, code_cache, metaspace};
use crate::runtime::loading::{self, boot_loader};
use crate::runtime::{engine, native, strings};
use crate::thread::{self, Thread};
use crate::{call_static, call_virtual, class, field, interpreter};

/// Classes whose initialisers capture something of the process, or a property that programs set from `main`. If a release's
/// library comes to initialise one during the warm-up, that release gets no image rather than a wrong one.
const OF_ONE_RUN: &[&str] = &[
    "java/io/FileSystem$CurrentWorkingDirectoryHolder",
    "java/io/Console",
    "java/io/File$TempDirectory",
    "java/lang/ProcessEnvironment",
    "java/nio/Bits",
    "java/security/Security",
    "java/util/Random",
    "java/util/SplittableRandom",
    "java/util/TimeZone",
    "java/util/concurrent/ForkJoinPool",
    "java/util/concurrent/ThreadLocalRandom",
    // Whatever loads a native library initialises this.
    "jdk/internal/loader/NativeLibraries$LibraryPaths",
    "sun/nio/fs/DefaultFileSystemProvider",
    "sun/util/locale/provider/LocaleProviderAdapter",
];

/// Like those, but no warm-up can avoid it. It holds only a flag, so each run can initialise it anew.
const FORGOTTEN: &[u8] = b"java/util/Arrays$LegacyMergeSort";

/// Runs Java code, and turns an exception into its text.
pub fn attempt<T>(thread: &mut Thread, body: impl FnOnce(&mut Thread) -> thread::Result<T>) -> Result<T, String> {
    thread.scope(|thread| {
        body(thread).map_err(|thrown| {
            let exception = thread.catch(thrown);
            let text = call_virtual!(thread, "java/lang/Object", "toString", "()Ljava/lang/String;", exception);
            let text = text.ok().and_then(|text| text.reference());
            text.map_or("An exception was thrown.".into(), |text| strings::to_string(text.get(thread)))
        })
    })
}

/// Fails if the Java code that has run so far has tied the library to this process.
fn check_purity() -> Result<(), String> {
    let mut loaded = OF_ONE_RUN.iter().filter_map(|name| loading::find_loaded(boot_loader(), name.as_bytes()));
    let failed = || Arena::all().flat_map(Arena::classes).find(|class| class.state() == ClassState::Erroneous);
    let impure = loaded.find(|class| class.is_initialized()).or_else(failed);
    impure.map_or(Ok(()), |class| Err(format!("The warm-up initialised {}.", class.java_name())))
}

/// Runs the last Java code, and forgets the traces of all that ran.
pub fn settle(thread: &mut Thread) -> Result<(), Box<dyn Error>> {
    // A rehearsal, which shows that the steps work on this release, and leaves their look-ups in the image.
    attempt(thread, redo::redo)?;
    if !attempt(thread, services::save)? || !code_cache::methods().is_empty() {
        return Err("The builder started a thread or compiled a method.".into());
    }
    threads::current(thread).get(thread).set_reference(field!(THREAD, "threadLocals"), None);
    while attempt(thread, collect)? {}
    check_purity()?;

    loading::find_loaded(boot_loader(), FORGOTTEN).into_iter().for_each(engine::forget_initialization);
    redo::save();
    let calls = Flags::USUAL_COMPILE_THRESHOLD as i32;
    for method in Arena::all().flat_map(Arena::classes).flat_map(|class| class.methods.get()) {
        native::unbind(method);
        if let Some(code) = method.code() {
            code.forget_profile();
            method.execution.countdown.store(calls, Relaxed);
        }
    }
    Ok(())
}

/// Returns the ends of the metaspace, the code and the objects. The VM has settled, and cannot run afterwards.
pub fn freeze() -> [Address; 3] {
    Root::retain_recent(|_| false);
    string_table::freeze();
    image_space::freeze();
    let code_end = Address(interpreter::freeze() as usize);
    [metaspace::freeze().end, code_end, image_space::objects().end]
}

/// Collects, and does the work of the Reference Handler. Returns whether there was any.
fn collect(thread: &mut Thread) -> thread::Result<bool> {
    gc::collect(thread, Cause::Explicit);
    if pending::is_empty() {
        return Ok(false);
    }
    call_static!(thread, "java/lang/ref/Reference", "processPendingReferences", "()V")?;
    // Each look-up also drops the dead entries of the table of method types.
    let (object, descriptor) =
        (class!(thread, "java/lang/Object")?, "(Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");
    call_static!(thread, "java/lang/invoke/MethodType", "methodType", descriptor, object)?;
    Ok(true)
}
