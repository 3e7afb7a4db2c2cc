//! `java.lang.management` and `com.sun.management`.
//!
//! The JDK's `libmanagement.so` only forwards to the VM, so its natives are bound here directly. The operating system's
//! bean has real C code, and keeps it.

pub(super) mod collectors;
mod deadlocks;
pub(super) mod memory;
mod notifications;
pub(super) mod options;
mod pools;
mod thread_dump;
pub(super) mod thread_info;
pub(super) mod threads;
pub(super) mod vm;

pub(super) use thread_dump::thread_dump;
