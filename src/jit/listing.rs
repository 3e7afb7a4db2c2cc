//! `-XX:+PrintAssembly`: machine code, with the source lines, bytecode and register code that it came from.

use std::fmt::Write;

use bromo_arch::{RelocationKind, disassemble};
use rustc_hash::FxHashMap;

use crate::bytecode::Op;
use crate::classfile::{describe_instruction, modified_utf8};
use crate::memory::Address;
use crate::method_area::{CompiledMethod, Linked, MethodCode, Note, code_cache, short_address};
use crate::templates::stubs;

/// Names for the stubs, and for what the instructions link to or have seen.
fn names(compiled: &CompiledMethod) -> FxHashMap<u64, String> {
    let mut names: Vec<(u32, String)> =
        stubs::get().names().map(|(address, name)| (address, format!("<{name}>"))).into();
    for scope in &compiled.scopes {
        let code = scope.code;
        names.push((short_address(code.method), format!("<{}>", code.method.short_name())));
        for index in 0..code.view().instructions.len() {
            let seen = code.receiver_profile(index).and_then(|profile| profile.first.get()).map(Linked::Class);
            names.extend([code.linked(index), seen].into_iter().flatten().filter_map(|linked| match linked {
                Linked::Class(class) => Some((short_address(class), format!("<{}>", class.java_name()))),
                Linked::Method(method) => Some((short_address(method), format!("<{}>", method.short_name()))),
                Linked::Field(field) => {
                    Some((short_address(&field.class().mirror), format!("<{}.class>", field.class().java_name())))
                }
                Linked::Root(root) => Some((short_address(root), "<constant>".to_owned())),
                Linked::Site(site) => Some((short_address(site), "<appendix>".to_owned())),
                Linked::Nothing | Linked::Path(_) => None,
            }));
        }
    }
    for call in compiled.relocations.iter().filter(|relocation| relocation.kind == RelocationKind::PatchableCall) {
        let target = code_cache::call_target(compiled.code.start + call.offset + 4);
        names.extend(
            code_cache::find(Address(target as usize))
                .map(|callee| (target, format!("<code of {}>", callee.method().short_name()))),
        );
    }
    let offsets = compiled.code.clone().map(|address| (address, format!("@{:#x}", address - compiled.code.start)));
    names.into_iter().chain(offsets).map(|(address, name)| (address.into(), name)).collect()
}

fn describe(code: &MethodCode, index: usize) -> String {
    let (method, view) = (code.method, code.view());
    let instruction = &view.instructions[index];
    let bci = usize::from(instruction.bci);
    let origin = method.attributes().code().map_or("native".to_owned(), |bytecode| {
        let file = method.class().attributes().source_file().map_or("line".into(), modified_utf8::to_string);
        let line = bytecode.line_at(bci).map_or(String::new(), |line| format!("{file}:{line}  "));
        format!("{line}@{bci} {}", describe_instruction(method.class().pool(), bytecode.bytecode, bci))
    });
    let profile = match instruction.op {
        Op::If(_) => {
            let (taken, not_taken) = code.branch_profile(index).counts();
            format!("  (taken {taken}, not taken {not_taken})")
        }
        Op::Call(..) => format!("  ({} calls)", code.call_count(index)),
        _ => String::new(),
    };
    format!("{origin}  |  {}{profile}", view.describe(instruction))
}

/// Each machine instruction's offset and text.
pub fn machine_code(compiled: &CompiledMethod) -> impl Iterator<Item = (u32, String)> + use<> {
    let (names, start) = (names(compiled), compiled.code.start);
    // A jump table is data between instructions.
    let table_entries = compiled.relocations.iter().filter(|relocation| relocation.kind == RelocationKind::Internal);
    let data: Vec<u32> = table_entries.map(|entry| entry.offset).collect();
    let name = move |address| names.get(&address).cloned();
    let lines = disassemble(code_cache::bytes(compiled.code.clone()), start.into(), &data, name);
    lines.into_iter().map(move |(address, text)| (address as u32 - start, text))
}

pub fn listing(compiled: &CompiledMethod, notes: &[Note]) -> String {
    let (method, code) = (compiled.method(), compiled.code.clone());
    let (name, descriptor) = (method.short_name(), modified_utf8::to_string(method.descriptor()));
    let mut text =
        format!("Compiled method {name}{descriptor}, frame of {} bytes, at {:#x}\n", compiled.frame_size, code.start);
    let mut notes = notes.iter().peekable();
    for (offset, instruction) in machine_code(compiled) {
        while let Some(note) = notes.next_if(|note| note.offset <= offset) {
            let line = note.instruction.map_or("out of line".to_owned(), |(scope, index)| {
                let inlined = &compiled.scopes[usize::from(scope)];
                let within =
                    inlined.caller.map_or(String::new(), |_| format!("[{}] ", inlined.code.method.short_name()));
                within + &describe(inlined.code, index)
            });
            _ = writeln!(text, "  ; {line}");
        }
        _ = writeln!(text, "  {:>7}  {instruction}", format!("@{offset:#x}"));
    }
    text
}
