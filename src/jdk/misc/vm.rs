//! What the library asks about the VM's abilities. For each one that Bromo lacks, the library has a way of its own.

use crate::call_static;
use crate::flags::flags;
use crate::heap::Handle;
use crate::jdk::lang::system::{nano_time, nano_time_adjustment};
use crate::jdk::natives::{no, nothing, yes};
use crate::jdk::{platform_strings, settings};
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};

natives! {
    "jdk/internal/misc/VM" {
        "initialize" => nothing,
        "getNanoTimeAdjustment" => nano_time_adjustment,
        "getRuntimeArguments" => |thread: &mut Thread| platform_strings(thread, &settings().input_arguments),
    }
    "jdk/internal/misc/PreviewFeatures" {
        "isPreviewEnabled" => |_: &mut Thread| Ok(flags().enable_preview),
    }
    "java/util/concurrent/atomic/AtomicLong" {
        "VMSupportsCS8" => yes,
    }
    "jdk/internal/platform/CgroupMetrics" {
        "isUseContainerSupport" => yes,
        "isContainerized0" => |_: &mut Thread| Ok(["/.dockerenv", "/run/.containerenv"].iter().any(|mark| std::fs::exists(mark).unwrap_or(false))),
    }
    "jdk/internal/vm/VMSupport" {
        "getVMTemporaryDirectory" => |thread: &mut Thread| strings::from_str(thread, "/tmp"),
    }
    // HotSpot's class data sharing is off.
    "jdk/internal/misc/CDS" {
        "isDumpingClassList0" | "isDumpingArchive0" | "isSharingEnabled0" | "needsClassInitBarrier0" => no,
        "getCDSConfigStatus" | "getRandomSeedForDumping" => |_: &mut Thread| Ok(0i64),
        "initializeFromArchive" => nothing,
    }
    // Without continuations, each virtual thread gets an OS thread.
    "jdk/internal/vm/ContinuationSupport" {
        "isSupported0" => no,
    }
    "jdk/internal/vm/Continuation" | "java/lang/VirtualThread" {
        "registerNatives" => nothing,
    }
    // Without a lane count, the vector API runs its plain Java versions.
    "jdk/internal/vm/vector/VectorSupport" {
        "registerNatives" => nothing,
        "getMaxLaneCount" => |_: &mut Thread| Ok(-1),
        "getCPUFeatures" => |thread: &mut Thread| strings::from_str(thread, ""),
    }
    // No other process reads the library's counters, so they live in the heap.
    "jdk/internal/perf/Perf" {
        "registerNatives" | "detach" => nothing,
        "createLong" => |thread: &mut Thread, _: Handle, _name: Handle, _variability: i32, _units: i32, value: i64| {
            counter(thread, &value.to_ne_bytes())
        },
        "createByteArray" => text_counter,
        "attach" | "attach0" => attach_to_counters,
        "highResCounter" => |_: &mut Thread| Ok(nano_time()),
        "highResFrequency" => |_: &mut Thread| Ok(1_000_000_000i64),
    }
}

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
    let mut bytes: Vec<u8> = text.get(thread).elements().iter().map(std::cell::Cell::get).collect();
    bytes.resize(capacity.max(0) as usize, 0);
    counter(thread, &bytes)
}

fn attach_to_counters(thread: &mut Thread) -> Result<()> {
    Err(throw(thread, "java/lang/IllegalArgumentException", "Bromo has no shared performance counters"))
}
