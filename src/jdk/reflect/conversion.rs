//! Widening primitive conversions (JLS 5.1.2), on values as frame slots hold them.

use crate::classfile::BasicType::{self, *};
use crate::runtime::call::Primitive;

/// `None` if the conversion is neither the identity nor a widening.
pub(super) fn widen(from: BasicType, bits: u64, to: BasicType) -> Option<u64> {
    let integer = if from == Long { i64::from_bits(bits) } else { i32::from_bits(bits).into() };
    Some(match (from, to) {
        _ if from == to => bits,
        (Byte, Short) | (Byte | Short | Char, Int) => bits,
        (Byte | Short | Char | Int, Long) => integer.into_bits(),
        (Byte | Short | Char | Int | Long, Float) => (integer as f32).into_bits(),
        (Byte | Short | Char | Int | Long, Double) => (integer as f64).into_bits(),
        (Float, Double) => f64::from(<f32 as Primitive>::from_bits(bits)).into_bits(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_widen_and_never_narrow() {
        assert_eq!(widen(Byte, (-2i8).into_bits(), Long), Some((-2i64).into_bits()));
        assert_eq!(widen(Char, u16::MAX.into_bits(), Double), Some(65535f64.into_bits()));
        assert_eq!(widen(Long, (1i64 << 40).into_bits(), Float), Some(2f32.powi(40).into_bits()));
        assert_eq!(widen(Float, 0.5f32.into_bits(), Double), Some(0.5f64.into_bits()));
        for (from, to) in [(Byte, Char), (Char, Short), (Boolean, Int), (Long, Int), (Double, Float), (Int, Reference)]
        {
            assert_eq!(widen(from, 0, to), None);
        }
    }
}
