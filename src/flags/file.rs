//! Reading a file of options or commands.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Keeps an endless file, such as a device, from filling memory.
const SIZE_LIMIT: usize = 64 << 20;

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    File::open(path)?.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut text)?;
    if text.len() > SIZE_LIMIT {
        Err(io::Error::other(format!("it is larger than {} MB", SIZE_LIMIT >> 20)))
    } else if text.contains(&0) {
        Err(io::Error::other("it holds NUL bytes, as UTF-16 does; save it as UTF-8"))
    } else {
        Ok(text)
    }
}
