//! Copying and filling memory that may fault, such as a mapped file that has shrunk. The routines keep nothing on the
//! stack, so a signal handler can make one return at once, with a result that says that the work is not done.

use std::arch::naked_asm;

/// Each routine is padded to this many bytes.
const ROUTINE_SIZE: usize = 96;

/// The string instruction is slow to start, so from 16 to 256 bytes go in vectors, the last of which may overlap.
#[unsafe(naked)]
unsafe extern "sysv64" fn move_bytes(to: *mut u8, from: *const u8, unused: usize, count: usize) -> bool {
    naked_asm!(
        "2: lea rdx, [rcx - 16]",
        "cmp rdx, 240",
        "ja 4f",
        "3: movups xmm0, [rsi + rdx]",
        "movups [rdi + rdx], xmm0",
        "sub rdx, 16",
        "jg 3b",
        "movups xmm0, [rsi]",
        "movups [rdi], xmm0",
        "jmp 5f",
        "4: rep movsb",
        "5: mov eax, 1",
        "ret",
        ".org 2b + {size}, 0xCC",
        size = const ROUTINE_SIZE,
    )
}

#[unsafe(naked)]
unsafe extern "sysv64" fn store_bytes(to: *mut u8, value: u32, unused: usize, count: usize) -> bool {
    naked_asm!("2: mov eax, esi", "rep stosb", "mov eax, 1", "ret", ".org 2b + {size}, 0xCC", size = const ROUTINE_SIZE)
}

#[unsafe(naked)]
extern "sysv64" fn fail() -> bool {
    naked_asm!("xor eax, eax", "ret")
}

/// Returns false if a fault ended the copy.
///
/// # Safety
/// Both ranges may be accessed, and they don't overlap.
#[inline]
pub unsafe fn copy(from: *const u8, to: *mut u8, count: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { move_bytes(to, from, 0, count) }
}

/// Returns false if a fault ended the filling.
///
/// # Safety
/// The range may be written.
#[inline]
pub unsafe fn fill(to: *mut u8, value: u8, count: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { store_bytes(to, value.into(), 0, count) }
}

/// Where to go on after a fault at `at`, if that is in one of these routines.
pub fn resumption(at: usize) -> Option<usize> {
    let routines = [move_bytes as *const () as usize, store_bytes as *const () as usize];
    routines.iter().any(|&start| at.wrapping_sub(start) < ROUTINE_SIZE).then_some(fail as *const () as usize)
}
