//! `System`, `Runtime` and `Shutdown`: clocks, standard streams, processors and halting.

use super::array_copy::array_copy;
use super::object::identity_hash;
use crate::flags::flags;
use crate::heap::Handle;
use crate::jdk::lifecycle::halt;
use crate::jdk::natives::nothing;
use crate::thread::{Result, Thread};
use crate::{class, field};

const SYSTEM: &str = "java/lang/System";
const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

natives! {
    "java/lang/System" {
        "arraycopy" => array_copy,
        "identityHashCode" => identity_hash,
        "nanoTime" => |_: &mut Thread| Ok(nano_time()),
        "currentTimeMillis" => |_: &mut Thread| Ok(current_time_millis()),
        "setIn0" => |thread: &mut Thread, stream| set_stream(thread, field!(SYSTEM, "in"), stream),
        "setOut0" => |thread: &mut Thread, stream| set_stream(thread, field!(SYSTEM, "out"), stream),
        "setErr0" => |thread: &mut Thread, stream| set_stream(thread, field!(SYSTEM, "err"), stream),
        "registerNatives" => nothing,
    }
    "java/lang/Runtime" {
        "availableProcessors" => |_: &mut Thread| Ok(available_processors() as i32),
    }
    "java/lang/Shutdown" {
        "beforeHalt" => nothing,
        "halt0" => |thread: &mut Thread, status: i32| -> Result<()> { halt(thread, status) },
    }
}

fn read_clock(clock: libc::clockid_t) -> libc::timespec {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time
}

pub(in crate::jdk) fn nano_time() -> i64 {
    nanoseconds_on(libc::CLOCK_MONOTONIC)
}

pub(in crate::jdk) fn nanoseconds_on(clock: libc::clockid_t) -> i64 {
    let time = read_clock(clock);
    time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec
}

pub(in crate::jdk) fn current_time_millis() -> i64 {
    let time = read_clock(libc::CLOCK_REALTIME);
    time.tv_sec * 1000 + time.tv_nsec / 1_000_000
}

/// Nanoseconds since `origin`, which is in seconds since the epoch; -1 if that is too far away.
pub(in crate::jdk) fn nano_time_adjustment(_: &mut Thread, origin: i64) -> Result<i64> {
    let time = read_clock(libc::CLOCK_REALTIME);
    let seconds = time.tv_sec.checked_sub(origin).filter(|seconds| seconds.unsigned_abs() < 1 << 32);
    Ok(seconds.map_or(-1, |seconds| seconds * NANOSECONDS_PER_SECOND + time.tv_nsec))
}

/// The standard streams are final fields that change all the same.
fn set_stream(thread: &mut Thread, offset: usize, stream: Option<Handle>) -> Result<()> {
    let statics = class!(thread, SYSTEM)?.mirror();
    statics.get(thread).set_reference(offset, stream.map(|stream| stream.get(thread)));
    Ok(())
}

pub fn available_processors() -> usize {
    flags().processors()
}
