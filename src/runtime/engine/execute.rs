//! Doing one instruction in Rust: the slow path of every template, in every tier.

use super::link::link;
use super::trace;
use crate::bytecode::{CallKind, Failure, Op};
use crate::classfile::instruction::InvokeKind;
use crate::classfile::instruction::{Bytecode, decode};
use crate::classfile::{AccessFlags, modified_utf8};
use crate::heap::{Handle, Object};
use crate::method_area::{Class, Dispatch, Field, Linked, Method, MethodCode};
use crate::runtime::call::Value;
use crate::runtime::exceptions::{throw, throw_class_cast, throw_null_pointer};
use crate::runtime::{objects, resolve};
use crate::templates::{Templates, faults_on_null};
use crate::thread::{Result, Thread, Throw, monitor};

pub(super) enum Outcome {
    /// With the result's bits, if there is one. They are good only until the next safepoint.
    Done(u64),
    /// The instruction is a call, of this method.
    Call(&'static Method),
}

fn non_null(thread: &mut Thread, value: Value) -> Result<Handle> {
    value.reference().ok_or_else(|| throw_null_pointer(thread))
}

pub(super) fn execute(
    thread: &mut Thread,
    code: &'static MethodCode,
    index: usize,
    inputs: &[Value],
) -> Result<Outcome> {
    let instruction = &code.view().instructions[index];
    let op = instruction.op;
    let linked = link(thread, code, index)?;
    if faults_on_null(op) || op == Op::Throw || matches!(op, Op::Call(kind, _) if Templates::has_receiver(kind)) {
        non_null(thread, inputs[0])?;
    }
    let object = || inputs[0].reference().expect("checked above");
    let result = match (op, linked) {
        (Op::Call(kind, _), _) => return select(thread, kind, linked, inputs).map(Outcome::Call),
        (_, Linked::Root(root)) => Value::Reference(root.cell().handle()),
        (_, Linked::Site(site)) => Value::Reference(site.appendix.cell().handle()),
        (_, Linked::Field(field)) => Value::Bits(access_field(thread, field, op.result().is_none(), inputs)),
        (Op::New, Linked::Class(class)) => objects::new_instance(thread, class)?.into(),
        (Op::NewArray(_), Linked::Class(class)) => objects::new_array(thread, class, inputs[0].primitive())?.into(),
        (Op::InstanceOf, Linked::Class(class)) => object().get(thread).class().is_subtype_of(class).into(),
        (Op::CheckCast, Linked::Class(class)) => {
            let actual = object().get(thread).class();
            if !actual.is_subtype_of(class) {
                return Err(failed_cast(thread, code.method, instruction.bci, actual, class));
            }
            Value::NULL
        }
        (Op::NewMultiArray, _) => {
            let class = resolve::class(thread, code.method.class(), instruction.detail as u16)?;
            let lengths: Vec<i32> = inputs.iter().map(|length| length.primitive()).collect();
            objects::new_multi_array(thread, class, &lengths)?.into()
        }
        (Op::MonitorEnter, _) => {
            monitor::enter(thread, object());
            Value::NULL
        }
        (Op::MonitorExit, _) => {
            let exited = monitor::exit(thread, object().get(thread));
            exited
                .map_err(|_| throw(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner"))?
                .into()
        }
        (Op::Trace, _) => {
            trace::print_step(thread, inputs);
            Value::NULL
        }
        (Op::Throw, _) => return Err(thread.throw(object().get(thread))),
        (Op::Fail(failure), _) => return Err(fail(thread, code.method, failure, inputs)),
        (Op::Binary(..), _) => return Err(throw(thread, "java/lang/ArithmeticException", "/ by zero")),
        (Op::ArrayLoad(_) | Op::ArrayStore(_), _) => return Err(bad_element_access(thread, object(), inputs)),
        _ => {
            return Err(throw(
                thread,
                "java/lang/InternalError",
                "a fault occurred in an unsafe memory access operation",
            ));
        }
    };
    Ok(Outcome::Done(result.bits()))
}

fn access_field(thread: &Thread, field: &Field, is_write: bool, inputs: &[Value]) -> u64 {
    let holder = if field.is_static() { Some(field.class().mirror()) } else { inputs[0].reference() };
    let (holder, offset) = (holder.expect("checked by the caller").get(thread), field.offset as usize);
    if let Some(value) = inputs.last().filter(|_| is_write) {
        holder.store_bits(offset, field.basic_type, value.bits());
        if field.access.contains(AccessFlags::VOLATILE) {
            std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        }
    }
    holder.load_bits(offset, field.basic_type)
}

/// An `invokespecial` in an interface casts its receiver too.
fn failed_cast(thread: &mut Thread, method: &Method, bci: u16, class: &Class, target: &Class) -> Throw {
    let bytecode = method.attributes().code().and_then(|code| decode(code.bytecode, bci.into()).ok());
    if !matches!(bytecode, Some((Bytecode::Invoke(..), _))) {
        return throw_class_cast(thread, class, target);
    }
    let (class, target) = (class.java_name(), target.java_name());
    let message = format!("Receiver class {class} must be the current class or a subtype of interface {target}");
    throw(thread, "java/lang/IllegalAccessError", message)
}

fn bad_element_access(thread: &mut Thread, array: Handle, inputs: &[Value]) -> Throw {
    let (index, length) = (inputs[1].primitive::<i32>(), array.get(thread).length());
    match inputs.get(2).and_then(|value| value.reference()) {
        Some(value) if (index as usize) < length => {
            throw(thread, "java/lang/ArrayStoreException", value.get(thread).class().java_name())
        }
        _ => throw(
            thread,
            "java/lang/ArrayIndexOutOfBoundsException",
            format!("Index {index} out of bounds for length {length}"),
        ),
    }
}

fn select(thread: &mut Thread, kind: CallKind, linked: Linked, inputs: &[Value]) -> Result<&'static Method> {
    let object = |input: Option<&Value>| input.and_then(|input| input.reference()).map(|handle| handle.get(thread));
    let named = match linked {
        Linked::Method(method) => method,
        Linked::Path(path) => {
            let member =
                if kind == CallKind::Basic { path.entry_of(object(inputs.first())) } else { object(inputs.last()) };
            path.method_of(member).expect("the library calls only resolved members")
        }
        _ => unreachable!("a call links to a method or a path"),
    };
    let (CallKind::Invoke(InvokeKind::Virtual | InvokeKind::Interface)
    | CallKind::LinkTo(InvokeKind::Virtual | InvokeKind::Interface)) = kind
    else {
        return Ok(named);
    };
    match object(inputs.first()).map(Object::class) {
        Some(class) if named.dispatch() != Dispatch::Direct || named.class().is_interface() => {
            resolve::select(thread, class, named)
        }
        _ => Ok(named),
    }
}

fn fail(thread: &mut Thread, method: &Method, failure: Failure, inputs: &[Value]) -> Throw {
    let name = format!("{}{}", method.short_name().replace("::", "."), modified_utf8::to_string(method.descriptor()));
    match failure {
        Failure::Abstract => {
            let receiver = inputs.first().and_then(|receiver| receiver.reference());
            resolve::throw_abstract_method(
                thread,
                receiver.map_or(method.class(), |receiver| receiver.get(thread).class()),
                method,
                method,
            )
        }
        Failure::Malformed => throw(thread, "java/lang/VerifyError", format!("Malformed bytecode in {name}")),
        Failure::TooLarge => {
            throw(thread, "java/lang/LinkageError", format!("{name} is past Bromo's limits on the size of a method"))
        }
    }
}
