//! Mappings at fixed addresses, which last as long as the process. (`memmap2` serves those that may lie anywhere.)

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use libc::{MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE, c_int};

use super::{Address, KB};

#[derive(Debug, thiserror::Error)]
#[error("Could not reserve {}KB of address space for the {area}: {cause}", size / KB)]
pub struct MapError {
    pub(super) area: &'static str,
    pub(super) size: usize,
    pub(super) cause: io::Error,
}

fn mapped(area: &'static str, size: usize, result: *mut libc::c_void) -> Result<Address, MapError> {
    if result == libc::MAP_FAILED {
        return Err(MapError { area, size, cause: io::Error::last_os_error() });
    }
    Ok(Address::of(result))
}

fn map(
    area: &'static str,
    at: usize,
    size: usize,
    access: c_int,
    flags: c_int,
    fd: c_int,
) -> Result<Address, MapError> {
    // SAFETY: MAP_FIXED_NOREPLACE never disturbs an existing mapping.
    mapped(area, size, unsafe { libc::mmap(at as _, size, access, flags | libc::MAP_FIXED_NOREPLACE, fd, 0) })
}

/// Reserves zeroed, writable memory. A page costs nothing until it is touched.
pub fn reserve_at(area: &'static str, at: usize, size: usize) -> Result<Address, MapError> {
    map(area, at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1)
}

/// Reserves executable memory at `at`, and returns a second, writable view of it.
pub fn reserve_code_at(area: &'static str, at: usize, size: usize) -> Result<Address, MapError> {
    // Shared and anonymous rather than a memfd, for which `perf` ignores symbol maps.
    let executable = map(area, at, size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1)?;
    // SAFETY: an old size of zero makes a new view of the mapping above, and only that view is changed.
    unsafe {
        let writable = mapped(area, size, libc::mremap(executable.pointer(), 0, size, libc::MREMAP_MAYMOVE))?;
        match libc::mprotect(writable.pointer(), size, PROT_READ | PROT_WRITE) {
            0 => Ok(writable),
            _ => mapped(area, size, libc::MAP_FAILED),
        }
    }
}

/// Maps the first `size` bytes of a file that nobody changes while the process runs.
pub fn map_file_at(area: &'static str, at: usize, file: &File, size: usize) -> Result<&'static [u8], MapError> {
    let start = map(area, at, size, PROT_READ, MAP_PRIVATE, file.as_raw_fd())?;
    // SAFETY: the mapping is readable and is never removed.
    Ok(unsafe { std::slice::from_raw_parts(start.pointer(), size) })
}

/// Puts a private copy of a part of a file, writable or else executable, in place of reserved pages. A page is read when it
/// is first touched.
///
/// # Safety
/// Nothing needs the pages' contents, and nobody changes the file while the process runs.
pub unsafe fn overlay(at: Address, size: usize, file: &File, offset: usize, is_code: bool) -> Result<(), MapError> {
    let (access, flags) = (PROT_READ | if is_code { PROT_EXEC } else { PROT_WRITE }, MAP_PRIVATE | libc::MAP_FIXED);
    // SAFETY: the caller's promise.
    let result = unsafe { libc::mmap(at.pointer(), size, access, flags, file.as_raw_fd(), offset as libc::off_t) };
    mapped("boot image", size, result).map(drop)
}

/// Gives whole pages of a [`reserve_at`] mapping back to the system. They read as zero afterwards.
///
/// # Safety
/// Nothing needs their contents.
pub unsafe fn release_pages(start: Address, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::madvise(start.pointer(), size, libc::MADV_DONTNEED) };
}

/// Has the system supply the pages now, rather than at their first touch. It may decline.
pub fn populate(start: Address, size: usize) {
    // SAFETY: this advice never changes contents.
    unsafe { libc::madvise(start.pointer(), size, libc::MADV_POPULATE_WRITE) };
}

/// Asks for huge pages, which cut the cost of fresh memory about tenfold. The system may decline.
pub fn prefer_huge_pages(start: Address, size: usize) {
    // SAFETY: this advice never changes contents.
    unsafe { libc::madvise(start.pointer(), size, libc::MADV_HUGEPAGE) };
}

/// Undoes [`prefer_huge_pages`] for the pages that are not yet touched.
pub fn avoid_huge_pages(start: Address, size: usize) {
    // SAFETY: this advice never changes contents.
    unsafe { libc::madvise(start.pointer(), size, libc::MADV_NOHUGEPAGE) };
}
