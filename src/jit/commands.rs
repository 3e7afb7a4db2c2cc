//! `-XX:CompileCommand` and `-XX:CompileCommandFile`, applied to methods.

use crate::classfile::modified_utf8;
use crate::flags::{CompileAction, flags};
use crate::method_area::Method;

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

pub fn may_compile(method: &Method) -> bool {
    let is_restricted = flags().compile_commands.iter().any(|command| command.action == CompileAction::CompileOnly);
    !applies(CompileAction::Exclude, method) && (!is_restricted || applies(CompileAction::CompileOnly, method))
}

/// A blackhole is a call that is never inlined, so its arguments are computed and escape.
pub fn may_inline(method: &Method) -> bool {
    may_compile(method) && !applies(CompileAction::DontInline, method) && !applies(CompileAction::Blackhole, method)
}
