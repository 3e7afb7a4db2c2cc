//! `-XX:ReportFile`, which `bromo report` sets: records a run, and at exit writes it as one web page.
//!
//! ```text
//! events ─────────────────────► timeline   spaces, pauses and ages over time ──┐
//!    └────────────────────────► profile    compilations, and samples by place ─┼─► page
//! SIGPROF ─► samples ─► recorder thread ┘        └─► listings ◄─ sources ──────┘
//! ```
//!
//! None of it is on the Java heap, so the page is written however full that is.

mod listings;
mod page;
mod profile;
mod samples;
mod sources;
mod thinned;
mod timeline;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::events::{self, Event};
use crate::flags::flags;
use crate::gc;
use crate::observe::counters::counters;
use crate::observe::sampler;
use profile::Profile;
use sources::Sources;
use timeline::Timeline;

/// The recorder thread's pause between looks grows with the run's length, from the first to the second of these.
const INTERVALS: (Duration, Duration) = (Duration::from_micros(500), Duration::from_millis(20));
const LOOKS_PER_RUN: u32 = 1000;

struct Recording {
    file: &'static str,
    command: String,
    options: Vec<String>,
    sources: Sources,
    timeline: Timeline,
    profile: Profile,
}

/// Starts recording if the flag asks for it. The heap and the code cache exist, and the caller is the main thread.
pub fn start(jdk_home: &Path, properties: &[(OsString, OsString)], options: &[OsString]) -> io::Result<()> {
    let Some(file) = &flags().report_file else { return Ok(()) };
    let property = |wanted: &str| properties.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone());
    let options = options.iter().map(|option| option.to_string_lossy().into_owned());
    let mut recording = Recording {
        file,
        command: property("sun.java.command").unwrap_or_default().to_string_lossy().into_owned(),
        options: options.filter(|option| !option.starts_with("-XX:Report")).collect(),
        sources: Sources::new(jdk_home, &property("java.class.path").unwrap_or_default()),
        timeline: Timeline::default(),
        profile: Profile::default(),
    };
    recording.profile.note(&Event::ThreadNamed("main"));
    let recording = Arc::new(Mutex::new(Some(recording)));
    let shared = recording.clone();
    events::subscribe(move |event| match (event, &mut *shared.lock()) {
        (Event::Exiting, recording) => recording.take().map_or((), Recording::finish),
        (_, Some(recording)) => {
            recording.timeline.note(event);
            recording.profile.note(event);
        }
        (_, None) => {}
    });
    std::thread::Builder::new().name("report".into()).spawn(move || keep_looking(&recording))?;
    sampler::listen(samples::take);
    Ok(())
}

fn keep_looking(recording: &Mutex<Option<Recording>>) {
    loop {
        // A collector may publish an event while it holds a lock that this takes.
        let (time, occupancy) = (events::uptime(), gc::occupancy());
        match &mut *recording.lock() {
            Some(recording) => {
                recording.timeline.look(time, &occupancy);
                recording.profile.take_samples();
            }
            None => return,
        }
        std::thread::sleep((time / LOOKS_PER_RUN).clamp(INTERVALS.0, INTERVALS.1));
    }
}

/// With one rounding, which keeps the page's numbers short.
fn seconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e9
}

impl Recording {
    fn finish(self) {
        let file = self.file;
        _ = match std::fs::write(file, page::render(&self.into_data())) {
            Ok(()) => writeln!(io::stderr(), "Bromo wrote its report to {file}"),
            Err(error) => writeln!(io::stderr(), "Bromo warning: cannot write the report to {file}: {error}"),
        };
    }

    fn into_data(mut self) -> Value {
        let (time, cpu_time) = (events::uptime(), sampler::cpu_time());
        self.timeline.add_point(time, &gc::occupancy());
        self.profile.finish();
        let counters = counters();
        json!({
            "command": self.command,
            "options": self.options,
            "version": env!("CARGO_PKG_VERSION"),
            "time": seconds(time),
            "cpuTime": seconds(cpu_time),
            "compileTime": seconds(counters.compile_time),
            "allocated": counters.allocated(),
            "collector": gc::names().collector,
            "maxHeap": gc::max_heap_size(),
            "timeline": self.timeline,
            "listings": listings::of_hottest(&self.profile, &self.sources),
            "profile": self.profile,
        })
    }
}
