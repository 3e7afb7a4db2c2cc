//! `-XX:CacheUseFile`: tells `bromo bench` which caches were warm for a run.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::folder::Entry;
use super::{Start, program, source_launcher};
use crate::flags::flags;
use crate::observe;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CacheUse {
    /// The run started from an image, and did not have to build it first.
    pub boot_image: bool,
    /// It took something that an earlier run of the program had stored.
    pub program_cache: bool,
    /// That included compiled code.
    pub compiled_code: bool,
    /// Where the program's image is, or would be.
    folder: Option<OsString>,
}

pub(super) static BUILT_BOOT_IMAGE: AtomicBool = AtomicBool::new(false);
pub(super) static PROGRAM_FOLDER: OnceLock<OsString> = OnceLock::new();

/// Has the file written at exit, if the flag asks for it.
pub fn report_use(start: &Start) {
    let Some(file) = &flags().cache_use_file else { return };
    let boot_image = matches!(start, Start::Restore(..)) && !BUILT_BOOT_IMAGE.load(Relaxed);
    observe::write_at_exit(file, move || CacheUse {
        boot_image,
        program_cache: program::has_program_image() || source_launcher::was_served(),
        compiled_code: program::has_program_image() && flags().compiles_as_usual(),
        folder: PROGRAM_FOLDER.get().cloned(),
    });
}

impl CacheUse {
    pub fn remove_program_image(&self) {
        _ = self.folder.as_ref().map(|folder| Entry::at(folder.into()).remove());
    }
}
