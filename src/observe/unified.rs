//! `-Xlog:selections:output:decorators:options`, in the format of JDK 17. What is logged is in `messages`.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Once;

use parking_lot::Mutex;

use super::calendar::{self, Zone, since_epoch};
use super::log_file::LogFile;
use super::messages::{self, TAG_SETS};
use super::selection::{Level, Selection, wants};
use crate::events::{self, uptime};
use crate::system;

#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error("Invalid level '{0}' in -Xlog: use trace, debug, info, warning, error or off")]
    Level(String),
    #[error("Invalid decorator '{0}' in -Xlog: use {names} or none", names = DECORATORS.map(|it| it.name).join(", "))]
    Decorator(String),
    #[error("Invalid output option '{0}' in -Xlog: use filecount=N or filesize=SIZE")]
    Option(String),
    #[error("Error opening log file '{0}': {1}")]
    File(String, io::Error),
}

struct Decorator {
    name: &'static str,
    abbreviation: &'static str,
    text: fn(tags: &str, Level) -> String,
}

const fn decorator(name: &'static str, abbreviation: &'static str, text: fn(&str, Level) -> String) -> Decorator {
    Decorator { name, abbreviation, text }
}

/// In the order in which they are printed.
const DECORATORS: [Decorator; 12] = [
    decorator("time", "t", |_, _| calendar::timestamp(since_epoch(), Zone::Local)),
    decorator("utctime", "utc", |_, _| calendar::timestamp(since_epoch(), Zone::Utc)),
    decorator("uptime", "u", |_, _| format!("{:.3}s", uptime().as_secs_f64())),
    decorator("timemillis", "tm", |_, _| format!("{}ms", since_epoch().as_millis())),
    decorator("uptimemillis", "um", |_, _| format!("{}ms", uptime().as_millis())),
    decorator("timenanos", "tn", |_, _| format!("{}ns", since_epoch().as_nanos())),
    decorator("uptimenanos", "un", |_, _| format!("{}ns", uptime().as_nanos())),
    decorator("hostname", "hn", |_, _| {
        std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into()
    }),
    decorator("pid", "p", |_, _| std::process::id().to_string()),
    decorator("tid", "ti", |_, _| system::thread_id().to_string()),
    decorator("level", "l", |_, level| level.name().into()),
    decorator("tags", "tg", |tags, _| tags.into()),
];

struct Output {
    name: String,
    sink: Box<dyn Write + Send>,
    selections: Vec<Selection>,
    /// Each with the width of its widest text so far, to which later ones are padded.
    decorators: Vec<(&'static Decorator, usize)>,
}

static OUTPUTS: Mutex<Vec<Output>> = Mutex::new(Vec::new());

/// Applies what follows `-Xlog:`, on top of the earlier options.
pub fn configure(specification: &str) -> Result<(), LogError> {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| events::subscribe(messages::describe));
    let mut outputs = OUTPUTS.lock();
    match specification {
        "disable" => outputs.clear(),
        // Lines are short, and are written as they come.
        "async" => {}
        "help" => print_help(),
        _ => {
            let [selections, name, decorators, options] = split(specification);
            let output = open(&mut outputs, name, options)?;
            for text in selections.split(',') {
                let selection = Selection::parse(text)?;
                if selection.level <= Level::Info && !TAG_SETS.iter().any(|tags| selection.matches(tags)) {
                    eprintln!("Warning: Bromo logs nothing for -Xlog:{text}; -Xlog:help lists the tags");
                }
                output.selections.push(selection);
            }
            if !decorators.is_empty() {
                output.decorators = parse_decorators(decorators)?;
            }
        }
    }
    Ok(())
}

/// Splits at the colons outside quotes.
fn split(specification: &str) -> [&str; 4] {
    let mut is_quoted = false;
    let mut parts = specification.splitn(4, |character| {
        is_quoted ^= character == '"';
        character == ':' && !is_quoted
    });
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn open<'a>(outputs: &'a mut Vec<Output>, name: &str, options: &str) -> Result<&'a mut Output, LogError> {
    let name = if name.is_empty() { "stdout" } else { name };
    let path = name.strip_prefix("file=").unwrap_or(name).trim_matches('"');
    if let Some(index) = outputs.iter().position(|output| output.name == path) {
        return Ok(&mut outputs[index]);
    }
    let sink: Box<dyn Write + Send> = match name {
        "stdout" => Box::new(io::stdout()),
        "stderr" => Box::new(io::stderr()),
        _ => Box::new(LogFile::create(path, options)?),
    };
    let decorators = parse_decorators("uptime,level,tags")?;
    Ok(outputs.push_mut(Output { name: path.into(), sink, selections: Vec::new(), decorators }))
}

fn parse_decorators(text: &str) -> Result<Vec<(&'static Decorator, usize)>, LogError> {
    let is_named = |decorator: &Decorator, name: &str| {
        [decorator.name, decorator.abbreviation].iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    let names = text.split(',').filter(|&name| name != "none");
    if let Some(unknown) = names.clone().find(|name| !DECORATORS.iter().any(|decorator| is_named(decorator, name))) {
        return Err(LogError::Decorator(unknown.into()));
    }
    Ok(DECORATORS.iter().filter(|it| names.clone().any(|name| is_named(it, name))).map(|it| (it, 0)).collect())
}

fn print_help() {
    println!("Usage: -Xlog[:[selections][:[output][:[decorators][:options]]]], or -Xlog:disable");
    println!("  selections  tag[+tag...][*][=level][,...]; a star admits messages with further tags");
    println!("  tags        {}", TAG_SETS.map(|tags| tags.replace(',', "+")).join(" "));
    println!("  levels      trace debug info warning error off");
    println!("  output      stdout, stderr or file=NAME, where %p is the process and %t the time");
    println!("  decorators  none {}", DECORATORS.map(|decorator| decorator.name).join(" "));
    println!("  options     filecount=N,filesize=SIZE");
    std::process::exit(0);
}

/// Whether standard output shows messages with these tags.
pub fn is_verbose(tags: &str) -> bool {
    OUTPUTS.lock().iter().any(|output| output.name == "stdout" && wants(&output.selections, tags, Level::Info))
}

pub(super) fn log(tags: &str, level: Level, message: impl Display) {
    debug_assert!(TAG_SETS.contains(&tags));
    for output in OUTPUTS.lock().iter_mut().filter(|output| wants(&output.selections, tags, level)) {
        let mut line = String::new();
        for (decorator, width) in &mut output.decorators {
            let text = (decorator.text)(tags, level);
            *width = text.len().max(*width);
            line += &format!("[{text:width$}]", width = *width);
        }
        let space = if line.is_empty() { "" } else { " " };
        // A log that cannot be written must not stop the program.
        let _ = output.sink.write_all(format!("{line}{space}{message}\n").as_bytes());
    }
}
