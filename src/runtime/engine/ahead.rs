//! Doing the work of a method's first call ahead of time, as far as no program could tell.

use super::{entry, link};
use crate::bytecode::{Op, Source};
use crate::classfile::Constant;
use crate::interpreter;
use crate::method_area::{Arena, Class, ClassState, Linked, Method, MethodCode};
use crate::thread::{Result, Thread};

/// Translates a method of a linked class of the boot loader, and links those of `instructions` that need no class to be
/// initialised first.
pub fn prepare(thread: &mut Thread, method: &'static Method, instructions: impl Iterator<Item = usize>) -> Result<()> {
    let code = method.code().unwrap_or_else(|| entry::translate(method));
    for index in instructions.filter(|&index| code.linked(index).is_none() && !is_dynamic_constant(code, index)) {
        let (linked, needed) = link::resolve(thread, code, index)?;
        if needed.is_none_or(|class| class.is_initialized()) {
            code.link(index, linked);
            interpreter::relink(code, index);
        }
    }
    Ok(())
}

/// Makes the next use of a static field of `class` initialise it again. Its fields are all that is ever used of it, and no
/// method has been compiled.
pub fn forget_initialization(class: &Class) {
    class.set_state(ClassState::Linked);
    let methods = Arena::all().flat_map(Arena::classes).flat_map(|class| class.methods.get());
    for code in methods.filter_map(Method::code) {
        for index in 0..code.view().instructions.len() {
            if matches!(code.linked(index), Some(Linked::Field(field)) if field.class() == class) {
                code.link(index, Linked::Nothing);
                interpreter::relink(code, index);
            }
        }
    }
}

/// Its bootstrap method may be any code. Those of the library's call sites only build method handles.
fn is_dynamic_constant(code: &MethodCode, index: usize) -> bool {
    let instruction = &code.view().instructions[index];
    instruction.op == Op::Constant(Source::Pool)
        && matches!(code.method.class().pool().get(instruction.detail as u16), Some(Constant::Dynamic(_)))
}
