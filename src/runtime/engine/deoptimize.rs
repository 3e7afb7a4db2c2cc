//! Deoptimisation: replacing a level 2 frame by an interpreter frame for each of its activations.
//!
//! The new frames are larger, and would overwrite the trap that is making them. So they are built in a buffer, which a stub
//! copies to the stack once the trap has ended.

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{RBP, RSP};
use smallvec::SmallVec;

use super::report;
use crate::bytecode::live_slots;
use crate::classfile::{BasicType, Kind};
use crate::heap::Handle;
use crate::interpreter;
use crate::memory::Address;
use crate::method_area::{Location, Reason, Snapshot, short_address};
use crate::runtime::call::Value;
use crate::runtime::objects;
use crate::templates::stubs::{self, Registers};
use crate::thread::frame::{self, Activation, Frame, FrameKind, SLOT_SIZE};
use crate::thread::{Result, Thread, monitor};

/// A value of a frame that is stopped at a snapshot.
pub(super) fn read(thread: &Thread, frame: &Frame, registers: &Registers, location: Location, kind: Kind) -> Value {
    let bits = match location {
        Location::Register(reg) => registers[reg],
        Location::Slot(slot) => frame.bits(slot),
        Location::Small(number) => number as u64,
        // SAFETY: the compiler put a literal or a root there.
        Location::Cell(address) => unsafe { Address(address as usize).read() },
        Location::Unallocated(_) => 0,
    };
    // SAFETY: the snapshot says where the reference is, and the collector has kept it current.
    unsafe {
        Value::from_bits(
            thread,
            Some(kind),
            if matches!(kind, Kind::Int | Kind::Float) { bits as u32 as u64 } else { bits },
        )
    }
}

/// Makes the objects that the code did without.
fn materialize(thread: &mut Thread, frame: &Frame, registers: &Registers, snapshot: &Snapshot) -> Result<Vec<Handle>> {
    let fields = || {
        snapshot
            .objects
            .iter()
            .enumerate()
            .flat_map(|(number, object)| object.fields.iter().map(move |field| (number, field)))
    };
    let type_of = |field: Option<&crate::method_area::Field>| field.map_or(BasicType::Int, |field| field.basic_type);
    let contents: Vec<Value> = fields()
        .map(|(_, &(field, location))| {
            read(thread, frame, registers, location, type_of(field).kind().unwrap_or(Kind::Int))
        })
        .collect();
    let made: Vec<Handle> =
        snapshot.objects.iter().map(|object| objects::new_instance(thread, object.class)).collect::<Result<_>>()?;
    for ((number, &(field, location)), value) in fields().zip(contents) {
        let value = if let Location::Unallocated(other) = location { made[usize::from(other)].into() } else { value };
        match field {
            Some(field) => made[number].get(thread).store_bits(field.offset as usize, field.basic_type, value.bits()),
            None => (0..value.primitive::<i32>()).for_each(|_| monitor::enter(thread, made[number])),
        }
    }
    Ok(made)
}

/// Makes the trap go on in interpreter frames, without the innermost `dropped` activations. The innermost one that is left
/// goes on at `handler`, or else does its instruction. It fails if there is no room for the objects that the frames need.
pub(super) fn deoptimize(
    thread: &mut Thread,
    registers: &mut Registers,
    frame: &Frame,
    reason: Reason,
    (dropped, handler): (usize, Option<usize>),
) -> Result<()> {
    let FrameKind::Compiled(compiled, site) = frame.kind else { unreachable!("only compiled frames are deoptimised") };
    let snapshot = &compiled.snapshots[site.snapshot as usize];
    report::deoptimized(reason);
    let mut locations = snapshot.values.iter().copied();
    let mut activations = SmallVec::<[_; 4]>::new();
    for (depth, activation) in frame.activations().enumerate() {
        let live = live_slots(
            &activation.code.view(),
            activation.index,
            activation.code.liveness(),
            depth == 0 && snapshot.has_inputs,
        );
        let values = live.into_iter().zip(&mut locations).map(|((slot, is_reference), location)| {
            (
                slot,
                location,
                read(thread, frame, registers, location, if is_reference { Kind::Reference } else { Kind::Long }),
            )
        });
        activations.push((activation, values.collect::<Vec<_>>()));
    }
    let objects = materialize(thread, frame, registers, snapshot)?;

    // The buffer holds the stack from just below the frame pointer downward. Slots that aren't live are zero, and so null.
    let mut words = thread.new_frames.take();
    words.clear();
    let (top, mut pointer) = (frame.pointer, frame.pointer);
    let position = |address: Address| (top - address) / SLOT_SIZE - 1;
    for (depth, (Activation { code, index, .. }, values)) in activations.iter().enumerate().skip(dropped).rev() {
        let bottom = pointer - code.method.execution.frame_size.load(Relaxed) as usize;
        words.resize(position(bottom) + 1, 0);
        words[position(pointer - SLOT_SIZE)] = frame::header(short_address(code.method), code.word_address(*index));
        let slot_position = |slot| position(pointer - frame::slot_offset(slot).unsigned_abs() as usize);
        for &(slot, location, value) in values {
            let value =
                if let Location::Unallocated(number) = location { objects[usize::from(number)].into() } else { value };
            words[slot_position(slot)] = value.bits();
        }
        if depth > dropped {
            words.extend([interpreter::return_address(code, *index).into(), pointer.0 as u64]);
            pointer = bottom - 2 * SLOT_SIZE;
            continue;
        }
        registers[RBP] = pointer.0 as u64;
        match handler.zip(code.baseline()) {
            Some((handler, baseline)) => {
                let entrance = baseline.entrance_at(handler).expect("level 1 compiles every handler");
                words.resize(words.len().max(position(pointer - baseline.frame_size as usize) + 1), 0);
                words.truncate(position(pointer - baseline.frame_size as usize) + 1);
                registers.resume_at = (baseline.code.start + entrance.offset).into();
            }
            // The interpreter would only come to the same fault.
            None if reason == Reason::Throws => interpreter::resume_in_runtime(registers, code, *index),
            None => interpreter::resume(registers, |slot| words[slot_position(slot)], code, handler.unwrap_or(*index)),
        }
    }
    registers[RSP] = (top - words.len() * SLOT_SIZE).0 as u64;
    stubs::resume_after_copying(registers, &words);
    thread.new_frames.set(words);
    Ok(())
}
