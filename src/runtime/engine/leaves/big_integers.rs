//! `BigInteger`'s products. It keeps 32-bit digits, the highest first. They are regrouped into 64-bit limbs, the lowest first,
//! which takes a quarter of the multiplications, and lets a result overwrite an operand.

use smallvec::SmallVec;

use super::array::Array;
use super::scan::widely;
use crate::classfile::BasicType;

type Digits = Array<u32>;

#[inline(always)]
fn regroup(digits: &[u32], limbs: &mut [u64]) {
    let (odd, pairs) = digits.as_rchunks();
    limbs
        .iter_mut()
        .zip(pairs.iter().rev())
        .for_each(|(limb, &[high, low])| *limb = u64::from(high) << 32 | u64::from(low));
    if let [highest] = *odd {
        limbs[pairs.len()] = highest.into();
    }
}

#[inline(always)]
fn store(limbs: &[u64], digits: &mut [u32]) {
    let (odd, pairs) = digits.as_rchunks_mut();
    pairs.iter_mut().rev().zip(limbs).for_each(|(pair, &limb)| *pair = [(limb >> 32) as u32, limb as u32]);
    if let [highest] = odd {
        *highest = limbs[pairs.len()] as u32;
    }
}

/// Adds `limbs * factor` to as many limbs of `sum`, and gives the carry.
#[inline(always)]
fn add_multiple(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (sum, &limb) in sum.iter_mut().zip(limbs) {
        (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
    }
    carry
}

#[inline(always)]
fn multiply_limbs(left: &[u64], right: &[u64], product: &mut [u64]) {
    for (row, &factor) in left.iter().enumerate() {
        product[row + right.len()] = add_multiple(&mut product[row..], right, factor);
    }
}

/// Each product of two different limbs is made once, and doubled.
#[inline(always)]
fn square_limbs(limbs: &[u64], product: &mut [u64]) {
    for (row, &factor) in limbs.iter().enumerate() {
        product[row + limbs.len()] = add_multiple(&mut product[2 * row + 1..], &limbs[row + 1..], factor);
    }
    let (mut shifted_out, mut carry) = (0, false);
    for ([low, high], &limb) in product.as_chunks_mut().0.iter_mut().zip(limbs) {
        let (half, square) = (u128::from(*high) << 64 | u128::from(*low), u128::from(limb) * u128::from(limb));
        let sum;
        (sum, carry) = (half << 1 | shifted_out).carrying_add(square, carry);
        (*low, *high, shifted_out) = (sum as u64, (sum >> 64) as u64, half >> 127);
    }
}

/// Runs `finish` on the product's limbs, and on `spare` more, all zero.
#[inline(always)]
fn with_product<R>(left: &[u32], right: &[u32], spare: usize, finish: impl FnOnce(&mut [u64], &mut [u64]) -> R) -> R {
    let (left_length, right_length) = (left.len().div_ceil(2), right.len().div_ceil(2));
    let mut buffer = SmallVec::<[u64; 256]>::new();
    buffer.resize(2 * (left_length + right_length) + spare, 0);
    let (product, rest) = buffer.split_at_mut(left_length + right_length);
    let (left_limbs, rest) = rest.split_at_mut(left_length);
    let (right_limbs, spare) = rest.split_at_mut(right_length);
    widely(
        #[inline(always)]
        || {
            regroup(left, left_limbs);
            if std::ptr::eq(left, right) {
                square_limbs(left_limbs, product);
            } else {
                regroup(right, right_limbs);
                multiply_limbs(left_limbs, right_limbs, product);
            }
            finish(product, spare)
        },
    )
}

/// `implMultiplyToLen`, which on some releases makes the array itself.
pub(super) fn multiply(
    left: Digits,
    left_length: u32,
    right: Digits,
    right_length: u32,
    into: Option<Digits>,
) -> Option<Digits> {
    let (left, right) = (left.range(0, left_length)?, right.range(0, right_length)?);
    let length = left.len() + right.len();
    let into = into.or_else(|| Array::new(BasicType::Int, length)).filter(|into| into.len() >= length)?;
    with_product(left, right, 0, |product, _| into.sole_target(0, length as u32).map(|digits| store(product, digits)))?;
    Some(into)
}

#[inline(always)]
pub(super) fn square(value: Digits, length: u32, into: Digits, into_length: u32) -> Option<Digits> {
    (u64::from(into_length) == 2 * u64::from(length)).then(|| multiply(value, length, value, length, Some(into)))?
}

/// `left * right / 2^(32 * length)` modulo `modulus`, for operands below it. `inverse` is `-1 / modulus` modulo `2^64`.
pub(super) fn montgomery_multiply(
    left: Digits,
    right: Digits,
    modulus: Digits,
    length: u32,
    inverse: u64,
    into: Digits,
) -> Option<Digits> {
    let modulus = modulus.range(0, length).filter(|_| length.is_multiple_of(2))?;
    with_product(
        left.range(0, length)?,
        right.range(0, length)?,
        modulus.len() / 2,
        #[inline(always)]
        |product, limbs| {
            regroup(modulus, limbs);
            let reduced = reduce(product, limbs, inverse);
            into.sole_target(0, length).map(|digits| store(reduced, digits))
        },
    )?;
    Some(into)
}

pub(super) fn montgomery_square(
    value: Digits,
    modulus: Digits,
    length: u32,
    inverse: u64,
    into: Digits,
) -> Option<Digits> {
    montgomery_multiply(value, value, modulus, length, inverse, into)
}

/// Adds the multiples of the modulus that clear the product's lower half. The upper half is then below twice the modulus.
#[inline(always)]
fn reduce<'a>(product: &'a mut [u64], modulus: &[u64], inverse: u64) -> &'a [u64] {
    let (length, mut overflows) = (modulus.len(), false);
    for row in 0..length {
        let factor = product[row].wrapping_mul(inverse);
        let carry = add_multiple(&mut product[row..], modulus, factor);
        (product[row + length], overflows) = product[row + length].carrying_add(carry, overflows);
    }
    let upper = &mut product[length..];
    if overflows || upper.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        for (limb, &subtrahend) in upper.iter_mut().zip(modulus) {
            (*limb, borrow) = limb.borrowing_sub(subtrahend, borrow);
        }
    }
    upper
}
