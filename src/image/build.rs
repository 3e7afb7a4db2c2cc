//! Building an image. The user's process forks two *workers* before any part of the VM has started, and waits for them:
//!
//! - The *trainer* runs `Training`, which uses the library freely, and reports the methods that it ran.
//! - The *builder* runs only `WarmUp`, which leaves nothing of its process in the library. Then it prepares the trainer's
//!   methods without running them, and stores itself.
//!
//! Both keep nothing of the user's options and environment but what is in the key. Whatever either prints is a failure.

use std::error::Error;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::time::Duration;
use std::{env, process};

use super::folder::{self, Entry};
use super::key::Key;
use super::{file, snapshot, training};
use crate::flags::{Flags, Mode};
use crate::memory::MB;
use crate::thread::Thread;

/// How long runs boot cold after a build has failed, before one tries again.
const REST_AFTER_FAILURE: Duration = Duration::from_mins(10);
const TIME_LIMIT_SECONDS: u32 = 60;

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
}

/// Returns a worker in each of the new processes, and `None` in this one once they have ended.
pub(super) fn build(entry: &Entry, key: &Key) -> io::Result<Option<Box<Worker>>> {
    folder::make_private(&entry.folder)?;
    let mut log = File::options().create(true).append(true).open(entry.log())?;
    // A run does not wait for another's build.
    log.try_lock()?;
    let metadata = log.metadata()?;
    let is_resting = metadata.len() > 0 && metadata.modified()?.elapsed().is_ok_and(|age| age < REST_AFTER_FAILURE);
    if is_resting || !file::may_execute(&log) || file::open_sealed(entry).is_ok() {
        return Ok(None);
    }
    log.set_len(0)?;
    super::usage::BUILT_IMAGE.store(true, std::sync::atomic::Ordering::Relaxed);
    let (report, reporter) = io::pipe()?;
    let _ = fs::remove_dir_all(entry.scratch());
    folder::make_private(&entry.scratch())?;

    let Some(trainer) = fork(entry, &log)? else {
        training::write_program().unwrap_or_else(|error| fail(&error));
        return Ok(Some(Worker::new(key, Role::Trainer(reporter))));
    };
    drop(reporter);
    let Some(builder) = fork(entry, &log)? else {
        return Ok(Some(Worker::new(key, Role::Builder(report, entry.clone(), key.clone()))));
    };
    drop(report);
    [trainer, builder].into_iter().for_each(await_end);
    let _ = fs::remove_dir_all(entry.scratch());
    let _ = folder::evict_for(entry);
    if file::open_sealed(entry).is_err() {
        // The date of the last line starts the rest, and a worker that was killed has written none.
        with_file_size_limit_as_error(|| writeln!(log, "No image was built."))?;
    }
    Ok(None)
}

/// The VM's handler for the signal of an exceeded limit is not installed yet.
fn with_file_size_limit_as_error<T>(write: impl FnOnce() -> T) -> T {
    // SAFETY: the process has one thread, and the earlier action is put back.
    unsafe {
        let earlier = libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        let result = write();
        libc::signal(libc::SIGXFSZ, earlier);
        result
    }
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

/// Gives up the user's streams, signals, folder and environment, but for the locale.
fn leave_user(entry: &Entry, log: &File) -> io::Result<()> {
    let is_of_locale = |name: &[u8]| name.starts_with(b"LC_") || name == b"LANG" || name == b"LOCPATH";
    let locale: Vec<_> = env::vars_os().filter(|(name, _)| is_of_locale(name.as_encoded_bytes())).collect();
    // SAFETY: the process has one thread, and nothing owns the standard streams, and zeros are an empty set of signals.
    unsafe {
        libc::dup2(log.as_raw_fd(), libc::STDOUT_FILENO);
        libc::dup2(log.as_raw_fd(), libc::STDERR_FILENO);
        libc::clearenv();
        locale.iter().for_each(|(name, value)| env::set_var(name, value));
        libc::alarm(TIME_LIMIT_SECONDS);
        // Their handlers run Java code, which could change the VM while it is being stored.
        let mut blocked = std::mem::zeroed();
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
            libc::sigaddset(&mut blocked, signal);
        }
        libc::sigprocmask(libc::SIG_BLOCK, &blocked, std::ptr::null_mut());
    }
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
    fn new(key: &Key, role: Role) -> Box<Worker> {
        let is_trainer = matches!(role, Role::Trainer(_));
        let flags = Flags {
            mode: if key.compiles { Mode::Mixed } else { Mode::Interpreted },
            // The handlers count and profile, but an image holds no compiled method.
            compile_threshold: u32::MAX,
            back_edge_threshold: u32::MAX,
            max_heap_size: Some(256 * MB),
            ..Flags::default()
        };
        let class_path = ("java.class.path".into(), if is_trainer { training::CLASS_PATH } else { "" }.into());
        let properties = key.properties.iter().cloned().chain([class_path]).collect();
        let main_class = is_trainer.then_some(training::MAIN_CLASS);
        Box::new(Worker { recipe: Recipe { flags, properties, main_class }, role })
    }

    pub(super) fn is_builder(&self) -> bool {
        matches!(self.role, Role::Builder(..))
    }

    /// Does the worker's job, once its VM has carried out the recipe.
    pub fn finish(self, thread: &mut Thread) -> ! {
        self.work(thread).unwrap_or_else(|error| fail(&*error));
        process::exit(0)
    }

    fn work(self, thread: &mut Thread) -> Result<(), Box<dyn Error>> {
        snapshot::attempt(thread, |thread| thread.check_exception())?;
        match self.role {
            Role::Trainer(mut reporter) => reporter.write_all(training::report().as_bytes())?,
            Role::Builder(report, entry, key) => {
                let report = io::read_to_string(report)?;
                let report = training::complete(&report).ok_or("The trainer did not finish.")?;
                // The first pass lays the methods out in the order of their use. The second links what has become ready.
                snapshot::attempt(thread, |thread| training::apply(thread, report))?;
                snapshot::attempt(thread, training::warm_up)?;
                snapshot::attempt(thread, |thread| training::apply(thread, report))?;
                let ends = snapshot::take(thread)?;
                if fs::metadata(entry.log())?.len() == 0 {
                    file::write(&entry, &key, ends)?;
                }
            }
        }
        Ok(())
    }
}
