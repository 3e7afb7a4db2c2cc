//! AES with its counter and chaining modes, and GCM's hash. The modes take whole blocks, and leave the rest to the library.

use bromo_arch::ciphers::{self, Aes, BLOCK_SIZE, Block};

use super::adapter::Reference;
use super::array::Array;
use crate::field;
use crate::heap::layout::ELEMENTS_OFFSET;

const AES: &str = "com/sun/crypto/provider/AESCrypt";

fn schedule<const DECRYPTS: bool>(cipher: Reference) -> Option<Aes<'static>> {
    (cipher.class().name == AES.as_bytes()).then_some(())?;
    let words = Array::<u32>::of(cipher.reference(field!(AES, "K"))?)?.all();
    if DECRYPTS { Aes::decrypting(words) } else { Aes::encrypting(words) }
}

/// The schedule of a mode's cipher, and the block that the mode keeps in the field at `offset`.
fn mode_state<const DECRYPTS: bool>(mode: Reference, offset: usize) -> Option<(Aes<'static>, &'static mut Block)> {
    let aes =
        schedule::<DECRYPTS>(mode.reference(field!("com/sun/crypto/provider/FeedbackCipher", "embeddedCipher"))?)?;
    Some((aes, Array::<u8>::of(mode.reference(offset)?)?.sole_target(0, BLOCK_SIZE as u32)?.first_chunk_mut()?))
}

/// Copies the input to the output, where it is then worked on. So nothing that may decline comes after this.
fn copied(input: Reference, from: u32, size: u32, output: Reference, to: u32) -> Option<&'static mut [Block]> {
    Array::<u8>::of(input)?.range(from, size).filter(|bytes| bytes.len().is_multiple_of(BLOCK_SIZE))?;
    let target = Array::<u8>::of(output)?;
    target.range(to, size)?;
    output.copy_from(ELEMENTS_OFFSET + to as usize, input, ELEMENTS_OFFSET + from as usize, size as usize);
    Some(target.sole_target(to, size)?.as_chunks_mut().0)
}

pub(super) fn block<const DECRYPTS: bool>(
    cipher: Reference,
    input: Reference,
    from: u32,
    output: Reference,
    to: u32,
) -> Option<()> {
    schedule::<DECRYPTS>(cipher)?.apply::<DECRYPTS>(copied(input, from, BLOCK_SIZE as u32, output, to)?);
    Some(())
}

/// It declines while part of a block of the key stream is left over.
pub(super) fn count(
    mode: Reference,
    input: Reference,
    from: u32,
    size: u32,
    output: Reference,
    to: u32,
) -> Option<u32> {
    const CLASS: &str = "com/sun/crypto/provider/CounterMode";
    (mode.get::<u32>(field!(CLASS, "used")) as usize >= BLOCK_SIZE).then_some(())?;
    let (aes, counter) = mode_state::<false>(mode, field!(CLASS, "counter"))?;
    aes.count(counter, copied(input, from, size, output, to)?);
    Some(size)
}

pub(super) fn chain<const DECRYPTS: bool>(
    mode: Reference,
    input: Reference,
    from: u32,
    size: u32,
    output: Reference,
    to: u32,
) -> Option<u32> {
    let (aes, previous) = mode_state::<DECRYPTS>(mode, field!("com/sun/crypto/provider/CipherBlockChaining", "r"))?;
    aes.chain::<DECRYPTS>(previous, copied(input, from, size, output, to)?);
    Some(size)
}

/// The state and the key are each two `long`s, the high one first.
pub(super) fn ghash(data: Array<u8>, from: u32, count: u32, state: Array<u64>, key: Array<u64>) -> Option<()> {
    let whole =
        |halves: Array<u64>| halves.all().first_chunk().map(|&[high, low]| u128::from(high) << 64 | u128::from(low));
    let blocks = data.range(from, count.checked_mul(BLOCK_SIZE as u32)?)?.as_chunks().0;
    let hash = ciphers::ghash(whole(key)?, whole(state)?, blocks)?;
    state.sole_target(0, 2)?.copy_from_slice(&[(hash >> 64) as u64, hash as u64]);
    Some(())
}
