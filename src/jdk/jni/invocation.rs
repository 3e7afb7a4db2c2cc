//! JNI's invocation interface: the `JavaVM`, and threads that native code attaches.

use std::ffi::CStr;

use jni_sys::{JNI_EDETACHED, JNI_EEXIST, JNI_ERR, JNI_EVERSION, JNI_OK, JavaVMAttachArgs};

use super::adapter::{Out, Status};
use super::references::Reference;
use super::table::{self, Table};
use crate::jdk::release::release;
use crate::jdk::threads;
use crate::memory::Address;
use crate::thread::{Result, Thread};

static FUNCTIONS: Table<8> = Table([
    std::ptr::null(),
    std::ptr::null(),
    std::ptr::null(),
    destroy as *const (),
    attach::<false> as *const (),
    detach as *const (),
    get_environment as *const (),
    attach::<true> as *const (),
]);

static JAVA_VM: &Table<8> = &FUNCTIONS;

fn java_vm() -> Address {
    Address::of(&JAVA_VM)
}

pub fn get_java_vm(_: &mut Thread, vm: Out<Address>) -> Result<Status> {
    vm.set(java_vm());
    Ok(Status)
}

pub fn is_supported_version(version: i32) -> bool {
    use jni_sys::*;
    let early = [JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8];
    let later = [JNI_VERSION_9, JNI_VERSION_10, JNI_VERSION_19, JNI_VERSION_20, JNI_VERSION_21, JNI_VERSION_24];
    version <= release().jni_version && (early.contains(&version) || later.contains(&version))
}

/// The calling thread, if it is attached.
pub fn current() -> Option<Thread> {
    // SAFETY: native code is calling, so any other `Thread` is borrowed by the call that led there.
    unsafe { Thread::current() }
}

/// The launcher made the VM, and only it ends it.
extern "C" fn destroy() -> i32 {
    JNI_ERR
}

extern "C" fn get_environment(_: Address, environment: Out<Address>, version: i32) -> i32 {
    let (status, found) = match current() {
        None => (JNI_EDETACHED, Address::NULL),
        Some(_) if !is_supported_version(version) => (JNI_EVERSION, Address::NULL),
        Some(thread) => (JNI_OK, table::environment(&thread)),
    };
    environment.set(found);
    status
}

unsafe extern "C" fn attach<const DAEMON: bool>(
    _: Address,
    environment: Out<Address>,
    how: Option<&JavaVMAttachArgs>,
) -> i32 {
    let thread = current().or_else(|| {
        let how = how.filter(|how| is_supported_version(how.version));
        // SAFETY: the arguments hold a string and a global reference, either of which may be null.
        let (name, group) = unsafe {
            let name = how.filter(|how| !how.name.is_null()).map(|how| CStr::from_ptr(how.name).to_bytes());
            (name, Reference::from_bits(how.map_or(0, |how| how.group as u64)))
        };
        attach_current_thread(name, group, DAEMON)
    });
    environment.set(thread.as_ref().map_or(Address::NULL, table::environment));
    if thread.is_some() { JNI_OK } else { JNI_ERR }
}

/// Makes a Java thread of the calling one, and leaves it in native code.
pub fn attach_current_thread(name: Option<&[u8]>, group: Reference, is_daemon: bool) -> Option<Thread> {
    let mut thread = Thread::attach();
    if thread.scope(|thread| threads::adopt(thread, name, group.handle(thread), is_daemon)).is_err() {
        // SAFETY: other threads reach a block only while the world is stopped.
        unsafe { thread.detach() };
        return None;
    }
    thread.enter_blocked();
    Some(thread)
}

pub extern "C" fn detach() -> i32 {
    let Some(mut thread) = current() else { return JNI_OK };
    if thread.out_of_native(|thread| thread.frames().next().is_some()) {
        return JNI_ERR;
    }
    thread.leave_blocked();
    threads::exit(thread);
    JNI_OK
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetCreatedJavaVMs(vms: Out<Address>, room: i32, count: Out<i32>) -> i32 {
    if room > 0 {
        vms.set(java_vm());
    }
    count.set(1);
    JNI_OK
}

/// A process has one VM.
#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM() -> i32 {
    JNI_EEXIST
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetDefaultJavaVMInitArgs(version: &i32) -> i32 {
    if is_supported_version(*version) { JNI_OK } else { JNI_EVERSION }
}
