//! The cache folder. It is used only if it is the user's own and nobody else may write to it. Each image and program has a
//! folder in it, and the least recently used ones go when all together are too large.

#![forbid(unsafe_code)]

use std::fs::{self, DirBuilder, Metadata};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use crate::memory::MB;
pub(super) use crate::observe::presence::is_private;

const CAPACITY: u64 = 1024 * MB as u64;
/// What an entry counts for at least, so that small ones are bounded in number too.
const LEAST_WEIGHT: u64 = MB as u64 / 4;

/// `$XDG_CACHE_HOME/bromo`, made now if it is missing.
pub fn cache_folder() -> io::Result<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let caches = chosen.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = caches.ok_or_else(|| io::Error::other("you have no home folder"))?.join("bromo");
    let metadata = fs::metadata(&cache).or_else(|_| make_private(&cache).and_then(|()| fs::metadata(&cache)))?;
    match is_private(&metadata) {
        true => Ok(cache),
        false => Err(io::Error::other(format!("another user can write to {}", cache.display()))),
    }
}

pub(super) fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Text that changes whenever a file does. Unlike its date, a file's change time cannot be set back.
pub(super) fn identity(metadata: &Metadata) -> String {
    format!("{}-{}-{}.{}", metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec())
}

/// The folder of one image or program.
#[derive(Clone)]
pub(super) struct Entry {
    pub folder: PathBuf,
}

impl Entry {
    pub fn at(folder: PathBuf) -> Entry {
        Entry { folder }
    }

    /// The most recently used come first.
    pub fn all(cache: &Path) -> io::Result<Vec<Entry>> {
        let is_entry = |file: &fs::DirEntry| {
            ["boot-", "program-", "source-"]
                .iter()
                .any(|kind| file.file_name().as_encoded_bytes().starts_with(kind.as_bytes()))
        };
        let files = fs::read_dir(cache)?.flatten().filter(is_entry);
        let mut entries: Vec<_> = files.map(|file| Entry::at(file.path())).collect();
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.last_use()));
        Ok(entries)
    }

    pub fn is_of_kind(&self, kind: &str) -> bool {
        self.folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(kind.as_bytes()))
    }

    /// The image, or the classes of a source file.
    pub fn contents(&self) -> PathBuf {
        self.folder.join(if self.is_of_kind("source") { "classes" } else { "image" })
    }

    /// Names the program, for `bromo cache`.
    pub fn title(&self) -> PathBuf {
        self.folder.join("title")
    }

    /// A symbolic link whose text is the [`identity`] of the image as it was written.
    pub fn seal(&self) -> PathBuf {
        self.folder.join("seal")
    }

    /// Locked during a build, and empty unless that failed.
    pub fn log(&self) -> PathBuf {
        self.folder.join("log")
    }

    /// Holds the files of a build.
    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    pub fn size(&self) -> u64 {
        fs::metadata(self.contents()).map_or(0, |metadata| metadata.len())
    }

    /// The system updates an access time once a day. A run waits for a missing boot image, so that gets the benefit of the doubt.
    fn last_use(&self) -> Option<SystemTime> {
        let used = fs::metadata(self.contents()).and_then(|metadata| metadata.accessed());
        let doubt = if self.is_of_kind("boot") { Duration::from_hours(24) } else { Duration::ZERO };
        used.or_else(|_| fs::metadata(&self.folder)?.modified()).ok()?.checked_add(doubt)
    }

    /// A process that has the image mapped goes on unharmed.
    pub fn remove(&self) -> io::Result<()> {
        fs::remove_dir_all(&self.folder)
    }
}

/// Makes the cache small enough again, after `newest` has been added to it.
pub(super) fn evict_for(newest: &Entry) -> io::Result<()> {
    let Some(cache) = newest.folder.parent() else { return Ok(()) };
    let mut total = newest.size();
    for entry in Entry::all(cache)?.iter().filter(|entry| entry.folder != newest.folder) {
        total += entry.size().max(LEAST_WEIGHT);
        if total > CAPACITY {
            entry.remove()?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs::{File, FileTimes};

    use super::*;

    #[test]
    fn the_least_recently_used_images_are_evicted() {
        let cache = tempfile::tempdir().unwrap();
        let entries = [("program-a", 30), ("program-b", 31), ("boot-c", 20), ("program-new", 0), ("jdk-17", 0)].map(
            |(name, hour)| {
                let entry = Entry::at(cache.path().join(name));
                make_private(&entry.folder).unwrap();
                let image = File::create(entry.contents()).unwrap();
                image.set_len(CAPACITY / 3).unwrap();
                image
                    .set_times(FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH + Duration::from_hours(hour)))
                    .unwrap();
                entry
            },
        );
        evict_for(&entries[3]).unwrap();
        assert_eq!(entries.map(|entry| entry.folder.exists()), [false, true, true, true, true]);
    }
}
