//! The files by which tools find a running VM: `/tmp/hsperfdata_USER/PID`, its counters, and `/tmp/.java_pidPID`, its socket.
//!
//! Anyone can write to `/tmp`. So the user's folder is opened without following a link, is used only if it is the user's
//! own and closed to others' writes, and is reached only through that descriptor. A file is never reused, only made anew.
//!
//! The files go at any exit. A killed process leaves them, and the next VM clears them away. A VM locks its file of counters,
//! as HotSpot does, so that a process in another PID namespace does not take it for stale.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, lchown};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Pid, getegid, geteuid, test_kill_process};

/// The JDK's tools look here, whatever `java.io.tmpdir` is.
pub const SHARED_FOLDER: &str = "/tmp";
const FOLDER_PREFIX: &str = "hsperfdata_";

/// What to remove at exit; `None` once that is done.
static CREATED: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));
/// The process that made them, as opposed to a fork of it.
static CREATOR: OnceLock<u32> = OnceLock::new();

/// Makes the file at `path` with `make`, unless the process is exiting.
fn create<T>(path: PathBuf, make: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    // SAFETY: the handler is a function that does not unwind.
    if CREATOR.set(process::id()).is_ok() && unsafe { libc::atexit(withdraw) } != 0 {
        withdraw();
    }
    let mut created = CREATED.lock();
    let created = created.as_mut().ok_or(io::ErrorKind::Interrupted)?;
    make(&path).inspect(|_| created.push(path))
}

/// Removes this process's files. A crash may call it, so it does not wait long for the lock.
pub extern "C" fn withdraw() {
    if CREATOR.get().is_some_and(|&creator| creator == process::id())
        && let Some(mut created) = CREATED.try_lock_for(Duration::from_secs(1))
    {
        created.take().into_iter().flatten().for_each(|path| _ = fs::remove_file(path));
    }
}

/// Whether this user may see into the VM, and command it.
pub fn is_trusted(user: u32) -> bool {
    user == geteuid().as_raw() || user == 0
}

/// Whether the file is the user's own, and nobody else may write to it.
pub fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// A user without a name goes by number. The tools search every such folder.
fn user_name() -> String {
    let (user, mut strings, mut found) = (geteuid().as_raw(), [0; 4096], std::ptr::null_mut());
    let mut entry = std::mem::MaybeUninit::uninit();
    // SAFETY: the buffer has this size, and `found` stays null or points to the entry, whose name lies in the buffer.
    let name = unsafe {
        libc::getpwuid_r(user, entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found);
        found.as_ref().and_then(|entry| CStr::from_ptr(entry.pw_name).to_str().ok())
    };
    name.filter(|name| !name.contains('/')).map_or_else(|| user.to_string(), str::to_owned)
}

