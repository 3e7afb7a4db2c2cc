//! The table as text: help, `-XX:+PrintFlagsFinal` and the manual.

use super::Flags;
use super::foreign::{Fate, GROUPS};
use super::table::{Declaration, HONOURED};

/// The options that are shorthand for flags, or that have no `-XX` form.
const SHORT_OPTIONS: &[(&str, &str)] = &[
    ("-Xms<size>", "Set `InitialHeapSize`."),
    ("-Xmx<size>", "Set `MaxHeapSize`."),
    ("-Xmn<size>", "Set `NewSize` and `MaxNewSize`."),
    ("-Xss<size>", "Set `ThreadStackSize`, in bytes."),
    ("-Xmixed", "Interpret first, and compile what is hot. This is the default."),
    ("-Xint", "Only interpret."),
    ("-Xbatch", "Optimise on the thread that wants the code."),
    ("-Xcomp", "Compile each method at its first call."),
    ("-Xshare:off", "Use neither a boot image nor the program cache."),
    ("-Xverify:<classes>", "Verify `all` classes, `remote` ones (the default) or `none`, which is also `-noverify`."),
    ("-Xnoclassgc", "Switch off `ClassUnloading`."),
    ("-Xlog:<tags>[:<output>[:<decorators>]]", "Log `gc`, `gc*`, `class+load` or `class+unload` in JDK 17's format."),
    ("-Xloggc:<file>", "The same as `-Xlog:gc:file=<file>`."),
    ("-verbose:gc", "The same as `-Xlog:gc`, and as `-XX:+PrintGC`."),
    ("-verbose:class", "The same as `-Xlog:class+load,class+unload`."),
];

impl Declaration {
    pub(super) fn syntax(&self) -> String {
        if self.is_switch() { format!("-XX:[+-]{}", self.name) } else { format!("-XX:{}=<{}>", self.name, self.kind) }
    }
}

fn sections() -> impl Iterator<Item = &'static [Declaration]> {
    HONOURED.chunk_by(|a, b| a.section == b.section)
}

/// Each section's title, and the syntax and help of its options, as plain text.
pub fn described() -> Vec<(&'static str, Vec<(String, String)>)> {
    let (defaults, plain) = (Flags::default(), |help: &str| help.replace('`', ""));
    let short = SHORT_OPTIONS.iter().map(|&(syntax, help)| (syntax.to_owned(), plain(help)));
    let row = |flag: &Declaration| {
        let default = (flag.show)(&defaults).map(|value| format!(" (default {value})")).unwrap_or_default();
        (flag.syntax() + &default, plain(flag.help))
    };
    let flags = sections().map(|section| (section[0].section, section.iter().map(row).collect()));
    [("Short options", short.collect())].into_iter().chain(flags).collect()
}

/// The text of `--help-extra`.
pub fn extra_help() -> String {
    let section = |(title, rows): (_, Vec<_>)| {
        let rows = rows.iter().map(|(syntax, help)| format!("    {syntax}\n        {help}\n"));
        format!("{title}:\n{}", String::from_iter(rows))
    };
    Vec::from_iter(described().into_iter().map(section)).join("\n")
}

/// An honoured flag and its value, which is `None` where the VM chooses it.
pub struct Setting {
    pub name: &'static str,
    pub kind: &'static str,
    pub value: Option<String>,
    pub is_default: bool,
}

pub fn settings(flags: &Flags) -> Vec<Setting> {
    let defaults = Flags::default();
    let setting = |flag: &Declaration| {
        let value = (flag.show)(flags);
        Setting { name: flag.name, kind: flag.kind, is_default: value == (flag.show)(&defaults), value }
    };
    HONOURED.iter().map(setting).collect()
}

/// The text of `-XX:+PrintFlagsFinal`, in HotSpot's columns, with the class of each flag in braces.
pub fn final_values(flags: &Flags) -> String {
    let mut rows = Vec::new();
    for Setting { name, kind, value, is_default } in settings(flags) {
        let class = if is_default { "{honoured} {default}" } else { "{honoured} {command line}" };
        rows.push((name, kind, value.unwrap_or_else(|| "unset".to_owned()), class));
    }
    for group in GROUPS {
        let class = match group.fate {
            Fate::Ignored => "{ignored}",
            Fate::Warned(_) => "{ignored with a warning}",
            Fate::Refused(_) => "{refused}",
        };
        rows.extend(group.flag_names().map(|name| (name, "", String::new(), class)));
    }
    rows.sort();
    let lines = rows.iter().map(|(name, kind, value, class)| format!("{kind:>9} {name:<40} = {value:<30} {class}\n"));
    format!("[Global flags]\n{}", lines.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTRODUCTION: &str = "\
# Flags

Bromo takes HotSpot's options. Each is honoured, ignored or refused, as listed here and by `-XX:+PrintFlagsFinal`.
An unknown option exits with status 1 and a suggestion, unless you give `-XX:+IgnoreUnrecognizedVMOptions`.
`bromo --help` lists the options for class paths, modules and assertions.

Options come from `JAVA_TOOL_OPTIONS`, `JDK_JAVA_OPTIONS`, the command line and `_JAVA_OPTIONS`, in that order, and the
later one wins. A size is in bytes, or ends in `k`, `m`, `g` or `t`.
";

    fn manual() -> String {
        let defaults = Flags::default();
        let mut text = format!("{INTRODUCTION}\n## Short options\n\n| option | effect |\n|---|---|\n");
        text.extend(SHORT_OPTIONS.iter().map(|(syntax, help)| format!("| `{syntax}` | {help} |\n")));
        for section in sections() {
            text += &format!("\n## {}\n\n| flag | default | effect |\n|---|---|---|\n", section[0].section);
            for flag in section {
                let default = (flag.show)(&defaults).unwrap_or_else(|| "unset".to_owned());
                let range = flag.range.map(|range| format!(" From {range}.")).unwrap_or_default();
                text += &format!("| `{}` | {default} | {}{range} |\n", flag.syntax(), flag.help);
            }
        }
        text += "\n## Not honoured\n\nNames without a dash are `-XX` flags.\n\n| what happens | options |\n|---|---|\n";
        for group in GROUPS {
            let fate = match group.fate {
                Fate::Ignored => "Ignored silently: they tune HotSpot.".to_owned(),
                Fate::Warned(reason) => format!("Ignored with a warning: {reason}."),
                Fate::Refused(what) => format!("Refused: Bromo does not support {what}."),
            };
            let members: Vec<_> = group.members().map(|member| format!("`{member}`")).collect();
            text += &format!("| {fate} | {} |\n", members.join(", "));
        }
        text
    }

    #[test]
    fn the_manual_agrees_with_the_table() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/flags.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, manual()).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == manual(), "run `UPDATE_DOCS=1 cargo test flags`");
    }

    #[test]
    fn final_values_show_each_class() {
        let text = final_values(&Flags { max_heap_size: Some(1024), ..Flags::default() });
        let row = |name| {
            let words = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
            words.into_iter().find(|words| words.contains(&name)).unwrap().join(" ")
        };
        assert_eq!(row("MaxHeapSize"), "size MaxHeapSize = 1024 {honoured} {command line}");
        assert_eq!(row("NewRatio"), "count NewRatio = 2 {honoured} {default}");
        assert_eq!(row("UseNUMA"), "UseNUMA = {ignored}");
    }
}
