//! The results as tables of plain text, which the terminal, Markdown and HTML each escape in their own way.

#![forbid(unsafe_code)]

use comfy_table::CellAlignment;
use comfy_table::presets::UTF8_FULL_CONDENSED;
use statrs::statistics::Statistics;

use super::column::{self, Column};
use super::report::{Report, Timing};
use super::statistics::{self, Estimate};
use crate::image::CacheUse;
use crate::observe::sampler::Breakdown;

/// The first column names the rows, and the others hold figures.
pub(super) struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Table {
    pub fn to_terminal(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(UTF8_FULL_CONDENSED).set_header(self.header.iter().map(|cell| printable(cell)));
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        let notes: String = self.notes.iter().map(|note| printable(note) + "\n").collect();
        format!("{}\n{table}\n{notes}", printable(&self.title))
    }
}

/// The text on one line, with nothing that would control a terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.3} s"),
    }
}

/// A ratio with its interval.
pub(super) fn ratio(Estimate { value, interval }: Estimate) -> String {
    let interval = interval.map(|[low, high]| format!(" ({low:.2} to {high:.2})")).unwrap_or_default();
    format!("{value:.2}x{interval}")
}

fn ratio_or_noise(estimate: Estimate) -> String {
    if estimate.is_noise() { format!("{:.2}x (within noise)", estimate.value) } else { ratio(estimate) }
}

fn warmth(timing: &Timing, is_warm: fn(&CacheUse) -> bool) -> Option<String> {
    Some(match (timing.warm_runs(is_warm)?, timing.series.measurements.len()) {
        (0, _) => "cold".to_owned(),
        (warm, runs) if warm == runs => "warm".to_owned(),
        (warm, runs) => format!("warm in {warm} of {runs}"),
    })
}

/// Only the full JIT keeps its code, so the columns did not start level.
fn note_on_reused_code(reports: &[Report]) -> Option<String> {
    let mut caches = reports.iter().flat_map(|report| &report.timings).flat_map(|timing| timing.series.caches());
    let note = "The JIT started with compiled code from earlier runs. --no-program-cache times first runs.";
    caches.any(|caches| caches.compiled_code).then(|| note.to_owned())
}

fn parts(breakdown: &Breakdown) -> [f64; 6] {
    let &Breakdown { startup, interpreting, compiling, compiled_code, collection, other } = breakdown;
    [startup, interpreting, compiling, compiled_code, collection, other]
}

const PART_NAMES: [&str; 6] = ["start-up", "interpreting", "compiling", "compiled code", "collection", "other"];

/// Everything about one benchmark. A row that no column has a figure for is left out.
pub(super) fn details(report: &Report) -> Table {
    let mut rows = Vec::new();
    let mut row = |name: &str, cell: &dyn Fn(&Timing) -> Option<String>| {
        let cells: Vec<_> = report.timings.iter().map(cell).collect();
        if cells.iter().any(Option::is_some) {
            rows.push([name.to_owned()].into_iter().chain(cells.into_iter().map(Option::unwrap_or_default)).collect());
        }
    };
    row("median", &|it| Some(duration(it.median.value)));
    row("95% interval", &|it| it.median.interval.map(|ends| ends.map(duration).join(" to ")));
    row("speed-up", &|it| report.speed_up(it).map(ratio_or_noise));
    row("runs", &|it| Some(it.series.measurements.len().to_string()));
    row("outliers", &|it| Some(statistics::outliers(&it.series.times()).to_string()));
    row("boot image", &|it| warmth(it, |caches| caches.boot_image));
    row("program cache", &|it| warmth(it, |caches| caches.program_cache));
    row("peak memory", &|it| Some(format!("{:.1} MB", it.peak_memory() as f64 / f64::from(1 << 20))));
    row("CPU time", &|it| Some(duration(it.mean(|run| run.user + run.system))));
    for (index, name) in PART_NAMES.iter().enumerate() {
        let share = |parts: [f64; 6]| format!("{:.1}%", 100.0 * parts[index] / parts.iter().sum::<f64>());
        row(&format!("  {name}"), &|it| it.series.breakdown.as_ref().map(parts).map(share));
    }
    let header = [String::new()].into_iter().chain(report.timings.iter().map(|it| it.column.clone())).collect();
    let (subject, others): (Vec<_>, Vec<_>) = report.timings.iter().partition(|timing| timing.is_subject);
    let notes = subject.iter().flat_map(|subject| others.iter().map(|other| verdict(subject, other)));
    let notes = notes.chain(note_on_reused_code(std::slice::from_ref(report))).collect();
    Table { title: report.name.clone(), header, rows, notes }
}

fn verdict(subject: &Timing, other: &Timing) -> String {
    let (faster, slower) = if subject.median.value <= other.median.value { (subject, other) } else { (other, subject) };
    let factor = slower.median.over(faster.median);
    if factor.is_noise() {
        return format!("The difference between {} and {} is within the noise.", subject.column, other.column);
    }
    let caveat = if factor.interval.is_none() { ", but one run says nothing about the noise" } else { "" };
    format!("{} is {} as fast as {}{caveat}.", faster.column, ratio(factor), slower.column)
}

/// A row for each benchmark: the medians, and the speed-up of Bromo's fastest mode over each other column.
pub(super) fn summary(columns: &[Column], reports: &[Report]) -> Table {
    let subject = column::subject(columns);
    let others = || (0..columns.len()).filter(|&index| index != subject);
    let median = |report: &Report, index| report.timing(index).map(|timing| timing.median);
    let speed_up = |report: &Report, index| Some(median(report, index)?.over(median(report, subject)?));

    let mut header = vec!["benchmark".to_owned()];
    header.extend(columns.iter().map(|column| column.name.clone()));
    header.extend(others().map(|index| format!("{} over {}", columns[subject].name, columns[index].name)));
    let row = |report: &Report| {
        let medians = (0..columns.len()).map(|index| median(report, index).map(|median| duration(median.value)));
        let cells = medians.chain(others().map(|index| speed_up(report, index).map(ratio_or_noise)));
        [report.name.clone()].into_iter().chain(cells.map(|cell| cell.unwrap_or("not timed".into()))).collect()
    };
    let mut rows: Vec<Vec<String>> = reports.iter().map(row).collect();

    let complete: Vec<_> = reports.iter().filter(|report| report.problems.is_empty()).collect();
    let mean = |index: usize| complete.iter().map(|report| report.timings[index].median.value).geometric_mean();
    if !complete.is_empty() {
        let mut means = vec![format!("geometric mean of {}", complete.len())];
        means.extend((0..columns.len()).map(mean).map(duration));
        means.extend(others().map(|index| format!("{:.2}x", mean(index) / mean(subject))));
        rows.push(means);
    }
    Table { title: "Medians and speed-ups".into(), header, rows, notes: Vec::from_iter(note_on_reused_code(reports)) }
}
