//! What the VM shows of its work. Everything here listens to the one stream in [`crate::events`].

pub mod calendar;
pub mod counters;
mod details;
pub mod heap_dump;
pub mod heap_summary;
pub mod histogram;
mod log_file;
mod messages;
pub mod perf_data;
pub mod perf_map;
pub mod presence;
mod regions;
pub mod sampler;
mod selection;
pub mod unified;

pub use unified::LogError;

use crate::events;
use crate::flags::flags;
use crate::runtime::out_of_memory::ON_FIRST_ERROR;

/// Starts the counters and the logs that the flags ask for. The heap must exist.
pub fn start() -> Result<(), LogError> {
    events::subscribe(counters::count);
    let flags = flags();
    if flags.heap_dump_on_out_of_memory_error {
        *ON_FIRST_ERROR.lock() = Some(heap_dump::on_out_of_memory);
    }
    if flags.dump_perf_map_at_exit {
        perf_map::write_at_exit();
    }
    let mut details_file = None;
    for specification in &flags.log_specifications {
        // As in JDK 8, details take the place of the lines of `-verbose:gc` and `-Xloggc`.
        match specification.strip_prefix("gc:file=").filter(|file| !file.contains(':')) {
            Some(file) if flags.print_gc_details => details_file = Some(file),
            None if flags.print_gc_details && specification == "gc" => {}
            _ => unified::configure(specification)?,
        }
    }
    if flags.print_gc_details || flags.print_tenuring_distribution {
        details::start(details_file)?;
    }
    if !flags.log_specifications.is_empty() {
        messages::describe_start();
    }
    Ok(())
}

/// Has the VM, as it exits, write what `contents` gives then to `file`, as JSON.
pub fn write_at_exit<T: serde::Serialize>(file: &'static str, contents: impl Fn() -> T + Send + Sync + 'static) {
    events::subscribe(move |event| {
        if let events::Event::Exiting = event
            && let Err(error) = std::fs::write(file, serde_json::to_vec(&contents()).expect("it is plain data"))
        {
            eprintln!("Bromo warning: cannot write {file}: {error}");
        }
    });
}
