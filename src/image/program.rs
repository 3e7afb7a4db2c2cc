//! A program's own image, as its runs see it: which one it is, and when one of them orders it to be built.
//!
//! The first run only leaves a fingerprint, so a program that is run once, or changed between runs, costs nothing. The second
//! hands its [`Record`] to a builder in the background. A run from the image orders a new one only if it did much that the
//! image lacks, and the bar rises each time.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::build;
use super::folder::Entry;
use super::inputs::Stamp;
use super::key::{Key, Run};
use super::record::Record;
use crate::events::{self, Event};
use crate::method_area::{Class, Link};
use crate::runtime::engine;

/// How many programs' fingerprints are remembered.
const FINGERPRINTS: u64 = 4096;
/// For a second image to be built, a run must add this many methods to the first, and this part of those that were warm.
const LEAST_NEW_WORK: usize = 64;
const LEAST_NEW_SHARE: usize = 4;

bromo_arch::kept! {
    /// How many images the program has had; zero in a boot image.
    static GENERATION: AtomicU32 = AtomicU32::new(0);
    static ENOUGH_NEW_WORK: AtomicU32 = AtomicU32::new(0);
    static MAIN_CLASS: Link<Class> = Link::null();
}

/// What the launcher is to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Main {
    Class(OsString),
    /// The class path is the jar.
    Jar,
    /// A module of the JDK. What it loads from the class path is not stored, so one image serves it everywhere.
    Tool(OsString),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Program {
    pub key: Key,
    pub folder: OsString,
    /// The JDK, and the value of `java.home`.
    pub homes: [OsString; 2],
    pub main: Main,
    /// Absolute.
    pub class_path: Vec<OsString>,
    /// Whether the image has profiles and code. Runs that tune or watch the compilers get one without.
    pub optimizes: bool,
}

/// What a builder reads from its standard input.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub program: Program,
    pub generation: u32,
    pub record: Record,
}

/// Whether this run started from its program's image.
pub(super) fn has_program_image() -> bool {
    GENERATION.load(Relaxed) > 0
}

/// The main class of `-jar`, where the launcher need not open the jar.
pub fn stored_main_class() -> Option<&'static Class> {
    MAIN_CLASS.get()
}

impl Order {
    /// Tells the runs of the image that is being built what they need to know. Each will do the work that was `left_out`.
    pub fn save(&self, main_class: Option<&'static Class>, left_out: usize) {
        GENERATION.store(self.generation + 1, Relaxed);
        let warm = self.record.methods.iter().filter(|method| method.is_warm).count();
        let rising =
            ((LEAST_NEW_WORK + warm / LEAST_NEW_SHARE) as u32).saturating_mul(4u32.saturating_pow(self.generation));
        ENOUGH_NEW_WORK.store(rising.saturating_add(2 * left_out as u32), Relaxed);
        MAIN_CLASS.set(main_class.filter(|_| matches!(self.program.main, Main::Jar)));
    }
}

impl Program {
    pub fn of(run: &Run, boot: &Key, cache: &Path) -> Option<Program> {
        let main = run.main.clone().filter(|_| run.flags.use_program_cache)?;
        let (_, class_path) = run.properties.iter().find(|(name, _)| name == "java.class.path")?;
        let entries = class_path.as_bytes().split(|&byte| byte == b':').filter(|_| !matches!(main, Main::Tool(_)));
        let absolute = |entry| Some(std::path::absolute(Path::new(".").join(OsStr::from_bytes(entry))).ok()?.into());
        let (class_path, optimizes) =
            (entries.map(absolute).collect::<Option<Vec<_>>>()?, run.flags.compiles_as_usual());
        let text = postcard::to_extend(&(&main, &class_path, optimizes), boot.text.clone()).ok()?;
        let key = Key { name: Key::name("program", run.release, &text), text, ..boot.clone() };
        let (folder, homes) = (cache.join(&key.name).into(), [run.jdk_home, run.java_home].map(OsString::from));
        Some(Program { key, folder, homes, main, class_path, optimizes })
    }

    pub fn entry(&self) -> Entry {
        Entry::at(self.folder.clone().into())
    }

    pub fn learn_at_exit(self) {
        super::usage::PROGRAM_FOLDER.get_or_init(|| self.folder.clone());
        let program = parking_lot::Mutex::new(Some(self));
        events::subscribe(move |event| {
            if let Event::Exiting = event
                && let Some(program) = program.lock().take().filter(|program| program.deserves_image().unwrap_or(false))
            {
                _ = program.order_image();
            }
        });
    }

    fn deserves_image(&self) -> io::Result<bool> {
        // A container's other processes end with its first.
        if std::process::id() == 1 {
            return Ok(false);
        }
        if has_program_image() {
            return Ok(engine::new_work() >= ENOUGH_NEW_WORK.load(Relaxed));
        }
        // It will not change, and every use of it shares the image.
        if let Main::Tool(_) = self.main {
            return Ok(true);
        }
        let main_file = self.main_class_name().map(|name| name + ".class");
        let files = self
            .class_path
            .iter()
            .map(Path::new)
            .flat_map(|entry| [entry.into(), entry.join(main_file.as_deref().unwrap_or(""))]);
        let stamps: Vec<Stamp> = files.map(|file: PathBuf| Stamp::of(&file)).collect();
        let fingerprint = FxBuildHasher.hash_one((&self.key.text, stamps)).to_ne_bytes();
        let place = FxBuildHasher.hash_one(&self.key.text) % FINGERPRINTS * fingerprint.len() as u64;
        let table = Path::new(&self.folder).with_file_name("fingerprints");
        let table = File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(table)?;
        let mut last = [0; size_of::<u64>()];
        if table.read_exact_at(&mut last, place).is_ok() && last == fingerprint {
            return Ok(true);
        }
        table.write_all_at(&fingerprint, place).map(|()| false)
    }

    /// The internal name of the class that the user named.
    pub fn main_class_name(&self) -> Option<String> {
        if let Main::Class(name) = &self.main { Some(name.to_str()?.replace('.', "/")) } else { None }
    }

    /// The builder outlives this process, and inherits the lock on the log.
    fn order_image(self) -> io::Result<()> {
        let entry = self.entry();
        let Some(log) = build::claim(&entry)? else { return Ok(()) };
        let name = if let Main::Class(name) | Main::Tool(name) = &self.main { name } else { &self.class_path[0] };
        fs::write(entry.title(), name.as_bytes())?;
        let order = Order { program: self, generation: GENERATION.load(Relaxed), record: Record::take() };
        let mut input = tempfile::tempfile_in(&entry.folder)?;
        input.write_all(&postcard::to_stdvec(&order).map_err(io::Error::other)?)?;
        input.rewind()?;
        // The library opens files and sockets that a new process would inherit, and keep open past this one's end.
        // SAFETY: the call changes only what `exec` does.
        if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) } != 0 {
            return Err(io::Error::last_os_error());
        }
        let mut builder = Command::new("/proc/self/exe");
        builder.arg0("bromo").args(["cache", "build"]).env_clear().envs(build::locale_variables());
        builder.current_dir("/").process_group(0).stdin(input).stdout(log.try_clone()?).stderr(log).spawn().map(drop)
    }
}
