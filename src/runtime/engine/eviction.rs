//! Freeing compiled code: when the code cache is full, and when classes are unloaded.

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::RelocationKind;
use rustc_hash::FxHashSet;

use super::{installation, optimizer};
use crate::memory::Address;
use crate::method_area::{Arena, CompiledMethod, code_cache};
use crate::templates::stubs;
use crate::thread::frame::FrameKind;
use crate::thread::{Thread, World};

/// Frees obsolete code and the older half of the rest, but for what is running. Methods that are still hot come back.
pub(super) fn evict(thread: &mut Thread) {
    thread.stop_the_world(|world| {
        let frames = world.threads().iter().flat_map(|thread| thread.physical_frames());
        let running: FxHashSet<u32> = frames
            .filter_map(
                |frame| if let FrameKind::Compiled(compiled, _) = frame.kind { Some(compiled.id) } else { None },
            )
            .collect();
        let methods = code_cache::methods();
        let median_id = methods.get(methods.len() / 2).map_or(0, |compiled| compiled.id);
        let is_doomed = |compiled: &CompiledMethod| {
            !running.contains(&compiled.id) && (compiled.id <= median_id || compiled.is_obsolete.load(Relaxed))
        };
        for compiled in methods {
            if !is_doomed(compiled) {
                unlink_calls(compiled, |target| code_cache::find(Address(target as usize)).is_some_and(is_doomed));
            } else if !compiled.is_obsolete.load(Relaxed) {
                installation::retire(compiled);
            }
        }
        // SAFETY: the world is stopped, they are on no stack, and no entry or call leads to them now.
        unsafe { code_cache::remove(is_doomed) };
    });
}

/// Sends the direct calls whose targets are picked back to the stub that finds the current code.
pub(super) fn unlink_calls(caller: &CompiledMethod, is_picked: impl Fn(u32) -> bool) {
    for call in caller.relocations.iter().filter(|relocation| relocation.kind == RelocationKind::PatchableCall) {
        let return_address = caller.code.start + call.offset + size_of::<u32>() as u32;
        if is_picked(code_cache::call_target(return_address)) {
            code_cache::patch_call(return_address, stubs::get().unlinked_call);
        }
    }
}

/// Frees the code of classes that are about to be unloaded, and takes those classes out of the profiles.
pub(super) fn forget_dead_arenas(_: &World, is_dead: &dyn Fn(&Arena) -> bool) {
    optimizer::forget_dead_arenas(is_dead);
    // SAFETY: the world is stopped, and a frame, link or call of a method would have kept its arena alive.
    unsafe { code_cache::remove(|compiled| is_dead(compiled.method().class().arena)) };
    let classes = Arena::all().filter(|arena| !is_dead(arena)).flat_map(Arena::classes);
    for code in classes.flat_map(|class| class.methods.get()).filter_map(|method| method.code()) {
        for profile in (0..code.view().instructions.len()).filter_map(|index| code.receiver_profile(index)) {
            for class in [&profile.first, &profile.second] {
                class.set(class.get().filter(|class| !is_dead(class.arena)));
            }
        }
    }
}
