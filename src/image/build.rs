//! The processes that build images. Each boots cold, and keeps nothing of the user's options and environment but what is in
//! the key. Whatever one prints is a failure.
//!
//! For a boot image, the user's process forks two *workers* before any part of the VM has started, and waits for them. The
//! *trainer* runs `Training`, which uses the library freely, and hands its record to the *builder*. For a program's image, a
//! run of the program takes the trainer's place, and starts the builder as it exits.
//!
//! A builder runs only `WarmUp`, which leaves nothing of its process in the library. Then it replays the record, and stores
//! itself.

use std::error::Error;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, process};

use super::class_path::ClassPath;
use super::folder::{self, Entry};
use super::inputs::Inputs;
use super::key::Key;
use super::program::Order;
use super::record::Record;
use super::replay::{self, Application, Replay};
use super::{exercises, file, snapshot};
use crate::flags::{Flags, Mode};
use crate::memory::MB;
use crate::runtime::loading::{self, ahead};
use crate::thread::Thread;

/// How long runs boot cold after a build has failed, before one tries again.
const REST_AFTER_FAILURE: Duration = Duration::from_mins(10);
/// A run waits for a boot image, but not for a program's.
const SECONDS_FOR_BOOT: u32 = 60;
const SECONDS_FOR_PROGRAM: u32 = 600;
/// The optimiser recurses once for each level of inlining.
const STACK_KILOBYTES: u32 = 8192;

const BACKGROUND_NICENESS: i32 = 15;

/// How a worker's VM is launched.
pub struct Recipe {
    pub flags: Flags,
    pub properties: Vec<(OsString, OsString)>,
    pub main_class: Option<&'static str>,
}

pub struct Worker {
    pub(super) recipe: Recipe,
    role: Role,
}

enum Role {
    Trainer(PipeWriter),
    Builder(PipeReader, Entry, Key),
    ProgramBuilder(Order),
}

/// The entry's log, locked and emptied for a build. `None` if one is under way, or has failed lately.
pub(super) fn claim(entry: &Entry) -> io::Result<Option<File>> {
    folder::make_private(&entry.folder)?;
    let log = File::options().create(true).append(true).open(entry.log())?;
    // A run does not wait for another's build.
    log.try_lock()?;
    let metadata = log.metadata()?;
    let is_resting = metadata.len() > 0 && metadata.modified()?.elapsed().is_ok_and(|age| age < REST_AFTER_FAILURE);
    if is_resting || !file::may_execute(&log) {
        return Ok(None);
    }
    log.set_len(0)?;
    let _ = fs::remove_dir_all(entry.scratch());
    folder::make_private(&entry.scratch())?;
    Ok(Some(log))
}

/// Builds a boot image. Returns a worker in each of the new processes, and `None` in this one once they have ended.
pub(super) fn build(entry: &Entry, key: &Key) -> io::Result<Option<Box<Worker>>> {
    let Some(mut log) = claim(entry)?.filter(|_| file::open_sealed(entry).is_err()) else { return Ok(None) };
    super::usage::BUILT_BOOT_IMAGE.store(true, std::sync::atomic::Ordering::Relaxed);
    let (report, reporter) = io::pipe()?;
    let Some(trainer) = fork(entry, &log)? else {
        exercises::write_program().unwrap_or_else(|error| fail(&error));
        return Ok(Some(Worker::new(key, Role::Trainer(reporter))));
    };
    drop(reporter);
    let Some(builder) = fork(entry, &log)? else {
        return Ok(Some(Worker::new(key, Role::Builder(report, entry.clone(), key.clone()))));
    };
    drop(report);
    [trainer, builder].into_iter().for_each(await_end);
    tidy(entry);
    if file::open_sealed(entry).is_err() {
        // The date of the last line starts the rest, and a worker that was killed has written none.
        writeln!(log, "No image was built.")?;
    }
    Ok(None)
}

fn tidy(entry: &Entry) {
    let _ = fs::remove_dir_all(entry.scratch());
    let _ = folder::evict_for(entry);
}

/// The identifier of the new process, or `None` in that process.
fn fork(entry: &Entry, log: &File) -> io::Result<Option<libc::pid_t>> {
    // SAFETY: the process has one thread.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            leave_user(entry, log).unwrap_or_else(|error| fail(&error));
            Ok(None)
        }
        child => Ok(Some(child)),
    }
}

pub(super) fn locale_variables() -> Vec<(OsString, OsString)> {
    let is_of_locale = |name: &[u8]| name.starts_with(b"LC_") || name == b"LANG" || name == b"LOCPATH";
    env::vars_os().filter(|(name, _)| is_of_locale(name.as_encoded_bytes())).collect()
}

/// Gives up the user's streams, folder and environment, but for the locale.
fn leave_user(entry: &Entry, log: &File) -> io::Result<()> {
    let locale = locale_variables();
    // SAFETY: the process has one thread, and nothing owns the standard streams.
    unsafe {
        libc::dup2(log.as_raw_fd(), libc::STDOUT_FILENO);
        libc::dup2(log.as_raw_fd(), libc::STDERR_FILENO);
        libc::clearenv();
        locale.iter().for_each(|(name, value)| env::set_var(name, value));
    }
    start_work(entry, SECONDS_FOR_BOOT)
}

fn start_work(entry: &Entry, seconds: u32) -> io::Result<()> {
    // SAFETY: the signal only ends the process.
    unsafe { libc::alarm(seconds) };
    env::set_current_dir(entry.scratch())
}

fn await_end(child: libc::pid_t) {
    // SAFETY: no status is asked for.
    while unsafe { libc::waitpid(child, std::ptr::null_mut(), 0) } == -1
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
}

