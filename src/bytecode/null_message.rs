//! The message of a `NullPointerException` that the VM throws (JEP 358), in HotSpot's words.
//!
//! The failing instruction gives the first half: what could not be done. For the second, the operand stack is
//! simulated as far as that instruction, noting which instruction pushed each slot. Following those links back from
//! the null operand rebuilds the source expression.

#![forbid(unsafe_code)]

use crate::classfile::descriptor::external_class_name;
use crate::classfile::instruction::{Bytecode, InvokeKind, decode};
use crate::classfile::modified_utf8::to_string as text;
use crate::classfile::{BasicType, Code, ConstantPool, Kind, MemberRef, MethodDescriptor};

/// How many field and array accesses of a chain are shown.
const MAX_DETAIL: u8 = 5;
/// Bounds on the work that a pathological method can cause: simulated slots, and bytes of the message.
const MAX_SLOTS: usize = 1_000_000;
const MAX_LENGTH: usize = 1 << 16;

/// Explains why the instruction at `bci` met null. `None` if it can't have, as when the program itself constructed
/// the exception there.
pub fn null_message(
    pool: ConstantPool<'_>,
    code: &Code<'_>,
    descriptor: &[u8],
    is_static: bool,
    bci: usize,
) -> Option<String> {
    let (action, depth) = failed_action(pool, decode(code.bytecode, bci).ok()?.0)?;
    let states = simulate(pool, code, bci).unwrap_or_default();
    let cause = Expression { pool, code, descriptor, is_static, states }.cause(bci, depth);
    Some(format!("Cannot {action}{}", cause.unwrap_or_default()))
}

/// What the instruction does, and how many slots lie above the reference that it needs.
fn failed_action(pool: ConstantPool<'_>, bytecode: Bytecode<'_>) -> Option<(String, usize)> {
    let element_name = |element: BasicType| if element == BasicType::Byte { "byte/boolean" } else { element.name() };
    let action = match bytecode {
        Bytecode::ArrayLoad(element) => format!("load from {} array", element_name(element)),
        Bytecode::ArrayStore(element) => format!("store to {} array", element_name(element)),
        Bytecode::ArrayLength => "read the array length".into(),
        Bytecode::Throw => "throw exception".into(),
        Bytecode::MonitorEnter => "enter synchronized block".into(),
        Bytecode::MonitorExit => "exit synchronized block".into(),
        Bytecode::GetField(field) => format!("read field \"{}\"", text(pool.member(field)?.name)),
        Bytecode::PutField(field) => format!("assign field \"{}\"", text(pool.member(field)?.name)),
        Bytecode::Invoke(kind, method) if kind != InvokeKind::Static => {
            format!("invoke \"{}\"", method_name(pool.member(method).filter(|method| method.name != b"<init>")?))
        }
        _ => return None,
    };
    // The reference is always the instruction's deepest operand.
    Some((action, stack_effect(pool, bytecode)?.0 - 1))
}

fn class_name(name: &[u8]) -> String {
    match name {
        b"java/lang/Object" => "Object".into(),
        b"java/lang/String" => "String".into(),
        _ => external_class_name(name),
    }
}

fn method_name(method: MemberRef<'_>) -> String {
    let parameters = MethodDescriptor(method.descriptor).parameters().map(|parameter| {
        let name = parameter.external_name();
        // HotSpot matches by prefix here, so it shortens `StringBuilder` too.
        match name.strip_prefix("java.lang.") {
            Some(short) if short.starts_with("Object") || short.starts_with("String") => short.to_owned(),
            _ => name,
        }
    });
    format!("{}.{}({})", class_name(method.class), text(method.name), parameters.collect::<Vec<_>>().join(", "))
}

/// How many slots an instruction pops, and how many new ones it pushes.
fn stack_effect(pool: ConstantPool<'_>, bytecode: Bytecode<'_>) -> Option<(usize, usize)> {
    use Bytecode::*;
    let field_slots = |index| BasicType::of(pool.member(index)?.descriptor).map(BasicType::slots);
    let call = |descriptor, receiver| {
        let descriptor = MethodDescriptor(descriptor);
        (descriptor.parameter_slots() + usize::from(receiver), descriptor.result().basic.slots())
    };
    Some(match bytecode {
        // A cast leaves its operand, and so its operand's source, in place.
        Nop | Increment(..) | Goto(_) | Ret(_) | Return(_) | CheckCast(_) => (0, 0),
        NullConst | IntConst(_) | FloatConst(_) | Ldc(_) | New(_) | Jsr(_) => (0, 1),
        LongConst(_) | DoubleConst(_) | Ldc2(_) => (0, 2),
        Load(kind, _) => (0, kind.slots()),
        Store(kind, _) => (kind.slots(), 0),
        ArrayLoad(element) => (2, element.slots()),
        ArrayStore(element) => (2 + element.slots(), 0),
        Stack(operation) => (operation.effect().0, 0),
        Binary(operation, kind) if operation.is_shift() => (kind.slots() + 1, kind.slots()),
        Binary(_, kind) => (2 * kind.slots(), kind.slots()),
        Negate(kind) => (kind.slots(), kind.slots()),
        Convert(from, to) => (from.slots(), to.slots()),
        Compare(kind, _) => (2 * kind.slots(), 1),
        If(..) | Switch(_) | Throw | MonitorEnter | MonitorExit => (1, 0),
        IfCompare(..) => (2, 0),
        GetStatic(field) => (0, field_slots(field)?),
        PutStatic(field) => (field_slots(field)?, 0),
        GetField(field) => (1, field_slots(field)?),
        PutField(field) => (1 + field_slots(field)?, 0),
        Invoke(kind, method) => call(pool.member(method)?.descriptor, kind != InvokeKind::Static),
        InvokeDynamic(site) => call(pool.dynamic(site)?.descriptor, false),
        NewArray(_) | NewReferenceArray(_) | ArrayLength | InstanceOf(_) => (1, 1),
        NewMultiArray(_, dimensions) => (dimensions.into(), 1),
    })
}

