//! Checksums, and the block functions of message digests, whose state is an array in a field.

use super::adapter::Reference;
use super::array::Array;
use crate::field;
use crate::memory::Plain;

#[inline(always)]
pub(super) fn crc32_byte(crc: u32, byte: u32) -> u32 {
    !(zlib_rs::crc32::get_crc_table()[usize::from((!crc ^ byte) as u8)] ^ !crc >> 8)
}

pub(super) fn crc32(crc: u32, bytes: Array<u8>, from: u32, count: u32) -> Option<u32> {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc);
    hasher.update(bytes.range(from, count)?);
    Some(hasher.finalize())
}

/// The library keeps this checksum inverted.
pub(super) fn crc32c(crc: u32, bytes: Array<u8>, from: u32, to: u32) -> Option<u32> {
    Some(!crc32c::crc32c_append(!crc, bytes.between(from, to)?))
}

pub(super) fn adler32(adler: u32, bytes: Array<u8>, from: u32, count: u32) -> Option<u32> {
    Some(zlib_rs::adler32::adler32(adler, bytes.range(from, count)?))
}

#[inline(always)]
fn compress_block<Word: Plain, const WORDS: usize, const SIZE: usize>(
    state: Option<Reference>,
    bytes: Array<u8>,
    from: u32,
    compress: impl FnOnce(&mut [Word; WORDS], &[[u8; SIZE]]),
) -> Option<()> {
    let block = bytes.range(from, SIZE as u32)?;
    let state = Array::<Word>::of(state?)?.target(0, WORDS as u32, block)?;
    compress(state.first_chunk_mut()?, block.as_chunks().0);
    Some(())
}

pub(super) fn md5(digest: Reference, bytes: Array<u8>, from: u32) -> Option<()> {
    let state = digest.reference(field!("sun/security/provider/MD5", "state"));
    compress_block(state, bytes, from, md5::block_api::compress)
}

pub(super) fn sha1(digest: Reference, bytes: Array<u8>, from: u32) -> Option<()> {
    let state = digest.reference(field!("sun/security/provider/SHA", "state"));
    compress_block(state, bytes, from, sha1::block_api::compress)
}

pub(super) fn sha256(digest: Reference, bytes: Array<u8>, from: u32) -> Option<()> {
    let state = digest.reference(field!("sun/security/provider/SHA2", "state"));
    compress_block(state, bytes, from, sha2::block_api::compress256)
}

pub(super) fn sha512(digest: Reference, bytes: Array<u8>, from: u32) -> Option<()> {
    let state = digest.reference(field!("sun/security/provider/SHA5", "state"));
    compress_block(state, bytes, from, sha2::block_api::compress512)
}
