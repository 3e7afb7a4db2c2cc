//! The trap at a method's entry. It comes at the first call, when the method has grown hot, when the stack is full, when a
//! safepoint is wanted, and when a direct call leads to the wrong code. The callee has no frame yet, so whatever is thrown
//! is thrown in the caller.

use std::cell::RefCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bromo_arch::RSP;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{ahead, tiering, traps, unwind};
use crate::bytecode::{MethodSource, Op, Translator};
use crate::classfile::{AccessFlags, Kind};
use crate::interpreter;
use crate::jit::commands;
use crate::memory::Address;
use crate::method_area::{ClassFlags, Method, MethodCode, SiteKind, code_cache};
use crate::runtime::call::Value;
use crate::runtime::{exceptions, resolve};
use crate::templates;
use crate::templates::registers::{ARGUMENTS, METHOD};
use crate::templates::stubs::{self, Registers};
use crate::thread::frame::{self, FrameKind, SLOT_SIZE};
use crate::thread::{Thread, with_scratch};

pub(super) extern "C" fn enter_method(mut thread: Thread, registers: &mut Registers) {
    let caller = traps::anchor(&thread, registers);
    // SAFETY: every call passes its method.
    let method: &'static Method = unsafe { Address(registers[METHOD] as usize).as_ref() };
    let code = method.code().unwrap_or_else(|| translate(method));
    let frame_size =
        method.execution.frame_size.load(Relaxed).max(method.compiled().map_or(0, |compiled| compiled.frame_size));
    if (registers[RSP] - u64::from(frame_size)) < thread.overflow_limit as u64 {
        let throw = thread.scope(exceptions::throw_stack_overflow);
        return unwind::unwind(&mut thread, registers, throw);
    }
    with_arguments_held(&mut thread, registers, code, |thread| {
        thread.poll();
        tiering::on_entry(thread, code);
    });
    let entry = method.entry.load(Acquire);
    if matches!(caller.kind, FrameKind::Compiled(_, site) if site.kind == SiteKind::DirectCall) {
        let target = if method.compiled().is_some() { entry } else { stubs::get().unlinked_call };
        let return_address = caller.return_address.0 as u32;
        if code_cache::call_target(return_address) != target {
            code_cache::patch_call(return_address, target);
        }
    }
    registers.resume_at = entry.into();
}

/// Runs something that may reach a safepoint while the arguments are in no frame.
fn with_arguments_held(
    thread: &mut Thread,
    registers: &mut Registers,
    code: &MethodCode,
    body: impl FnOnce(&mut Thread),
) {
    fn argument(registers: &mut Registers, index: usize) -> &mut u64 {
        match ARGUMENTS.get(index) {
            Some(&reg) => &mut registers[reg],
            // SAFETY: the rest lie above the return address, and belong to this call.
            None => unsafe {
                &mut *(Address(registers[RSP] as usize) + (1 + index - ARGUMENTS.len()) * SLOT_SIZE).pointer()
            },
        }
    }
    thread.scope(|thread| {
        let references = code.view().parameters.iter().enumerate().filter(|&(_, &kind)| kind == Kind::Reference);
        // SAFETY: these arguments are references, and no safepoint has passed since the call.
        let hold = |(index, _)| {
            (index, unsafe { Value::from_bits(thread, Some(Kind::Reference), *argument(registers, index)) })
        };
        let held: SmallVec<[(usize, Value); 8]> = references.map(hold).collect();
        code.method.class().mirror.get(thread).map(|mirror| thread.handle(mirror));
        body(thread);
        held.into_iter().for_each(|(index, value)| *argument(registers, index) = value.bits());
    });
}

/// Gives the method its register code and its interpreted entry. It runs no Java code, and reaches no safepoint.
pub(super) fn translate(method: &'static Method) -> &'static MethodCode {
    thread_local! {
        static BUFFERS: RefCell<(Translator, Vec<u32>)> = RefCell::default();
    }
    static PUBLISHING: Mutex<()> = Mutex::new(());
    let class = method.class();
    let trusted = class.flags.contains(ClassFlags::BOOT);
    let source = MethodSource {
        class_name: class.name,
        name: method.name(),
        descriptor: method.descriptor(),
        access: method.access,
        pool: class.pool(),
        code: method.attributes().code().filter(|_| !method.access.contains(AccessFlags::NATIVE)),
        interface: (class.is_interface() && !trusted).then(|| resolve::own_index(class)).flatten(),
        trusted,
        is_traced: commands::is_traced(method),
        supports: templates::is_supported,
    };
    let code = with_scratch(&BUFFERS, |(translator, word_starts)| {
        let translated = translator.translate(&source);
        interpreter::word_starts(&translated, word_starts);
        MethodCode::new(method, &translated, source.code.map_or(0, |code| code.bytecode.len()), word_starts)
    });
    interpreter::encode(code);
    let view = code.view();
    let calls = view.instructions.iter().filter(|instruction| matches!(instruction.op, Op::Call(..)));
    let frame_size = frame::frame_size(view.slot_count, calls.map(|call| view.inputs(call).len()).max().unwrap_or(0));
    let entry = interpreter::entry(code);

    let _publishing = PUBLISHING.lock();
    method.code().unwrap_or_else(|| {
        method.execution.frame_size.store(frame_size, Relaxed);
        method.execution.first_word.store(code.word_address(0), Relaxed);
        ahead::note_work(method);
        tiering::restart_count(method);
        method.execution.code.set(Some(code));
        method.entry.store(entry, Release);
        code
    })
}
