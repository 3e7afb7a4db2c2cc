//! Putting a Rust function in the place of a method, for the calls of one class.

use std::sync::atomic::AtomicU32;

use super::Entry;
use crate::classfile::{AccessFlags, Constant};
use crate::interpreter;
use crate::method_area::{Class, Link, Linked, Method, MethodFlags};
use crate::runtime::native::{self, Binding, NativeFn};
use crate::runtime::{linking, loading};
use crate::thread::{Result, Thread};

/// Makes the references of `caller`, which has not run yet, to the methods of `class` with this name resolve to hidden
/// native copies of them, bound to `function`. The methods are ones that nothing overrides.
pub fn redirect(
    thread: &mut Thread,
    caller: &'static Class,
    class: &[u8],
    name: &[u8],
    function: NativeFn,
) -> Result<()> {
    for index in 0..caller.pool().len() as u16 {
        let Some(Constant::Method(reference)) = caller.pool().get(index) else { continue };
        if (reference.class, reference.name) != (class, name) {
            continue;
        }
        let holder = loading::load(thread, caller.loader(), class)?;
        linking::link(thread, holder)?;
        let Some(method) = holder.declared_method(name, reference.descriptor) else { continue };
        let stand_in: &Method = holder.arena.store(Method {
            entry: AtomicU32::new(Method::FIRST_CALL),
            execution: Default::default(),
            class: Link::new(Some(holder)),
            native_binding: AtomicU32::new(0),
            access: method.access | AccessFlags::NATIVE | AccessFlags::FINAL,
            flags: MethodFlags::HIDDEN,
            ..*method
        });
        native::bind(stand_in, Binding { function, data: 0 });
        Entry::at(caller, index).replace(stand_in);
        // An image may have linked the calls already.
        for code in caller.methods.iter().filter_map(Method::code) {
            let is_call = |&at: &usize| matches!(code.resolved(at), Some(Linked::Method(callee)) if callee == method);
            for at in (0..code.view().instructions.len()).filter(is_call) {
                code.link(at, Linked::Nothing, false);
                interpreter::relink(code, at);
            }
        }
    }
    Ok(())
}
