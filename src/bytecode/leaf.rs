//! Leaves: functions of the runtime that neither throw nor reach a safepoint, so that generated code calls them as it would C.
//!
//! A leaf that meets a case that would throw, or that is rare, *declines*: it gives [`Leaf::DECLINED`], or null if its result
//! is a reference, and the method's own body runs instead. It has then changed nothing that the body would not change alike.
//! A true result that happens to be that value is merely computed again.

use crate::classfile::Kind;

/// What an optimiser must assume of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the inputs alone.
    Pure,
    /// It may also depend on fields and array elements.
    Reads,
    /// The call may also allocate, and write array elements, but no field. It is never dropped, merged or moved.
    Writes,
}

/// Gives a macro the table of leaves: for each its result, its effect, and its function in the runtime.
macro_rules! with_leaves {
    ($user:ident) => {
        $user! {
            FloatRemainder: Float, Pure, math::float_remainder;
            DoubleRemainder: Double, Pure, math::double_remainder;
            Sin: Double, Pure, pxfm::f_sin;
            Cos: Double, Pure, pxfm::f_cos;
            Tan: Double, Pure, pxfm::f_tan;
            Exp: Double, Pure, pxfm::f_exp;
            Log: Double, Pure, pxfm::f_log;
            Log10: Double, Pure, pxfm::f_log10;
            Pow: Double, Pure, math::pow;

            ArrayCopy: Int, Writes, arrays::copy;
            MoveBytes: Int, Writes, arrays::move_bytes;
            MoveReferences: Int, Writes, arrays::move_references;
            CopyMemory: Int, Writes, arrays::copy_memory;
            Fill: Int, Writes, arrays::fill;
            FillRange: Int, Writes, arrays::fill_range;
            Mismatch: Int, Reads, arrays::mismatch;

            HashArray: Int, Reads, hashes::of_array;
            HashRange: Int, Reads, hashes::of_range;
            HashLatin1: Int, Reads, hashes::of_string::<u8>;
            HashUtf16: Int, Reads, hashes::of_string::<u16>;

            StringEquals: Int, Reads, strings::equals;
            CompareLatin1: Int, Reads, strings::compare::<u8>;
            CompareUtf16: Int, Reads, strings::compare::<u16>;
            FindLatin1Char: Int, Reads, strings::find_latin1_char;
            FindUtf16Char: Int, Reads, strings::find_utf16_char;
            FindLatin1: Int, Reads, strings::find::<u8, u8>;
            FindUtf16: Int, Reads, strings::find::<u16, u16>;
            FindLatin1InUtf16: Int, Reads, strings::find::<u16, u8>;

            HasNegatives: Int, Reads, coding::has_negatives;
            CountPositives: Int, Reads, coding::count_positives;
            InflateToChars: Int, Writes, coding::inflate::<u16>;
            InflateToUtf16: Int, Writes, coding::inflate::<u8>;
            CompressChars: Int, Writes, coding::compress::<u16>;
            CompressUtf16: Int, Writes, coding::compress::<u8>;
            CharsToAscii: Int, Writes, coding::narrow::<u16, 0x7F>;
            CharsToLatin1: Int, Writes, coding::narrow::<u16, 0xFF>;
            Utf16ToLatin1: Int, Writes, coding::narrow::<u8, 0xFF>;
            Utf16ToChars: Int, Writes, coding::utf16_to_chars;
            CharsToUtf16: Reference, Writes, coding::chars_to_utf16;
            EncodeBase64: Int, Writes, coding::encode_base64;
            DecodeBase64: Int, Writes, coding::decode_base64;

            Multiply: Reference, Writes, big_integers::multiply;
            Square: Reference, Writes, big_integers::square;
            MontgomeryMultiply: Reference, Writes, big_integers::montgomery_multiply;
            MontgomerySquare: Reference, Writes, big_integers::montgomery_square;

            Crc32Byte: Int, Pure, digests::crc32_byte;
            Crc32: Int, Reads, digests::crc32;
            Crc32c: Int, Reads, digests::crc32c;
            Adler32: Int, Reads, digests::adler32;
            Md5: Int, Writes, digests::md5;
            Sha1: Int, Writes, digests::sha1;
            Sha256: Int, Writes, digests::sha256;
            Sha512: Int, Writes, digests::sha512;

            AesEncrypt: Int, Writes, ciphers::block::<false>;
            AesDecrypt: Int, Writes, ciphers::block::<true>;
            AesCount: Int, Writes, ciphers::count;
            AesChainEncrypt: Int, Writes, ciphers::chain::<false>;
            AesChainDecrypt: Int, Writes, ciphers::chain::<true>;
            Ghash: Int, Writes, ciphers::ghash;

            IsInstance: Int, Pure, objects::is_instance;
            IsAssignableFrom: Int, Pure, objects::is_assignable_from;
            IsArray: Int, Pure, objects::is_array;
            IsInterface: Int, Pure, objects::is_interface;
            IsPrimitive: Int, Pure, objects::is_primitive;
            Modifiers: Int, Pure, objects::modifiers;
            AccessFlags: Int, Pure, objects::access_flags;
            Superclass: Reference, Pure, objects::superclass;
            ArrayLength: Int, Pure, objects::array_length;
            IdentityHash: Int, Pure, objects::identity_hash;
            // The collector changes the referent, so no answer may be reused.
            RefersTo: Int, Writes, objects::refers_to;
            AllocateInstance: Reference, Writes, objects::allocate_instance;
            NewArray: Reference, Writes, objects::new_array;
            NewMatrix: Reference, Writes, objects::new_matrix;
            Clone: Reference, Writes, objects::clone;
        }
    };
}
pub(crate) use with_leaves;

macro_rules! declare {
    ($($leaf:ident: $result:ident, $effect:ident, $function:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Leaf {
            $($leaf),*
        }

        impl Leaf {
            pub const ALL: [Leaf; [$(Leaf::$leaf),*].len()] = [$(Leaf::$leaf),*];

            #[inline]
            pub fn result(self) -> Kind {
                match self {
                    $(Leaf::$leaf => Kind::$result),*
                }
            }

            pub fn effect(self) -> Effect {
                match self {
                    $(Leaf::$leaf => Effect::$effect),*
                }
            }
        }
    };
}
with_leaves!(declare);

impl Leaf {
    /// No index, count or truth value, and small enough for an operand.
    pub const DECLINED: i32 = -1 << 27;
    /// All inputs travel in registers.
    pub const MOST_INPUTS: usize = 6;
}
