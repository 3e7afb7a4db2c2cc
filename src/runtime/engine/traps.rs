//! The runtime's side of the stubs: the table of functions, and moving a frame's state between registers and slots.

use std::sync::LazyLock;

use bromo_arch::{RBP, RSP};
use smallvec::SmallVec;

use super::execute::{self, Outcome};
use super::{deoptimize, entry, installation, leaves, tiering, unwind};
use crate::bytecode::{Leaf, Op, Operand};
use crate::classfile::Kind;
use crate::interpreter;
use crate::memory::Address;
use crate::method_area::{
    Class, CompiledMethod, Entrance, Making, Method, Reason, Residents, Role, SiteKind, short_address,
};
use crate::runtime::call::Value;
use crate::runtime::exceptions::is_pending;
use crate::runtime::native::{self, Arguments};
use crate::runtime::objects;
use crate::templates::registers::METHOD;
use crate::templates::stubs::{Registers, RuntimeFunction};
use crate::thread::frame::{Activation, Frame, FrameKind};
use crate::thread::{Anchor, Result, Thread};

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
pub(super) fn anchor(thread: &Thread, registers: &mut Registers) -> Frame {
    // SAFETY: a trap's stack pointer is at a return address.
    let return_address = unsafe { Address(registers[RSP] as usize).read() };
    thread.anchor.set(Anchor {
        frame: Address(registers[RBP] as usize),
        return_address,
        registers: registers.address(),
    });
    Frame::at(thread.anchor.get()).expect("generated code has a frame")
}

/// As [`anchor`], for a frame that stopped before an instruction. Below level 2, all of its state is then in its slots.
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

fn inputs(thread: &Thread, registers: &Registers, frame: &Frame, activation: &Activation) -> SmallVec<[Value; 4]> {
    let operands = activation.code.view().inputs(activation.instruction()).iter();
    if let Some(snapshot) = frame.snapshot() {
        return operands
            .zip(&snapshot.inputs)
            .map(|(operand, &location)| deoptimize::read(thread, frame, registers, location, operand.kind()))
            .collect();
    }
    let value = |operand: &Operand| match (operand.kind(), operand.slot().map(|slot| activation.base + slot)) {
        (Kind::Reference, slot) => Value::Reference(slot.and_then(|slot| frame.slot(slot).handle())),
        (_, Some(slot)) => Value::Bits(frame.bits(slot)),
        (_, None) => Value::Bits(operand.constant() as u64),
    };
    operands.map(value).collect()
}

fn fail_guard(thread: &mut Thread, registers: &mut Registers, frame: &Frame, activation: Activation, reason: Reason) {
    let FrameKind::Compiled(compiled, _) = frame.kind else { unreachable!("only compiled code has guards") };
    if reason.is_wrong_guess() {
        activation.code.note_failure(activation.index, reason);
        installation::invalidate(compiled, reason);
    } else if reason == Reason::Uninitialized {
        tiering::note_uninitialized_class(compiled);
    } else if reason == Reason::Throws {
        tiering::note_unexpected_exception(compiled, activation, reason);
    }
    if let Err(throw) =
        thread.scope(|thread| deoptimize::deoptimize(thread, registers, frame, reason, Default::default()))
    {
        unwind::abandon(thread, registers, frame, throw);
    }
}

/// Makes an instance, or with a length an array, for level 2 code.
fn allocate(thread: &mut Thread, class: &'static Class, length: Option<i32>) -> Result<Outcome> {
    let object = match length {
        Some(length) => objects::new_array(thread, class, length)?,
        None => objects::new_instance(thread, class)?,
    };
    // It may be old, and the code fills small new objects without the barrier.
    if length.is_none_or(|length| length <= Making::LONGEST_ARRAY.into()) {
        object.get(thread).remember_all_fields();
    }
    Ok(Outcome::Done(object.get(thread).address().0 as u64))
}