fn fail(cause: &dyn Error) -> ! {
    let _ = writeln!(io::stderr(), "{cause}");
    process::exit(1)
}

impl Worker {
    /// `bromo cache build`: the builder of a program's image, and its JDK's home and `java.home`.
    pub fn for_program() -> io::Result<(Box<Worker>, [PathBuf; 2])> {
        let mut bytes = Vec::new();
        if !io::stdin().is_terminal() {
            io::stdin().read_to_end(&mut bytes)?;
        }
        let order: Order = postcard::from_bytes(&bytes).map_err(io::Error::other)?;
        // SAFETY: it changes only this process's priority.
        unsafe { libc::nice(BACKGROUND_NICENESS) };
        start_work(&order.program.entry(), SECONDS_FOR_PROGRAM)?;
        let (key, homes) = (order.program.key.clone(), order.program.homes.clone().map(PathBuf::from));
        Ok((Worker::new(&key, Role::ProgramBuilder(order)), homes))
    }

    fn new(key: &Key, role: Role) -> Box<Worker> {
        let is_trainer = matches!(role, Role::Trainer(_));
        let flags = Flags {
            mode: if key.compiles { Mode::Mixed } else { Mode::Interpreted },
            // The handlers count and profile, but nothing is installed in the code cache.
            compile_threshold: u32::MAX,
            back_edge_threshold: u32::MAX,
            thread_stack_kilobytes: STACK_KILOBYTES,
            // A signal's handler runs Java code, which could change the VM while it is being stored.
            reduce_signal_usage: true,
            use_perf_data: false,
            max_heap_size: Some(256 * MB),
            ..Flags::default()
        };
        let class_path = ("java.class.path".into(), if is_trainer { exercises::CLASS_PATH } else { "" }.into());
        let properties = key.properties.iter().cloned().chain([class_path]).collect();
        let main_class = is_trainer.then_some(exercises::MAIN_CLASS);
        Box::new(Worker { recipe: Recipe { flags, properties, main_class }, role })
    }

    pub(super) fn is_builder(&self) -> bool {
        !matches!(self.role, Role::Trainer(_))
    }

    /// Comes once the first classes are loaded, and before any Java code runs.
    pub(super) fn lay_out(&self, thread: &mut Thread) {
        if let Role::ProgramBuilder(order) = &self.role {
            replay::lay_out(thread, &order.record);
        }
    }

    /// Does the worker's job, once its VM has carried out the recipe.
    pub fn finish(self, thread: &mut Thread) -> ! {
        self.work(thread).unwrap_or_else(|error| fail(&*error));
        process::exit(0)
    }

    fn work(self, thread: &mut Thread) -> Result<(), Box<dyn Error>> {
        snapshot::attempt(thread, |thread| thread.check_exception())?;
        match self.role {
            Role::Trainer(mut reporter) => Ok(reporter.write_all(&postcard::to_stdvec(&Record::take())?)?),
            Role::Builder(mut report, entry, key) => {
                let mut bytes = Vec::new();
                report.read_to_end(&mut bytes)?;
                let record = postcard::from_bytes(&bytes).map_err(|_| "The trainer did not finish.")?;
                // The first pass lays the methods out in the order of their use. The second links what has become ready.
                Replay::link(thread, &record, None);
                snapshot::attempt(thread, exercises::warm_up)?;
                Replay::link(thread, &record, None);
                snapshot::settle(thread)?;
                store(&entry, &key, &Inputs::default())
            }
            Role::ProgramBuilder(order) => {
                let outcome = build_program(thread, &order);
                tidy(&order.program.entry());
                outcome
            }
        }
    }
}

fn build_program(thread: &mut Thread, order: &Order) -> Result<(), Box<dyn Error>> {
    let Order { program, record, .. } = order;
    if has_failed(&program.entry())? {
        return Ok(());
    }
    snapshot::attempt(thread, exercises::warm_up)?;
    let entries: Vec<PathBuf> = program.class_path.iter().map(PathBuf::from).collect();
    let class_path = snapshot::attempt(thread, |thread| ClassPath::open(thread, &entries, record))?;
    let class_path: &ClassPath = Box::leak(Box::new(class_path));
    let named_by_jar = snapshot::attempt(thread, |thread| class_path.plain_main_class(thread))?;
    let main = program.main_class_name().or(named_by_jar.map(|name| name.replace('.', "/"))).unwrap_or_default();
    ahead::load_ahead_of_time(Box::new(|thread, loader, name| class_path.find(thread, loader, name)));

    // A program may write a class to a folder of its class path, and then load it by name.
    let is_root = |name: &str| name == main || class_path.is_in_jar(name);
    let replay = Replay::link(thread, record, Some(Application { loader: class_path.loader, is_root: &is_root }));
    replay::finish_generated_classes(thread);
    class_path.close();
    snapshot::settle(thread)?;
    replay.warm_up(thread, program.optimizes);
    order.save(loading::find_loaded(class_path.loader, main.as_bytes()), replay.left_out());
    store(&program.entry(), &program.key, &class_path.inputs.lock())
}

/// Even a warning is a failure, since a run from the image would lack it.
fn has_failed(entry: &Entry) -> io::Result<bool> {
    Ok(fs::metadata(entry.log())?.len() > 0)
}

fn store(entry: &Entry, key: &Key, inputs: &Inputs) -> Result<(), Box<dyn Error>> {
    let ends = snapshot::freeze();
    if !has_failed(entry)? {
        file::write(entry, key, inputs, ends)?;
    }
    Ok(())
}
