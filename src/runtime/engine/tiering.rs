//! When methods are compiled. Level 1 is fast enough to run on the thread that wants the code; its code goes on counting and
//! profiling, and asks for level 2 once it is hot.

use std::sync::atomic::Ordering::Relaxed;

use super::installation::{compile_baseline, install_stored, invalidate};
use super::{ahead, optimizer, report};
use crate::classfile::AccessFlags;
use crate::flags::{Mode, flags};
use crate::jit::commands;
use crate::jit::level2::Request;
use crate::method_area::{CompiledMethod, Method, MethodCode, Reason, code_cache};
use crate::templates::ITERATION_BATCH;
use crate::thread::Thread;
use crate::thread::frame::Activation;

/// The calls before a method is looked at again, when it is waiting for level 2 or did not fit the code cache.
const CALLS_BEFORE_RETRY: u32 = 100_000;
/// Compiling this many bytes of code takes about as long as the runtime takes to do one instruction.
const BYTES_PER_LATE_EXECUTION: usize = 16;
/// Level 2 code is compiled again, to expect its exceptions, once it has been surprised by this many.
const MOST_UNEXPECTED_EXCEPTIONS: u32 = 24;
const MOST_INITIALIZATIONS: u32 = 200;

pub(super) fn count_down_from(method: &Method, calls: u32) {
    method.execution.countdown.store(i32::try_from(calls).unwrap_or(i32::MAX), Relaxed);
}

pub(super) fn restart_count(method: &Method) {
    count_down_from(method, if flags().mode == Mode::Compiled { 0 } else { flags().compile_threshold });
}

pub(super) fn count_toward_level_2(method: &Method, profiles: bool) {
    count_down_from(method, if profiles { flags().tier4_invocation_threshold } else { u32::MAX });
}

pub(super) fn retry_much_later(method: &Method) {
    count_down_from(method, CALLS_BEFORE_RETRY);
    method.code().into_iter().for_each(|code| code.is_queued.store(false, Relaxed));
}

fn compile(thread: &mut Thread, code: &'static MethodCode) {
    if !commands::may_compile(code.method) {
        return count_down_from(code.method, u32::MAX);
    }
    if !code.is_warm.swap(true, Relaxed) {
        ahead::note_work(code.method);
    }
    compile_baseline(thread, code, may_optimize(code.method));
}

/// A native method needs a frame of the interpreter's form for its call.
pub(super) fn may_optimize(method: &Method) -> bool {
    flags().tiered_stop_at_level == 4 && !method.access.contains(AccessFlags::NATIVE)
}

fn optimize(thread: &mut Thread, code: &'static MethodCode, loop_header: Option<u32>) {
    if !code.is_queued.swap(true, Relaxed) {
        code.iterations.store(0, Relaxed);
        optimizer::request(thread, Request { code, loop_header });
    }
}

/// Compiles a method that is about to be called, if it is hot.
pub(super) fn on_entry(thread: &mut Thread, code: &'static MethodCode) {
    if code.method.execution.countdown.load(Relaxed) >= 0 {
        return;
    }
    match code.method.compiled() {
        None => match code.method.execution.stored.swap(None) {
            Some(stored) => install_stored(thread, stored),
            None => compile(thread, code),
        },
        Some(compiled) => {
            count_down_from(code.method, CALLS_BEFORE_RETRY);
            if compiled.profiles {
                optimize(thread, code, None);
            }
        }
    }
}

/// The code in which a frame at a loop header should go on, if it is not the one numbered `current`.
pub(super) fn code_for_loop(
    thread: &mut Thread,
    code: &'static MethodCode,
    header: usize,
    current: Option<u32>,
) -> Option<&'static CompiledMethod> {
    let flags = flags();
    let optimized = || code_cache::LOOP_CODE.lock().get(&(code.word_address(0), Some(header as u32))).copied();
    let iterations = code.iterations.fetch_add(ITERATION_BATCH, Relaxed);
    match code.baseline() {
        None if flags.compiles() && iterations >= flags.back_edge_threshold => {
            code.iterations.store(0, Relaxed);
            compile(thread, code);
        }
        Some(baseline)
            if baseline.profiles && (iterations >= flags.tier4_back_edge_threshold || optimized().is_some()) =>
        {
            // A method that is called again and again gains more from code of its own than this one frame does.
            let calls =
                i64::from(flags.tier4_invocation_threshold) - i64::from(code.method.execution.countdown.load(Relaxed));
            if calls >= 2 && code.method.compiled().is_some_and(|compiled| compiled.level == 1) {
                optimize(thread, code, None);
            } else if flags.use_on_stack_replacement && optimized().is_none() {
                optimize(thread, code, Some(header as u32));
            }
        }
        _ => {}
    }
    let best = optimized()
        .or_else(|| code.baseline())
        .filter(|best| flags.use_on_stack_replacement && Some(best.id) != current)?;
    Some(best).inspect(|compiled| report::replaced_on_stack(compiled, header))
}

/// The runtime has done an instruction that was linked after `compiled` was made. Once those have cost as much as
/// compiling does, the method is compiled again.
pub(super) fn note_late_execution(thread: &mut Thread, compiled: &'static CompiledMethod) {
    let count = compiled.late_executions.fetch_add(1, Relaxed) as usize;
    if count == compiled.code.len() / BYTES_PER_LATE_EXECUTION && !compiled.is_obsolete.load(Relaxed) {
        compile_baseline(thread, compiled.scopes[0].code, compiled.profiles);
    }
}

/// An instruction has thrown, or let an exception through to its handler, where level 2 code took that not to happen.
pub(super) fn note_unexpected_exception(compiled: &'static CompiledMethod, at: Activation, reason: Reason) {
    at.code.note_failure(at.index, reason);
    if compiled.late_executions.fetch_add(1, Relaxed) >= MOST_UNEXPECTED_EXCEPTIONS {
        invalidate(compiled, reason);
    }
}

/// Stored code has left a class to the interpreter to initialise. That can go on for ever if the check was moved out of a loop
/// and this run never uses the class.
pub(super) fn note_uninitialized_class(compiled: &'static CompiledMethod) {
    if compiled.late_executions.fetch_add(1, Relaxed) >= MOST_INITIALIZATIONS {
        invalidate(compiled, Reason::Uninitialized);
    }
}
