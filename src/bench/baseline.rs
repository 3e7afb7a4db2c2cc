//! Compares results with an earlier JSON export, by the names of their benchmarks and columns.

#![forbid(unsafe_code)]

use std::path::Path;
use std::{fs, io};

use serde::Deserialize;

use super::report::Report;
use super::statistics::Estimate;
use super::tables::{self, Table};
use super::{BenchError, cannot};

#[derive(Deserialize)]
pub(super) struct Baseline {
    results: Vec<Earlier>,
}

#[derive(Deserialize)]
struct Earlier {
    benchmark: String,
    column: String,
    times: Vec<f64>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline, BenchError> {
        let parse = |bytes: Vec<u8>| {
            let refuse = |why: String| io::Error::other(format!("it is not from bromo bench --export-json: {why}"));
            let baseline: Baseline = serde_json::from_slice(&bytes).map_err(|error| refuse(error.to_string()))?;
            match baseline.results.iter().find(|it| it.times.is_empty() || it.times.iter().any(|&time| time <= 0.0)) {
                Some(bad) => Err(refuse(format!("the times of {:?} are missing or not positive", bad.benchmark))),
                None => Ok(baseline),
            }
        };
        fs::read(path).and_then(parse).map_err(cannot("read the baseline", path))
    }

    /// The comparison, and how many results are slower by more than both the noise and `threshold` percent.
    pub fn compare(&self, reports: &[Report], threshold: f64) -> Result<(Table, usize), BenchError> {
        let (mut rows, mut notes, mut regressions) = (Vec::new(), Vec::new(), 0);
        for (report, timing) in reports.iter().flat_map(|report| report.timings.iter().map(move |it| (report, it))) {
            let name = format!("{}: {}", report.name, timing.column);
            let earlier = self.results.iter().find(|it| it.benchmark == report.name && it.column == timing.column);
            let Some(before) = earlier.map(|earlier| Estimate::median_of(&earlier.times)) else {
                notes.push(format!("Not in the baseline: {name}"));
                continue;
            };
            let change = timing.median.over(before);
            let verdict = match change.value {
                _ if change.is_noise() => "within noise",
                ..=1.0 => "faster",
                value if value <= 1.0 + threshold / 100.0 => "within threshold",
                _ => {
                    regressions += 1;
                    "REGRESSION"
                }
            };
            let [before, now] = [before.value, timing.median.value].map(tables::duration);
            rows.push(vec![name, before, now, tables::ratio(change), verdict.into()]);
        }
        if rows.is_empty() {
            return Err(BenchError::NothingToCompare);
        }
        let header = ["benchmark", "before", "now", "now / before", "verdict"].map(String::from).into();
        Ok((Table { title: "Against the baseline".into(), header, rows, notes }, regressions))
    }
}
