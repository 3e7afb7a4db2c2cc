//! `-XX:+TraceBytecodes`: a line before each bytecode, and a heading whenever the thread or the frame changes.
//!
//! Printing runs no Java code and reaches no safepoint, so the traced program does exactly what it would do otherwise.

#![forbid(unsafe_code)]

use std::io::Write;

use parking_lot::Mutex;

use crate::bytecode::locals_at;
use crate::classfile::{Kind, describe_instruction, modified_utf8};
use crate::field;
use crate::heap::Object;
use crate::runtime::call::Value;
use crate::runtime::strings;
use crate::thread::Thread;

const LONGEST_STRING: usize = 24;

fn describe_object(object: Object) -> String {
    let class = object.class();
    // A string whose constructor has not run yet has no text.
    if class.name == b"java/lang/String" && object.reference(field!("java/lang/String", "value")).is_some() {
        let units: Vec<u16> = strings::units(object).take(LONGEST_STRING).collect();
        let rest = if strings::units(object).len() > units.len() { "..." } else { "" };
        return format!("{:?}{rest}", String::from_utf16_lossy(&units));
    }
    let dimensions = class.name.iter().take_while(|&&byte| byte == b'[').count();
    let name = class.element_class().java_name();
    let name = name.rsplit('.').next().unwrap_or_default();
    match dimensions {
        0 => format!("{name}@{:x}", object.address().0),
        _ => format!("{name}[{}]{}@{:x}", object.length(), "[]".repeat(dimensions - 1), object.address().0),
    }
}

fn describe(thread: &Thread, kind: Kind, value: Value) -> String {
    match kind {
        Kind::Int => (value.bits() as i32).to_string(),
        Kind::Long => format!("{}L", value.bits() as i64),
        Kind::Float => format!("{:?}f", f32::from_bits(value.bits() as u32)),
        Kind::Double => format!("{:?}", f64::from_bits(value.bits())),
        Kind::Reference => value.reference().map_or("null".into(), |object| describe_object(object.get(thread))),
    }
}

/// The thread's innermost frame is interpreted, and stopped at an `Op::Trace` with these inputs.
#[cold]
pub(super) fn print_step(thread: &Thread, stack: &[Value]) {
    /// The frame pointer and the method of the last line.
    static LAST: Mutex<(usize, u32)> = Mutex::new((0, 0));
    let frame = thread.physical_frames().next().expect("the traced method has a frame");
    let activation = frame.activations().next().expect("a Java frame has an activation");
    let (method, view, bci) = (activation.code.method, activation.code.view(), activation.instruction().bci);
    let code = method.attributes().code().expect("only bytecode is traced");

    let name_of = |index| {
        let mut variables = code.local_variables();
        let variable = variables.find(|it| it.slot == index && bci.wrapping_sub(it.start) < it.length);
        variable.map_or(String::new(), |variable| format!("{}=", modified_utf8::to_string(variable.name)))
    };
    let locals = (0..code.max_locals).zip(locals_at(&view, activation.index)).map(|(index, local)| {
        let Some((kind, slot)) = local.and_then(|local| Some((local.kind(), local.slot()?))) else { return "_".into() };
        let value = match kind {
            Kind::Reference => Value::Reference(frame.slot(slot).handle()),
            _ => Value::Bits(frame.bits(slot)),
        };
        name_of(index) + &describe(thread, kind, value)
    });
    let operands = view.inputs(activation.instruction()).iter().zip(stack);
    let stack = operands.map(|(operand, &value)| describe(thread, operand.kind(), value));
    let (locals, stack) = (Vec::from_iter(locals).join(", "), Vec::from_iter(stack).join(", "));
    let instruction = describe_instruction(method.class().pool(), code.bytecode, bci.into());

    let (here, mut last) = ((frame.pointer.0, activation.code.word_address(0)), LAST.lock());
    let mut text = String::new();
    if std::mem::replace(&mut *last, here) != here {
        let name = thread.java_thread.get(thread).and_then(|it| it.reference(field!("java/lang/Thread", "name")));
        let (name, descriptor) = (name.map(strings::to_string), modified_utf8::to_string(method.descriptor()));
        text = format!("[{}] {}{descriptor}\n", name.unwrap_or_default().escape_debug(), method.short_name());
    }
    text += &format!("{bci:6}  {instruction:<20}  locals [{locals}]  stack [{stack}]\n");
    // A closed standard output is the program's concern, not the trace's.
    _ = std::io::stdout().write_all(text.as_bytes());
}
