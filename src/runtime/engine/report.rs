//! What the compilers have done: `-XX:+PrintCompilation`, `-XX:+PrintInlining`, `-XX:+PrintAssembly` and `-XX:+CITime`.

use std::io::Write;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use crate::classfile::AccessFlags;
use crate::events::{self, Event};
use crate::flags::{CompileAction, flags};
use crate::jit::commands;
use crate::jit::level2::Refusal;
use crate::jit::listing::listing;
use crate::method_area::{CompiledMethod, MethodCode, Note, Reason};

#[derive(Clone, Copy)]
struct Totals {
    methods: u64,
    bytecode: u64,
    machine_code: u64,
    time: Duration,
}

/// By level.
static TOTALS: Mutex<[Totals; 2]> =
    Mutex::new([Totals { methods: 0, bytecode: 0, machine_code: 0, time: Duration::ZERO }; 2]);
static RESTORED: AtomicU64 = AtomicU64::new(0);
static DEOPTIMIZATIONS: [AtomicU64; Reason::ALL.len()] = [const { AtomicU64::new(0) }; Reason::ALL.len()];

/// A closed standard output is the program's concern, not the log's.
fn print(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

/// A line in HotSpot's format: milliseconds, number, attributes, level, method.
fn line(code: &MethodCode, id: u32, level: u8, loop_header: Option<u32>, remark: &str) -> String {
    let method = code.method;
    let is_native = method.access.contains(AccessFlags::NATIVE);
    let attributes = [
        (loop_header.is_some(), '%'),
        (method.access.contains(AccessFlags::SYNCHRONIZED), 's'),
        (code.view().handlers.iter().any(|handler| handler.catch_type != 0), '!'),
        (false, ' '),
        (is_native, 'n'),
    ];
    let attributes: String = attributes.into_iter().map(|(holds, mark)| if holds { mark } else { ' ' }).collect();
    let place =
        loop_header.map_or(String::new(), |header| format!(" @ {}", code.view().instructions[header as usize].bci));
    let size = if is_native { "native".to_owned() } else { format!("{} bytes", code.bytecode_length) };
    let milliseconds = events::uptime().as_millis();
    format!("{milliseconds:7} {id:4} {attributes} {level}       {}{place} ({size}){remark}\n", method.short_name())
}

fn print_line(compiled: &CompiledMethod, loop_header: Option<u32>, remark: &str) {
    print(&line(compiled.scopes[0].code, compiled.id, compiled.level, loop_header, remark));
}

pub(super) fn wants_notes(code: &MethodCode) -> bool {
    flags().report_file.is_some() || wants_listing(code)
}

fn wants_listing(code: &MethodCode) -> bool {
    flags().print_assembly || commands::applies(CompileAction::Print, code.method)
}

pub(super) fn compiled(compiled: &CompiledMethod, time: Duration, notes: &[Note], inlining_log: &str) {
    events::publish(Event::Compiled { code: compiled, time, notes });
    let totals = &mut TOTALS.lock()[usize::from(compiled.level - 1)];
    totals.methods += 1;
    totals.bytecode += compiled.scopes.iter().map(|scope| u64::from(scope.code.bytecode_length)).sum::<u64>();
    totals.machine_code += compiled.code.len() as u64;
    totals.time += time;
    if flags().print_compilation || !inlining_log.is_empty() {
        print_line(compiled, compiled.loop_header, "");
        print(inlining_log);
    }
    if wants_listing(compiled.scopes[0].code) {
        print(&listing(compiled, notes));
    }
}

pub(super) fn restored(compiled: &CompiledMethod) {
    events::publish(Event::Compiled { code: compiled, time: Duration::ZERO, notes: &[] });
    RESTORED.fetch_add(1, Relaxed);
}

/// Level 1 code can be entered at any loop. The first frame that does so is reported.
pub(super) fn replaced_on_stack(compiled: &CompiledMethod, header: usize) {
    if flags().print_compilation && compiled.level == 1 && !compiled.was_entered_in_loop.swap(true, Relaxed) {
        print_line(compiled, Some(header as u32), "");
    }
}

pub(super) fn invalidated(compiled: &CompiledMethod, reason: Reason) {
    events::publish(Event::Invalidated(compiled, reason));
    if flags().print_compilation {
        print_line(compiled, compiled.loop_header, &format!("   made not entrant: {}", Reason::ALL[reason as usize].1));
    }
}

pub(super) fn refused(code: &'static MethodCode, refusal: Refusal) {
    events::publish(Event::Refused(code));
    if flags().print_compilation {
        print(&line(code, 0, 2, None, &format!("   COMPILE SKIPPED: {refusal}")));
    }
}

pub(super) fn deoptimized(reason: Reason) {
    DEOPTIMIZATIONS[reason as usize].fetch_add(1, Relaxed);
}

pub(super) fn print_totals() {
    for (level, Totals { methods, bytecode, machine_code, time }) in (1..).zip(*TOTALS.lock()) {
        let (seconds, speed) = (time.as_secs_f64(), bytecode as f64 / time.as_secs_f64().max(f64::EPSILON));
        print(&format!(
            "Level {level}: {speed:.0} bytes/s; {seconds:.4} s, {methods} methods, {bytecode} bytes of bytecode with what was \
             inlined, {machine_code} bytes of machine code\n"
        ));
    }
    print(&format!("From the program cache: {} methods\n", RESTORED.load(Relaxed)));
    for &(reason, name) in Reason::ALL {
        print(&format!("Deoptimized, {name}: {}\n", DEOPTIMIZATIONS[reason as usize].load(Relaxed)));
    }
}
