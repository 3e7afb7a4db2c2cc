//! Finding an exception's handler, and resuming there. It stops at the nearest entry frame, where Rust sees the exception
//! as a result, so nothing ever unwinds through Rust or native frames.

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{RBP, RSP};

use super::deoptimize::{Resumption, deoptimize};
use super::{tiering, traps};
use crate::heap::Handle;
use crate::interpreter;
use crate::method_area::{CompiledMethod, Reason, Role, SiteKind};
use crate::runtime::resolve;
use crate::templates::registers::RESULT;
use crate::templates::stubs::Registers;
use crate::thread::frame::{Activation, Frame, FrameKind};
use crate::thread::{Anchor, Thread, Throw};

pub(super) fn unwind(thread: &mut Thread, registers: &mut Registers, throw: Throw) {
    let failure = thread.scope(|thread| {
        let mut exception = thread.catch(throw);
        // A loop made of a handler and a throw has no other poll.
        thread.poll();
        let found = thread.physical_frames().find_map(|frame| {
            let mut activations = frame.activations().enumerate();
            let handler =
                activations.find_map(|(depth, at)| Some((depth, at, find_handler(thread, at, &mut exception)?)));
            (handler.is_some() || matches!(frame.kind, FrameKind::Entry)).then_some((frame, handler))
        });
        let (frame, handler) = found.expect("Java code runs above an entry frame");
        match (handler, frame.kind, frame.snapshot()) {
            (Some(_), FrameKind::Compiled(compiled, _), Some(snapshot)) if snapshot.role == Role::Catches => {
                return_from_call(registers, &frame, compiled)
            }
            (Some((dropped, catcher, index)), FrameKind::Compiled(compiled, site), Some(_)) => {
                if site.kind != SiteKind::Before {
                    tiering::note_unexpected_exception(compiled, catcher, Reason::Catches);
                }
                let at = Resumption { dropped, handler: Some((index, exception)) };
                return deoptimize(thread, registers, &frame, Reason::Catches, at).map_err(|throw| (frame, throw));
            }
            // Level 1 inlines no method that has handlers.
            _ => resume(registers, &frame, handler.map(|(_, at, index)| Activation { index, ..at })),
        }
        thread.throw(exception.get(thread));
        Ok(())
    });
    if let Err((frame, throw)) = failure {
        abandon(thread, registers, &frame, throw);
    }
}

/// Throws in the caller of a frame that ran out of memory as it was deoptimised, and has no handler for that.
pub(super) fn abandon(thread: &mut Thread, registers: &mut Registers, frame: &Frame, throw: Throw) {
    let caller = frame.caller().expect("a Java frame has a caller");
    thread.anchor.set(Anchor { frame: caller.pointer, return_address: caller.return_address, ..Anchor::default() });
    unwind(thread, registers, throw);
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

/// Goes on as if the frame's call had returned null. No register outlives a call, so there is nothing else to restore.
fn return_from_call(registers: &mut Registers, frame: &Frame, compiled: &CompiledMethod) {
    (registers[RBP], registers[RESULT]) = (frame.pointer.0 as u64, 0);
    registers[RSP] = registers[RBP] - u64::from(compiled.frame_size);
    registers.resume_at = frame.return_address.0 as u64;
}

fn resume(registers: &mut Registers, frame: &Frame, handler: Option<Activation>) {
    registers[RBP] = frame.pointer.0 as u64;
    let Some(Activation { code, index, .. }) = handler else {
        return registers.resume_at = frame.return_address.0 as u64;
    };
    // An interpreted frame goes on in compiled code if there is any by now.
    match if let FrameKind::Compiled(own, _) = frame.kind { Some(own) } else { code.baseline() } {
        Some(compiled) => {
            let entrance = compiled.entrance_at(index).expect("level 1 compiles every handler");
            traps::resume_compiled(registers, frame, compiled, entrance);
        }
        None => {
            registers[RSP] = registers[RBP] - u64::from(code.method.execution.frame_size.load(Relaxed));
            interpreter::resume(registers, |slot| frame.bits(slot), code, index);
        }
    }
}
