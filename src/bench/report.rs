//! What is known about one benchmark once it has run. Every table and export is a view of this.

#![forbid(unsafe_code)]

use statrs::statistics::Statistics;

use super::BenchError;
use super::benchmark::{self, Benchmark, Parameters};
use super::column::{self, Column};
use super::process::Measurement;
use super::rounds::Series;
use super::statistics::Estimate;
use crate::image::CacheUse;

pub(super) struct Report {
    pub name: String,
    pub parameters: Parameters,
    /// The columns that were timed, in order.
    pub timings: Vec<Timing>,
    /// Why the others were not.
    pub problems: Vec<String>,
}

pub(super) struct Timing {
    /// The column's index and name.
    pub index: usize,
    pub column: String,
    /// Whether it is [`column::subject`].
    pub is_subject: bool,
    pub command: String,
    pub series: Series,
    pub median: Estimate,
}

impl Timing {
    pub fn mean(&self, quantity: impl Fn(&Measurement) -> f64) -> f64 {
        self.series.measurements.iter().map(quantity).mean()
    }

    /// In how many runs a cache was warm. `None` for another VM.
    pub fn warm_runs(&self, is_warm: fn(&CacheUse) -> bool) -> Option<usize> {
        self.series.caches().map(|caches| usize::from(is_warm(caches))).reduce(|a, b| a + b)
    }

    pub fn peak_memory(&self) -> u64 {
        self.series.measurements.iter().map(|measurement| measurement.peak_memory).max().unwrap_or(0)
    }
}

impl Report {
    pub fn new(benchmark: &Benchmark, columns: &[Column], measured: Result<Vec<Option<Series>>, BenchError>) -> Report {
        let mut timings = Vec::new();
        let mut problems = Vec::from_iter(measured.as_ref().err().map(BenchError::to_string));
        for (index, (column, series)) in columns.iter().zip(measured.unwrap_or_default()).enumerate() {
            let Some(series) = series else {
                problems.push(format!("A run took longer than the time limit, so {} is not timed.", column.name));
                continue;
            };
            timings.push(Timing {
                index,
                column: column.name.clone(),
                is_subject: index == column::subject(columns),
                command: format!("{} {}", column.typed, benchmark::join(&benchmark.arguments)),
                median: Estimate::median_of(&series.times()),
                series,
            });
        }
        Report { name: benchmark.name.clone(), parameters: benchmark.parameters.clone(), timings, problems }
    }

    pub fn timing(&self, index: usize) -> Option<&Timing> {
        self.timings.iter().find(|timing| timing.index == index)
    }

    /// Over the first column that was timed, which itself has none.
    pub fn speed_up(&self, timing: &Timing) -> Option<Estimate> {
        self.timings.first().filter(|first| first.index != timing.index).map(|first| first.median.over(timing.median))
    }
}
