//! The results as files. Names and commands are the user's text, and no format may read them as anything else.

#![forbid(unsafe_code)]

mod data;
mod documents;

use std::fs::{self, OpenOptions};
use std::path::Path;

use super::column::Column;
use super::report::Report;
use super::{BenchError, Options, cannot};

type Format = fn(&[Column], &[Report]) -> String;

fn requested(options: &Options) -> impl Iterator<Item = (&Path, Format)> {
    let formats: [(_, Format); 4] = [
        (&options.export_json, |_, reports| data::json(reports)),
        (&options.export_csv, |_, reports| data::csv(reports)),
        (&options.export_markdown, documents::markdown),
        (&options.export_html, documents::html),
    ];
    formats.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
}

/// Finds a path that cannot be written before any time is spent on runs. A file that is there keeps its contents.
pub(super) fn check_paths(options: &Options) -> Result<(), BenchError> {
    requested(options).try_for_each(|(path, _)| check_path(path))
}

pub(super) fn check_path(path: &Path) -> Result<(), BenchError> {
    let is_new = fs::symlink_metadata(path).is_err();
    OpenOptions::new().append(true).create(true).open(path).map_err(cannot("write", path))?;
    if is_new { fs::remove_file(path).map_err(cannot("write", path)) } else { Ok(()) }
}

pub(super) fn write_all(options: &Options, columns: &[Column], reports: &[Report]) -> Result<(), BenchError> {
    requested(options)
        .try_for_each(|(path, format)| fs::write(path, format(columns, reports)).map_err(cannot("write", path)))
}
