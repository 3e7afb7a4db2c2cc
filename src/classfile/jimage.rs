//! The JDK's `lib/modules`: every module's classes and resources in one file, behind a perfect hash table.
//!
//! ```text
//! header | redirects: i32[n] | location offsets: u32[n] | locations | strings | resources
//! ```
//!
//! A path's hash picks a redirect, which is either the slot itself or the seed of a second hash that gives the slot.
//! The slot's location spells the path in four parts, to tell a hit from a stranger, and says where the bytes are.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::{MAX_CLASS_SIZE, Reader, modified_utf8};

const MAGIC: u32 = 0xCAFE_DADA;
const COMPRESSED_MAGIC: u32 = 0xCAFE_FAFA;
const MAJOR_VERSION: u32 = 1;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JimageError {
    #[error("not a jimage file")]
    NotAnImage,
    #[error("jimage version {0} is not supported")]
    UnsupportedVersion(u32),
    #[error("the jimage file is damaged")]
    Damaged,
    #[error("the jimage file uses \"{0}\" compression, and only \"zip\" is supported")]
    UnsupportedCompression(String),
}

/// A file in the image, at `/module/parent/base.extension`.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    pub module: &'a [u8],
    /// The directory: for a class, its package's internal name.
    pub parent: &'a [u8],
    pub base: &'a [u8],
    pub extension: &'a [u8],
    offset: usize,
    /// 0 if the resource is stored as it is.
    compressed_size: usize,
    size: usize,
}

impl Resource<'_> {
    fn path(&self) -> [&[u8]; 7] {
        let after = |part: &[u8], separator: &'static [u8]| if part.is_empty() { &[] } else { separator };
        let (slash, dot) = (after(self.parent, b"/"), after(self.extension, b"."));
        [self.module, b"/", self.parent, slash, self.base, dot, self.extension]
    }
}

/// A class's module and its class file.
pub type FoundClass<'a> = (&'a [u8], Cow<'a, [u8]>);

#[derive(Clone, Copy)]
pub struct Jimage<'a> {
    redirects: &'a [[u8; 4]],
    location_offsets: &'a [[u8; 4]],
    locations: &'a [u8],
    strings: &'a [u8],
    resources: &'a [u8],
}

impl<'a> Jimage<'a> {
    /// Reads only the header, so a mapped file's pages are touched as lookups need them.
    pub fn new(bytes: &'a [u8]) -> Result<Self, JimageError> {
        let mut reader = Reader::new(bytes);
        let header = [(); 7].map(|()| reader.array().map_or(0, u32::from_le_bytes));
        let [MAGIC, version, _flags, _resources, slots, locations, strings] = header else {
            return Err(JimageError::NotAnImage);
        };
        if version >> 16 != MAJOR_VERSION {
            return Err(JimageError::UnsupportedVersion(version >> 16));
        }
        let mut section = |size: usize| reader.bytes(size).ok_or(JimageError::Damaged);
        Ok(Self {
            redirects: section(4 * slots as usize)?.as_chunks().0,
            location_offsets: section(4 * slots as usize)?.as_chunks().0,
            locations: section(locations as usize)?,
            strings: section(strings as usize)?,
            resources: &bytes[reader.position()..],
        })
    }

