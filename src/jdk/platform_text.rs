//! Text from the command line and the environment, which is in the encoding of the user's locale.

use std::ffi::{CStr, OsStr};

use crate::class;
use crate::heap::Handle;
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};

pub fn platform_string(thread: &mut Thread, text: &OsStr) -> Result<Handle> {
    if text.is_ascii() {
        return strings::from_modified_utf8(thread, text.as_encoded_bytes());
    }
    let terminated = [text.as_encoded_bytes(), b"\0"].concat();
    super::jni::from_platform(thread, CStr::from_bytes_until_nul(&terminated).unwrap_or_default())
}

/// A `String[]`.
pub fn platform_strings(thread: &mut Thread, texts: &[impl AsRef<OsStr>]) -> Result<Handle> {
    let string = class!(thread, "java/lang/String")?;
    objects::array_of(thread, string, texts, |thread, text| platform_string(thread, text.as_ref()).map(Some))
}
