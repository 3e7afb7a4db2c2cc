//! The commands that the class library carries out, above all those of its JMX agent, which VisualVM and JConsole talk to.
//!
//! Only these make the socket's thread a Java thread. The others need no room in the heap.

#![forbid(unsafe_code)]

use std::cell::Cell;

use super::counters::vm_arguments;
use super::syntax::{Arguments, Reply};
use crate::heap::Handle;
use crate::jdk::lang::properties::initial_property;
use crate::jdk::{settings, threads};
use crate::runtime::call::Value;
use crate::runtime::{known, strings};
use crate::thread::{Result, Thread};
use crate::{call_static, call_virtual};

const SUPPORT: &str = "jdk/internal/vm/VMSupport";
const PROPERTY_PREFIX: &str = "com.sun.management.";

natives! {
    "jdk/internal/vm/VMSupport" {
        "getVMTemporaryDirectory" => |thread: &mut Thread| strings::from_str(thread, crate::observe::presence::SHARED_FOLDER),
        "initAgentProperties" => fill_agent_properties,
    }
}

fn fill_agent_properties(thread: &mut Thread, properties: Handle) -> Result<Handle> {
    let command = initial_property("sun.java.command");
    for (name, value) in [("sun.java.command", &*command), ("sun.jvm.flags", ""), ("sun.jvm.args", &vm_arguments())] {
        let (name, value) = (strings::from_str(thread, name)?, strings::from_str(thread, value)?);
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;";
        call_virtual!(thread, "java/util/Properties", "setProperty", descriptor, properties, name, value)?;
    }
    Ok(properties)
}

/// Calls a static method that returns text, its bytes in UTF-8, or nothing.
fn call_for_text(
    thread: &mut Thread,
    class: &str,
    name: &str,
    descriptor: &str,
    arguments: &[Value],
) -> Result<String> {
    let method = known::method(thread, class, name, descriptor)?;
    Ok(match known::call_static(thread, method, arguments)?.reference().map(|result| result.get(thread)) {
        Some(bytes) if bytes.class().is_array() => {
            String::from_utf8_lossy(&Vec::from_iter(bytes.elements().iter().map(Cell::get))).into_owned()
        }
        text => text.map(strings::to_string).unwrap_or_default(),
    })
}

fn become_java_thread(thread: &mut Thread) -> Result<()> {
    threads::adopt_as_service(thread, b"Attach Listener")
}

fn call_library(thread: &mut Thread, class: &str, name: &str, descriptor: &str) -> Reply {
    become_java_thread(thread)?;
    Ok(call_for_text(thread, class, name, descriptor, &[])?)
}

pub(super) fn system_properties(thread: &mut Thread) -> Reply {
    call_library(thread, SUPPORT, "serializePropertiesToByteArray", "()[B")
}

pub(super) fn agent_properties(thread: &mut Thread) -> Reply {
    call_library(thread, SUPPORT, "serializeAgentPropertiesToByteArray", "()[B")
}

pub(super) fn run_finalization(thread: &mut Thread) -> Reply {
    call_library(thread, "java/lang/System", "runFinalization", "()V")
}

pub(super) fn dump_threads(thread: &mut Thread, path: &str, format: Option<&str>, overwrites: bool) -> Reply {
    let name = match format {
        None | Some("plain") => "dumpThreads",
        Some("json") => "dumpThreadsToJson",
        Some(other) => return Err(format!("The format is plain or json, not {other}").into()),
    };
    become_java_thread(thread)?;
    let arguments = [strings::from_str(thread, path)?.into(), overwrites.into()];
    Ok(call_for_text(thread, "jdk/internal/vm/ThreadDumper", name, "(Ljava/lang/String;Z)[B", &arguments)?)
}

fn call_with(thread: &mut Thread, name: &str, descriptor: &str, argument: Option<&str>) -> Result<String> {
    become_java_thread(thread)?;
    let module = strings::from_str(thread, "jdk.management.agent")?;
    call_static!(
        thread,
        "jdk/internal/module/Modules",
        "loadModule",
        "(Ljava/lang/String;)Ljava/lang/Module;",
        module
    )?;
    let argument = argument.map(|text| strings::from_str(thread, text).map(Value::from)).transpose()?;
    call_for_text(thread, "jdk/internal/agent/Agent", name, descriptor, argument.as_slice())
}

/// Calls a method of the agent.
pub(super) fn call(thread: &mut Thread, name: &str, descriptor: &str) -> Reply {
    Ok(call_with(thread, name, descriptor, None)?)
}

pub(super) fn start_remote(thread: &mut Thread, Arguments(given): &Arguments) -> Reply {
    let properties = Vec::from_iter(given.iter().map(|(name, value)| format!("{PROPERTY_PREFIX}{name}={value}")));
    Ok(call_with(thread, "startRemoteManagementAgent", "(Ljava/lang/String;)V", Some(&properties.join(",")))?)
}

/// Starts the agent before the program, if the user has set any of its properties.
pub fn start_if_configured(thread: &mut Thread) -> Result<()> {
    if settings().properties.iter().any(|(name, _)| name.as_encoded_bytes().starts_with(PROPERTY_PREFIX.as_bytes())) {
        call_with(thread, "startAgent", "()V", None)?;
    }
    Ok(())
}
