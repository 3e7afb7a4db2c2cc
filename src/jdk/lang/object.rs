//! `Object` and `String`.

use std::time::Duration;

use crate::heap::Handle;
use crate::method_area::Class;
use crate::runtime::exceptions::{throw, throw_without_message};
use crate::runtime::{objects, strings};
use crate::thread::monitor::{self, NotOwner, WaitError};
use crate::thread::{Result, Thread, Throw};

natives! {
    "java/lang/Object" {
        "getClass" => get_class,
        "hashCode" => identity_hash,
        "clone" => objects::clone,
        "wait" | "wait0" => wait,
        "notify" => notify,
        "notifyAll" => notify_all,
    }
    "java/lang/String" {
        "intern" => strings::intern_for_caller,
    }
    "java/lang/StringUTF16" {
        "isBigEndian" => |_: &mut Thread| Ok(cfg!(target_endian = "big")),
    }
}

fn get_class(thread: &mut Thread, object: Handle) -> Result<&'static Class> {
    Ok(object.get(thread).class())
}

pub(super) fn identity_hash(thread: &mut Thread, object: Option<Handle>) -> Result<i32> {
    Ok(object.map_or(0, |object| thread.identity_hash(object.get(thread)) as i32))
}

fn not_owner(thread: &mut Thread) -> Throw {
    throw(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner")
}

fn wait(thread: &mut Thread, object: Handle, milliseconds: i64) -> Result<()> {
    let timeout = match milliseconds {
        ..0 => return Err(throw(thread, "java/lang/IllegalArgumentException", "timeout value is negative")),
        0 => None,
        _ => Some(Duration::from_millis(milliseconds as u64)),
    };
    monitor::wait(thread, object, timeout).map_err(|error| match error {
        WaitError::NotOwner => not_owner(thread),
        WaitError::Interrupted => throw_without_message(thread, "java/lang/InterruptedException"),
    })
}

fn notify(thread: &mut Thread, object: Handle) -> Result<()> {
    monitor::notify(thread, object.get(thread)).map_err(|NotOwner| not_owner(thread))
}

fn notify_all(thread: &mut Thread, object: Handle) -> Result<()> {
    monitor::notify_all(thread, object.get(thread)).map_err(|NotOwner| not_owner(thread))
}
