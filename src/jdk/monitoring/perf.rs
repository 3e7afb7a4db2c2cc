//! `jdk.internal.perf.Perf`. It maps other processes' counters, which lets `jps` and `jstat` themselves run on Bromo.
//! The library's own counters are not shared, so they live in the heap.

use std::cell::Cell;

use memmap2::{MmapOptions, MmapRaw};
use parking_lot::Mutex;

use crate::heap::Handle;
use crate::jdk::jni::objects::new_direct_buffer;
use crate::jdk::natives::nothing;
use crate::observe::perf_data::TICKS_PER_SECOND;
use crate::observe::presence;
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::objects;
use crate::system::nano_time;
use crate::thread::{Result, Thread};
use crate::{call_static, field};

natives! {
    "jdk/internal/perf/Perf" {
        "registerNatives" => nothing,
        "createLong" => |thread: &mut Thread, _: Handle, _name: Handle, _variability: i32, _units: i32, value: i64| {
            counter(thread, &value.to_ne_bytes())
        },
        "createByteArray" => text_counter,
        "attach" => |thread: &mut Thread, _: Handle, _user: Option<Handle>, process| attach(thread, process),
        "attach0" => |thread: &mut Thread, _: Handle, process| attach(thread, process),
        "detach" => detach,
        "highResCounter" => |_: &mut Thread| Ok(nano_time()),
        "highResFrequency" => |_: &mut Thread| Ok(TICKS_PER_SECOND as i64),
    }
}

static MAPPED: Mutex<Vec<MmapRaw>> = Mutex::new(Vec::new());

fn counter(thread: &mut Thread, bytes: &[u8]) -> Result<Value> {
    let bytes = objects::new_byte_array(thread, bytes)?;
    call_static!(thread, "java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;", bytes)
}

fn text_counter(
    thread: &mut Thread,
    _: Handle,
    _name: Handle,
    _variability: i32,
    _units: i32,
    text: Handle,
    capacity: i32,
) -> Result<Value> {
    let mut bytes: Vec<u8> = text.get(thread).elements().iter().map(Cell::get).collect();
    bytes.resize(capacity.max(0) as usize, 0);
    counter(thread, &bytes)
}

/// Zero stands for this process. The mapping is private, so a write harms nobody, and until one it follows the file.
fn attach(thread: &mut Thread, process: i32) -> Result<Handle> {
    let process = if process == 0 { std::process::id() } else { process as u32 };
    if process == std::process::id() {
        thread.blocked(super::counters::await_first_sample);
    }
    let file = presence::open_counters(process);
    // SAFETY: no Rust reference to the memory is made.
    let Ok(memory) = file.and_then(|file| unsafe { MmapOptions::new().map_copy(&file) }) else {
        return Err(throw(thread, "java/lang/IllegalArgumentException", "Process not found"));
    };
    let buffer = new_direct_buffer(thread, memory.as_ptr() as i64, memory.len() as i64)?;
    MAPPED.lock().push(memory.into());
    Ok(buffer)
}

fn detach(thread: &mut Thread, _: Handle, buffer: Handle) -> Result<()> {
    let address: i64 = buffer.get(thread).get(field!("java/nio/Buffer", "address"));
    MAPPED.lock().retain(|memory| memory.as_ptr() as i64 != address);
    Ok(())
}