/// What is known before an instruction.
#[derive(Clone, Default)]
struct State {
    /// The instruction that pushed each slot; `None` where paths disagree.
    sources: Vec<Option<u16>>,
    /// Which of the first 64 locals have been stored to, and so no longer hold their arguments.
    written: u64,
}

impl State {
    fn after(&self, pool: ConstantPool<'_>, bci: usize, bytecode: Bytecode<'_>) -> Option<Self> {
        let (pops, pushes) = stack_effect(pool, bytecode)?;
        let (kept, popped) = self.sources.split_at(self.sources.len().checked_sub(pops)?);
        let mut next = Self { sources: kept.to_vec(), written: self.written };
        next.sources.resize(kept.len() + pushes, Some(bci as u16));
        match bytecode {
            Bytecode::Stack(operation) => {
                next.sources.extend(operation.effect().1.iter().map(|&slot| popped[usize::from(slot)]));
            }
            Bytecode::Store(kind, local) => next.written |= ((1u64 << kind.slots()) - 1).unbounded_shl(local.into()),
            _ => {}
        }
        Some(next)
    }

    fn holds_argument(&self, local: u16) -> bool {
        (!self.written).unbounded_shr(local.into()) & 1 == 1
    }
}

/// The state before each instruction, from sweeps in code order that stop once `goal` has one.
fn simulate(pool: ConstantPool<'_>, code: &Code<'_>, goal: usize) -> Option<Vec<Option<State>>> {
    let mut states = vec![None; code.bytecode.len()];
    for entry in code.handlers() {
        *states.get_mut(usize::from(entry.handler))? = Some(State { sources: vec![None], written: 0 });
    }
    *states.first_mut()? = Some(State::default());
    let mut budget = MAX_SLOTS;
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        let mut bci = 0;
        while let Ok((bytecode, next)) = decode(code.bytecode, bci) {
            budget = budget.checked_sub(1)?;
            if let Some(state) = &states[bci] {
                if bci == goal {
                    return Some(states);
                }
                let after = state.after(pool, bci, bytecode)?;
                let mut successors = Vec::from_iter(bytecode.falls_through().then_some(next));
                bytecode.for_each_target(|target| successors.push(target));
                budget = budget.checked_sub(successors.len() * after.sources.len())?;
                for successor in successors {
                    let mut merged = after.clone();
                    match states.get(successor)? {
                        Some(earlier) => {
                            let pairs = merged.sources.iter_mut().zip(&earlier.sources);
                            pairs.filter(|(new, old)| *new != *old).for_each(|(new, _)| *new = None);
                            merged.written |= earlier.written;
                        }
                        None => is_growing = true,
                    }
                    states[successor] = Some(merged);
                }
            }
            bci = next;
        }
    }
    None
}

/// A part of the expression that is still to be written.
enum Part {
    Text(String),
    /// The operand at `depth` before the instruction at `bci`.
    Operand {
        bci: usize,
        depth: usize,
        detail: u8,
    },
}

struct Expression<'a> {
    pool: ConstantPool<'a>,
    code: &'a Code<'a>,
    descriptor: &'a [u8],
    is_static: bool,
    states: Vec<Option<State>>,
}

