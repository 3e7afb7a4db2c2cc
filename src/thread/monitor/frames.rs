//! Which frame took which lock. The lock stack does not say, so a lock is credited to each frame that still has its object
//! in a slot that some `monitorexit` of the method reads. Slots are only compared with the locked objects, never followed.

use super::{Obstacle, locked_objects, obstacle};
use crate::bytecode::{Op, Slot, live_slots};
use crate::heap::Object;
use crate::memory::Address;
use crate::method_area::Location;
use crate::thread::frame::{Activation, Frame};
use crate::thread::{JavaFrame, ThreadBlock, World};

/// A thread's frames, innermost first, each with the objects that it has locked, newest first. That includes the one that
/// the thread waits on. The outermost frame also gets the locks that no frame accounts for, such as JNI's.
pub fn frames_with_locks<'a>(world: &'a World, thread: &'a ThreadBlock) -> Vec<(JavaFrame, Vec<Object<'a>>)> {
    let mut locks = locked_objects(world, thread);
    if let Some(Obstacle::Waiting(object) | Obstacle::Reentering(object)) = obstacle(world, thread) {
        locks.push(object);
    }
    locks.reverse();
    let mut frames = Vec::new();
    for frame in thread.physical_frames() {
        for (activation, kept) in frame.activations().zip(lock_slots(frame)) {
            let held = Vec::from_iter(locks.iter().copied().filter(|lock| kept.contains(&lock.address())));
            frames.push((activation.java_frame(), held));
        }
    }
    locks.retain(|lock| !frames.iter().any(|(_, held)| held.contains(lock)));
    frames.last_mut().into_iter().for_each(|(_, held)| held.append(&mut locks));
    frames
}

fn is_unlocked_through(activation: Activation, slot: Slot) -> bool {
    let code = activation.code.view();
    code.instructions.iter().any(|it| it.op == Op::MonitorExit && code.inputs(it)[0].slot() == Some(slot))
}

/// For each activation of the frame, what its live slots hold for unlocking.
fn lock_slots(frame: Frame) -> Vec<Vec<Address>> {
    let mut locations = frame.snapshot().map(|snapshot| snapshot.values.iter());
    let has_inputs = frame.snapshot().is_some_and(|snapshot| snapshot.has_inputs);
    let of_activation = |(depth, activation): (usize, Activation)| {
        let Activation { code, index, base } = activation;
        let live = live_slots(&code.view(), index, code.liveness(), depth == 0 && has_inputs);
        let value = |(slot, is_reference)| {
            let location = locations.as_mut().map_or(Some(Location::Slot(base + slot)), |all| all.next().copied())?;
            (is_reference && is_unlocked_through(activation, slot)).then(|| Address(frame.bits_at(location) as usize))
        };
        live.into_iter().filter_map(value).collect()
    };
    frame.activations().enumerate().map(of_activation).collect()
}
