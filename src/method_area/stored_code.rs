//! Compiled code that an image holds. It is copied to the code cache at its method's first call, and its tables stay here.

use std::mem::ManuallyDrop;

use bromo_arch::Assembler;

use super::{CompiledMethod, List, Snapshot, Usage};

pub struct StoredCode {
    method: ManuallyDrop<CompiledMethod>,
    /// Linked for the address zero.
    bytes: List<u8>,
    /// For code that [counts](CompiledMethod::profiles), the calls after which it is worth compiling again.
    pub calls: u32,
}

impl StoredCode {
    pub fn new(mut asm: Assembler, mut method: CompiledMethod, calls: u32) -> &'static StoredCode {
        let arena = method.method().class().arena;
        let (near, rare) = (arena.for_usage(Usage::Code), arena.for_usage(Usage::Rare));
        method.relocations = asm.relocations().into();
        method.index_sites(asm.position());
        // No `..`, so that a new table cannot be forgotten.
        let CompiledMethod {
            assumed_final,
            snapshots,
            scopes,
            sites,
            site_index,
            residents,
            entrances,
            polls,
            relocations,
            id: _,
            level: _,
            profiles: _,
            loop_header: _,
            code: _,
            body_size: _,
            frame_size: _,
            is_obsolete: _,
            was_entered_in_loop: _,
            late_executions: _,
        } = &mut method;
        for snapshot in snapshots.iter_mut() {
            let Snapshot {
                reference_slots,
                inputs,
                values,
                objects,
                reference_registers: _,
                allocates: _,
                role: _,
                has_inputs: _,
            } = snapshot;
            objects.iter_mut().for_each(|object| object.parts.move_to(rare));
            objects.move_to(rare);
            reference_slots.move_to(rare);
            inputs.move_to(rare);
            values.move_to(rare);
        }
        snapshots.move_to(rare);
        assumed_final.move_to(near);
        scopes.move_to(near);
        sites.move_to(near);
        site_index.move_to(near);
        residents.move_to(near);
        entrances.move_to(near);
        polls.move_to(near);
        relocations.move_to(near);
        let bytes = List::new(near.store_bytes(asm.link(0)));
        near.store(StoredCode { method: ManuallyDrop::new(method), bytes, calls })
    }

    /// The code, ready to be installed.
    pub fn copy(&self) -> (Assembler, CompiledMethod) {
        // SAFETY: all its tables are in arenas, so the copy owns nothing.
        let method = unsafe { std::ptr::read(&*self.method) };
        (Assembler::holding(&self.bytes, &method.relocations), method)
    }

    pub fn body_size(&self) -> u32 {
        self.method.body_size
    }
}
