//! `bromo man` and `bromo completions`, both made from the tables that print each `--help`.

#![forbid(unsafe_code)]

mod completions;
mod man_page;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::launcher::{Stream, usage};
use crate::{bench, flags, watch};
use completions::Shell;

/// A syntax, such as `-cp, --class-path <path>`, and what it does.
type Row = (String, String);

struct Subcommand {
    name: &'static str,
    syntax: &'static str,
    summary: &'static str,
    options: Vec<Row>,
}

/// Prints Bromo's completions for a shell
#[derive(Parser)]
#[command(name = "bromo completions", no_binary_name = true, arg_required_else_help = true)]
struct CompletionsOptions {
    shell: Shell,
}

/// Prints Bromo's man page. Read it with: bromo man | man -l -
#[derive(Parser)]
#[command(name = "bromo man", no_binary_name = true)]
struct ManOptions {}

pub fn print_completions(arguments: &[OsString]) -> ExitCode {
    Stream::Output.print_line(completions::script(CompletionsOptions::parse_from(arguments).shell).trim_end());
    ExitCode::SUCCESS
}

pub fn print_man_page(arguments: &[OsString]) -> ExitCode {
    ManOptions::parse_from(arguments);
    Stream::Output.print_line(man_page::render().trim_end());
    ExitCode::SUCCESS
}

/// The options of a run, by section.
fn sections() -> Vec<(&'static str, Vec<Row>)> {
    let owned = |&(syntax, help): &(&str, &str)| (syntax.to_owned(), help.replace('\n', " "));
    let common = usage::SECTIONS.map(|(title, rows)| (title, rows.iter().map(owned).collect()));
    common.into_iter().chain(flags::described()).collect()
}

fn subcommands() -> Vec<Subcommand> {
    let parsers = Vec::from_iter(bench::parsers().into_iter().chain([watch::parser()]));
    let subcommand = |&(syntax, summary): &(&'static str, &'static str)| {
        let name = syntax.split(' ').next().unwrap_or_default();
        let parser = parsers.iter().find(|parser| parser.get_name().strip_prefix("bromo ") == Some(name));

        Subcommand { name, syntax, summary, options: parser.map(options_of).unwrap_or_default() }
    };
    usage::COMMANDS.iter().map(subcommand).collect()
}

fn options_of(parser: &clap::Command) -> Vec<Row> {
    let mut parser = parser.clone();
    parser.build();
    let row = |option: &clap::Arg| {
        let short = option.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
        let defaults = option.get_default_values().iter().filter(|_| option.get_action().takes_values());
        let defaults = String::from_iter(defaults.map(|default| format!(" [default: {}]", default.display())));
        (format!("{short}{option}"), format!("{}{defaults}", option.get_help().cloned().unwrap_or_default()))
    };
    parser.get_arguments().filter(|argument| !argument.is_positional()).map(row).collect()
}
