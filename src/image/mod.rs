//! The boot image: a VM whose class library has been initialised and warmed, stored in a file and mapped by later runs.
//!
//! ```text
//! key       which image a run can use, if any          build      the two processes that make a missing image
//! folder    where images live, and for how long        training   what the trainer tells the builder
//! file      an image's format, and its seal            snapshot   the builder's VM, made fit for storing
//! command   `bromo cache`                              redo       what a restore does anew
//! usage     what `bromo bench` is told
//! ```
//!
//! An image is the metaspace, the stubs and handlers, and the objects, each at its fixed address, and the statics that are
//! declared with `kept!`. All other statics start afresh. Whatever goes wrong here, the run boots cold and says nothing.
//!
//! The program cache, in `compiled_source` and `source_launcher`, keeps the classes of programs that are run as source.

mod build;
mod command;
mod compiled_source;
mod file;
mod folder;
mod key;
mod redo;
mod snapshot;
mod source_launcher;
mod training;
mod usage;

pub use build::{Recipe, Worker};
pub use command::run_command;
pub use file::Image;
pub use folder::cache_folder;
pub use key::Run;
pub use redo::redo;
pub use source_launcher::ProgramCache;
pub use usage::{CacheUse, report_use};

use crate::flags::flags;
use crate::memory::MapError;
use crate::method_area::Arena;
use folder::Entry;
use key::Key;

/// How this process gets its VM.
pub enum Start {
    Cold,
    /// The kept statics are restored already.
    Restore(Image, ProgramCache),
    /// This is not the user's process, but a copy that is to boot cold and work on the image.
    Work(Box<Worker>),
}

/// Finds the image for `run`, and builds it first if there is none. To do that it forks, and then returns in the copies too.
/// The process must have one thread, and no part of the VM may have started.
pub fn choose(run: &Run) -> Start {
    let Some((key, cache)) = Key::of(run).and_then(|key| Some((key, cache_folder().ok()?))) else { return Start::Cold };
    let entry = Entry::at(cache.join(&key.name));
    let programs = || ProgramCache { folder: cache.clone(), image_key: key.text.clone() };
    let restore = || Some(Start::Restore(Image::restore(&entry, &key).ok()?, programs()));
    let build = || build::build(&entry, &key).ok()?.map(Start::Work).or_else(restore);
    restore().or_else(build).unwrap_or(Start::Cold)
}

impl Start {
    /// What replaces the user's options.
    pub fn recipe(&self) -> Option<&Recipe> {
        if let Start::Work(worker) = self { Some(&worker.recipe) } else { None }
    }

    pub fn builds_image(&self) -> bool {
        matches!(self, Start::Work(worker) if worker.is_builder())
    }

    /// Comes once the metaspace, the heap and the code cache are reserved, and before they are used.
    pub fn fill_areas(&self) -> Result<(), MapError> {
        match self {
            Start::Restore(image, _) => image.map()?,
            _ if self.builds_image() => Arena::gather(),
            _ => {}
        }
        Ok(())
    }

    /// What is needed once the VM is up. The image's file is closed.
    pub fn into_rest(self) -> (Option<ProgramCache>, Option<Box<Worker>>) {
        match self {
            Start::Cold => (None, None),
            Start::Restore(_, programs) => (flags().use_program_cache.then_some(programs), None),
            Start::Work(worker) => (None, Some(worker)),
        }
    }
}
