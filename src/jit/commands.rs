//! `-XX:CompileCommand` and `-XX:CompileCommandFile`, applied to methods.

use crate::classfile::{AccessFlags, modified_utf8};
use crate::flags::{CompileAction, flags};
use crate::method_area::{Class, LoaderKind, Method};

/// Whether a command with this action names the method.
#[inline]
pub fn applies(action: CompileAction, method: &Method) -> bool {
    let mut commands = flags().compile_commands.iter().filter(|command| command.action == action);
    commands.any(|command| {
        let [class, name, descriptor] =
            [method.class().name, method.name(), method.descriptor()].map(modified_utf8::to_string);
        command.matches(&class, &name, &descriptor)
    })
}

/// Whether the method prints each bytecode as it runs it, which only the interpreter can do.
#[inline]
pub fn is_traced(method: &Method) -> bool {
    applies(CompileAction::TraceBytecodes, method)
        || flags().trace_bytecodes && !flags().has_command(CompileAction::TraceBytecodes) && is_users(method.class())
}

/// Whether the class is neither the JDK's nor one that the JDK has generated.
fn is_users(class: &Class) -> bool {
    matches!(class.loader().kind, LoaderKind::Application | LoaderKind::Custom)
        && !class.module().is_of_jdk()
        && !class.is_hidden()
}

pub fn may_compile(method: &Method) -> bool {
    let is_restricted = flags().has_command(CompileAction::CompileOnly);
    !applies(CompileAction::Exclude, method)
        && !is_traced(method)
        && (!is_restricted || applies(CompileAction::CompileOnly, method))
}

/// A call of a blackhole computes its arguments and lets them escape, and does nothing else. Only a method that is static
/// and empty can be one.
pub fn is_blackhole(method: &Method) -> bool {
    applies(CompileAction::Blackhole, method)
        && method.is_static()
        && method.class().is_initialized()
        && !method.access.contains(AccessFlags::SYNCHRONIZED)
        && method.code().is_some_and(|code| code.bytecode_length == 1)
}

pub fn may_inline(method: &Method) -> bool {
    may_compile(method) && !applies(CompileAction::DontInline, method) && !applies(CompileAction::Blackhole, method)
}
