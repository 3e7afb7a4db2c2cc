//! Markdown and HTML: the terminal's tables, with the summary first. HTML adds a chart to each benchmark.

use askama::Template;

use crate::bench::column::Column;
use crate::bench::report::{Report, Timing};
use crate::bench::tables::{self, Table};

fn all_tables(columns: &[Column], reports: &[Report]) -> Vec<Table> {
    let details = reports.iter().map(|report| {
        let mut table = tables::details(report);
        table.notes.extend(report.problems.iter().cloned());
        table
    });
    (reports.len() > 1).then(|| tables::summary(columns, reports)).into_iter().chain(details).collect()
}

/// A median and its interval, in percent of the chart's width.
struct Bar {
    label: String,
    is_bromo: bool,
    median: f64,
    interval: [f64; 2],
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>bromo bench</title>
<style>
  :root { color-scheme: light dark; font: 14px/1.45 Inter, system-ui, sans-serif; font-variant-numeric: tabular-nums }
  body { max-width: 1200px; margin: 24px auto; padding: 0 20px }
  section { margin: 16px 0; padding: 0 16px 8px; border: 1px solid #8884; border-radius: 8px; overflow-x: auto }
  h2 { font-size: 17px }
  table { width: 100%; margin: 12px 0; border-collapse: collapse }
  th, td { padding: 4px 10px; border-bottom: 1px solid #8883; text-align: right }
  tr > :first-child { text-align: left; white-space: pre }
  p { margin: 4px 0; white-space: pre-wrap }
  .chart { display: grid; grid-template-columns: auto 1fr; gap: 4px 12px; align-items: center }
  .chart div { position: relative; height: 16px }
  .chart b { display: block; height: 100%; background: #8b95a7 }
  .chart .bromo { background: #3573e0 }
  .chart i { position: absolute; top: 7px; border-top: 2px solid }
</style>
<h1>bromo bench</h1>
{% for (table, bars) in sections %}<section>
<h2>{{ table.title }}</h2>
<div class="chart">{% for bar in bars %}
<span>{{ bar.label }}</span><div><b {% if bar.is_bromo %}class="bromo" {% endif %}style="width: {{ bar.median }}%"></b>
<i title="95% interval" style="left: {{ bar.interval[0] }}%; width: {{ bar.interval[1] - bar.interval[0] }}%"></i></div>
{% endfor %}</div>
<table>
<tr>{% for cell in table.header %}<th>{{ cell }}</th>{% endfor %}</tr>
{% for row in table.rows %}<tr>{% for cell in row %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}</table>
{% for note in table.notes %}<p>{{ note }}</p>
{% endfor %}</section>
{% endfor %}</html>
"#
)]
struct Page {
    sections: Vec<(Table, Vec<Bar>)>,
}

fn bars(columns: &[Column], report: &Report) -> Vec<Bar> {
    let interval = |timing: &Timing| timing.median.interval.unwrap_or([timing.median.value; 2]);
    let widest = report.timings.iter().map(|timing| interval(timing)[1]).fold(0.0, f64::max);
    let percent = |time: f64| (1e4 * time / widest).round() / 1e2;
    let bar = |timing: &Timing| Bar {
        label: timing.column.clone(),
        is_bromo: columns[timing.index].is_bromo,
        median: percent(timing.median.value),
        interval: interval(timing).map(percent),
    };
    report.timings.iter().map(bar).collect()
}

pub(super) fn html(columns: &[Column], reports: &[Report]) -> String {
    let tables = all_tables(columns, reports);
    let of_summary = (reports.len()..tables.len()).map(|_| Vec::new());
    let charts = of_summary.chain(reports.iter().map(|report| bars(columns, report)));
    Page { sections: tables.into_iter().zip(charts).collect() }.to_string()
}

pub(super) fn markdown(columns: &[Column], reports: &[Report]) -> String {
    let line =
        |cells: &Vec<String>| cells.iter().map(|cell| format!("| {} ", escape(cell))).collect::<String>() + "|\n";
    let mut blocks = Vec::new();
    for Table { title, header, rows, notes } in all_tables(columns, reports) {
        blocks.push(format!("## {}\n", escape(&title)));
        if !rows.is_empty() {
            let alignment = "|--:".repeat(header.len() - 1);
            blocks.push(format!("{}|:--{alignment}|\n{}", line(&header), String::from_iter(rows.iter().map(line))));
        }
        blocks.extend(notes.iter().map(|note| escape(note) + "\n"));
    }
    blocks.join("\n")
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (index, character) in tables::printable(text).trim().char_indices() {
        if r"\`*_[]<>|&~#$".contains(character) || index == 0 && "+-".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
