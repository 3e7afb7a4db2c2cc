//! A log file, which is set aside and begun again when it grows too large.

use std::fs::{self, File};
use std::io::{self, Write};

use super::LogError;
use super::calendar::{self, Zone};
use crate::flags::parse_size;
use crate::memory::MB;

pub struct LogFile {
    path: String,
    file: File,
    written: usize,
    /// Full files are renamed to `path.0`, `path.1` and so on, in a ring of this many. Zero turns that off.
    count: usize,
    size: usize,
    next: usize,
}

impl LogFile {
    /// In `name`, `%p` stands for the process and `%t` for the time. `options` may set `filecount` and `filesize`.
    pub fn create(name: &str, options: &str) -> Result<LogFile, LogError> {
        let (mut count, mut size) = (5, 20 * MB);
        for option in options.split_terminator(',') {
            match option.split_once('=').map(|(key, value)| (key, parse_size(value))) {
                Some(("filecount", Some(value))) => count = value,
                Some(("filesize", Some(value))) => size = value,
                _ => return Err(LogError::Option(option.into())),
            }
        }
        let time = calendar::format(calendar::since_epoch(), Zone::Local, c"%F_%H-%M-%S");
        let path = name.replace("%p", &std::process::id().to_string()).replace("%t", &time);
        let file = File::create(&path).map_err(|cause| LogError::File(path.clone(), cause))?;
        // Only a regular file may be renamed: the name could be that of a pipe or a device.
        let is_regular = fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_file());
        let count = if is_regular && size > 0 { count } else { 0 };
        Ok(LogFile { path, file, written: 0, count, size, next: 0 })
    }
}

impl Write for LogFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.count > 0 && self.written >= self.size {
            fs::rename(&self.path, format!("{}.{}", self.path, self.next))?;
            (self.file, self.written, self.next) = (File::create(&self.path)?, 0, (self.next + 1) % self.count);
        }
        self.file.write(bytes).inspect(|length| self.written += length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_files_go_round_a_ring() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gc.log").display().to_string();
        let mut log = LogFile::create(&path, "filecount=2,filesize=1").unwrap();
        ["a", "b", "c", "d"].iter().for_each(|line| log.write_all(line.as_bytes()).unwrap());
        assert_eq!(["", ".0", ".1"].map(|end| fs::read_to_string(path.clone() + end).unwrap()), ["d", "c", "b"]);
    }
}
