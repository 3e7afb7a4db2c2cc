//! Completions. `java`'s options fit no parser library's model, so each shell gets lists of words, and a short function of
//! its own that picks the list for the subcommand. Whatever is not an option completes as a file.

use super::{Row, sections, subcommands};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Shell {
    Bash,
    Zsh,
    Fish,
}

/// A word to offer. If it is open, a value follows it without a space.
#[derive(Debug, PartialEq)]
struct Word<'a> {
    text: String,
    is_open: bool,
    help: &'a str,
}

fn words_of((syntax, help): &Row) -> Vec<Word<'_>> {
    let spellings = syntax.split([' ', ',']).filter(|part| part.starts_with('-'));
    let spellings = spellings.flat_map(|part| match part.strip_prefix("-XX:[+-]") {
        Some(name) => vec![format!("-XX:+{name}"), format!("-XX:-{name}")],
        None => vec![part.to_owned()],
    });
    let word = |spelling: String| {
        let (text, rest) = spelling.split_at(spelling.find(['<', '[']).unwrap_or(spelling.len()));
        Word { text: text.to_owned(), is_open: rest.starts_with('<'), help }
    };
    spellings.map(word).collect()
}

impl Shell {
    fn quote(self, text: &str) -> String {
        match self {
            Shell::Fish => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
            Shell::Bash | Shell::Zsh => format!("'{}'", text.replace('\'', r"'\''")),
        }
    }

    /// One line of the script, which names a list of words.
    fn list<'a>(self, name: &str, words: impl Iterator<Item = Word<'a>>) -> String {
        let item = |Word { text, is_open, help }| match self {
            Shell::Bash => self.quote(&(text + if is_open { "" } else { " " })),
            Shell::Zsh => self.quote(&format!("{}{}:{help}", if is_open { "<" } else { "" }, text.replace(':', r"\:"))),
            Shell::Fish => format!("{}\\t{}", self.quote(&text), self.quote(help)),
        };
        let items = Vec::from_iter(words.map(item)).join(" ");
        match self {
            Shell::Bash | Shell::Zsh => format!("    local -a words_{name}=({items})\n"),
            Shell::Fish => format!("    set -l words_{name} {items}\n"),
        }
    }
}

pub(super) fn script(shell: Shell) -> String {
    let (sections, subcommands) = (sections(), subcommands());
    let mut options = Vec::from_iter(sections.iter().flat_map(|(_, rows)| rows).flat_map(words_of));
    options.sort_by(|a, b| a.text.cmp(&b.text));
    options.dedup_by(|a, b| a.text == b.text);
    let names = subcommands.iter().map(|it| Word { text: it.name.into(), is_open: false, help: it.summary });
    let mut lists = shell.list("java", options.into_iter()) + &shell.list("commands", names);
    for command in &subcommands {
        // Its operands are the plain words of a syntax that has no placeholder.
        let operands = command.syntax.split([' ', '[', ']', '|']).skip(1).filter(|_| !command.syntax.contains('<'));
        let operands = operands.filter(|operand| !operand.is_empty());
        let operands = operands.map(|operand| Word { text: operand.into(), is_open: false, help: "" });
        lists +=
            &shell.list(&format!("of_{}", command.name), command.options.iter().flat_map(words_of).chain(operands));
    }
    let template = match shell {
        Shell::Bash => include_str!("bromo.bash"),
        Shell::Zsh => include_str!("bromo.zsh"),
        Shell::Fish => include_str!("bromo.fish"),
    };
    template.replace("    # The lists of words.\n", &lists)
}
