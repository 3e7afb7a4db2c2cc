//! Doing a run's work ahead of time, for an image, as far as no program could tell.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{entry, link, optimizer, tiering};
use crate::bytecode::{CallKind, Op, Source};
use crate::classfile::{Constant, DynamicRef};
use crate::interpreter;
use crate::jit::level2::{self, Lookups, Request};
use crate::method_area::{Arena, Class, ClassState, Field, Linked, Method, MethodCode, StoredCode};
use crate::thread::{Result, Thread};

/// The classes whose bootstrap methods only build method handles, from nothing but their arguments.
const PURE_LINKERS: [&[u8]; 4] = [
    b"java/lang/invoke/LambdaMetafactory",
    b"java/lang/invoke/StringConcatFactory",
    b"java/lang/runtime/ObjectMethods",
    b"java/lang/runtime/SwitchBootstraps",
];

static NEW_WORK: AtomicU32 = AtomicU32::new(0);

/// Notes that a method has been translated, or has grown warm.
pub(super) fn note_work(method: &Method) {
    if method.class().arena.is_permanent() && !method.class().is_hidden() {
        NEW_WORK.fetch_add(1, Relaxed);
    }
}

/// How often this run has done for a method what an image might have done.
pub fn new_work() -> u32 {
    NEW_WORK.load(Relaxed)
}

/// Translates a method of a class that is linked, or that needs no verifying.
pub fn prepare(method: &'static Method) -> &'static MethodCode {
    method.code().unwrap_or_else(|| entry::translate(method))
}

/// Links an instruction, unless that would run any of the program. If it initialises a class, the link is left pending.
pub fn prelink(thread: &mut Thread, code: &'static MethodCode, index: usize) -> Result<()> {
    if code.linked(index).is_some() && code.awaited(index).is_none() || !resolves_silently(code, index) {
        return Ok(());
    }
    let (linked, needed) = link::resolve(thread, code, index)?;
    let is_pending = needed.is_some_and(|class| link::must_await(code, class));
    code.link(index, linked, is_pending);
    interpreter::relink(code, index);
    Ok(())
}

fn resolves_silently(code: &MethodCode, index: usize) -> bool {
    let (instruction, class) = (&code.view().instructions[index], code.method.class());
    let (pool, entry) = (class.pool(), instruction.detail as u16);
    // Its bootstrap method may be any code.
    let is_dynamic = |entry: u16| matches!(pool.get(entry), Some(Constant::Dynamic(_)));
    let is_pure = |site: DynamicRef| {
        let mut specifier = class.attributes().bootstrap_methods().nth(site.bootstrap.into())?;
        let Constant::MethodHandle(_, member) = pool.get(specifier.method)? else { return None };
        Some(PURE_LINKERS.contains(&pool.member(member)?.class) && !specifier.arguments.any(is_dynamic))
    };
    match instruction.op {
        Op::Constant(Source::Pool) => !is_dynamic(entry),
        Op::Constant(Source::DynamicSite) => pool.dynamic(entry).and_then(is_pure) == Some(true),
        Op::Call(CallKind::Adapter, _) => code.linked(index - 1).is_some(),
        _ => true,
    }
}

/// Makes the next use of a static field of `class` initialise it again. Its fields are all that is ever used of it, and no
/// method has been compiled.
pub fn forget_initialization(class: &Class) {
    class.set_state(ClassState::Linked);
    let methods = Arena::all().flat_map(Arena::classes).flat_map(|class| class.methods.get());
    for code in methods.filter_map(Method::code) {
        for index in 0..code.view().instructions.len() {
            if let Some(linked @ Linked::Field(field)) = code.resolved(index)
                && field.class() == class
            {
                code.link(index, linked, true);
                interpreter::relink(code, index);
            }
        }
    }
}

/// Optimises a method for later runs, which install the code at its first call. `is_of_one_run` picks the final fields that
/// each of them sets anew.
pub fn precompile(thread: &mut Thread, code: &'static MethodCode, is_of_one_run: fn(&Field) -> bool) {
    if !tiering::may_optimize(code.method) {
        return;
    }
    let lookups = Lookups { is_of_one_run: Some(is_of_one_run), ..optimizer::LOOKUPS };
    let compiled = thread.scope(|thread| level2::compile(thread, Request { code, loop_header: None }, lookups));
    if let Ok(output) = compiled {
        code.method.execution.stored.set(Some(StoredCode::new(output.asm, output.method, output.provisional_calls)));
        code.method.execution.countdown.store(-1, Relaxed);
    }
}
