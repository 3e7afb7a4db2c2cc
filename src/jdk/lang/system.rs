//! `System`, `Runtime` and `Shutdown`: clocks, standard streams, processors and halting.

use super::array_copy::array_copy;
use super::object::identity_hash;
use crate::flags::flags;
use crate::heap::Handle;
use crate::jdk::lifecycle::halt;
use crate::jdk::natives::nothing;
use crate::system::{NANOSECONDS_PER_SECOND, current_time_millis, nano_time, nanoseconds_on};
use crate::thread::{Result, Thread};
use crate::{class, field};

const SYSTEM: &str = "java/lang/System";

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
        "availableProcessors" => |_: &mut Thread| Ok(flags().processors() as i32),
    }
    "java/lang/Shutdown" {
        "beforeHalt" => nothing,
        "halt0" => |thread: &mut Thread, status: i32| -> Result<()> { halt(thread, status) },
    }
}

/// Nanoseconds since `origin`, which is in seconds since the epoch; -1 if that is too far away.
pub(in crate::jdk) fn nano_time_adjustment(_: &mut Thread, origin: i64) -> Result<i64> {
    let now = nanoseconds_on(libc::CLOCK_REALTIME);
    let is_near = (now / NANOSECONDS_PER_SECOND).abs_diff(origin) < 1 << 32;
    Ok(if is_near { now.wrapping_sub(origin.wrapping_mul(NANOSECONDS_PER_SECOND)) } else { -1 })
}

/// The standard streams are final fields that change all the same.
fn set_stream(thread: &mut Thread, offset: usize, stream: Option<Handle>) -> Result<()> {
    let statics = class!(thread, SYSTEM)?.mirror();
    statics.get(thread).set_reference(offset, stream.map(|stream| stream.get(thread)));
    Ok(())
}
