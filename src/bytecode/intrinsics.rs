//! Library methods that are single operations of register code, in every tier.

use super::{Leaf, Op, PairOp, UnaryOp};
use crate::classfile::{BasicType, Kind, MemberRef, MethodDescriptor};

/// The operation that replaces a call, with the same inputs. Only the boot loader defines classes under `java/`, so their
/// names alone identify these methods. `supported` says whether the processor has an operation.
pub(super) fn replacement(callee: &MemberRef, supported: fn(Op) -> bool) -> Option<Op> {
    use {Kind::*, PairOp::*, UnaryOp::*};
    let op = match (callee.class.strip_prefix(b"java/lang/")?, callee.name, callee.descriptor) {
        (b"Object", b"getClass", b"()Ljava/lang/Class;") => Op::GetClass,
        (b"Thread", b"currentThread", b"()Ljava/lang/Thread;") => Op::CurrentThread,
        (b"Math" | b"StrictMath", name, descriptor) => match (name, descriptor) {
            (b"sqrt", b"(D)D") => Op::Unary(Sqrt, Double),
            (b"floor", b"(D)D") => Op::Unary(Floor, Double),
            (b"ceil", b"(D)D") => Op::Unary(Ceil, Double),
            (b"rint", b"(D)D") => Op::Unary(Rint, Double),
            (b"abs", b"(I)I") => Op::Unary(Abs, Int),
            (b"abs", b"(J)J") => Op::Unary(Abs, Long),
            (b"abs", b"(F)F") => Op::Unary(Abs, Float),
            (b"abs", b"(D)D") => Op::Unary(Abs, Double),
            (b"min", b"(II)I") => Op::Pair(Min, Int),
            (b"min", b"(JJ)J") => Op::Pair(Min, Long),
            (b"max", b"(II)I") => Op::Pair(Max, Int),
            (b"max", b"(JJ)J") => Op::Pair(Max, Long),
            (b"multiplyHigh", b"(JJ)J") => Op::Pair(MultiplyHigh, Long),
            (b"fma", b"(FFF)F") => Op::FusedMultiplyAdd(Float),
            (b"fma", b"(DDD)D") => Op::FusedMultiplyAdd(Double),
            _ => return None,
        },
        (b"Integer", b"bitCount", b"(I)I") => Op::Unary(BitCount, Int),
        (b"Integer", b"numberOfLeadingZeros", b"(I)I") => Op::Unary(LeadingZeros, Int),
        (b"Integer", b"numberOfTrailingZeros", b"(I)I") => Op::Unary(TrailingZeros, Int),
        (b"Integer", b"reverseBytes", b"(I)I") => Op::Unary(ReverseBytes, Int),
        (b"Integer", b"rotateLeft", b"(II)I") => Op::Pair(RotateLeft, Int),
        (b"Integer", b"rotateRight", b"(II)I") => Op::Pair(RotateRight, Int),
        (b"Long", b"bitCount", b"(J)I") => Op::Unary(BitCount, Long),
        (b"Long", b"numberOfLeadingZeros", b"(J)I") => Op::Unary(LeadingZeros, Long),
        (b"Long", b"numberOfTrailingZeros", b"(J)I") => Op::Unary(TrailingZeros, Long),
        (b"Long", b"reverseBytes", b"(J)J") => Op::Unary(ReverseBytes, Long),
        (b"Long", b"rotateLeft", b"(JI)J") => Op::Pair(RotateLeft, Long),
        (b"Long", b"rotateRight", b"(JI)J") => Op::Pair(RotateRight, Long),
        (b"Float", b"floatToRawIntBits", b"(F)I") => Op::Unary(Reinterpret, Float),
        (b"Float", b"intBitsToFloat", b"(I)F") => Op::Unary(Reinterpret, Int),
        (b"Double", b"doubleToRawLongBits", b"(D)J") => Op::Unary(Reinterpret, Double),
        (b"Double", b"longBitsToDouble", b"(J)D") => Op::Unary(Reinterpret, Long),
        _ => return None,
    };
    supported(op).then_some(op)
}

/// The operation that replaces the class library's own call of `Unsafe`. Its inputs leave out the receiver.
pub(super) fn unsafe_replacement(callee: &MemberRef) -> Option<Op> {
    if callee.class != b"jdk/internal/misc/Unsafe" {
        return None;
    }
    match callee.name {
        b"loadFence" | b"storeFence" | b"storeStoreFence" => return Some(Op::Fence(false)),
        b"fullFence" => return Some(Op::Fence(true)),
        _ => {}
    }
    let descriptor = MethodDescriptor(callee.descriptor);
    callee.descriptor.strip_prefix(b"(Ljava/lang/Object;J")?;
    let value = descriptor.parameters().nth(2).unwrap_or(descriptor.result()).basic;
    let type_names = ["Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Reference"];
    let (verb, manner) = std::str::from_utf8(callee.name).ok()?.split_once(type_names.get(value as usize)?)?;
    let is_word = matches!(value, BasicType::Int | BasicType::Long | BasicType::Reference);
    match (verb, manner, descriptor.parameters().count()) {
        ("get", "" | "Unaligned", 2) => Some(Op::Load(value, false)),
        ("get", "Volatile" | "Acquire" | "Opaque", 2) => Some(Op::Load(value, true)),
        ("put", "" | "Unaligned" | "Release" | "Opaque", 3) => Some(Op::Store(value, false)),
        ("put", "Volatile", 3) => Some(Op::Store(value, true)),
        ("compareAndSet" | "weakCompareAndSet", _, 4) if is_word => value.kind().map(Op::CompareAndSet),
        ("compareAndExchange", _, 4) if is_word => value.kind().map(Op::CompareAndExchange),
        ("getAndAdd", _, 3) if is_word => value.kind().map(Op::GetAndAdd),
        _ => None,
    }
}

/// An operation that a native method tries first, on all its parameters. Anything but zero is the method's result.
pub(super) fn native_shortcut(class: &[u8], name: &[u8]) -> Option<Op> {
    match (class, name) {
        (b"java/lang/Object", b"hashCode") | (b"java/lang/System", b"identityHashCode") => Some(Op::KnownHash),
        (b"java/lang/System", b"arraycopy") => Some(Op::CallLeaf(Leaf::ArrayCopy)),
        _ => None,
    }
}
