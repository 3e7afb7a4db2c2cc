//! The runtime's side of the stubs: the table of functions, and moving a frame's state between registers and slots.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{RBP, RSP};
use smallvec::SmallVec;

use super::execute::{self, Outcome};
use super::{entry, leaves, tiering, unwind};
use crate::bytecode::{Leaf, Slot};
use crate::classfile::Kind;
use crate::interpreter;
use crate::memory::Address;
use crate::method_area::{CompiledMethod, Entrance, Method, Residents, SiteKind, short_address};
use crate::runtime::call::Value;
use crate::runtime::native::{self, Arguments};
use crate::templates::registers::METHOD;
use crate::templates::stubs::{Registers, RuntimeFunction};
use crate::thread::frame::{Activation, Frame, FrameKind};
use crate::thread::{Anchor, Thread};

type Trap = extern "C" fn(Thread, &mut Registers);

pub(super) static FUNCTIONS: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let traps: [(RuntimeFunction, Trap); 4] = [
        (RuntimeFunction::Enter, entry::enter_method),
        (RuntimeFunction::Execute, execute_instruction),
        (RuntimeFunction::Poll, poll_in_loop),
        (RuntimeFunction::Unwind, unwind_from_native),
    ];
    let mut functions: Vec<_> = traps.map(|(function, trap)| (function, trap as usize)).into();
    functions.push((RuntimeFunction::Native, call_native as *const () as usize));
    functions.extend(Leaf::ALL.map(|leaf| (RuntimeFunction::Leaf(leaf), leaves::address(leaf))));
    functions.sort_by_key(|(function, _)| function.index());
    functions.into_iter().map(|(_, address)| address).collect()
});

/// Makes the frame that the trap would return to the start of the thread's stack, and returns it.
pub(super) fn anchor(thread: &Thread, registers: &Registers) -> Frame {
    // SAFETY: a trap's stack pointer is at a return address.
    let return_address = unsafe { Address(registers[RSP] as usize).read() };
    thread.anchor.set(Anchor { frame: Address(registers[RBP] as usize), return_address });
    Frame::at(thread.anchor.get()).expect("generated code has a frame")
}

/// As [`anchor`], for a frame that stopped before an instruction. Afterwards all of its state is in its slots.
fn stop(thread: &Thread, registers: &mut Registers) -> (Frame, Activation) {
    let frame = anchor(thread, registers);
    if let FrameKind::Compiled(compiled, site) = frame.kind {
        compiled.residents_of(site.residents).iter().for_each(|&(reg, slot)| frame.set_bits(slot, registers[reg]));
    }
    registers[RSP] += size_of::<Address>() as u64;
    registers.resume_at = frame.return_address.0 as u64;
    (frame, frame.activations().next().expect("a Java frame has an activation"))
}

fn reload(registers: &mut Registers, frame: &Frame, compiled: &CompiledMethod, residents: Residents) {
    compiled.residents_of(residents).iter().for_each(|&(reg, slot)| registers[reg] = frame.bits(slot));
}

/// Makes the trap resume a frame, whose state is in its slots, in compiled code. This is all of on-stack replacement.
pub(super) fn resume_compiled(
    registers: &mut Registers,
    frame: &Frame,
    compiled: &CompiledMethod,
    entrance: &Entrance,
) {
    reload(registers, frame, compiled, entrance.residents);
    registers[RSP] = (frame.pointer.0 - compiled.frame_size as usize) as u64;
    registers.resume_at = (compiled.code.start + entrance.offset).into();
}

/// An instruction's inputs. The handles go through the slots, which the collector updates.
fn inputs(frame: &Frame, activation: &Activation) -> SmallVec<[Value; 4]> {
    let inputs = activation.code.view().inputs(activation.instruction()).iter();
    let value = |kind: Kind, slot: Option<Slot>, constant: i32| match (kind, slot) {
        (Kind::Reference, _) => Value::Reference(slot.and_then(|slot| frame.slot(activation.base + slot).handle())),
        (_, Some(slot)) => Value::Bits(frame.bits(activation.base + slot)),
        (_, None) => Value::Bits(constant as u64),
    };
    inputs.map(|input| value(input.kind(), input.slot(), input.constant())).collect()
}

extern "C" fn execute_instruction(mut thread: Thread, registers: &mut Registers) {
    let (frame, activation) = stop(&thread, registers);
    let Activation { code, index, .. } = activation;
    if let FrameKind::Compiled(compiled, site) = frame.kind
        && site.kind == SiteKind::Unlinked
        && code.linked(index).is_some()
    {
        tiering::note_late_execution(&mut thread, compiled);
    }
    let outcome = thread.scope(|thread| execute::execute(thread, code, index, &inputs(&frame, &activation)));
    match (outcome, frame.kind) {
        (Err(throw), _) => unwind::unwind(&mut thread, registers, throw),
        (Ok(outcome), FrameKind::Compiled(compiled, site)) => {
            reload(registers, &frame, compiled, site.residents);
            match outcome {
                Outcome::Done(bits) => registers[site.result] = bits,
                Outcome::Call(method) => registers[METHOD] = short_address(method).into(),
            }
        }
        (Ok(Outcome::Done(bits)), _) => {
            if let Some((_, slot)) = activation.instruction().defined() {
                frame.set_bits(slot, bits);
            }
            interpreter::resume(registers, &frame, code, index + 1);
        }
        (Ok(Outcome::Call(method)), _) => interpreter::resume_call(registers, code, index, short_address(method)),
    }
}

/// The frame is at a loop header. It goes on in the method's best code.
extern "C" fn poll_in_loop(mut thread: Thread, registers: &mut Registers) {
    let (frame, Activation { code, index, .. }) = stop(&thread, registers);
    thread.poll();
    let better = match frame.kind {
        FrameKind::Compiled(compiled, _) => code.method.compiled().filter(|_| compiled.is_obsolete.load(Relaxed)),
        _ => tiering::code_for_loop(&mut thread, code, index),
    };
    match (better.and_then(|compiled| Some((compiled, compiled.entrance_at(index)?))), frame.kind) {
        (Some((compiled, entrance)), _) => resume_compiled(registers, &frame, compiled, entrance),
        (None, FrameKind::Compiled(compiled, site)) => reload(registers, &frame, compiled, site.residents),
        (None, _) => interpreter::resume(registers, &frame, code, index),
    }
}

extern "C" fn unwind_from_native(mut thread: Thread, registers: &mut Registers) {
    anchor(&thread, registers);
    let throw = thread.check_exception().expect_err("the stub saw an exception");
    unwind::unwind(&mut thread, registers, throw);
}

/// The stub has set the anchor, and checks for an exception.
extern "C" fn call_native(mut thread: Thread, method: &'static Method, arguments: Arguments) -> u64 {
    native::invoke(&mut thread, method, arguments).unwrap_or(0)
}
