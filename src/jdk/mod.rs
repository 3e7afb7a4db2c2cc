//! What the JDK's class library expects of its VM: native methods, JNI, method handles and management.

#[macro_use]
mod natives;

pub mod crash;
mod exports;
mod foreign;
mod invoke;
pub mod jni;
mod lang;
pub mod lifecycle;
mod management;
mod misc;
pub mod monitoring;
mod platform_text;
mod reflect;
pub mod release;
mod settings;
pub mod threads;

pub use lang::assertions::{AssertionDirective, AssertionScope};
pub use misc::signals;
pub use platform_text::{platform_string, platform_strings};
pub use settings::{Settings, settings};

use crate::method_area::{ClassFlags, Method};
use crate::runtime::native::{BINDER, Binder, Binding};
use crate::thread::{Result, Thread};

/// Lets native methods be called.
fn install_binder() {
    BINDER.get_or_init(|| Binder { find: bind });
}

/// Only the boot and platform loaders' classes may bind to the VM's own natives.
fn bind(thread: &mut Thread, method: &'static Method) -> Result<Binding> {
    let is_privileged = method.class().flags.contains(ClassFlags::PRIVILEGED);
    match is_privileged.then(|| natives::find(method)).flatten() {
        Some(function) => Ok(Binding { function, data: 0 }),
        None => foreign::link_to_native(method).map_or_else(|| jni::find(thread, method), Ok),
    }
}
