//! What a template needs to know of the thing that its instruction has linked to.

use std::mem::offset_of;

use bromo_arch::Value;

use crate::bytecode::{CallKind, Op};
use crate::classfile::AccessFlags;
use crate::classfile::instruction::InvokeKind;
use crate::method_area::{Class, ClassFlags, Dispatch, Link, Linked, Method, Root, short_address};

/// Which form of its template an instruction takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Plain,
    /// The runtime does it every time.
    Runtime,
    Volatile,
    /// A type check that has seen only null, which doesn't resolve its class.
    OnlyNull,
    /// A type check for a class that has no subtypes.
    Exact,
    Primary,
    Secondary,
    Direct,
    Virtual,
    Interface,
}

#[derive(Clone, Copy)]
pub struct Linkage {
    pub variant: Variant,
    /// 32-bit facts: constants in compiled code, and words of the instruction in the interpreter.
    pub words: [Value; Linkage::MOST_WORDS],
}

fn pointer<T>(target: &T) -> Value {
    Value::Pointer(short_address(target))
}

fn number(value: impl TryInto<i32>) -> Value {
    Value::Imm(value.try_into().ok().expect("offsets and sizes are small"))
}

impl Linkage {
    pub const MOST_WORDS: usize = 4;
    pub const PLAIN: Linkage = Linkage { variant: Variant::Plain, words: [Value::Imm(0); Linkage::MOST_WORDS] };
    pub const BY_RUNTIME: Linkage = Linkage { variant: Variant::Runtime, ..Linkage::PLAIN };

    /// How many of the words an operation uses.
    pub fn word_count(op: Op) -> usize {
        match op {
            Op::Call(CallKind::Basic | CallKind::LinkTo(_), _) => 4,
            Op::GetStatic(_) | Op::PutStatic(_) | Op::New | Op::CheckCast | Op::InstanceOf => 2,
            Op::CallNative(_) => 1,
            _ => usize::from(op.needs_link()),
        }
    }

    #[inline]
    fn new(variant: Variant, words: &[Value]) -> Linkage {
        let mut linkage = Linkage { variant, ..Linkage::PLAIN };
        linkage.words[..words.len()].copy_from_slice(words);
        linkage
    }

    #[inline]
    pub fn of(op: Op, linked: Option<Linked>) -> Linkage {
        let root = |root: &Root| Linkage::new(Variant::Plain, &[pointer(root)]);
        match linked {
            None if matches!(op, Op::CheckCast | Op::InstanceOf) => Linkage::new(Variant::OnlyNull, &[]),
            None => Linkage::BY_RUNTIME,
            Some(Linked::Nothing) if op == Op::NewMultiArray => Linkage::BY_RUNTIME,
            Some(Linked::Nothing) => Linkage::PLAIN,
            Some(Linked::Root(constant)) => root(constant),
            Some(Linked::Site(site)) => root(&site.appendix),
            Some(Linked::Field(field)) => {
                let is_ordered = op.result().is_none() && field.access.contains(AccessFlags::VOLATILE);
                let variant = if is_ordered { Variant::Volatile } else { Variant::Plain };
                let words = [pointer(&field.class().mirror), number(field.offset)];
                Linkage::new(variant, if field.is_static() { &words } else { &words[1..] })
            }
            Some(Linked::Class(class)) => match op {
                Op::CheckCast | Op::InstanceOf => Linkage::type_check(class),
                _ if class.flags.contains(ClassFlags::HAS_FINALIZER) => Linkage::BY_RUNTIME,
                _ => Linkage::new(Variant::Plain, &[pointer(class), number(class.instance_size)]),
            },
            Some(Linked::Method(method)) => match op {
                Op::Call(CallKind::Invoke(InvokeKind::Virtual | InvokeKind::Interface), _) => {
                    Linkage::call(method, method.dispatch())
                }
                _ => Linkage::call(method, Dispatch::Direct),
            },
            Some(Linked::Path(path)) => {
                Linkage::new(Variant::Plain, &[path.form, path.vmentry, path.method, path.vmtarget].map(number))
            }
        }
    }

    pub fn type_check(class: &Class) -> Linkage {
        if class.has_no_subtypes() {
            Linkage::new(Variant::Exact, &[pointer(class)])
        } else if class.is_primary() {
            let offset = offset_of!(Class, primary_supers) + class.depth as usize * size_of::<Link<Class>>();
            Linkage::new(Variant::Primary, &[pointer(class), number(offset)])
        } else {
            Linkage::new(Variant::Secondary, &[pointer(class), number(class.filter_bit())])
        }
    }

    pub fn call(method: &Method, dispatch: Dispatch) -> Linkage {
        match dispatch {
            Dispatch::Direct => Linkage::new(Variant::Direct, &[pointer(method)]),
            Dispatch::Interface => Linkage::new(Variant::Interface, &[pointer(method)]),
            Dispatch::Virtual(_) => Linkage::new(Variant::Virtual, method.vtable_offset().map(Value::Imm).as_slice()),
        }
    }
}
