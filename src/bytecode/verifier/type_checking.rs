//! Verification by type checking (JVMS 4.10.1): one pass in the order of the code. Wherever paths meet, the compiler
//! has declared a frame; each path must be assignable to it, and the pass goes on from it.

use super::Hierarchy;
use super::error::{Fault, Step, ensure};
use super::method::Method;
use super::stack_map::{DeclaredFrame, StackMap};

pub(super) fn check<H: Hierarchy>(method: &mut Method<'_, '_, H>) -> Step {
    check_variable_scopes(method)?;
    let map = StackMap::read(method)?;
    let frame_at = |bci: usize, place: &str| {
        map.frame_at(bci)
            .ok_or_else(|| Fault::new(format_args!("Expecting a stackmap frame at {place} {}", bci as isize)))
    };
    let mut declared = map.frames().peekable();
    let mut falls_through = true;
    while method.bci < method.code.bytecode.len() {
        if let Some(frame) = declared.next_if(|frame| frame.bci == method.bci) {
            if falls_through {
                conform(method, frame, || "Instruction type does not match stack map".into())?;
            }
            adopt(method, frame);
        } else {
            ensure!(falls_through, "Expecting a stack map frame");
        }
        let (bytecode, next) = method.decode()?;
        method.step(bytecode, |method, handler| {
            let phrase = || format!("Stack map does not match the one at exception handler {handler}");
            conform(method, frame_at(handler, "exception handler")?, phrase)
        })?;
        bytecode.try_for_each_target(|target| {
            let phrase = || format!("Inconsistent stackmap frames at branch target {target}");
            conform(method, frame_at(target, "branch target")?, phrase)
        })?;
        falls_through = bytecode.falls_through();
        method.bci = next;
    }
    ensure!(!falls_through, "Control flow falls through code end");
    Ok(())
}

fn check_variable_scopes<H: Hierarchy>(method: &Method<'_, '_, H>) -> Step {
    for variable in method.code.local_variables() {
        let (start, length) = (usize::from(variable.start), usize::from(variable.length));
        if !method.is_instruction_range(start, start + length) {
            return Err(Fault::malformed(format_args!(
                "Illegal local variable table start_pc {start} or length {length}"
            )));
        }
    }
    Ok(())
}

fn adopt<H: Hierarchy>(method: &mut Method<'_, '_, H>, declared: DeclaredFrame<'_>) {
    declared.locals.clone_into(&mut method.frame.locals);
    declared.stack.clone_into(&mut method.frame.stack);
    method.frame.this_uninitialized = declared.this_uninitialized;
    method.handlers_are_stale = true;
}

/// Checks that the current frame is assignable to a declared one.
fn conform<H: Hierarchy>(
    method: &mut Method<'_, '_, H>,
    declared: DeclaredFrame<'_>,
    phrase: impl Fn() -> String,
) -> Step {
    method.spend(1 + declared.locals.len() + declared.stack.len())?;
    let Method { frame, types, .. } = method;
    if frame.stack.len() != declared.stack.len() {
        return Err(Fault::new(phrase()).because("Current frame's stack size doesn't match stackmap."));
    }
    let locals = declared.locals.iter().enumerate().map(|(index, needed)| (frame.local(index), *needed));
    let stack = frame.stack.iter().copied().zip(declared.stack.iter().copied());
    locals.chain(stack).try_for_each(|(found, needed)| match types.is_assignable(found, needed)? {
        true => Ok(()),
        false => Err(types.mismatch(&phrase(), found, needed)),
    })?;
    if frame.this_uninitialized && !declared.this_uninitialized {
        return Err(Fault::new(phrase()).because("Current frame's flags are not assignable to stack map frame's."));
    }
    Ok(())
}
