//! Runs one benchmark in rounds, each of which runs every column once.
//!
//! Taking turns means that a machine that speeds up or slows down affects the columns alike. Every run, untimed ones
//! included, must succeed and print what the first one printed; otherwise there are no timings.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::column::Column;
use super::input::Input;
use super::process::{Measurement, Run};
use super::statistics::Estimate;
use super::{BenchError, Options};
use crate::image::{self, CacheUse};
use crate::observe::sampler::Breakdown;

const FEWEST_ROUNDS: usize = 5;
const MOST_ROUNDS: usize = 200;
/// Rounds beyond the fewest are added for this long.
const PATIENCE: Duration = Duration::from_secs(5);
/// Or until, after this many, every median is known to within this fraction.
const PRECISE: (usize, f64) = (10, 0.01);

/// A column has at most so many sampled runs, and starts none after this many seconds of them.
const SAMPLED: (usize, f64) = (40, 0.4);

/// What one column's runs showed.
#[derive(Default)]
pub(super) struct Series {
    pub measurements: Vec<Measurement>,
    pub breakdown: Option<Breakdown>,
}

impl Series {
    pub fn caches(&self) -> impl Iterator<Item = &CacheUse> {
        self.measurements.iter().flat_map(|measurement| &measurement.caches)
    }

    pub fn times(&self) -> Vec<f64> {
        self.measurements.iter().map(|measurement| measurement.time).collect()
    }
}

/// It shows only on a terminal, and redraws only between runs.
pub(super) fn progress_bar(title: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {prefix}: {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(1).with_style(style).with_prefix(title);
    bar.set_message("preparing");
    bar
}

/// A series for each column, or `None` for one whose run was stopped at the time limit.
pub(super) fn measure(
    columns: &[Column],
    arguments: &[OsString],
    options: &Options,
    input: &Input,
    progress: &ProgressBar,
) -> Result<Vec<Option<Series>>, BenchError> {
    let mut runner = Runner { arguments, options, input, progress, first: None, answers: NamedTempFile::new()? };
    let mut all: Vec<_> = columns.iter().map(|_| Some(Series::default())).collect();
    let (start, warmup) = (Instant::now(), options.warmup as usize);
    let (mut round, mut timed, mut planned) = (0, 0, options.runs.map_or(FEWEST_ROUNDS, |runs| runs as usize));
    let mut timed_start = start;
    let is_late = || options.time_limit.is_some_and(|limit| start.elapsed() >= limit);
    while timed == 0 || timed < planned && !is_late() {
        let is_timed = round >= warmup || round > 0 && is_late();
        progress.set_length(((warmup + planned) * columns.len()) as u64);
        progress.set_position((round * columns.len()) as u64);
        round += 1;
        for (column, slot) in columns.iter().zip(&mut all) {
            let Some(series) = slot else { continue };
            match runner.time(column, round)? {
                Some(measurement) => series.measurements.extend(is_timed.then_some(measurement)),
                None => *slot = None,
            }
        }
        if !is_timed {
            timed_start = Instant::now();
            continue;
        }
        timed += 1;
        if options.runs.is_none() {
            planned = rounds_needed(timed, timed_start.elapsed(), all.iter().flatten().map(Series::times));
        }
    }
    for (column, series) in columns.iter().zip(&mut all) {
        if let Some(series) = series.as_mut().filter(|_| column.is_bromo && !options.no_breakdown) {
            series.breakdown = runner.sample(column)?;
        }
    }
    Ok(all)
}

fn describe(column: &Column) -> String {
    if column.is_bromo { format!("the {}", column.name) } else { column.name.clone() }
}

/// How many timed rounds to make in all, when `done` of them took `spent` and gave these times.
fn rounds_needed(done: usize, spent: Duration, mut times: impl Iterator<Item = Vec<f64>>) -> usize {
    let is_precise = |times: Vec<f64>| {
        let Estimate { value, interval } = Estimate::median_of(&times);
        interval.is_some_and(|[low, high]| (value - low).max(high - value) <= value * PRECISE.1)
    };
    if done >= PRECISE.0 && times.all(is_precise) {
        return done;
    }
    ((done as f64 * PATIENCE.div_duration_f64(spent)) as usize).clamp(FEWEST_ROUNDS, MOST_ROUNDS)
}

struct Runner<'a> {
    arguments: &'a [OsString],
    options: &'a Options,
    input: &'a Input,
    progress: &'a ProgressBar,
    first: Option<Run>,
    /// One file for all runs, so that they have the same options.
    answers: NamedTempFile,
}

impl Runner<'_> {
    fn run(&mut self, mut command: Command, label: String) -> Result<Option<Measurement>, BenchError> {
        self.progress.set_message(label.clone());
        let run = Run::of(command.args(self.arguments), self.input, self.options.time_limit)?;
        // A builder would disturb the next run, which should also find its image.
        _ = image::await_builds();
        self.progress.inc(1);
        let Some(run) = run else { return Ok(None) };
        if !run.status.success() {
            return Err(BenchError::Failed { run: label, status: run.status, errors: run.last_words()? });
        }
        if let Some(first) = self.first.as_ref().filter(|_| !self.options.ignore_output)
            && let Some(difference) = first.first_difference(&run, &self.options.ignore_lines)?
        {
            return Err(BenchError::Disagreed { run: label, difference });
        }
        let measurement = run.measurement.clone();
        self.first.get_or_insert(run);
        Ok(Some(measurement))
    }

    /// Runs with a flag that has Bromo write a file at its exit. The program may end the process behind Bromo's back.
    fn ask<T: DeserializeOwned>(
        &mut self,
        column: &Column,
        flag: &str,
        label: String,
    ) -> Result<(Option<Measurement>, Option<T>), BenchError> {
        self.answers.as_file().set_len(0)?;
        let mut command = column.command();
        command.args(column.is_bromo.then(|| format!("-XX:{flag}={}", self.answers.path().display())));
        Ok((self.run(command, label)?, serde_json::from_slice(&fs::read(&self.answers)?).ok()))
    }

    fn time(&mut self, column: &Column, round: usize) -> Result<Option<Measurement>, BenchError> {
        let (measurement, caches) =
            self.ask(column, "CacheUseFile", format!("Run {round} with {}", describe(column)))?;
        Ok(measurement.map(|measurement| Measurement { caches, ..measurement }))
    }

    /// A short run has only a few samples, so this takes the mean of several.
    fn sample(&mut self, column: &Column) -> Result<Option<Breakdown>, BenchError> {
        let (mut runs, mut spent) = (Vec::new(), 0.0);
        while runs.len() < SAMPLED.0 && spent < SAMPLED.1 {
            let label = format!("A sampled run with {}", describe(column));
            let (Some(run), Some(breakdown)) = self.ask(column, "CPUBreakdownFile", label)? else { break };
            spent += run.time;
            runs.push(breakdown);
        }
        Ok(Breakdown::mean(&runs))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_follows_the_time_of_a_round_and_the_noise() {
        let needed = |milliseconds, times: &[f64]| {
            rounds_needed(times.len(), Duration::from_millis(milliseconds), [times.to_vec()].into_iter())
        };
        assert_eq!(needed(60_000, &[60.0]), FEWEST_ROUNDS);
        assert_eq!(needed(250, &[0.25]), 20);
        assert_eq!(needed(1, &[0.001]), MOST_ROUNDS);
        assert_eq!(needed(1250, &[0.125; 10]), 10);
        assert_eq!(needed(1250, &[0.1, 0.15].repeat(5)), 40);
    }
}
