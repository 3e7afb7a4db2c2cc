//! Shared libraries. The VM opens `libjava.so`; that library's own code loads the others, and runs their `JNI_OnLoad`.

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::memory::Address;

static JDK_LIBRARIES: OnceLock<(PathBuf, Address)> = OnceLock::new();

/// Opens the `libjava.so` in the JDK's `lib` directory. It comes before the first call of a native method.
pub fn start(directory: &Path) -> Result<(), String> {
    let libjava = open_in(directory, "libjava.so")?;
    JDK_LIBRARIES.get_or_init(|| (directory.to_owned(), libjava));
    Ok(())
}

fn open_in(directory: &Path, name: &str) -> Result<Address, String> {
    let path = CString::new(directory.join(name).into_os_string().into_vec()).map_err(|error| error.to_string())?;
    open(&path)
}

/// Opens another of the JDK's own libraries.
pub(in crate::jdk) fn open_from_jdk(name: &str) -> Result<Address, String> {
    open_in(&JDK_LIBRARIES.get().expect("boot opens libjava").0, name)
}

/// The library's handle, or why it cannot be loaded. Its initialisers run, so the thread should not be running.
pub(in crate::jdk) fn open(path: &CStr) -> Result<Address, String> {
    // SAFETY: the path is a C string, and `dlerror` returns one after a failure.
    let error = unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY);
        if !handle.is_null() {
            return Ok(Address::of(handle));
        }
        CStr::from_ptr(libc::dlerror()).to_string_lossy()
    };
    Err(match error.split_once("undefined symbol: JVM_") {
        Some((_, rest)) => {
            let (path, function) = (path.to_string_lossy(), rest.split(',').next().unwrap_or(rest));
            format!("{path} needs the function JVM_{function}, which this version of Bromo does not have")
        }
        None => error.into_owned(),
    })
}

pub(super) fn find_in_libjava(symbol: &CStr) -> Option<Address> {
    let &(_, libjava) = JDK_LIBRARIES.get()?;
    // SAFETY: the library is never closed.
    let function = Address::of::<c_void>(unsafe { libc::dlsym(libjava.pointer(), symbol.as_ptr()) });
    (!function.is_null()).then_some(function)
}
