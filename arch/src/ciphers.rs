//! AES and GHASH on the processor's own instructions, which are many times faster than tables and take the same time for any
//! key. They start from what the class library has already computed: the round keys, and the hash key.

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;

pub const BLOCK_SIZE: usize = 16;
pub type Block = [u8; BLOCK_SIZE];

/// The blocks that are in flight at once, where they don't depend on each other.
const WIDTH: usize = 8;

#[inline(always)]
fn vector(bits: u128) -> __m128i {
    // SAFETY: any 16 bytes are a value of either type.
    unsafe { std::mem::transmute(bits) }
}

#[inline(always)]
fn bits(vector: __m128i) -> u128 {
    // SAFETY: as above.
    unsafe { std::mem::transmute(vector) }
}

/// A key schedule. There is one only on a processor that has the instructions.
#[derive(Clone, Copy)]
pub struct Aes<'a> {
    first: &'a [u32; 4],
    middle: &'a [[u32; 4]],
    last: &'a [u32; 4],
}

impl<'a> Aes<'a> {
    /// The words are FIPS 197's.
    pub fn encrypting(words: &'a [u32]) -> Option<Aes<'a>> {
        let [first, middle @ .., last] = words.as_chunks().0 else { return None };
        (has!("aes") && has!("ssse3")).then_some(Aes { first, middle, last })
    }

    /// The words are those of the equivalent inverse cipher, with the last round's moved to the front.
    pub fn decrypting(words: &'a [u32]) -> Option<Aes<'a>> {
        let [last, first, middle @ ..] = words.as_chunks().0 else { return None };
        Aes::encrypting(words).map(|_| Aes { first, middle, last })
    }

    #[inline]
    #[target_feature(enable = "aes,ssse3")]
    fn rounds<const DECRYPTS: bool, const COUNT: usize>(self, blocks: &mut [Block; COUNT]) {
        let order = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
        let key_of =
            |&[a, b, c, d]: &[u32; 4]| _mm_shuffle_epi8(_mm_set_epi32(d as i32, c as i32, b as i32, a as i32), order);
        let mut states = [key_of(self.first); COUNT];
        for (state, block) in states.iter_mut().zip(&*blocks) {
            *state = _mm_xor_si128(*state, vector(u128::from_le_bytes(*block)));
        }
        for words in self.middle {
            let key = key_of(words);
            for state in &mut states {
                *state = if DECRYPTS { _mm_aesdec_si128(*state, key) } else { _mm_aesenc_si128(*state, key) };
            }
        }
        let key = key_of(self.last);
        for (&state, block) in states.iter().zip(blocks) {
            let state = if DECRYPTS { _mm_aesdeclast_si128(state, key) } else { _mm_aesenclast_si128(state, key) };
            *block = bits(state).to_le_bytes();
        }
    }

    /// Encrypts or decrypts each block by itself.
    #[inline]
    pub fn apply<const DECRYPTS: bool>(self, blocks: &mut [Block]) {
        let (groups, rest) = blocks.as_chunks_mut::<WIDTH>();
        // SAFETY: the schedule exists, so the processor has the instructions.
        unsafe {
            groups.iter_mut().for_each(|group| self.rounds::<DECRYPTS, WIDTH>(group));
            rest.iter_mut().for_each(|block| self.rounds::<DECRYPTS, 1>(std::array::from_mut(block)));
        }
    }

    /// Counter mode. The counter is big-endian, and is left at the next block's value.
    pub fn count(self, counter: &mut Block, blocks: &mut [Block]) {
        let mut next = u128::from_be_bytes(*counter);
        for group in blocks.chunks_mut(4 * WIDTH) {
            let stream = &mut [Block::default(); 4 * WIDTH][..group.len()];
            for block in &mut *stream {
                (*block, next) = (next.to_be_bytes(), next.wrapping_add(1));
            }
            self.apply::<false>(stream);
            group.iter_mut().zip(&*stream).for_each(|(block, mask)| xor(block, mask));
        }
        *counter = next.to_be_bytes();
    }

    /// Cipher block chaining. `previous` is the ciphertext before the blocks, and is left as their last.
    pub fn chain<const DECRYPTS: bool>(self, previous: &mut Block, blocks: &mut [Block]) {
        if DECRYPTS {
            for group in blocks.chunks_mut(WIDTH) {
                let mut before = [*previous; WIDTH + 1];
                before[1..=group.len()].copy_from_slice(group);
                self.apply::<true>(group);
                group.iter_mut().zip(&before).for_each(|(block, mask)| xor(block, mask));
                *previous = before[group.len()];
            }
        } else {
            for block in blocks {
                xor(block, previous);
                self.apply::<false>(std::slice::from_mut(block));
                *previous = *block;
            }
        }
    }
}

#[inline(always)]
fn xor(block: &mut Block, mask: &Block) {
    // SAFETY: every x86-64 processor has SSE2. Whole vectors keep the next load from waiting on two narrower stores.
    let mixed = unsafe { _mm_xor_si128(vector(u128::from_le_bytes(*block)), vector(u128::from_le_bytes(*mask))) };
    *block = bits(mixed).to_le_bytes();
}

/// The field's polynomial, as POLYVAL has it, less its highest term.
const POLYNOMIAL: u128 = 0xC2 << 120 | 1;

/// The sum of the pairs' products, divided by x^128 (RFC 8452, section 3).
#[inline]
#[target_feature(enable = "pclmulqdq")]
fn dot(left: &[__m128i], right: &[__m128i]) -> __m128i {
    let [mut low, mut middle, mut high] = [_mm_setzero_si128(); 3];
    for (&a, &b) in left.iter().zip(right) {
        low = _mm_xor_si128(low, _mm_clmulepi64_si128::<0x00>(a, b));
        middle = _mm_xor_si128(
            middle,
            _mm_xor_si128(_mm_clmulepi64_si128::<0x01>(a, b), _mm_clmulepi64_si128::<0x10>(a, b)),
        );
        high = _mm_xor_si128(high, _mm_clmulepi64_si128::<0x11>(a, b));
    }
    let reduce =
        |part| _mm_xor_si128(_mm_shuffle_epi32::<0x4E>(part), _mm_clmulepi64_si128::<0x10>(part, vector(POLYNOMIAL)));
    _mm_xor_si128(high, reduce(_mm_xor_si128(middle, reduce(low))))
}

/// GHASH is POLYVAL on big-endian blocks, with the key times x (RFC 8452, appendix A).
#[target_feature(enable = "pclmulqdq,ssse3")]
fn polyval(key: u128, state: u128, blocks: &[Block]) -> u128 {
    // Descending powers of the key let a group of blocks share one reduction.
    let mut powers = [vector((key << 1) ^ (((key as i128) >> 127) as u128 & POLYNOMIAL)); WIDTH];
    for index in (WIDTH - blocks.len().min(WIDTH)..WIDTH - 1).rev() {
        powers[index] = dot(&[powers[index + 1]], &[powers[WIDTH - 1]]);
    }
    let (mut state, order) = (vector(state), _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    for group in blocks.chunks(WIDTH) {
        let mut terms = [state; WIDTH];
        for (term, block) in terms.iter_mut().zip(group) {
            *term = _mm_shuffle_epi8(vector(u128::from_le_bytes(*block)), order);
        }
        terms[0] = _mm_xor_si128(terms[0], state);
        state = dot(&terms, &powers[WIDTH - group.len()..]);
    }
    bits(state)
}

/// The state after the blocks, if the processor has the instruction. The key and the state are big-endian blocks' values.
pub fn ghash(key: u128, state: u128, blocks: &[Block]) -> Option<u128> {
    // SAFETY: the processor has them.
    (has!("pclmulqdq") && has!("ssse3")).then(|| unsafe { polyval(key, state, blocks) })
}
