//! The man page, `bromo(1)`.

use roff::{Inline, Roff, bold, italic, roman};

use super::{Subcommand, sections, subcommands};
use crate::launcher::usage;

const ENVIRONMENT: usage::Rows = &[
    ("JAVA_HOME", "the JDK whose class library to run on: 17, 21 or 25"),
    ("CLASSPATH", "the class path, unless an option gives one"),
    ("JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS", "options that come before those of the command line"),
    ("_JAVA_OPTIONS", "options that come after them"),
    ("XDG_CACHE_HOME", "the folder that holds Bromo's caches, in bromo/ (default: ~/.cache)"),
];

/// What is typed as it stands is bold, and each `<placeholder>` is italic.
fn styled(syntax: &str) -> Vec<Inline> {
    let pieces = syntax.split(['<', '>']).enumerate().filter(|(_, piece)| !piece.is_empty());
    pieces.map(|(index, piece)| if index % 2 == 0 { bold(piece) } else { italic(piece) }).collect()
}

fn add_rows(page: &mut Roff, rows: &[(impl AsRef<str>, impl AsRef<str>)]) {
    for (syntax, help) in rows {
        page.control("TP", []).text(styled(syntax.as_ref())).text([roman(help.as_ref())]);
    }
}

pub(super) fn render() -> String {
    let mut page = Roff::new();
    page.control("TH", ["BROMO", "1", "\"\"", concat!("Bromo ", env!("CARGO_PKG_VERSION"))]);
    page.control("SH", ["NAME"]).text([roman(concat!("bromo - ", env!("CARGO_PKG_DESCRIPTION")))]);
    page.control("SH", ["SYNOPSIS"]);
    for form in usage::FORMS.into_iter().chain(usage::COMMANDS.iter().map(|&(syntax, _)| syntax)) {
        page.text(styled(&format!("bromo {form}"))).control("br", []);
    }
    page.control("SH", ["DESCRIPTION"]).text([roman("Type bromo where you would type java.")]);
    page.text([roman(usage::CHOICE_OF_JDK)]);
    page.control("SH", ["COMMANDS"]);
    for Subcommand { syntax, summary, options, .. } in subcommands() {
        add_rows(&mut page, &[(format!("bromo {syntax}"), summary)]);
        add_rows(page.control("RS", []), &options);
        page.control("RE", []);
    }
    page.control("SH", ["OPTIONS"]);
    for (title, rows) in sections() {
        add_rows(page.control("SS", [title]), &rows);
    }
    add_rows(page.control("SH", ["ENVIRONMENT"]), ENVIRONMENT);
    page.control("SH", ["EXIT STATUS"]).text([roman("The program's, or 1 if it can't start or main throws.")]);
    page.render()
}
