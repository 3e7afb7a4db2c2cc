//! Finding an exception's handler, and resuming there. It stops at the nearest entry frame, where Rust sees the exception
//! as a result, so nothing ever unwinds through Rust or native frames.

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{RBP, RSP};

use super::traps;
use crate::heap::Handle;
use crate::interpreter;
use crate::runtime::resolve;
use crate::templates::stubs::Registers;
use crate::thread::frame::{Activation, Frame, FrameKind};
use crate::thread::{Thread, Throw};

pub(super) fn unwind(thread: &mut Thread, registers: &mut Registers, throw: Throw) {
    let (frame, handler) = thread.scope(|thread| {
        let mut exception = thread.catch(throw);
        // A loop made of a handler and a throw has no other poll.
        thread.poll();
        let mut frames = thread.physical_frames();
        let found = frames.find_map(|frame| match frame.activations().last() {
            None => Some((frame, None)),
            // An inlined method has no handlers.
            Some(outermost) => find_handler(thread, outermost, &mut exception)
                .map(|index| (frame, Some(Activation { index, ..outermost }))),
        });
        thread.throw(exception.get(thread));
        found.expect("Java code runs above an entry frame")
    });
    resume(registers, &frame, handler);
}

/// The first instruction of the handler that catches. If a catch type fails to resolve, that error takes over.
fn find_handler(
    thread: &mut Thread,
    Activation { code, index, .. }: Activation,
    exception: &mut Handle,
) -> Option<usize> {
    let view = code.view();
    if view.handlers.is_empty() {
        return None;
    }
    let handler = view.handlers_of(&view.blocks[view.block_of(index)]).iter().find(|handler| {
        handler.catch_type == 0
            || match resolve::class(thread, code.method.class(), handler.catch_type) {
                Ok(class) => exception.get(thread).class().is_subtype_of(class),
                Err(throw) => {
                    *exception = thread.catch(throw);
                    false
                }
            }
    })?;
    Some(view.blocks[handler.block as usize].start as usize)
}

fn resume(registers: &mut Registers, frame: &Frame, handler: Option<Activation>) {
    registers[RBP] = frame.pointer.0 as u64;
    match (handler, frame.kind) {
        (None, _) => {
            // The call stub reads only what lies near its frame pointer, which must stay above the stack pointer.
            registers.resume_at = frame.return_address.0 as u64;
        }
        (Some(handler), FrameKind::Compiled(compiled, _)) => {
            let entrance = compiled.entrance_at(handler.index).expect("every handler is compiled");
            traps::resume_compiled(registers, frame, compiled, entrance);
        }
        (Some(Activation { code, index, .. }), _) => {
            registers[RSP] = registers[RBP] - u64::from(code.method.execution.frame_size.load(Relaxed));
            interpreter::resume(registers, frame, code, index);
        }
    }
}