    /// The class of this internal name, in whichever module has its package.
    pub fn find_class(&self, name: &[u8]) -> Result<Option<FoundClass<'a>>, JimageError> {
        let package = &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)];
        let Some(module) = self.module_of(package) else { return Ok(None) };
        Ok(self.find_class_in(module, name)?.map(|bytes| (module, bytes)))
    }

    /// The class of this internal name in a given module.
    pub fn find_class_in(&self, module: &[u8], name: &[u8]) -> Result<Option<Cow<'a, [u8]>>, JimageError> {
        self.locate(&[module, b"/", name, b".class"]).map(|class| self.read(&class)).transpose()
    }

    /// The module that has files in the package of this internal name.
    pub fn module_of(&self, package: &[u8]) -> Option<&'a [u8]> {
        let dotted: Path = package.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        self.owner(&self.locate(&[b"packages/", &dotted])?)
    }

    /// A `/packages/` entry lists, for each module with that directory, whether it is empty and the module's name.
    fn owner(&self, package: &Resource<'a>) -> Option<&'a [u8]> {
        let entries = self.stored(package)?.as_chunks::<4>().0.as_chunks::<2>().0;
        let [_, module] = entries.iter().find(|[is_empty, _]| *is_empty == [0; 4])?;
        self.string(u32::from_le_bytes(*module) as usize)
    }

    /// Every file of every module, in no order.
    pub fn resources(&self) -> impl Iterator<Item = Resource<'a>> {
        self.entries().filter(|entry| !matches!(entry.module, b"" | b"modules" | b"packages"))
    }

    /// The name of every module, in no order.
    pub fn modules(&self) -> impl Iterator<Item = &'a [u8]> {
        self.resources().filter(|file| file.base == b"module-info" && file.parent.is_empty()).map(|file| file.module)
    }

    /// The internal name of every package with its module, in no order.
    pub fn packages(&self) -> impl Iterator<Item = (Vec<u8>, &'a [u8])> {
        self.entries().filter(|entry| entry.module == b"packages" && entry.parent.is_empty()).filter_map(|entry| {
            let dotted = entry.path()[2..].concat();
            let name = dotted.into_iter().map(|byte| if byte == b'.' { b'/' } else { byte }).collect();
            Some((name, self.owner(&entry)?))
        })
    }

    pub fn read(&self, resource: &Resource<'a>) -> Result<Cow<'a, [u8]>, JimageError> {
        let stored = self.stored(resource).ok_or(JimageError::Damaged)?;
        if resource.compressed_size == 0 { Ok(stored.into()) } else { self.inflate(stored).map(Cow::Owned) }
    }

    fn stored(&self, resource: &Resource<'a>) -> Option<&'a [u8]> {
        let size = if resource.compressed_size == 0 { resource.size } else { resource.compressed_size };
        Reader::at(self.resources, resource.offset).bytes(size)
    }

    fn inflate(&self, stored: &[u8]) -> Result<Vec<u8>, JimageError> {
        let header = || {
            let mut reader = Reader::new(stored);
            let (magic, _compressed_size) = (reader.array().map(u32::from_le_bytes)?, reader.bytes(8)?);
            let size = reader.array().map(u64::from_le_bytes)?;
            let method = self.string(reader.array().map(u32::from_le_bytes)? as usize)?;
            let _configuration = reader.bytes(5)?;
            (magic == COMPRESSED_MAGIC && size <= MAX_CLASS_SIZE as u64)
                .then(|| (size, method, &stored[reader.position()..]))
        };
        let (size, method, payload) = header().ok_or(JimageError::Damaged)?;
        if method != b"zip" {
            return Err(JimageError::UnsupportedCompression(modified_utf8::to_string(method).into_owned()));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        match ZlibDecoder::new(payload).take(size + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 == size => Ok(bytes),
            _ => Err(JimageError::Damaged),
        }
    }

    /// The entry whose path, after the leading slash, is these parts joined.
    fn locate(&self, parts: &[&[u8]]) -> Option<Resource<'a>> {
        let path = join(parts);
        let slot_for = |seed: u32| {
            let hash =
                b"/".iter().chain(&path).fold(seed, |hash, &byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            (hash & 0x7FFF_FFFF).checked_rem(self.redirects.len() as u32).map(|slot| slot as usize)
        };
        let slot = match i32::from_le_bytes(self.redirects[slot_for(HASH_MULTIPLIER)?]) {
            0 => return None,
            seed @ 1.. => slot_for(seed as u32)?,
            complement => !complement as usize,
        };
        self.entry(slot).filter(|entry| join(&entry.path()) == path)
    }

    fn entries(&self) -> impl Iterator<Item = Resource<'a>> {
        (0..self.location_offsets.len()).filter_map(|slot| self.entry(slot))
    }

    /// A location is a run of attributes: a byte with the kind and the length, then a big-endian value.
    fn entry(&self, slot: usize) -> Option<Resource<'a>> {
        let mut reader = Reader::at(self.locations, u32::from_le_bytes(*self.location_offsets.get(slot)?) as usize);
        let mut values = [0; 8];
        while let head @ 8.. = usize::from(reader.u8()?) {
            let digits = reader.bytes(head % 8 + 1)?;
            *values.get_mut(head / 8)? = digits.iter().fold(0, |value, &digit| value << 8 | usize::from(digit));
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = values;
        let (module, parent) = (self.string(module)?, self.string(parent)?);
        let (base, extension) = (self.string(base)?, self.string(extension)?);
        Some(Resource { module, parent, base, extension, offset, compressed_size, size })
    }

    fn string(&self, offset: usize) -> Option<&'a [u8]> {
        Some(std::ffi::CStr::from_bytes_until_nul(self.strings.get(offset..)?).ok()?.to_bytes())
    }
}

type Path = smallvec::SmallVec<[u8; 160]>;

fn join(parts: &[&[u8]]) -> Path {
    let mut path = Path::new();
    parts.iter().for_each(|part| path.extend_from_slice(part));
    path
}
