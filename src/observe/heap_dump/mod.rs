//! Heap dumps, in the format that VisualVM and Eclipse MAT open. The world stays stopped while one is written.

mod contents;
mod records;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::flags::flags;
use crate::gc::{self, Cause};
use crate::thread::Thread;

#[derive(Default)]
pub struct Request {
    pub path: PathBuf,
    /// Whether a full collection comes first, which clears weak references and unloads classes.
    pub collects: bool,
    pub overwrites: bool,
    /// From 1 to 9, or zero for no compression.
    pub gzip_level: u32,
}

impl Request {
    /// Returns the size of the file, which only the user can read.
    pub fn write(&self, thread: &mut Thread) -> io::Result<u64> {
        if self.overwrites {
            _ = fs::remove_file(&self.path);
        }
        let file = File::options().write(true).create_new(true).mode(0o600).open(&self.path)?;
        if self.collects {
            gc::collect(thread, Cause::HeapDump);
        }
        let running = thread.block();
        let mut dump = |output: &mut dyn Write| {
            let mut output = BufWriter::new(output);
            let mut writer = records::Writer::new(&mut output);
            thread.stop_the_world(|world| contents::write(&mut writer, world, running));
            writer.finish().and_then(|()| output.flush())
        };
        if self.gzip_level == 0 {
            dump(&mut &file)?;
        } else {
            let mut compressor = GzEncoder::new(&file, Compression::new(self.gzip_level));
            dump(&mut compressor).and_then(|()| compressor.try_finish())?;
        }
        Ok(file.metadata()?.len())
    }

    /// Writes the dump, and tells `report` of its start and its outcome in HotSpot's words.
    pub fn write_reporting(&self, thread: &mut Thread, mut report: impl FnMut(String)) {
        let (start, path) = (Instant::now(), self.path.display());
        report(format!("Dumping heap to {path} ...\n"));
        report(match self.write(thread) {
            Ok(size) => format!("Heap dump file created [{size} bytes in {:.3} secs]\n", start.elapsed().as_secs_f64()),
            Err(error) => format!("Unable to create {path}: {error}\n"),
        });
    }
}

/// A file's name as the user gives it, where `%p` stands for the process's number.
pub fn expand_name(name: &str) -> PathBuf {
    name.replace("%p", &std::process::id().to_string()).into()
}

/// `-XX:+HeapDumpOnOutOfMemoryError`.
pub(super) fn on_out_of_memory(thread: &mut Thread, message: &str) {
    let gzip_level = flags().heap_dump_gzip_level;
    let name = expand_name(if gzip_level == 0 { "java_pid%p.hprof" } else { "java_pid%p.hprof.gz" });
    let path = match flags().heap_dump_path.as_deref().filter(|path| !path.is_empty()).map(expand_name) {
        Some(folder) if Path::is_dir(&folder) => folder.join(name),
        file => file.unwrap_or(name),
    };
    let print = |text: String| _ = io::stdout().write_all(text.as_bytes());
    print(format!("java.lang.OutOfMemoryError: {message}\n"));
    Request { path, gzip_level, ..Request::default() }.write_reporting(thread, print);
}
