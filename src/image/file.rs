//! An image's file:
//!
//! ```text
//! key | the four sizes | kept statics | inputs | metaspace | code | objects        the last three start on blocks
//! ```
//!
//! Checking its contents would take longer than all the rest of a start. Instead it is *sealed*: once it is complete and on
//! the disk, a link beside it records its inode, size and change time, and any later change to it breaks the seal.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::{FileExt, OpenOptionsExt, symlink};

use bromo_arch::kept;

use super::folder::{Entry, identity, is_private};
use super::inputs::Inputs;
use super::key::Key;
use crate::memory::{self, Address, CODE_CACHE, HEAP, KB, METASPACE, MapError};

const AREA_STARTS: [usize; 3] = [METASPACE.start, CODE_CACHE.start, HEAP.start];

/// The kernel maps this much around a page that is read, or more if it has cached the file in larger pieces, as it does after
/// a larger write.
const BLOCK: usize = 64 * KB;

pub struct Image {
    file: File,
    /// Where each area lies in the file.
    areas: [Range<usize>; 3],
}

fn header_size(key: &Key) -> usize {
    key.text.len() + size_of::<[usize; 4]>() + kept::section().len()
}

fn require(holds: bool) -> io::Result<()> {
    if holds { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

/// Whether this mount lets files be mapped as code.
pub(super) fn may_execute(file: &File) -> bool {
    // SAFETY: the call fills in the structure, of which zeros are a value.
    unsafe {
        let mut mount: libc::statvfs = std::mem::zeroed();
        libc::fstatvfs(std::os::fd::AsRawFd::as_raw_fd(file), &mut mount) == 0 && mount.f_flag & libc::ST_NOEXEC == 0
    }
}

pub(super) fn open_sealed(entry: &Entry) -> io::Result<File> {
    let file = File::open(entry.contents())?;
    let metadata = file.metadata()?;
    require(is_private(&metadata) && *fs::read_link(entry.seal())?.as_os_str() == *identity(&metadata))?;
    Ok(file)
}

impl Image {
    /// Opens the image and takes over its kept statics. After that the process must go on with [`Image::map`].
    pub(super) fn restore(entry: &Entry, key: &Key) -> io::Result<Image> {
        let file = open_sealed(entry)?;
        let mut header = vec![0; header_size(key)];
        file.read_exact_at(&mut header, 0)?;
        require(header.starts_with(&key.text) && may_execute(&file))?;
        let (sizes, statics) = header[key.text.len()..].split_at(size_of::<[usize; 4]>());
        let size = |part: usize| usize::from_ne_bytes(sizes.as_chunks().0[part]);
        let mut inputs = vec![0; size(0)];
        file.read_exact_at(&mut inputs, header.len() as u64)?;
        require(Inputs::are_unchanged(&inputs))?;
        let mut end = header.len() + inputs.len();
        let areas = std::array::from_fn(|area| {
            let start = end.next_multiple_of(BLOCK);
            end = start + size(1 + area);
            start..end
        });
        // SAFETY: the key says that this executable wrote them, and no part of the VM has used a kept static yet.
        unsafe { kept::section().cast::<u8>().copy_from_nonoverlapping(statics.as_ptr(), statics.len()) };
        Ok(Image { file, areas })
    }

    /// Fills the areas, which are reserved and still unused.
    pub(super) fn map(&self) -> Result<(), MapError> {
        self.areas.iter().zip(AREA_STARTS).try_for_each(|(area, start)| {
            // SAFETY: the caller's promise; an image is replaced by renaming, and never changed.
            unsafe { memory::overlay(Address(start), area.len(), &self.file, area.start, start == CODE_CACHE.start) }
        })
    }
}

/// Stores and seals the VM as it is now. `ends` are those of the areas, which no other thread is changing.
pub(super) fn write(entry: &Entry, key: &Key, inputs: &Inputs, ends: [Address; 3]) -> io::Result<()> {
    let inputs = inputs.to_bytes()?;
    let draft = entry.scratch().join("image");
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
    let sizes: [usize; 3] = std::array::from_fn(|area| ends[area].0 - AREA_STARTS[area]);
    // SAFETY: only the kernel reads these bytes, and nobody is writing them.
    let statics = unsafe { &*kept::section() };
    [&key.text, &inputs.len().to_ne_bytes()[..], sizes.map(usize::to_ne_bytes).as_flattened(), statics, &inputs]
        .iter()
        .try_for_each(|part| file.write_all(part))?;
    for (start, size) in AREA_STARTS.into_iter().zip(sizes) {
        let offset = file.stream_position()?.next_multiple_of(BLOCK as u64);
        file.seek(io::SeekFrom::Start(offset))?;
        // SAFETY: likewise, and an area is mapped up to its end.
        let area: &[u8] = unsafe { std::slice::from_raw_parts(Address(start).pointer(), size) };
        area.chunks(BLOCK).try_for_each(|block| file.write_all(block))?;
    }
    file.sync_all()?;
    fs::rename(draft, entry.contents())?;
    let seal = entry.scratch().join("seal");
    symlink(identity(&file.metadata()?), &seal)?;
    fs::rename(seal, entry.seal())
}
