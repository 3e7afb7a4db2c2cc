//! Standard input, recorded so that every run reads the same bytes.
//!
//! The source is read only as fast as some run takes it, so one that is endless or stays silent does no harm. The record
//! is a file, because this process's memory would count toward each run's peak.

#![forbid(unsafe_code)]

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

use super::{BenchError, cannot};

#[derive(Clone)]
pub(super) struct Input {
    recorded: Arc<File>,
    /// A thread may hold this lock for ever, so reading the record doesn't take it.
    source: Arc<Mutex<dyn Read + Send>>,
}

impl Input {
    pub fn new(source: impl Read + Send + 'static) -> io::Result<Self> {
        Ok(Self { recorded: Arc::new(tempfile::tempfile()?), source: Arc::new(Mutex::new(source)) })
    }

    /// The file if there is one, or else this process's input unless that is a terminal.
    pub fn open(file: Option<&Path>) -> Result<Self, BenchError> {
        Ok(match file {
            Some(path) if path.is_dir() => return Err(cannot("read", path)(io::ErrorKind::IsADirectory)),
            Some(path) => Self::new(File::open(path).map_err(cannot("read", path))?)?,
            None if io::stdin().is_terminal() => Self::new(io::empty())?,
            None => Self::new(io::stdin())?,
        })
    }

    /// Writes the input to `pipe` in the background, from its start, until either ends.
    pub fn replay(&self, mut pipe: impl Write + Send + 'static) {
        let input = self.clone();
        thread::spawn(move || -> io::Result<()> {
            let (mut buffer, mut offset) = ([0; 1 << 16], 0);
            while let length @ 1.. = input.read_at(&mut buffer, offset)? {
                pipe.write_all(&buffer[..length])?;
                offset += length as u64;
            }
            Ok(())
        });
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if self.recorded.metadata()?.len() == offset {
            let mut source = self.source.lock();
            // An earlier run's thread may have read on while we waited.
            if self.recorded.metadata()?.len() == offset {
                let length = source.read(buffer)?;
                self.recorded.write_all_at(&buffer[..length], offset)?;
            }
        }
        self.recorded.read_at(buffer, offset)
    }
}
