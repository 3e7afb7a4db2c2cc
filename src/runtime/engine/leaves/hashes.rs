//! The library's polynomial hash, `hash = 31 * hash + element`. For long inputs each element is multiplied by its own power
//! of 31, which makes the products independent.

use super::adapter::Reference;
use super::array::Array;
use super::scan::widely;
use crate::classfile::BasicType;
use crate::memory::Plain;

const BASE: i32 = 31;
const SHORT: usize = 16;
const PIECE: usize = 256;

/// From `BASE ^ PIECE` down to one.
static POWERS: [i32; PIECE + 1] = {
    let (mut powers, mut index) = ([1; PIECE + 1], 0);
    while index < PIECE {
        powers[index] = BASE.wrapping_pow((PIECE - index) as u32);
        index += 1;
    }
    powers
};

#[inline(always)]
fn hash<T: Copy + Into<i32>>(initial: i32, elements: &[T]) -> i32 {
    if elements.len() >= SHORT {
        return hash_long(initial, elements);
    }
    elements.iter().fold(initial, |hash, &element| hash.wrapping_mul(BASE).wrapping_add(element.into()))
}

#[inline(never)]
fn hash_long<T: Copy + Into<i32>>(mut hash: i32, elements: &[T]) -> i32 {
    widely(
        #[inline(always)]
        move || {
            for piece in elements.chunks(PIECE) {
                let powers = &POWERS[PIECE - piece.len()..];
                hash = hash.wrapping_mul(powers[0]);
                for index in 0..piece.len() {
                    hash = hash.wrapping_add(powers[index + 1].wrapping_mul(piece[index].into()));
                }
            }
            hash
        },
    )
}

#[inline(always)]
pub(super) fn of_string<T: Plain + Into<i32>>(value: Array<T, u8>) -> i32 {
    hash(0, value.all())
}

/// `Arrays.hashCode`.
#[inline(always)]
pub(super) fn of_array(array: Reference) -> Option<i32> {
    match array.class().element_type {
        BasicType::Byte => Some(hash(1, Array::<i8>::of(array)?.all())),
        BasicType::Char => Some(hash(1, Array::<u16>::of(array)?.all())),
        BasicType::Short => Some(hash(1, Array::<i16>::of(array)?.all())),
        BasicType::Int => Some(hash(1, Array::<i32>::of(array)?.all())),
        _ => None,
    }
}

/// `ArraysSupport.vectorizedHashCode`. The type is one of `newarray`'s codes, with `boolean` for unsigned bytes.
#[inline(always)]
pub(super) fn of_range(array: Reference, from: u32, count: u32, initial: i32, ty: u32) -> Option<i32> {
    Some(match (ty, array.class().element_type) {
        (4, _) => hash(initial, Array::<u8>::of(array)?.range(from, count)?),
        (5, BasicType::Byte) => hash(initial, Array::<u16, u8>::of(array)?.range(from, count)?),
        (5, _) => hash(initial, Array::<u16>::of(array)?.range(from, count)?),
        (8, _) => hash(initial, Array::<i8>::of(array)?.range(from, count)?),
        (9, _) => hash(initial, Array::<i16>::of(array)?.range(from, count)?),
        (10, _) => hash(initial, Array::<i32>::of(array)?.range(from, count)?),
        _ => return None,
    })
}
