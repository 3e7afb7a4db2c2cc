//! The library's way into `lib/modules`. The VM has mapped that already, so it stands in for `libjimage.so`, which would
//! bring the C++ library with it.

use std::path::Path;

use crate::heap::Handle;
use crate::jdk::{jni, settings};
use crate::memory::Address;
use crate::runtime::{loading, strings};
use crate::thread::{Result, Thread};

natives! {
    "jdk/internal/jimage/NativeImageBuffer" {
        "getNativeMap" => mapping,
    }
}

/// By this symbol the JDK knows that a library is linked into the executable.
#[unsafe(no_mangle)]
extern "C" fn JNI_OnLoad_jimage() -> i32 {
    jni_sys::JNI_VERSION_1_8
}

/// Null for any other file, which the library then maps by itself.
fn mapping(thread: &mut Thread, path: Handle) -> Result<Option<Handle>> {
    let own = settings().java_home.join("lib/modules");
    let mapping = (own == Path::new(&strings::to_string(path.get(thread)))).then(loading::library_mapping);
    mapping
        .map(|bytes| jni::new_direct_buffer(thread, Address::of(bytes.as_ptr()).0 as i64, bytes.len() as i64))
        .transpose()
}
