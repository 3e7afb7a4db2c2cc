//! A stack for signal handlers, so that a thread that has run out of its own stack can still report that.

use std::mem::MaybeUninit;

use crate::memory::KB;

/// Only the pages that a handler touches are ever backed by memory.
const SIZE: usize = 96 * KB;

/// The calling thread's alternate stack, until it is dropped on that same thread.
pub(super) struct SignalStack {
    _memory: Box<[MaybeUninit<u8>]>,
    previous: libc::stack_t,
}

impl SignalStack {
    pub fn install() -> SignalStack {
        let mut memory = Box::new_uninit_slice(SIZE);
        let stack = libc::stack_t { ss_sp: memory.as_mut_ptr().cast(), ss_flags: 0, ss_size: SIZE };
        let mut previous = libc::stack_t { ss_flags: libc::SS_DISABLE, ..stack };
        // SAFETY: the memory lasts until `drop` has put the previous stack back.
        unsafe { libc::sigaltstack(&stack, &mut previous) };
        SignalStack { _memory: memory, previous }
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: the thread's previous stack is its owner's to free, after the thread has detached.
        unsafe { libc::sigaltstack(&self.previous, std::ptr::null_mut()) };
    }
}
