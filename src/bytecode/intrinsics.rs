//! The library methods that Bromo does itself, in every tier. A *replacement* takes the place of a call. A *shortcut* is a leaf
//! that a method tries first, and its own body runs only if the leaf declines. A method is known by its full descriptor, so
//! one that a release changes simply keeps its bytecode.

use super::{Leaf, Op, PairOp, Slot, UnaryOp};
use crate::classfile::{BasicType, Kind, MemberRef, MethodDescriptor};

/// The operation that replaces a call, with the same inputs. Only the boot loader defines classes under `java/`, so their
/// names alone identify these methods. `supported` says whether the processor has an operation.
pub(super) fn replacement(callee: &MemberRef, supported: fn(Op) -> bool) -> Option<Op> {
    use {Kind::*, PairOp::*, UnaryOp::*};
    let op = match (callee.class.strip_prefix(b"java/lang/")?, callee.name, callee.descriptor) {
        (b"Object", b"getClass", b"()Ljava/lang/Class;") => Op::GetClass,
        (b"Thread", b"onSpinWait", b"()V") => Op::Fence(false),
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
            _ => Op::CallLeaf(function(callee.class, name, descriptor)?),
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

/// The leaf that is the whole of a static method, at its calls and in its body, so that every way to call it agrees.
pub(super) fn function(class: &[u8], name: &[u8], descriptor: &[u8]) -> Option<Leaf> {
    if class != b"java/lang/Math" {
        return None;
    }
    match (name, descriptor) {
        (b"sin", b"(D)D") => Some(Leaf::Sin),
        (b"cos", b"(D)D") => Some(Leaf::Cos),
        (b"tan", b"(D)D") => Some(Leaf::Tan),
        (b"exp", b"(D)D") => Some(Leaf::Exp),
        (b"log", b"(D)D") => Some(Leaf::Log),
        (b"log10", b"(D)D") => Some(Leaf::Log10),
        (b"pow", b"(DD)D") => Some(Leaf::Pow),
        _ => None,
    }
}

/// What replaces `String`'s calls of its helpers, whose arguments it has checked.
#[derive(Clone, Copy)]
pub(super) enum StringHelper {
    Leaf(Leaf),
    GetChar,
    PutChar,
}

pub(super) fn string_helper(callee: &MemberRef) -> Option<StringHelper> {
    let leaf = match (callee.class.strip_prefix(b"java/lang/String")?, callee.name, callee.descriptor) {
        (b"UTF16", b"getChar", b"([BI)C") => return Some(StringHelper::GetChar),
        (b"UTF16", b"putChar", b"([BII)V") => return Some(StringHelper::PutChar),
        (b"Latin1", b"equals", b"([B[B)Z") => Leaf::StringEquals,
        (b"Latin1", b"compareTo", b"([B[B)I") => Leaf::CompareLatin1,
        (b"UTF16", b"compareTo", b"([B[B)I") => Leaf::CompareUtf16,
        (b"Latin1", b"hashCode", b"([B)I") => Leaf::HashLatin1,
        (b"UTF16", b"hashCode", b"([B)I") => Leaf::HashUtf16,
        _ => return None,
    };
    Some(StringHelper::Leaf(leaf))
}

/// What a method of the class library tries before its own body.
#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    pub leaf: Leaf,
    /// Whether the leaf's inputs, which are the method's parameters, leave out the receiver.
    pub skips_receiver: bool,
    /// The least work for which the leaf is quicker than compiled bytecode.
    pub least: Option<(i32, Work)>,
}

/// How the parameters, given by their slots, tell the number of elements to work on.
#[derive(Clone, Copy)]
pub(super) enum Work {
    Count(Slot),
    Between(Slot, Slot),
    Sum(Slot, Slot),
    Length(Slot),
}

pub(super) fn native_shortcut(class: &[u8], name: &[u8]) -> Option<Shortcut> {
    let leaf = match (class, name) {
        (b"java/lang/Object", b"hashCode") | (b"java/lang/System", b"identityHashCode") => Leaf::IdentityHash,
        (b"java/lang/Object", b"clone") => Leaf::Clone,
        (b"java/lang/System", b"arraycopy") => Leaf::ArrayCopy,
        (b"java/lang/Class", b"isInstance") => Leaf::IsInstance,
        (b"java/lang/Class", b"isAssignableFrom") => Leaf::IsAssignableFrom,
        (b"java/lang/Class", b"isArray") => Leaf::IsArray,
        (b"java/lang/Class", b"isInterface") => Leaf::IsInterface,
        (b"java/lang/Class", b"isPrimitive") => Leaf::IsPrimitive,
        (b"java/lang/Class", b"getModifiers") => Leaf::Modifiers,
        (b"jdk/internal/reflect/Reflection", b"getClassAccessFlags") => Leaf::AccessFlags,
        (b"jdk/internal/misc/Unsafe", b"copyMemory0") => Leaf::CopyMemory,
        (b"java/lang/Class", b"getSuperclass") => Leaf::Superclass,
        (b"java/lang/ref/Reference" | b"java/lang/ref/PhantomReference", b"refersTo0") => Leaf::RefersTo,
        (b"java/lang/reflect/Array", b"getLength") => Leaf::ArrayLength,
        (b"java/lang/reflect/Array", b"newArray") => Leaf::NewArray,
        (b"java/util/zip/CRC32", b"update") => Leaf::Crc32Byte,
        (b"java/util/zip/CRC32", b"updateBytes0") => Leaf::Crc32,
        (b"java/util/zip/Adler32", b"updateBytes") => Leaf::Adler32,
        (b"jdk/internal/misc/Unsafe", b"allocateInstance") => Leaf::AllocateInstance,
        _ => return None,
    };
    Some(Shortcut { leaf, skips_receiver: class == b"jdk/internal/misc/Unsafe", least: None })
}

pub(super) fn bytecode_shortcut(class: &[u8], name: &[u8], descriptor: &[u8]) -> Option<Shortcut> {
    use Leaf::*;
    let leaf = match class {
        b"java/lang/StringLatin1" => match (name, descriptor) {
            (b"indexOfChar", b"([BIII)I") => FindLatin1Char,
            (b"indexOf", b"([BI[BII)I") => FindLatin1,
            (b"inflate", b"([BI[CII)V") => InflateToChars,
            (b"inflate", b"([BI[BII)V") => InflateToUtf16,
            _ => return None,
        },
        b"java/lang/StringUTF16" => match (name, descriptor) {
            (b"indexOfChar", b"([BIII)I") => FindUtf16Char,
            (b"indexOfUnsafe", b"([BI[BII)I") => FindUtf16,
            (b"indexOfLatin1Unsafe", b"([BI[BII)I") => FindLatin1InUtf16,
            (b"compress", b"([CI[BII)I") => CompressChars,
            (b"compress", b"([BI[BII)I") => CompressUtf16,
            (b"getChars", b"([BII[CI)V") => Utf16ToChars,
            (b"toBytes", b"([CII)[B") => CharsToUtf16,
            _ => return None,
        },
        b"java/lang/StringCoding" | b"sun/nio/cs/ISO_8859_1$Encoder" => match (name, descriptor) {
            (b"hasNegatives", b"([BII)Z") => HasNegatives,
            (b"countPositives", b"([BII)I") => CountPositives,
            (b"implEncodeAsciiArray", b"([CI[BII)I") => CharsToAscii,
            (b"implEncodeISOArray", b"([CI[BII)I") => CharsToLatin1,
            (b"implEncodeISOArray", b"([BI[BII)I") => Utf16ToLatin1,
            _ => return None,
        },
        b"java/util/Arrays" => match (name, descriptor) {
            (b"hashCode", b"([B)I" | b"([C)I" | b"([S)I" | b"([I)I") => HashArray,
            (b"fill", [b'(', b'[', _, _, b')', b'V']) => Fill,
            (b"fill", [b'(', b'[', _, b'I', b'I', _, b')', b'V']) => FillRange,
            _ => return None,
        },
        b"jdk/internal/util/ArraysSupport" => match (name, descriptor) {
            (b"vectorizedMismatch", b"(Ljava/lang/Object;JLjava/lang/Object;JII)I") => Mismatch,
            (b"vectorizedHashCode", b"(Ljava/lang/Object;IIII)I") => HashRange,
            _ => return None,
        },
        b"java/math/BigInteger" => match (name, descriptor) {
            (b"implMultiplyToLen", b"([II[II[I)[I") => Multiply,
            (b"implSquareToLen", b"([II[II)[I") => Square,
            (b"implMontgomeryMultiply", b"([I[I[IIJ[I)[I") => MontgomeryMultiply,
            (b"implMontgomerySquare", b"([I[IIJ[I)[I") => MontgomerySquare,
            _ => return None,
        },
        b"java/util/Base64$Encoder" if (name, descriptor) == (b"encodeBlock", b"([BII[BIZ)V") => EncodeBase64,
        b"java/util/Base64$Decoder" if (name, descriptor) == (b"decodeBlock", b"([BII[BIZZ)I") => DecodeBase64,
        b"java/util/zip/CRC32C" if (name, descriptor) == (b"updateBytes", b"(I[BII)I") => Crc32c,
        _ if let Some(class) = class.strip_prefix(b"com/sun/crypto/provider/") => match (class, name, descriptor) {
            (b"AESCrypt", b"implEncryptBlock", b"([BI[BI)V") => AesEncrypt,
            (b"AESCrypt", b"implDecryptBlock", b"([BI[BI)V") => AesDecrypt,
            (b"CounterMode", b"implCrypt", b"([BII[BI)I") => AesCount,
            (b"CipherBlockChaining", b"implEncrypt", b"([BII[BI)I") => AesChainEncrypt,
            (b"CipherBlockChaining", b"implDecrypt", b"([BII[BI)I") => AesChainDecrypt,
            (b"GHASH", b"processBlocks", b"([BII[J[J)V") => Ghash,
            _ => return None,
        },
        _ if (name, descriptor) == (b"implCompress0", b"([BI)V") => match class {
            b"sun/security/provider/MD5" => Md5,
            b"sun/security/provider/SHA" => Sha1,
            b"sun/security/provider/SHA2" => Sha256,
            b"sun/security/provider/SHA5" => Sha512,
            _ => return None,
        },
        _ => return None,
    };
    Some(Shortcut { leaf, skips_receiver: matches!(leaf, EncodeBase64 | DecodeBase64), least: least_work(leaf) })
}

fn least_work(leaf: Leaf) -> Option<(i32, Work)> {
    use {Leaf::*, Work::*};
    Some(match leaf {
        FindLatin1Char => (16, Between(2, 3)),
        FindLatin1 | FindUtf16 | FindLatin1InUtf16 => (16, Between(4, 1)),
        InflateToChars | InflateToUtf16 | CompressChars | CompressUtf16 => (6, Count(4)),
        CharsToAscii | CharsToLatin1 | Utf16ToLatin1 => (6, Count(4)),
        Fill => (16, Length(0)),
        FillRange => (16, Between(1, 2)),
        HashArray => (4, Length(0)),
        Mismatch => (16, Count(4)),
        Multiply => (12, Sum(1, 3)),
        Square => (4, Count(1)),
        EncodeBase64 | DecodeBase64 => (32, Between(2, 3)),
        Crc32c => (8, Between(2, 3)),
        _ => return None,
    })
}
