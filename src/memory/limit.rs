//! Living under a limit on the address space (`ulimit -v`). Reserved memory counts toward it, so each area reserves at most
//! a share of the limit, and the rest is for the class library, stacks and `malloc`.

use std::io;
use std::sync::LazyLock;

use memmap2::MmapOptions;

use super::MB;

/// What a new thread must leave for `malloc`, whose failure the VM cannot survive.
const HEADROOM: usize = 64 * MB;

static LIMIT: LazyLock<Option<usize>> = LazyLock::new(|| {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only fills in the structure.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (limit.rlim_cur != libc::RLIM_INFINITY).then(|| {
        // SAFETY: this only tunes `malloc`, which would otherwise reserve 64 MB for each of many threads.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
        limit.rlim_cur as usize
    })
});

/// `size`, or one of so many `parts` of the limit if that is less.
pub fn within_share(size: usize, parts: usize) -> usize {
    LIMIT.map_or(size, |limit| size.min((limit / parts).next_multiple_of(2 * MB)))
}

/// Fails unless there is address space for a stack of this size, and some to spare.
pub fn check_room_for_stack(size: usize) -> io::Result<()> {
    LIMIT.map_or(Ok(()), |_| MmapOptions::new().len(size + HEADROOM).no_reserve_swap().map_anon().map(drop))
}