/// It follows no link, and does not wait for a pipe.
fn open_plainly(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

fn open_private_folder(path: &Path) -> io::Result<File> {
    _ = fs::DirBuilder::new().mode(0o755).create(path);
    let folder = open_plainly(path)?;
    let metadata = folder.metadata()?;
    if metadata.is_dir() && is_private(&metadata) { Ok(folder) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn socket_path(process: u32) -> PathBuf {
    Path::new(SHARED_FOLDER).join(format!(".java_pid{process}"))
}

pub fn is_running(process: u32) -> bool {
    let process = i32::try_from(process).ok().and_then(Pid::from_raw);
    process.is_some_and(|process| test_kill_process(process) != Err(rustix::io::Errno::SRCH))
}

/// Removes the counters of dead processes, and returns those. A file with our own number is an earlier process's.
fn remove_stale(folder: &Path) -> io::Result<Vec<u32>> {
    let numbers = fs::read_dir(folder)?.flatten().filter_map(|file| file.file_name().to_str()?.parse().ok());
    let remove = |&number: &u32| {
        let path = folder.join(number.to_string());
        open_plainly(&path).is_ok_and(|file| file.try_lock().is_ok() && fs::remove_file(path).is_ok())
    };
    Ok(numbers.filter(|&number| number == process::id() || !is_running(number)).filter(remove).collect())
}

/// This process's file of counters, empty. It stays locked while it is open or mapped.
pub fn create_counters() -> io::Result<File> {
    static FOLDER: OnceLock<File> = OnceLock::new();
    let folder = open_private_folder(&Path::new(SHARED_FOLDER).join(format!("{FOLDER_PREFIX}{}", user_name())))?;
    let folder = PathBuf::from(format!("/proc/self/fd/{}", FOLDER.get_or_init(|| folder).as_raw_fd()));
    remove_stale(&folder)?.into_iter().for_each(|process| _ = fs::remove_file(socket_path(process)));
    let file = create(folder.join(process::id().to_string()), |path| {
        File::options().read(true).write(true).create_new(true).mode(0o600).open(path)
    })?;
    _ = file.try_lock();
    Ok(file)
}

/// The counters of a running process, from the folder of whichever user it belongs to.
pub fn open_counters(process: u32) -> io::Result<File> {
    let is_of_counters = |name: &OsStr| name.as_bytes().starts_with(FOLDER_PREFIX.as_bytes());
    let owner = fs::metadata(format!("/proc/{process}"))?.uid();
    let folders = fs::read_dir(SHARED_FOLDER)?.flatten().filter(|folder| is_of_counters(&folder.file_name()));
    let is_its = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_file() && it.uid() == owner);
    let path = folders.map(|folder| folder.path().join(process.to_string())).find(is_its);
    open_plainly(&path.ok_or(io::ErrorKind::NotFound)?)
}

/// Whether a tool has asked for the socket, which it does by making a file before it sends `SIGQUIT`.
pub fn is_socket_wanted() -> bool {
    let request = |folder| Path::new(folder).join(format!(".attach_pid{}", process::id())).symlink_metadata();
    [".", SHARED_FOLDER].into_iter().any(|folder| request(folder).is_ok_and(|file| is_trusted(file.uid())))
}

pub fn has_socket() -> bool {
    socket_path(process::id()).exists()
}

/// The socket gets its name only when it listens and is private, since a tool checks that as soon as it sees the name.
pub fn create_socket() -> io::Result<UnixListener> {
    create(socket_path(process::id()), |path| {
        let draft = path.with_added_extension("tmp");
        _ = fs::remove_file(&draft);
        let listener = UnixListener::bind(&draft)?;
        fs::set_permissions(&draft, Permissions::from_mode(0o600))
            .and_then(|()| lchown(&draft, None, Some(getegid().as_raw())))
            .and_then(|()| fs::rename(&draft, path))
            .inspect_err(|_| _ = fs::remove_file(&draft))?;
        Ok(listener)
    })
}

/// Replaces a file that outlasts the process. In a shared folder, that follows no link that another user has laid.
pub fn replace_file(path: &Path) -> io::Result<File> {
    if path.starts_with(SHARED_FOLDER) {
        _ = fs::remove_file(path);
        return File::create_new(path);
    }
    File::create(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_or_a_folder_that_others_can_write_to_is_refused() {
        let parent = tempfile::tempdir().unwrap();
        let [own, link] = ["own", "link"].map(|name| parent.path().join(name));
        std::os::unix::fs::symlink(&own, &link).unwrap();
        assert!(open_private_folder(&own).is_ok() && open_private_folder(&link).is_err());
        fs::set_permissions(&own, Permissions::from_mode(0o775)).unwrap();
        assert!(open_private_folder(&own).is_err());
    }

    #[test]
    fn only_unlocked_files_of_dead_processes_are_stale() {
        let folder = tempfile::tempdir().unwrap();
        let (dead, elsewhere, alive) = (i32::MAX as u32, i32::MAX as u32 - 1, 1);
        let files = [elsewhere, dead, alive].map(|it| File::create(folder.path().join(it.to_string())).unwrap());
        files[0].lock().unwrap();
        assert_eq!(remove_stale(folder.path()).unwrap(), [dead]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