extern "C" fn execute_instruction(mut thread: Thread, registers: &mut Registers) {
    let (frame, activation) = stop(&thread, registers);
    let Activation { code, index, .. } = activation;
    if let FrameKind::Compiled(compiled, site) = frame.kind {
        match site.kind {
            SiteKind::Guard(reason) => return fail_guard(&mut thread, registers, &frame, activation, reason),
            SiteKind::Unlinked if code.linked(index).is_some() => tiering::note_late_execution(&mut thread, compiled),
            _ => {}
        }
    }
    let outcome = thread.scope(|thread| {
        if let Some((snapshot, class)) = frame.snapshot().and_then(|snapshot| Some((snapshot, snapshot.allocates?))) {
            let read = |&length| deoptimize::read(thread, &frame, registers, length, Kind::Int).primitive();
            let length = snapshot.inputs.first().map(read);
            return allocate(thread, class, length);
        }
        if let Some(snapshot) = frame.snapshot().filter(|snapshot| snapshot.role == Role::Throws) {
            let exception =
                deoptimize::read(thread, &frame, registers, snapshot.inputs[0], Kind::Reference).reference();
            return Err(thread.throw(exception.expect("a guard has checked it").get(thread)));
        }
        let inputs = inputs(thread, registers, &frame, &activation);
        let outcome = execute::execute(thread, code, index, &inputs);
        match (outcome, frame.snapshot().map(|snapshot| snapshot.role), frame.kind) {
            // An error means that the exception could not be made.
            (Err(throw), Some(Role::Raises), _) if is_pending(thread, "java/lang/RuntimeException") => {
                Ok(Outcome::Done(thread.catch(throw).get(thread).address().0 as u64))
            }
            (Err(throw), Some(Role::None), FrameKind::Compiled(compiled, _))
                if matches!(activation.instruction().op, Op::Binary(..)) =>
            {
                tiering::note_unexpected_exception(compiled, activation, Reason::Throws);
                Err(throw)
            }
            (outcome, ..) => outcome,
        }
    });
    match (outcome, frame.kind) {
        (Err(throw), _) => unwind::unwind(&mut thread, registers, throw),
        (Ok(Outcome::Done(bits)), FrameKind::Compiled(compiled, site)) => {
            reload(registers, &frame, compiled, site.residents);
            registers[site.result] = bits;
        }
        (Ok(Outcome::Call(method)), FrameKind::Compiled(compiled, site)) => {
            reload(registers, &frame, compiled, site.residents);
            registers[METHOD] = short_address(method).into();
        }
        (Ok(Outcome::Done(bits)), _) => {
            if let Some((_, slot)) = activation.instruction().defined() {
                frame.set_bits(slot, bits);
            }
            interpreter::resume(registers, |slot| frame.bits(slot), code, index + 1);
        }
        (Ok(Outcome::Call(method)), _) => interpreter::resume_call(registers, code, index, short_address(method)),
    }
}

/// Below level 2, the frame is at a loop header, and goes on in the method's best code.
extern "C" fn poll_in_loop(mut thread: Thread, registers: &mut Registers) {
    let (frame, Activation { code, index, .. }) = stop(&thread, registers);
    thread.poll();
    let current = match frame.kind {
        FrameKind::Compiled(compiled, _) if compiled.level == 2 => return,
        FrameKind::Compiled(compiled, site) => Some((compiled, site)),
        _ => None,
    };
    let better = tiering::code_for_loop(&mut thread, code, index, current.map(|(compiled, _)| compiled.id));
    match (better.and_then(|compiled| Some((compiled, compiled.entrance_at(index)?))), current) {
        (Some((compiled, entrance)), _) => resume_compiled(registers, &frame, compiled, entrance),
        (None, Some((compiled, site))) => reload(registers, &frame, compiled, site.residents),
        (None, None) => interpreter::resume(registers, |slot| frame.bits(slot), code, index),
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
