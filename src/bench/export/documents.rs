//! Markdown and HTML: the terminal's tables, with the summary first.

use askama::Template;

use crate::bench::column::Column;
use crate::bench::report::Report;
use crate::bench::tables::{self, Table};

fn all_tables(columns: &[Column], reports: &[Report]) -> Vec<Table> {
    let details = reports.iter().map(|report| {
        let mut table = tables::details(report);
        table.notes.extend(report.problems.iter().cloned());
        table
    });
    (reports.len() > 1).then(|| tables::summary(columns, reports)).into_iter().chain(details).collect()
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
  :root { color-scheme: light dark; font-family: system-ui, sans-serif; margin: 2rem }
  h2 { font-size: 1.1rem; margin-top: 2.5rem }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums }
  th, td { border-bottom: 1px solid #8884; padding: .3rem .8rem; text-align: right; white-space: pre }
  tr > :first-child { text-align: left }
  p { white-space: pre-wrap }
</style>
{% for table in tables %}
<h2>{{ table.title }}</h2>
<table>
<tr>{% for cell in table.header %}<th>{{ cell }}</th>{% endfor %}</tr>
{% for row in table.rows %}<tr>{% for cell in row %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}</table>
{% for note in table.notes %}<p>{{ note }}</p>
{% endfor %}{% endfor %}</html>
"#
)]
struct Page {
    tables: Vec<Table>,
}

pub(super) fn html(columns: &[Column], reports: &[Report]) -> String {
    Page { tables: all_tables(columns, reports) }.to_string()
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
