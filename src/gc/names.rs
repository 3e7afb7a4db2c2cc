//! What HotSpot calls each collector and its parts.

use crate::flags::{Collector, flags};

pub struct Names {
    /// As in `Using Serial`.
    pub collector: &'static str,
    /// The beans of the young and the old collector.
    pub managers: [&'static str; 2],
    /// The same two in `jstat`'s counters.
    pub counters: [&'static str; 2],
    /// The beans of Eden, the survivors and the old generation.
    pub pools: [&'static str; 3],
    /// The young and the old generation in the log of a collection.
    pub generations: [&'static str; 2],
    /// The same two in the summary of the heap.
    pub summaries: [&'static str; 2],
}

const SERIAL: Names = Names {
    collector: "Serial",
    managers: ["Copy", "MarkSweepCompact"],
    counters: ["Serial young collection pauses", "Serial full collection pauses"],
    pools: ["Eden Space", "Survivor Space", "Tenured Gen"],
    generations: ["DefNew", "Tenured"],
    summaries: ["def new generation", "tenured generation"],
};

const PAR_NEW: Names = Names {
    collector: "ParNew",
    managers: ["ParNew", "MarkSweepCompact"],
    counters: ["PCopy", "MSC"],
    pools: ["Par Eden Space", "Par Survivor Space", "Tenured Gen"],
    generations: ["ParNew", "Tenured"],
    summaries: ["par new generation", "tenured generation"],
};

const PARALLEL: Names = Names {
    collector: "Parallel",
    managers: ["PS Scavenge", "PS MarkSweep"],
    counters: ["Parallel young collection pauses", "Parallel full collection pauses"],
    pools: ["PS Eden Space", "PS Survivor Space", "PS Old Gen"],
    generations: ["PSYoungGen", "ParOldGen"],
    summaries: ["PSYoungGen", "ParOldGen"],
};

const CMS: Names = Names {
    collector: "Concurrent Mark Sweep",
    managers: ["ParNew", "ConcurrentMarkSweep"],
    counters: ["PCopy", "CMS"],
    pools: ["Par Eden Space", "Par Survivor Space", "CMS Old Gen"],
    generations: ["ParNew", "CMS"],
    summaries: ["par new generation", "concurrent mark-sweep generation"],
};

const G1: Names = Names {
    collector: "G1",
    managers: ["G1 Young Generation", "G1 Old Generation"],
    counters: ["G1 young collection pauses", "G1 full collection pauses"],
    pools: ["G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"],
    generations: ["Young", "Old"],
    summaries: ["garbage-first heap"; 2],
};

/// Those of this process's collector.
pub fn names() -> &'static Names {
    match flags().collector() {
        Collector::Serial => &SERIAL,
        Collector::ParNew => &PAR_NEW,
        Collector::Parallel => &PARALLEL,
        Collector::Cms => &CMS,
        Collector::G1 => &G1,
    }
}
