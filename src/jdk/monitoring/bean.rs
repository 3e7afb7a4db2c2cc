//! The same services for the program itself and for JMX: the `DiagnosticCommand` bean, and `HotSpotDiagnosticMXBean.dumpHeap`.

#![forbid(unsafe_code)]

use super::commands::{self, COMMANDS, FILE};
use super::syntax::{Command, Failure, Form, Parameter, Reply};
use crate::heap::Handle;
use crate::jdk::natives::nothing;
use crate::jdk::release::release;
use crate::observe::heap_dump::Request;
use crate::runtime::call::Value;
use crate::runtime::exceptions::{throw, throw_null_pointer};
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};
use crate::{call_static, class, construct};

const INFO: &str = "com/sun/management/internal/DiagnosticCommandInfo";
const ARGUMENT_INFO: &str = "com/sun/management/internal/DiagnosticCommandArgumentInfo";

natives! {
    "com/sun/management/internal/DiagnosticCommandImpl" {
        // It would announce new commands, and there never are any.
        "setNotificationEnabled" => nothing,
        "getDiagnosticCommands" => names,
        "getDiagnosticCommandInfo" => describe_all,
        "executeDiagnosticCommand" => execute,
    }
    "com/sun/management/internal/HotSpotDiagnostic" {
        "dumpHeap0" => dump_heap,
    }
}

fn or_throw<T>(thread: &mut Thread, reply: Reply<T>) -> Result<T> {
    reply.map_err(|failure| match failure {
        Failure::Refused(reason) => throw(thread, "java/lang/IllegalArgumentException", reason),
        Failure::Thrown(thrown) => thrown,
    })
}

/// A client of JMX gets no command that changes the agent or writes a file.
fn names(thread: &mut Thread) -> Result<Handle> {
    let is_offered = |command: &&Command| {
        !command.name.starts_with("ManagementAgent.") && command.parameters.iter().all(|&(name, ..)| name != FILE)
    };
    let names = Vec::from_iter(COMMANDS.iter().filter(is_offered).map(|command| command.name));
    let string = class!(thread, "java/lang/String")?;
    objects::array_of(thread, string, names, |thread, name| strings::from_str(thread, name).map(Some))
}

/// The library has put the line together from a name that [`names`] gave it.
fn execute(thread: &mut Thread, _bean: Handle, line: Handle) -> Result<Handle> {
    let line = strings::to_string(line.get(thread));
    let reply = commands::execute(thread, &line);
    or_throw(thread, reply).and_then(|text| strings::from_str(thread, &text))
}

fn describe_all(thread: &mut Thread, _bean: Handle, names: Handle) -> Result<Handle> {
    let (class, count) = (class!(thread, INFO)?, names.get(thread).length());
    objects::array_of(thread, class, 0..count, |thread, index| {
        let name = names.get(thread).element(index).map(strings::to_string).unwrap_or_default();
        or_throw(thread, commands::find(&name)).and_then(|command| describe(thread, command)).map(Some)
    })
}

fn describe(thread: &mut Thread, command: &Command) -> Result<Handle> {
    let class = class!(thread, ARGUMENT_INFO)?;
    let all =
        objects::array_of(thread, class, command.parameters, |thread, it| describe_parameter(thread, it).map(Some))?;
    let all = call_static!(thread, "java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;", all)?;
    let mut string = |text| strings::from_str(thread, text);
    let (name, description, impact) = (string(command.name)?, string(command.description)?, string("Unknown")?);
    if !release().commands_have_permissions {
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V";
        return construct!(thread, INFO, descriptor, name, description, impact, true, all);
    }
    let (permission, target) = (string("java.lang.management.ManagementPermission")?, string("monitor")?);
    let descriptor = "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;\
                      Ljava/lang/String;ZLjava/util/List;)V";
    construct!(thread, INFO, descriptor, name, description, impact, permission, target, Value::NULL, true, all)
}

fn describe_parameter(thread: &mut Thread, &(name, form, help): &Parameter) -> Result<Handle> {
    let mut string = |text| strings::from_str(thread, text);
    let kind = string(if form == Form::Switch { "BOOLEAN" } else { "STRING" })?;
    let (name, help, is_mandatory, is_option) =
        (string(name)?, string(help)?, form == Form::Operand, !form.is_operand());
    let descriptor = "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V";
    construct!(thread, ARGUMENT_INFO, descriptor, name, help, kind, Value::NULL, is_mandatory, is_option, false, 0)
}

fn dump_heap(thread: &mut Thread, _bean: Handle, file: Option<Handle>, collects: bool) -> Result<()> {
    let file = file.ok_or_else(|| throw_null_pointer(thread))?;
    let request = Request { path: strings::to_string(file.get(thread)).into(), collects, ..Request::default() };
    request.write(thread).map(drop).map_err(|error| throw(thread, "java/io/IOException", error.to_string()))
}
