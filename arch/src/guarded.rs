//! Copying and filling memory that may fault, such as a mapped file that has shrunk. Each is one string instruction, which
//! a signal handler can step over: the count that it leaves then says that the work is not done.

use std::arch::naked_asm;

/// The length of each instruction below, up to and including the string one.
const INSTRUCTION_LENGTH: usize = 2;

#[unsafe(naked)]
unsafe extern "sysv64" fn move_bytes(to: *mut u8, from: *const u8, unused: usize, count: usize) -> usize {
    naked_asm!("rep movsb", "mov rax, rcx", "ret")
}

#[unsafe(naked)]
unsafe extern "sysv64" fn store_bytes(to: *mut u8, value: u32, unused: usize, count: usize) -> usize {
    naked_asm!("mov eax, esi", "rep stosb", "mov rax, rcx", "ret")
}

/// Returns false if a fault ended the copy.
///
/// # Safety
/// Both ranges may be accessed, and they don't overlap.
#[inline]
pub unsafe fn copy(from: *const u8, to: *mut u8, count: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { move_bytes(to, from, 0, count) == 0 }
}

/// Returns false if a fault ended the filling.
///
/// # Safety
/// The range may be written.
#[inline]
pub unsafe fn fill(to: *mut u8, value: u8, count: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { store_bytes(to, value.into(), 0, count) == 0 }
}

/// Where to go on after a fault at `at`, if that is one of these instructions.
pub fn resumption(at: usize) -> Option<usize> {
    let guarded = [move_bytes as *const () as usize, store_bytes as *const () as usize + INSTRUCTION_LENGTH];
    guarded.contains(&at).then_some(at + INSTRUCTION_LENGTH)
}
