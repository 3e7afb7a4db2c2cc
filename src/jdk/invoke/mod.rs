//! The natives of `java.lang.invoke`.

mod member_name;
mod resolution;

use std::sync::atomic::{Ordering, fence};

use super::natives::nothing;
use crate::field;
use crate::heap::Handle;
use crate::runtime::exceptions::throw;
use crate::thread::{Result, Thread};

natives! {
    "java/lang/invoke/MethodHandleNatives" {
        "registerNatives" | "clearCallSiteContext" => nothing,
        "init" => member_name::init,
        "expand" => member_name::expand,
        "resolve" => resolution::resolve,
        "objectFieldOffset" | "staticFieldOffset" => |thread: &mut Thread, member| {
            Ok(i64::from(member_name::resolved_field(thread, member)?.offset))
        },
        "staticFieldBase" => |thread: &mut Thread, member| Ok(member_name::resolved_field(thread, member)?.class()),
        "getMemberVMInfo" => member_name::vm_info,
        "setCallSiteTargetNormal" | "setCallSiteTargetVolatile" => set_call_site_target,
        // The library compares the VM's named constants with its own, and Bromo offers none.
        "getNamedCon" => |_: &mut Thread| Ok(0),
    }
    "java/lang/invoke/MethodHandle" {
        "invoke" => |thread: &mut Thread| refuse_reflection(thread, "invoke"),
        "invokeExact" => |thread: &mut Thread| refuse_reflection(thread, "invokeExact"),
    }
}

/// No code folds a call site's target, so there is nothing to invalidate.
fn set_call_site_target(thread: &mut Thread, site: Handle, target: Option<Handle>) -> Result<()> {
    let target = target.map(|target| target.get(thread));
    site.get(thread).set_reference(field!("java/lang/invoke/CallSite", "target"), target);
    fence(Ordering::SeqCst);
    Ok(())
}

fn refuse_reflection(thread: &mut Thread, name: &str) -> Result<()> {
    let message = format!("MethodHandle.{name} cannot be invoked reflectively");
    Err(throw(thread, "java/lang/UnsupportedOperationException", message))
}
