//! Calls. Intrinsics and the signature-polymorphic methods (JVMS 2.9.3) are known by name, before anything is resolved.

use super::{Result, Translation};
use crate::bytecode::intrinsics::StringHelper;
use crate::bytecode::{CallKind, Failure, Op, Source, intrinsics};
use crate::classfile::instruction::{BinaryOp, InvokeKind};
use crate::classfile::{BasicType, Kind, MemberRef, MethodDescriptor, Tag};

/// Where an array's elements start, as the heap lays it out.
const ELEMENTS_OFFSET: i64 = 16;

/// The call that one of `MethodHandle`'s primitive methods stands for.
pub(super) fn method_handle_primitive(class: &[u8], name: &[u8]) -> Option<CallKind> {
    if class != b"java/lang/invoke/MethodHandle" {
        return None;
    }
    match name {
        b"invokeBasic" => Some(CallKind::Basic),
        b"linkToStatic" => Some(CallKind::LinkTo(InvokeKind::Static)),
        b"linkToSpecial" => Some(CallKind::LinkTo(InvokeKind::Special)),
        b"linkToVirtual" => Some(CallKind::LinkTo(InvokeKind::Virtual)),
        b"linkToInterface" => Some(CallKind::LinkTo(InvokeKind::Interface)),
        _ => None,
    }
}

fn is_linked_by_the_library(callee: &MemberRef) -> bool {
    const UPDATES: [&[u8]; 3] = [b"getAnd", b"compareAnd", b"weakCompareAnd"];
    match callee.class {
        b"java/lang/invoke/MethodHandle" => matches!(callee.name, b"invoke" | b"invokeExact"),
        b"java/lang/invoke/VarHandle" => match callee.name.split_at_checked(3) {
            Some((b"get" | b"set", b"" | b"Volatile" | b"Opaque" | b"Acquire" | b"Release")) => true,
            _ => UPDATES.iter().any(|verb| callee.name.starts_with(verb)),
        },
        _ => false,
    }
}

fn signature(descriptor: &[u8]) -> (usize, Option<Kind>) {
    let mut parameters = MethodDescriptor(descriptor).parameters();
    (parameters.by_ref().count(), parameters.result().basic.kind())
}

impl Translation<'_> {
    pub(super) fn invoke(&mut self, kind: InvokeKind, index: u16) -> Result<()> {
        let callee = self.source.pool.member(index).ok_or(Failure::Malformed)?;
        let (parameters, result) = signature(callee.descriptor);
        let count = parameters + usize::from(kind != InvokeKind::Static);
        // Naming a class as an interface is an error, which only resolution finds.
        let intrinsic = intrinsics::replacement(&callee, self.source.supports).filter(|_| callee.tag == Tag::Method);
        if let Some(op) =
            intrinsic.filter(|&op| kind == if op == Op::GetClass { InvokeKind::Virtual } else { InvokeKind::Static })
        {
            return self.apply_arithmetic(op, count);
        }
        if kind == InvokeKind::Virtual && is_linked_by_the_library(&callee) {
            return self.call_site(Source::PolymorphicSite, index, count, result);
        }
        if self.source.trusted {
            match intrinsics::string_helper(&callee) {
                Some(StringHelper::Leaf(leaf)) => return self.apply(Op::CallLeaf(leaf), count, 0),
                Some(StringHelper::GetChar) => return self.get_char(),
                Some(StringHelper::PutChar) => return self.put_char(),
                None => {}
            }
            if let Some(op) = intrinsics::unsafe_replacement(&callee) {
                self.apply(op, parameters, 0)?;
                let value = op.result().map(|_| self.out.stack.pop()).transpose()?;
                self.out.stack.pop()?;
                return value.map_or(Ok(()), |value| self.out.stack.push(value));
            }
            if let Some(primitive) = method_handle_primitive(callee.class, callee.name) {
                return self.apply(Op::Call(primitive, result), count, 0);
            }
        }
        // The verifier lets any object pass for an interface.
        if let Some(interface) = self.source.interface.filter(|_| kind == InvokeKind::Special) {
            let receiver = self.out.stack.peek(parameters)?;
            if callee.name != b"<init>" && receiver.slot().is_some() {
                self.emit(Op::CheckCast, 0, interface.into(), &[receiver]);
            }
        }
        self.apply(Op::Call(CallKind::Invoke(kind), result), count, index.into())
    }

    /// Turns the index of a UTF-16 unit into its offset in a byte array.
    fn char_offset(&mut self) -> Result<()> {
        self.apply(Op::Convert(Kind::Int, BasicType::Long), 1, 0)?;
        self.push_number(Kind::Int, 1)?;
        self.apply(Op::Binary(BinaryOp::Shl, Kind::Long), 2, 0)?;
        self.push_number(Kind::Long, ELEMENTS_OFFSET)?;
        self.apply(Op::Binary(BinaryOp::Add, Kind::Long), 2, 0)
    }

    fn get_char(&mut self) -> Result<()> {
        self.char_offset()?;
        self.apply(Op::Load(BasicType::Char, false), 2, 0)
    }

    fn put_char(&mut self) -> Result<()> {
        self.out.stack.swap_values()?;
        self.char_offset()?;
        self.out.stack.sink_wide_value()?;
        self.apply(Op::Store(BasicType::Char, false), 3, 0)
    }

    pub(super) fn invoke_dynamic(&mut self, index: u16) -> Result<()> {
        let (count, result) = signature(self.source.pool.dynamic(index).ok_or(Failure::Malformed)?.descriptor);
        self.call_site(Source::DynamicSite, index, count, result)
    }

    fn call_site(&mut self, site: Source, index: u16, count: usize, result: Option<Kind>) -> Result<()> {
        let call = Op::Call(CallKind::Adapter, result);
        self.prepare_inputs(call, count)?;
        self.apply(Op::Constant(site), 0, index.into())?;
        self.apply(call, count + 1, 0)
    }
}
