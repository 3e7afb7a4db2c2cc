//! Putting compiled code to use, and taking it out of use.
//!
//! Code is turned away from by flipping the condition of a poll, a one-byte change that is safe while it runs. Its entry
//! then traps, and the runtime sends the caller to the method's current code; a loop traps, and goes on there too.

use std::cell::RefCell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::Instant;

use bromo_arch::{Assembler, Cc};
use parking_lot::Mutex;

use super::{eviction, report, tiering};
use crate::interpreter;
use crate::jit::level1::Compiler;
use crate::jit::level2::Output;
use crate::method_area::{CompiledMethod, Method, MethodCode, Poll, Reason, StoredCode, code_cache};
use crate::thread::{Thread, with_scratch};

/// Held while a method's code changes hands, and never across a safepoint.
static PUBLISHING: Mutex<()> = Mutex::new(());

/// It may reach a safepoint, to make room. `None` if the code cache is too full even then.
fn install(thread: &mut Thread, asm: &mut Assembler, method: CompiledMethod) -> Option<&'static CompiledMethod> {
    static LAST_ID: AtomicU32 = AtomicU32::new(0);
    let method = CompiledMethod { id: LAST_ID.fetch_add(1, Relaxed) + 1, ..method };
    let installed = code_cache::install(asm, method).or_else(|method| {
        eviction::evict(thread);
        // The calls that it makes directly may lead to code that has just gone.
        code_cache::install(asm, *method).inspect(|compiled| eviction::unlink_calls(compiled, |_| true))
    });
    installed.map_err(|method| tiering::retry_much_later(method.method())).ok()
}

/// Compiles a method at level 1, with or without the counters that lead to level 2.
pub(super) fn compile_baseline(thread: &mut Thread, code: &'static MethodCode, profiles: bool) {
    thread_local! {
        static COMPILER: RefCell<Compiler> = RefCell::default();
    }
    with_scratch(&COMPILER, |compiler| {
        let start = Instant::now();
        compiler.notes = report::wants_notes(code).then(Vec::new);
        let method = compiler.compile(code, profiles);
        let Some(compiled) = install(thread, &mut compiler.asm, method) else { return };
        report::compiled(compiled, start.elapsed(), compiler.notes.as_deref().unwrap_or_default(), "");
        let _publishing = PUBLISHING.lock();
        if let Some(old) = code.baseline() {
            old.is_obsolete.store(true, Release);
            turn_away(old, |_| true);
        }
        code.baseline.store(compiled.code.start, Release);
        if code.method.compiled().is_some_and(|current| current.level == 2) {
            turn_away(compiled, |poll| poll.loop_header.is_none());
        } else {
            tiering::count_toward_level_2(code.method, profiles);
            code.method.entry.store(compiled.code.start, Release);
        }
    });
}

pub(super) fn install_optimized(thread: &mut Thread, mut output: Output, start: Instant) {
    let Some(compiled) = install(thread, &mut output.asm, output.method) else { return };
    report::compiled(compiled, start.elapsed(), &output.notes, &output.inlining_log);
    let code = compiled.scopes[0].code;
    code.optimizations.fetch_add(1, Relaxed);
    publish_optimized(compiled);
    code.is_queued.store(false, Relaxed);
}

pub(super) fn install_stored(thread: &mut Thread, stored: &StoredCode) {
    let (mut asm, method) = stored.copy();
    let Some(compiled) = install(thread, &mut asm, method) else { return };
    report::restored(compiled);
    if publish_optimized(compiled) {
        tiering::count_down_from(compiled.method(), stored.calls);
    } else {
        tiering::restart_count(compiled.method());
    }
}

/// Returns false if the code is out of date already.
fn publish_optimized(compiled: &'static CompiledMethod) -> bool {
    let (code, _publishing) = (compiled.scopes[0].code, PUBLISHING.lock());
    if compiled.is_obsolete.load(Relaxed) || !compiled.assumed_final.iter().all(|method| method.assume_final()) {
        tiering::count_toward_level_2(code.method, true);
        compiled.is_obsolete.store(true, Release);
        return false;
    }
    if compiled.loop_header.is_some() {
        code_cache::LOOP_CODE.lock().insert((code.word_address(0), compiled.loop_header), compiled);
    } else {
        code.method.compiled().filter(|old| old.level == 2).into_iter().for_each(retire);
        code.method.entry.store(compiled.code.start, Release);
    }
    code.baseline()
        .into_iter()
        .for_each(|baseline| turn_away(baseline, |poll| poll.loop_header == compiled.loop_header));
    true
}

/// Takes the code that calls a method without a check out of use, now that it has an override. Only receivers that were
/// there when a frame began go unchecked, and none of those is of the new class, so running frames may go on.
pub(super) fn invalidate_callers_of(overridden: &'static Method) {
    let callers = code_cache::methods().into_iter().filter(|compiled| compiled.assumed_final.contains(&overridden));
    callers.for_each(|compiled| invalidate(compiled, Reason::Overridden));
}

/// Takes level 2 code that has guessed wrong out of use. The frames that run it go on, as its guards still protect them.
pub(super) fn invalidate(compiled: &'static CompiledMethod, reason: Reason) {
    let _publishing = PUBLISHING.lock();
    if !compiled.is_obsolete.load(Relaxed) {
        report::invalidated(compiled, reason);
        retire(compiled);
    }
}

/// The caller holds [`PUBLISHING`], or has stopped the world.
pub(super) fn retire(compiled: &'static CompiledMethod) {
    let (code, method) = (compiled.scopes[0].code, compiled.method());
    compiled.is_obsolete.store(true, Release);
    turn_away(compiled, |_| true);
    if compiled.level == 1 {
        code.baseline.store(0, Release);
    }
    if compiled.loop_header.is_some() {
        code_cache::LOOP_CODE.lock().remove(&(code.word_address(0), compiled.loop_header));
    }
    code.iterations.store(0, Relaxed);
    code.baseline()
        .into_iter()
        .for_each(|baseline| set_polls(baseline, |poll| poll.loop_header == compiled.loop_header, false));
    if method.entry.load(Relaxed) == compiled.code.start {
        match code.baseline() {
            Some(baseline) => tiering::count_toward_level_2(method, baseline.profiles),
            None => tiering::restart_count(method),
        }
        method
            .entry
            .store(code.baseline().map_or_else(|| interpreter::entry(code), |baseline| baseline.code.start), Release);
    }
}

fn turn_away(compiled: &CompiledMethod, is_chosen: impl Fn(&Poll) -> bool) {
    set_polls(compiled, is_chosen, true);
}

/// A prologue jumps to its trap, and a loop jumps past it. The stack pointer hardly ever equals the limit.
fn set_polls(compiled: &CompiledMethod, is_chosen: impl Fn(&Poll) -> bool, always_traps: bool) {
    let at_entry = if always_traps { Cc::NotEqual } else { Cc::Below };
    for poll in compiled.polls.iter().filter(|poll| is_chosen(poll)) {
        let condition = if poll.loop_header.is_none() { at_entry } else { at_entry.negated() };
        code_cache::patch_byte(compiled.code.start + poll.end - 5, condition.long_jump_opcode());
    }
}
