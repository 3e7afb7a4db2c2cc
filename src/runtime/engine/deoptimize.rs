//! Deoptimisation: replacing a level 2 frame by an interpreter frame for each of its activations.
//!
//! The new frames are larger, and would overwrite the trap that is making them. So they are built in a buffer, which a stub
//! copies to the stack once the trap has ended.
//!
//! If there is no room for the objects that the code did without, the instruction throws `OutOfMemoryError` instead. Level 2
//! has allocated whatever its handler needs, except for the handlers of `synchronized`, whose work is done here.

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{RBP, RSP};
use smallvec::SmallVec;

use super::report;
use crate::bytecode::{Slot, live_slots};
use crate::classfile::Kind;
use crate::heap::Handle;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::interpreter;
use crate::memory::Address;
use crate::method_area::{Class, Location, Making, Part, Reason, Snapshot, UnallocatedObject, short_address};
use crate::runtime::call::Value;
use crate::runtime::{loading, objects};
use crate::templates::stubs::{self, Registers};
use crate::thread::frame::{self, Activation, Frame, SLOT_SIZE};
use crate::thread::{Result, Thread, Throw, monitor};

/// A value of a frame that is stopped at a snapshot.
pub(super) fn read(thread: &Thread, frame: &Frame, registers: &Registers, location: Location, kind: Kind) -> Value {
    let bits = match location {
        Location::Register(reg) => registers[reg],
        _ => frame.bits_at(location),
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

/// The box that `valueOf` shares for a number, if there is one.
fn shared_box(thread: &Thread, class: &Class, number: Value) -> Option<Handle> {
    let simple_name = class.name.strip_prefix(b"java/lang/")?;
    let holder = loading::find_loaded(class.loader(), &[class.name, b"$", simple_name, b"Cache"].concat())?;
    let cache = holder.mirror().get(thread).reference(holder.field_named("cache")?.offset as usize)?;
    let number = if simple_name == b"Long" { number.primitive() } else { i64::from(number.primitive::<i32>()) };
    let index = usize::try_from(number.checked_sub(i8::MIN.into())?).ok().filter(|&index| index < cache.length())?;
    cache.element(index).map(|shared| thread.handle(shared))
}

/// Makes the objects that the code did without.
fn materialize(thread: &mut Thread, frame: &Frame, registers: &Registers, snapshot: &Snapshot) -> Result<Vec<Handle>> {
    let read_parts = |object: &UnallocatedObject| -> Vec<Value> {
        let kind_of = |part: Part| part.basic_type(object.class).kind().unwrap_or(Kind::Int);
        object.parts.iter().map(|&(part, location)| read(thread, frame, registers, location, kind_of(part))).collect()
    };
    let contents: Vec<Vec<Value>> = snapshot.objects.iter().map(read_parts).collect();
    let made = snapshot.objects.iter().zip(&contents).map(|(object, values)| match object.making {
        Making::Array(length) => objects::new_array(thread, object.class, length.into()),
        Making::Box if let Some(shared) = shared_box(thread, object.class, values[0]) => Ok(shared),
        Making::Box | Making::Instance => objects::new_instance(thread, object.class),
    });
    let made: Vec<Handle> = made.collect::<Result<_>>()?;
    for ((object, values), &handle) in snapshot.objects.iter().zip(contents).zip(&made) {
        for (&(part, location), value) in object.parts.iter().zip(values) {
            let value =
                if let Location::Unallocated(other) = location { made[usize::from(other)].into() } else { value };
            let ty = part.basic_type(object.class);
            let store = |offset: usize| handle.get(thread).store_bits(offset, ty, value.bits());
            match part {
                Part::Field(field) => store(field.offset as usize),
                Part::Element(index) => store(ELEMENTS_OFFSET + usize::from(index) * ty.size()),
                Part::Locks => (0..value.primitive::<i32>()).for_each(|_| monitor::enter(thread, handle)),
            }
        }
    }
    Ok(made)
}

/// The live slots of an activation. Handles hold the references.
type Slots = Vec<(Slot, Location, Value)>;

/// Where a frame goes on: without its innermost `dropped` activations, and at the first instruction of a handler, with its
/// exception, or else with the instruction that it stopped at.
#[derive(Clone, Copy, Default)]
pub(super) struct Resumption {
    pub dropped: usize,
    pub handler: Option<(usize, Handle)>,
}

/// Makes the trap go on in interpreter frames. An error is to be thrown in the frame's caller.
pub(super) fn deoptimize(
    thread: &mut Thread,
    registers: &mut Registers,
    frame: &Frame,
    reason: Reason,
    at: Resumption,
) -> Result<()> {
    let snapshot = frame.snapshot().expect("only level 2 frames are deoptimised");
    report::deoptimized(reason);
    let activations = read_activations(thread, registers, frame, snapshot);
    let (objects, at) = match materialize(thread, frame, registers, snapshot) {
        Ok(objects) => (objects, at),
        Err(throw) => (Vec::new(), recover(thread, &activations, at.dropped, throw)?),
    };
    rebuild(thread, registers, frame, (&activations, &objects), reason, at);
    if let Some((_, exception)) = at.handler {
        thread.throw(exception.get(thread));
    }
    Ok(())
}

fn read_activations(
    thread: &Thread,
    registers: &Registers,
    frame: &Frame,
    snapshot: &Snapshot,
) -> SmallVec<[(Activation, Slots); 4]> {
    let mut locations = snapshot.values.iter().copied();
    let read_one = |(depth, activation): (usize, Activation)| {
        let Activation { code, index, .. } = activation;
        let live = live_slots(&code.view(), index, code.liveness(), depth == 0 && snapshot.has_inputs);
        let values = live.into_iter().zip(&mut locations).map(|((slot, is_reference), location)| {
            let kind = if is_reference { Kind::Reference } else { Kind::Long };
            (slot, location, read(thread, frame, registers, location, kind))
        });
        (activation, values.collect())
    };
    frame.activations().enumerate().map(read_one).collect()
}

/// Finds the handler for an `OutOfMemoryError`, and releases the locks on the way there.
fn recover(thread: &mut Thread, activations: &[(Activation, Slots)], from: usize, throw: Throw) -> Result<Resumption> {
    for (dropped, (Activation { code, index, .. }, slots)) in activations.iter().enumerate().skip(from) {
        let view = code.view();
        for handler in code.memory_handlers(*index) {
            let Some(lock) = view.lock_released_by(handler) else {
                let start = view.blocks[handler.block as usize].start as usize;
                return Ok(Resumption { dropped, handler: Some((start, thread.catch(throw))) });
            };
            // An object that was never made reads as null, and nobody waits for its lock.
            if let Some(object) = slots.iter().find(|(slot, ..)| *slot == lock).and_then(|(.., it)| it.reference()) {
                let _ = monitor::exit(thread, object.get(thread));
            }
        }
    }
    Err(throw)
}

fn rebuild(
    thread: &Thread,
    registers: &mut Registers,
    frame: &Frame,
    (activations, objects): (&[(Activation, Slots)], &[Handle]),
    reason: Reason,
    Resumption { dropped, handler }: Resumption,
) {
    let handler = handler.map(|(start, _)| start);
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
            let value = match location {
                Location::Unallocated(number) => objects.get(usize::from(number)).copied().into(),
                _ => value,
            };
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
            None if reason == Reason::Throws && handler.is_none() => {
                interpreter::resume_in_runtime(registers, code, *index)
            }
            None => interpreter::resume(registers, |slot| words[slot_position(slot)], code, handler.unwrap_or(*index)),
        }
    }
    registers[RSP] = (top - words.len() * SLOT_SIZE).0 as u64;
    stubs::resume_after_copying(registers, &words);
    thread.new_frames.set(words);
}
