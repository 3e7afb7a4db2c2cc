//! Freeing compiled code: when the code cache is full, and when classes are unloaded.

use std::sync::atomic::Ordering::{Relaxed, Release};

use bromo_arch::RelocationKind;
use rustc_hash::FxHashSet;

use super::tiering;
use crate::interpreter;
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
                unlink_calls(compiled, is_doomed);
            } else if !compiled.is_obsolete.load(Relaxed) {
                tiering::restart_count(compiled.method());
                compiled.method().entry.store(interpreter::entry(compiled.scopes[0].code), Release);
            }
        }
        // SAFETY: the world is stopped, they are on no stack, and no entry or call leads to them now.
        unsafe { code_cache::remove(is_doomed) };
    });
}

fn unlink_calls(caller: &CompiledMethod, is_doomed: impl Fn(&CompiledMethod) -> bool) {
    for call in caller.relocations.iter().filter(|relocation| relocation.kind == RelocationKind::PatchableCall) {
        let return_address = caller.code.start + call.offset + size_of::<u32>() as u32;
        if code_cache::find(Address(code_cache::call_target(return_address) as usize)).is_some_and(&is_doomed) {
            code_cache::patch_call(return_address, stubs::get().unlinked_call);
        }
    }
}

/// Frees the code of classes that are about to be unloaded, and takes those classes out of the profiles.
pub(super) fn forget_dead_arenas(_: &World, is_dead: &dyn Fn(&Arena) -> bool) {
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
