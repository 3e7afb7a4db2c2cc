//! When methods are compiled. Level 1 is fast enough to run on the thread that wants the code.

use std::cell::RefCell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::Instant;

use bromo_arch::Cc;
use parking_lot::Mutex;

use super::{eviction, report};
use crate::events::{self, Event};
use crate::flags::{Mode, flags};
use crate::interpreter::ITERATION_BATCH;
use crate::jit::level1::Compiler;
use crate::method_area::{CompiledMethod, Method, MethodCode, code_cache};
use crate::thread::{Thread, with_scratch};

/// The calls before a method that did not fit the code cache is tried again.
const CALLS_BEFORE_RETRY: i32 = 100_000;
/// Compiling this many bytes of code takes about as long as the runtime takes to do one instruction.
const BYTES_PER_LATE_EXECUTION: usize = 16;

pub(super) fn restart_count(method: &Method) {
    let calls = if flags().mode == Mode::Compiled { 0 } else { flags().compile_threshold };
    method.execution.countdown.store(i32::try_from(calls).unwrap_or(i32::MAX), Relaxed);
}

/// Compiles a method that is about to be called, if it is hot.
pub(super) fn on_entry(thread: &mut Thread, code: &'static MethodCode) {
    if code.method.execution.countdown.load(Relaxed) < 0 && code.method.compiled().is_none() {
        compile(thread, code);
    }
}

/// The code in which an interpreted frame at a loop header should go on, if any.
pub(super) fn code_for_loop(
    thread: &mut Thread,
    code: &'static MethodCode,
    header: usize,
) -> Option<&'static CompiledMethod> {
    if !flags().compiles() {
        return None;
    }
    if code.method.compiled().is_none()
        && code.iterations.fetch_add(ITERATION_BATCH, Relaxed) >= flags().back_edge_threshold
    {
        code.iterations.store(0, Relaxed);
        compile(thread, code);
    }
    let compiled = code.method.compiled().filter(|_| flags().use_on_stack_replacement)?;
    report::replaced_on_stack(compiled, header);
    Some(compiled)
}

/// The runtime has done an instruction that was linked after `compiled` was made. Once those have cost as much as
/// compiling does, the method is compiled again.
pub(super) fn note_late_execution(thread: &mut Thread, compiled: &'static CompiledMethod) {
    let count = compiled.late_executions.fetch_add(1, Relaxed) as usize;
    if count == compiled.code.len() / BYTES_PER_LATE_EXECUTION && !compiled.is_obsolete.load(Relaxed) {
        compile(thread, compiled.scopes[0].code);
    }
}

/// It may reach a safepoint, to make room in the code cache.
fn compile(thread: &mut Thread, code: &'static MethodCode) {
    if !try_compile(code) {
        eviction::evict(thread);
        if !try_compile(code) {
            code.method.execution.countdown.store(CALLS_BEFORE_RETRY, Relaxed);
        }
    }
}

/// Returns whether the code cache had room.
fn try_compile(code: &'static MethodCode) -> bool {
    thread_local! {
        static COMPILER: RefCell<Compiler> = RefCell::default();
    }
    static LAST_ID: AtomicU32 = AtomicU32::new(0);
    with_scratch(&COMPILER, |compiler| {
        let start = Instant::now();
        compiler.notes = flags().print_assembly.then(Vec::new);
        compiler.compile(code);
        let Some(compiled) = compiler.install(LAST_ID.fetch_add(1, Relaxed) + 1) else { return false };
        let time = start.elapsed();
        events::publish(Event::Compiled(time));
        report::compiled(compiled, compiler.bytecode_length, time, compiler.notes.as_deref());
        publish(compiled);
        true
    })
}

/// Makes calls go to `compiled`. The code that they went to fails its polls from now on, which sends its direct callers and
/// its running loops to the new code.
fn publish(compiled: &CompiledMethod) {
    static PUBLISHING: Mutex<()> = Mutex::new(());
    let _publishing = PUBLISHING.lock();
    let replaced = compiled.method().compiled();
    compiled.method().entry.store(compiled.code.start, Release);
    if let Some(old) = replaced {
        old.is_obsolete.store(true, Release);
        for (number, &end) in old.polls.iter().enumerate() {
            // The prologue jumps to its trap and a loop jumps past it. The stack pointer hardly ever equals the limit.
            let condition = if number == 0 { Cc::NotEqual } else { Cc::Equal };
            code_cache::patch_byte(old.code.start + end - 5, condition.long_jump_opcode());
        }
    }
}
