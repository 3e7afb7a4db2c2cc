//! JSON and CSV: a record for each benchmark and column, with hyperfine's fields first. Times are in seconds.

use std::iter;

use serde_json::{Value, json};
use statrs::statistics::Statistics;

use crate::bench::report::{Report, Timing};
use crate::bench::statistics;

const CSV_FIELDS: &str = "command mean stddev median user system min max \
    benchmark column median_low median_high speedup speedup_low speedup_high runs outliers peak_memory_byte \
    warm_boot_image_runs warm_program_cache_runs";

fn record(report: &Report, timing: &Timing) -> Value {
    let (times, measurements) = (timing.series.times(), &timing.series.measurements);
    let speed_up = report.speed_up(timing);
    let ends = |interval: Option<[f64; 2]>| [0, 1].map(|end| interval.map(|ends| ends[end]));
    let [median_low, median_high] = ends(timing.median.interval);
    let [speed_up_low, speed_up_high] = ends(speed_up.and_then(|speed_up| speed_up.interval));
    json!({
        "command": timing.command,
        "mean": timing.mean(|run| run.time),
        "stddev": (times.len() > 1).then(|| times.iter().std_dev()),
        "median": timing.median.value,
        "user": timing.mean(|run| run.user),
        "system": timing.mean(|run| run.system),
        "min": Statistics::min(&times),
        "max": Statistics::max(&times),
        "times": times,
        "memory_usage_byte": Vec::from_iter(measurements.iter().map(|run| run.peak_memory)),
        "exit_codes": vec![0; times.len()],
        "parameters": report.parameters,
        "benchmark": report.name,
        "column": timing.column,
        "median_low": median_low,
        "median_high": median_high,
        "speedup": speed_up.map_or(1.0, |speed_up| speed_up.value),
        "speedup_low": speed_up_low,
        "speedup_high": speed_up_high,
        "runs": times.len(),
        "outliers": statistics::outliers(&times),
        "peak_memory_byte": timing.peak_memory(),
        "warm_boot_image_runs": timing.warm_runs(|caches| caches.boot_image),
        "warm_program_cache_runs": timing.warm_runs(|caches| caches.program_cache),
        "cpu_breakdown": timing.series.breakdown,
    })
}

fn records(reports: &[Report]) -> impl Iterator<Item = Value> {
    reports.iter().flat_map(|report| report.timings.iter().map(|timing| record(report, timing)))
}

pub(super) fn json(reports: &[Report]) -> String {
    let problems = reports
        .iter()
        .flat_map(|report| report.problems.iter().map(|message| json!({"benchmark": report.name, "message": message})));
    format!("{:#}\n", json!({"results": Value::from_iter(records(reports)), "problems": Value::from_iter(problems)}))
}

pub(super) fn csv(reports: &[Report]) -> String {
    let parameters = || reports.iter().take(1).flat_map(|report| report.parameters.keys());
    let header = CSV_FIELDS.split(' ').map(String::from).chain(parameters().map(|name| format!("parameter_{name}")));
    let rows = records(reports).map(|record| {
        let fields = CSV_FIELDS.split(' ').map(|field| &record[field]);
        fields.chain(parameters().map(|name| &record["parameters"][name])).map(cell).collect()
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in iter::once(Vec::from_iter(header)).chain(rows) {
        writer.write_record(row).expect("the rows are of one length");
    }
    String::from_utf8(writer.into_inner().expect("it writes to memory")).expect("the cells are text")
}

/// A leading apostrophe keeps a spreadsheet from taking text for a formula.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}
