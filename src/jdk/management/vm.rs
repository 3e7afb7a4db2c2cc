//! The beans of the runtime, of class loading and of compilation.

use super::collectors::milliseconds;
use crate::events::uptime;
use crate::flags::flags;
use crate::heap::Handle;
use crate::jdk::{platform_strings, settings};
use crate::observe::counters::counters;
use crate::observe::unified;
use crate::runtime::strings;
use crate::system::current_time_millis;
use crate::thread::{Result, Thread};
use crate::{class, field};

const VM: &str = "sun/management/VMManagementImpl";

natives! {
    "sun/management/VMManagementImpl" {
        "getVersion0" => |thread: &mut Thread| strings::from_str(thread, "4.0"),
        "initOptionalSupportFields" => declare_support,
        "getVmArguments0" => |thread: &mut Thread| platform_strings(thread, &settings().input_arguments),
        "getProcessId" => |_: &mut Thread| Ok(std::process::id() as i32),
        "getAvailableProcessors" => |_: &mut Thread| Ok(flags().processors() as i32),
        "getStartupTime" => |_: &mut Thread| Ok(current_time_millis() - milliseconds(uptime())),
        "getUptime0" => |_: &mut Thread| Ok(milliseconds(uptime())),
        "getTotalClassCount" => |_: &mut Thread| Ok(counters().classes_loaded as i64),
        "getUnloadedClassCount" => |_: &mut Thread| Ok(counters().classes_unloaded as i64),
        "getTotalCompileTime" => |_: &mut Thread| Ok(milliseconds(counters().compile_time)),
        "getVerboseClass" => |_: &mut Thread| Ok(unified::is_verbose("class,load")),
        "getVerboseGC" => |_: &mut Thread| Ok(unified::is_verbose("gc")),
    }
    "sun/management/ClassLoadingImpl" {
        "setVerboseClass" => |_: &mut Thread, is_on| set_verbose(&["class+load", "class+unload"], is_on),
    }
    "sun/management/MemoryImpl" {
        "setVerboseGC" => |_: &mut Thread, _: Handle, is_on| set_verbose(&["gc"], is_on),
    }
}

fn declare_support(thread: &mut Thread) -> Result<()> {
    let statics = class!(thread, VM)?.mirror().get(thread);
    let features = [
        field!(VM, "compTimeMonitoringSupport"),
        field!(VM, "threadContentionMonitoringSupport"),
        field!(VM, "currentThreadCpuTimeSupport"),
        field!(VM, "otherThreadCpuTimeSupport"),
        field!(VM, "objectMonitorUsageSupport"),
        field!(VM, "synchronizerUsageSupport"),
        field!(VM, "threadAllocatedMemorySupport"),
        field!(VM, "remoteDiagnosticCommandsSupport"),
        field!(VM, "gcNotificationSupport"),
    ];
    features.into_iter().for_each(|offset| statics.set(offset, 1u8));
    Ok(())
}

fn set_verbose(selections: &[&str], is_on: bool) -> Result<()> {
    let level = if is_on { "info" } else { "off" };
    for tags in selections {
        unified::configure(&format!("{tags}={level}")).expect("the selection is valid, and needs no file");
    }
    Ok(())
}
