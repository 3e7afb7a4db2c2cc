//! The two things that the VM and a `java.lang.Thread` both keep: what the thread is doing, and whether it is interrupted.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use super::{Thread, ThreadBlock};

/// The values of `Thread.threadStatus`, which are JVM TI's state bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    Terminated = 0x002,
    Runnable = 0x005,
    Sleeping = 0x0E1,
    Waiting = 0x191,
    TimedWaiting = 0x1A1,
    Parked = 0x291,
    TimedParked = 0x2A1,
    Blocked = 0x401,
}

/// Offsets in `java.lang.Thread`.
pub struct ThreadFields {
    /// The field `holder`, in the releases that keep the status there.
    pub holder: Option<usize>,
    pub status: usize,
    pub interrupted: usize,
}

bromo_arch::kept! {
    /// Boot sets this before the first `java.lang.Thread` exists.
    pub static THREAD_FIELDS: OnceLock<ThreadFields> = OnceLock::new();
}

impl Thread {
    pub fn set_status(&self, status: Status) {
        self.set_status_of(self, status);
    }

    pub(super) fn set_status_of(&self, target: &ThreadBlock, status: Status) {
        target.delays.enter(status);
        if let (Some(fields), Some(java_thread)) = (THREAD_FIELDS.get(), target.java_thread.get(self))
            && let Some(holder) = fields.holder.map_or(Some(java_thread), |holder| java_thread.reference(holder))
        {
            holder.set(fields.status, status as i32);
        }
    }

    pub fn is_interrupted(&self) -> bool {
        let fields = THREAD_FIELDS.get().zip(self.java_thread.get(self));
        fields.is_some_and(|(fields, java_thread)| java_thread.get::<u8>(fields.interrupted) != 0)
    }

    /// Clears the interrupt status, and returns what it was.
    pub fn take_interrupt(&self) -> bool {
        let interrupted = self.is_interrupted();
        if interrupted && let Some((fields, java_thread)) = THREAD_FIELDS.get().zip(self.java_thread.get(self)) {
            java_thread.set(fields.interrupted, 0u8);
            fence(SeqCst);
        }
        interrupted
    }
}
