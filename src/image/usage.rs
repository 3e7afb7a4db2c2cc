//! `-XX:CacheUseFile`: tells `bromo bench` which caches were warm for a run.

#![forbid(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::Start;
use crate::flags::flags;
use crate::observe;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CacheUse {
    /// The run started from an image, and did not have to build it first.
    pub boot_image: bool,
    /// It took something that an earlier run of the program had stored.
    pub program_cache: bool,
}

pub(super) static BUILT_IMAGE: AtomicBool = AtomicBool::new(false);

/// Has the file written at exit, if the flag asks for it.
pub fn report_use(start: &Start) {
    let Some(file) = &flags().cache_use_file else { return };
    let boot_image = matches!(start, Start::Restore(..)) && !BUILT_IMAGE.load(Relaxed);
    observe::write_at_exit(file, move || CacheUse { boot_image, program_cache: program_cache_was_warm() });
}

fn program_cache_was_warm() -> bool {
    super::program::has_program_image() || super::source_launcher::was_served()
}
