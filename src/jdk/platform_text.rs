//! Text from the command line and the environment, which is in the encoding of the user's locale.

use std::ffi::OsStr;

use crate::class;
use crate::heap::Handle;
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};

pub fn platform_string(thread: &mut Thread, text: &OsStr) -> Result<Handle> {
    strings::from_str(thread, &text.to_string_lossy())
}

/// A `String[]`.
pub fn platform_strings(thread: &mut Thread, texts: &[impl AsRef<OsStr>]) -> Result<Handle> {
    let string = class!(thread, "java/lang/String")?;
    objects::array_of(thread, string, texts, |thread, text| platform_string(thread, text.as_ref()).map(Some))
}
