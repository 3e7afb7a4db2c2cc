//! The functions that the JDK's native libraries import from `libjvm.so`, which the executable stands in for (see `build.rs`).
//!
//! The libraries bind every symbol at load, but most are called only by native methods that the VM implements itself. Here
//! are the ones that the remaining C code calls; the others are [`refused`].

mod management;
mod printing;
mod refused;

use std::ffi::{CStr, c_char, c_void};

use parking_lot::lock_api::RawReentrantMutex;
use parking_lot::{RawMutex, RawThreadId};

use super::jni::adapter::{enter, serve};
use super::jni::{invocation, libraries};
use crate::memory::Address;
use crate::runtime::exceptions::throw;
use crate::system;

type RawMonitor = RawReentrantMutex<RawMutex, RawThreadId>;

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorCreate() -> Box<RawMonitor> {
    Box::new(RawMonitor::INIT)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorDestroy(_monitor: Option<Box<RawMonitor>>) {}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorEnter(monitor: &RawMonitor) -> i32 {
    monitor.lock();
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_RawMonitorExit(monitor: &RawMonitor) {
    // SAFETY: C exits only a monitor that it has entered.
    unsafe { monitor.unlock() }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_NativePath(path: *mut c_char) -> *mut c_char {
    path
}

#[unsafe(no_mangle)]
extern "C" fn JVM_NanoTime() -> i64 {
    system::nano_time()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_LoadLibrary(path: *const c_char, throws: u8) -> Address {
    // SAFETY: C passes a string.
    let path = unsafe { CStr::from_ptr(path) };
    libraries::open(path).unwrap_or_else(|reason| {
        if throws != 0 {
            fail(format!("{}: {reason}", path.to_string_lossy()));
        }
        Address::NULL
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_UnloadLibrary(handle: *mut c_void) {
    // SAFETY: C passes a handle that `JVM_LoadLibrary` returned.
    unsafe { libc::dlclose(handle) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindLibraryEntry(handle: *mut c_void, symbol: *const c_char) -> *mut c_void {
    // SAFETY: C passes a library's handle and a string.
    unsafe { libc::dlsym(handle, symbol) }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_LoadZipLibrary() -> Address {
    libraries::open_from_jdk("libzip.so").unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsSupportedJNIVersion(version: i32) -> bool {
    invocation::is_supported_version(version)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsStaticallyLinked() -> bool {
    false
}

/// Leaves an `UnsatisfiedLinkError` pending for the native method that is running.
fn fail(message: String) {
    enter(|thread| serve::<()>(thread, |thread| Err(throw(thread, "java/lang/UnsatisfiedLinkError", message))));
}