impl Expression<'_> {
    fn cause(&self, bci: usize, depth: usize) -> Option<String> {
        let is_result = matches!(self.source(bci, depth, MAX_DETAIL)?.1, Bytecode::Invoke(..));
        let mut message = String::from(if is_result { " because the return value of \"" } else { " because \"" });
        let mut parts = vec![Part::Operand { bci, depth, detail: MAX_DETAIL }];
        while let Some(part) = parts.pop() {
            match part {
                Part::Text(_) if message.len() > MAX_LENGTH => return None,
                Part::Text(text) => message += &text,
                Part::Operand { bci, depth, detail } => {
                    parts.extend(self.expand(bci, depth, detail)?.into_iter().rev())
                }
            }
        }
        Some(message + "\" is null")
    }

    /// The instruction that pushed an operand, if it is one that a message can describe.
    fn source(&self, bci: usize, depth: usize, detail: u8) -> Option<(usize, Bytecode<'_>)> {
        use Bytecode::*;
        let source = usize::from((*self.states.get(bci)?.as_ref()?.sources.iter().nth_back(depth)?)?);
        let (bytecode, _) = decode(self.code.bytecode, source).ok()?;
        let is_describable = matches!(
            bytecode,
            NullConst
                | IntConst(_)
                | Load(Kind::Int | Kind::Reference, _)
                | ArrayLoad(BasicType::Int | BasicType::Reference)
                | GetStatic(_)
                | GetField(_)
                | Invoke(..)
        );
        (is_describable && detail > 0).then_some((source, bytecode))
    }

    fn expand(&self, bci: usize, depth: usize, detail: u8) -> Option<Vec<Part>> {
        let literal = |text: &str| Part::Text(text.into());
        let Some((source, bytecode)) = self.source(bci, depth, detail) else {
            // Only an array, under its index, or the index itself can be unknown here.
            return Some(vec![literal(if depth == 1 { "<array>" } else { "..." })]);
        };
        let operand = |depth, detail| Part::Operand { bci: source, depth, detail };
        let word = match bytecode {
            Bytecode::ArrayLoad(_) => {
                return Some(vec![operand(1, detail - 1), literal("["), operand(0, detail), literal("]")]);
            }
            Bytecode::GetField(field) => {
                let name = text(self.pool.member(field)?.name);
                if self.source(source, 0, detail - 1).is_some() {
                    return Some(vec![operand(0, detail - 1), literal("."), literal(&name)]);
                }
                name.into_owned()
            }
            Bytecode::GetStatic(field) => {
                let field = self.pool.member(field)?;
                format!("{}.{}", class_name(field.class), text(field.name))
            }
            Bytecode::Load(_, local) => {
                self.local_name(source, local, self.states[bci].as_ref()?.holds_argument(local))
            }
            Bytecode::Invoke(_, method) => method_name(self.pool.member(method)?),
            Bytecode::IntConst(value) => value.to_string(),
            _ => "null".into(),
        };
        Some(vec![Part::Text(word)])
    }

    fn local_name(&self, bci: usize, local: u16, holds_argument: bool) -> String {
        let mut variables = self.code.local_variables().filter(|variable| variable.slot == local);
        let is_in_scope = |start: u16, length: u16| bci.checked_sub(start.into()).is_some_and(|at| at <= length.into());
        if let Some(variable) = variables.find(|variable| is_in_scope(variable.start, variable.length)) {
            return text(variable.name).into_owned();
        }
        let mut end = usize::from(!self.is_static);
        if holds_argument && usize::from(local) < end {
            return "this".into();
        }
        let parameter = MethodDescriptor(self.descriptor).parameters().position(|parameter| {
            end += parameter.basic.slots();
            usize::from(local) < end
        });
        match parameter {
            Some(index) if holds_argument => format!("<parameter{}>", index + 1),
            _ => format!("<local{local}>"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classfile::ClassFile;
    use crate::classfile::instruction::instructions;
    use crate::classfile::samples::{SAMPLE, Sample};

    /// The message for the last instruction of `void run(long, Sample)`.
    fn message(code: &str) -> Option<String> {
        let bytes = Sample { code, ..SAMPLE }.bytes();
        let class = ClassFile::parse(&bytes).unwrap();
        let code = class.methods().next()?.attributes.code()?;
        null_message(class.pool(), &code, b"(JLSample;)V", false, instructions(code.bytecode).last()?.0)
    }

    #[test]
    fn the_null_expression_is_rebuilt() {
        let chain = format!("aload_0 {} athrow", "getfield S.n:LS; ".repeat(6));
        for (code, cause) in [
            ("aload_0 getfield S.n:LS; checkcast S athrow", "this.n"),
            ("aload_3 athrow", "<parameter2>"),
            ("aload_3 ifnull +5 aload_0 astore_3 aload_3 athrow", "<local3>"),
            ("getstatic java/lang/String.a:[LS; sipush +300 aaload athrow", "String.a[300]"),
            ("iconst_1 anewarray S iconst_0 ineg aaload athrow", "<array>[...]"),
            (&chain, "n.n.n.n.n"),
        ] {
            assert_eq!(message(code).unwrap(), format!("Cannot throw exception because \"{cause}\" is null"));
        }
    }

    #[test]
    fn calls_are_named_as_in_source() {
        let code = "invokestatic p/S.get:()LS; aconst_null lconst_0 invokevirtual p/S.put:([Ljava/lang/String;J)V";
        let expected = r#"Cannot invoke "p.S.put(String[], long)" because the return value of "p.S.get()" is null"#;
        assert_eq!(message(code).unwrap(), expected);
    }

    #[test]
    fn what_is_unknown_is_left_out() {
        assert_eq!(message("aload_0 dup ifnull +5 pop aload_3 arraylength").unwrap(), "Cannot read the array length");
        assert_eq!(message("new S invokespecial S.<init>:()V"), None);
    }
}
