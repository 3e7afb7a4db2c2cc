//! What the compiler has done: `-XX:+PrintCompilation`, `-XX:+PrintAssembly` and `-XX:+CITime`.

use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use crate::classfile::AccessFlags;
use crate::events;
use crate::flags::flags;
use crate::jit::listing::{Note, listing};
use crate::method_area::CompiledMethod;

struct Totals {
    methods: u64,
    bytecode: u64,
    machine_code: u64,
    time: Duration,
}

static TOTALS: Mutex<Totals> = Mutex::new(Totals { methods: 0, bytecode: 0, machine_code: 0, time: Duration::ZERO });

/// A closed standard output is the program's concern, not the log's.
fn print(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

/// A line in HotSpot's format: milliseconds, number, attributes, level, method.
fn print_line(compiled: &CompiledMethod, loop_bci: Option<u16>) {
    let (method, code) = (compiled.method(), compiled.scopes[0].code);
    let is_native = method.access.contains(AccessFlags::NATIVE);
    let attributes = [
        (loop_bci.is_some(), '%'),
        (method.access.contains(AccessFlags::SYNCHRONIZED), 's'),
        (code.view().handlers.iter().any(|handler| handler.catch_type != 0), '!'),
        (false, ' '),
        (is_native, 'n'),
    ];
    let attributes: String = attributes.into_iter().map(|(holds, mark)| if holds { mark } else { ' ' }).collect();
    let place = loop_bci.map_or(String::new(), |bci| format!(" @ {bci}"));
    let size = if is_native { "native".to_owned() } else { format!("{} bytes", code.bytecode_length) };
    let milliseconds = events::uptime().as_millis();
    print(&format!(
        "{milliseconds:7} {:4} {attributes} 1       {}{place} ({size})\n",
        compiled.id,
        method.short_name()
    ));
}

pub(super) fn compiled(compiled: &CompiledMethod, bytecode_length: u32, time: Duration, notes: Option<&[Note]>) {
    let mut totals = TOTALS.lock();
    totals.methods += 1;
    totals.bytecode += u64::from(bytecode_length);
    totals.machine_code += compiled.code.len() as u64;
    totals.time += time;
    if flags().print_compilation {
        print_line(compiled, None);
    }
    if let Some(notes) = notes {
        print(&listing(compiled, notes));
    }
}

/// Only the first frame that enters the code from a loop is reported.
pub(super) fn replaced_on_stack(compiled: &CompiledMethod, header: usize) {
    if flags().print_compilation && !compiled.was_entered_in_loop.swap(true, Relaxed) {
        print_line(compiled, Some(compiled.scopes[0].code.view().instructions[header].bci));
    }
}

pub fn compilation_time() -> Duration {
    TOTALS.lock().time
}

pub(super) fn print_totals() {
    let Totals { methods, bytecode, machine_code, time } = *TOTALS.lock();
    let (seconds, speed) = (time.as_secs_f64(), bytecode as f64 / time.as_secs_f64().max(f64::EPSILON));
    print(&format!(
        "Level 1: {speed:.0} bytes/s; {seconds:.4} s, {methods} methods, {bytecode} bytes of bytecode with what was inlined, \
         {machine_code} bytes of machine code\n"
    ));
}
