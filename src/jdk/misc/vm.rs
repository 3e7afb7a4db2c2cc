//! What the library asks about the VM's abilities. For each one that Bromo lacks, the library has a way of its own.

use crate::flags::flags;
use crate::jdk::lang::system::nano_time_adjustment;
use crate::jdk::natives::{no, nothing, yes};
use crate::jdk::{platform_strings, settings};
use crate::runtime::strings;
use crate::thread::Thread;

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
}
