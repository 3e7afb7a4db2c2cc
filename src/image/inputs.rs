//! The files that a program's image was made from, and those whose absence it relies on.

#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use serde::{Deserialize, Serialize};

/// What changes whenever a file does. Unlike its date, a file's change time cannot be set back.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Stamp {
    Absent,
    /// By its inode alone: the files in it that matter have stamps of their own.
    Folder(u64),
    File {
        inode: u64,
        size: u64,
        changed: Duration,
    },
}

impl Stamp {
    pub fn of(path: &Path) -> Stamp {
        match fs::metadata(path) {
            Err(_) => Stamp::Absent,
            Ok(folder) if folder.is_dir() => Stamp::Folder(folder.ino()),
            Ok(file) => {
                let changed = Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
                Stamp::File { inode: file.ino(), size: file.len(), changed }
            }
        }
    }

    /// How long until another change would get another time. File systems count in ticks, some in whole seconds.
    fn time_to_settle(self) -> Duration {
        let Stamp::File { changed, .. } = self else { return Duration::ZERO };
        let tick = if changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        (SystemTime::UNIX_EPOCH + changed + tick).duration_since(SystemTime::now()).unwrap_or_default().min(tick)
    }
}

#[derive(Default)]
pub struct Inputs(BTreeMap<PathBuf, Stamp>);

impl Inputs {
    /// Comes before the file is read.
    pub fn note(&mut self, path: &Path) -> Stamp {
        *self.0.entry(path.into()).or_insert_with(|| {
            let stamp = Stamp::of(path);
            thread::sleep(stamp.time_to_settle());
            stamp
        })
    }

    /// Notes a file below `folder`, and returns whether it exists. One missing folder stands for all that it would hold.
    pub fn note_below(&mut self, folder: &Path, name: &str) -> bool {
        let parents = name.match_indices('/').map(|(end, _)| folder.join(&name[..end]));
        let missing = parents.into_iter().find(|parent| Stamp::of(parent) == Stamp::Absent);
        matches!(self.note(&missing.unwrap_or_else(|| folder.join(name))), Stamp::File { .. })
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let all: Vec<(&[u8], Stamp)> =
            self.0.iter().map(|(path, &stamp)| (path.as_os_str().as_bytes(), stamp)).collect();
        postcard::to_stdvec(&all).map_err(io::Error::other)
    }

    /// Whether the inputs that these bytes list are still as they were.
    pub fn are_unchanged(bytes: &[u8]) -> bool {
        let is_unchanged = |&(path, stamp): &(&[u8], Stamp)| Stamp::of(OsStr::from_bytes(path).as_ref()) == stamp;
        postcard::from_bytes::<Vec<_>>(bytes).is_ok_and(|all| all.iter().all(is_unchanged))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_change_a_class_counts_as_a_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let stored = || {
            let mut inputs = Inputs::default();
            inputs.note(folder.path());
            assert!(inputs.note_below(folder.path(), "Main.class") && !inputs.note_below(folder.path(), "a/b/C.class"));
            inputs.to_bytes().unwrap()
        };
        fs::write(path("Main.class"), "1").unwrap();
        let before = stored();
        fs::write(path("output.txt"), "").unwrap();
        assert!(Inputs::are_unchanged(&before));

        let date = fs::metadata(path("Main.class")).unwrap().modified().unwrap();
        fs::write(path("Main.class"), "2").unwrap();
        fs::File::open(path("Main.class")).unwrap().set_modified(date).unwrap();
        assert!(!Inputs::are_unchanged(&before));

        let before = stored();
        fs::create_dir(path("a")).unwrap();
        assert!(!Inputs::are_unchanged(&before));
    }
}
