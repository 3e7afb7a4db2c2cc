//! The table of results. It reports medians, which one disturbed run doesn't move.

#![forbid(unsafe_code)]

use comfy_table::presets::UTF8_FULL_CONDENSED;
use comfy_table::{CellAlignment, Table};

use super::process::Measurement;

/// One row for each mode, which must have at least one measurement. Speed-ups are relative to the first row.
pub(super) fn render(results: &[(&str, Vec<Measurement>)]) -> String {
    let mut table = Table::new();
    table.load_style(UTF8_FULL_CONDENSED).set_header(["mode", "median", "spread", "peak memory", "speed-up"]);
    let mut baseline = None;
    for (mode, measurements) in results {
        let mut seconds: Vec<f64> = measurements.iter().map(|run| run.time.as_secs_f64()).collect();
        seconds.sort_by(f64::total_cmp);
        let last = seconds.len() - 1;
        let median = seconds[last / 2].midpoint(seconds[last.div_ceil(2)]);
        let peak_memory = measurements.iter().map(|run| run.peak_memory).max().unwrap_or(0);
        table.add_row([
            mode.to_string(),
            duration(median),
            format!("{} to {}", duration(seconds[0]), duration(seconds[last])),
            format!("{:.1} MB", peak_memory as f64 / f64::from(1 << 20)),
            format!("{:.2}x", *baseline.get_or_insert(median) / median),
        ]);
    }
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.to_string()
}

fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.3} s") }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn rows_show_the_median_the_extremes_and_the_ratio() {
        let runs = |times: &[u64]| {
            times
                .iter()
                .map(|&time| Measurement { time: Duration::from_millis(time), peak_memory: time << 18 })
                .collect()
        };
        let table = render(&[("interpreter", runs(&[9000, 1900, 2000])), ("JIT", runs(&[300, 90, 150, 100]))]);
        let row = |mode| {
            let line = table.lines().find(|line| line.contains(mode)).unwrap();
            line.trim_matches('│').split('┆').map(str::trim).collect::<Vec<_>>()
        };
        assert_eq!(row("interpreter"), ["interpreter", "2.000 s", "1.900 s to 9.000 s", "2250.0 MB", "1.00x"]);
        assert_eq!(row("JIT"), ["JIT", "125.0 ms", "90.0 ms to 300.0 ms", "75.0 MB", "16.00x"]);
    }
}
