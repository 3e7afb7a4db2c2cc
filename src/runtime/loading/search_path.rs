//! Folders and jars that the boot loader searches. As with `java`, an entry that is missing or damaged holds nothing.

#![forbid(unsafe_code)]

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use rustc_hash::FxHashMap;

use crate::classfile::MAX_CLASS_SIZE;

pub struct SearchPath(Vec<Entry>);

struct Entry {
    path: PathBuf,
    /// Read at the first search; `None` for anything but a jar.
    jar: OnceLock<Option<Jar>>,
}

pub struct Jar {
    archive: ZipSliceArchive<Vec<u8>>,
    files: FxHashMap<Vec<u8>, (ZipArchiveEntryWayfinder, CompressionMethod)>,
}

impl SearchPath {
    pub fn new(paths: Vec<PathBuf>) -> SearchPath {
        SearchPath(paths.into_iter().map(|path| Entry { path, jar: OnceLock::new() }).collect())
    }

    /// The contents of the first file of this relative name, and the entry that has it.
    pub fn find(&self, name: &str) -> Option<(Vec<u8>, &Path)> {
        self.0.iter().find_map(|entry| Some((entry.read(name)?, entry.path.as_path())))
    }
}

impl Entry {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        match self.jar.get_or_init(|| Jar::open(&self.path)) {
            Some(jar) => jar.read(name),
            None => read_bounded(fs::File::open(self.path.join(name.trim_start_matches('/'))).ok()?),
        }
    }
}

impl Jar {
    pub fn open(path: &Path) -> Option<Jar> {
        let archive = ZipArchive::from_slice(path.is_file().then(|| fs::read(path))?.ok()?).ok()?;
        let records = archive.entries().map_while(Result::ok);
        let files =
            records.map(|file| (file.file_path().as_bytes().to_vec(), (file.wayfinder(), file.compression_method())));
        Some(Jar { files: files.collect(), archive })
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.files.keys().map(Vec::as_slice)
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name.as_bytes())
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        let &(place, method) = self.files.get(name.as_bytes())?;
        let stored = self.archive.get_entry(place).ok()?.data();
        if method == CompressionMethod::STORE {
            read_bounded(stored)
        } else {
            read_bounded(DeflateDecoder::new(stored))
        }
    }
}

/// Enough of a file for the parser to see that it is too large.
fn read_bounded(file: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_CLASS_SIZE as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
