//! Images: a VM that is stored in a file and mapped by later runs. A *boot image* has the class library, initialised and warm.
//! A *program's image* has that too, and the program's classes, links, profiles and code, but none of its state.
//!
//! ```text
//! key       which boot image a run can use, if any       build        the processes that make an image
//! program   which program's image, and when it is made   exercises    the Java code that they run
//! inputs    the files that an image depends on           record       what a run tells the builder
//! folder    where images live, and for how long          replay       what the builder does with that
//! file      an image's format, and its seal              class_path   how the builder finds a program's classes
//! command   `bromo cache`                                snapshot     the builder's VM, made fit for storing
//! redo      what a restore does anew                     usage        what `bromo bench` is told
//! ```
//!
//! An image is the metaspace, the stubs and handlers, and the objects, each at its fixed address, and the statics that are
//! declared with `kept!`. All other statics start afresh. Whatever goes wrong here, the run does without and says nothing.
//!
//! `compiled_source` and `source_launcher` keep the classes of programs that are run as source.

mod build;
mod class_path;
mod command;
mod compiled_source;
mod exercises;
mod file;
mod folder;
mod inputs;
mod key;
mod program;
mod record;
mod redo;
mod replay;
mod snapshot;
mod source_launcher;
mod usage;

pub use build::{Recipe, Worker};
pub use command::{await_builds, run_command};
pub use file::Image;
pub use folder::cache_folder;
pub use key::Run;
pub use program::{Main, stored_main_class};
pub use redo::redo;
pub use source_launcher::ProgramCache;
pub use usage::{CacheUse, report_use};

use bromo_arch::Features;

use crate::flags::flags;
use crate::memory::MapError;
use crate::method_area::Arena;
use crate::thread::Thread;
use folder::Entry;
use key::Key;
use program::Program;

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
    let key = Key::of(run, Features::get());
    let Some((key, cache)) = key.and_then(|key| Some((key, cache_folder().ok()?))) else { return Start::Cold };
    let (entry, program) = (Entry::at(cache.join(&key.name)), Program::of(run, &key, &cache));
    let own = program.as_ref().and_then(|program| Image::restore(&program.entry(), &program.key).ok());
    let mut image = own.or_else(|| Image::restore(&entry, &key).ok());
    if image.is_none() && key.is_common {
        match build::build(&entry, &key) {
            Ok(Some(worker)) => return Start::Work(worker),
            _ => image = Image::restore(&entry, &key).ok(),
        }
    }
    program.into_iter().for_each(Program::learn_at_exit);
    image.map_or(Start::Cold, |image| Start::Restore(image, ProgramCache { folder: cache, image_key: key.text }))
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

    /// Comes once the first classes are loaded, and before any Java code runs.
    pub fn lay_out(&self, thread: &mut Thread) {
        if let Start::Work(worker) = self {
            worker.lay_out(thread);
        }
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
