//! The text of one update: for each space a bar of how full it is now, and a chart of how much it has held lately.

use std::collections::VecDeque;

use indicatif::HumanBytes;

use crate::observe::perf_data::Readings;

/// Each title, with the name of its counters, and of the one that a full bar stands for.
const SPACES: [(&str, &str, &str); 6] = [
    ("Eden", "generation.0.space.0", "capacity"),
    ("Survivor 0", "generation.0.space.1", "capacity"),
    ("Survivor 1", "generation.0.space.2", "capacity"),
    ("Old", "generation.1.space.0", "capacity"),
    ("Metaspace", "metaspace", "capacity"),
    ("Code cache", "codecache", "maxCapacity"),
];
const COLLECTORS: [&str; 3] = ["Minor", "Full", "Concurrent"];
const BAR_WIDTH: u64 = 16;
const LEVELS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub(super) struct Screen {
    process: u32,
    /// The bytes that each space has held, oldest first.
    histories: [VecDeque<u64>; SPACES.len()],
}

/// How many of `steps` the part takes. Any part at all takes one.
fn share(part: u64, whole: u64, steps: u64) -> usize {
    part.saturating_mul(steps).div_ceil(whole.max(1)).min(steps) as usize
}

fn space_line(title: &str, used: u64, capacity: u64, history: &mut VecDeque<u64>, width: usize) -> String {
    let bar = format!("{:·<1$}", "█".repeat(share(used, capacity, BAR_WIDTH)), BAR_WIDTH as usize);
    let line =
        format!("{title:<10} {bar} {:>11} of {:>11}  ", HumanBytes(used).to_string(), HumanBytes(capacity).to_string());
    history.push_back(used);
    history.drain(..history.len().saturating_sub(width.saturating_sub(line.chars().count())));
    let peak = history.iter().copied().max().unwrap_or(0);
    line + &String::from_iter(history.iter().map(|&used| LEVELS[share(used, peak, LEVELS.len() as u64 - 1)]))
}

impl Screen {
    pub fn new(process: u32) -> Screen {
        Screen { process, histories: Default::default() }
    }

    /// What a VM has no counters for is left out.
    pub fn update(&mut self, readings: &Readings, width: usize) -> Vec<String> {
        let number = |name: &str| readings.numbers.get(name).copied();
        let seconds = |name: &str| Some(number(name)? as f64 / number("sun.os.hrt.frequency")? as f64);
        let text = |name: &str| readings.texts.get(name).map_or("", String::as_str);
        let uptime = seconds("sun.os.hrt.ticks").map(|uptime| format!("  up {uptime:.1} s")).unwrap_or_default();
        let (collector, command) = (text("sun.gc.policy.name"), text("sun.rt.javaCommand"));
        let mut lines = vec![format!("{}{uptime}  {collector}  {command}", self.process), String::new()];
        lines.extend(SPACES.iter().zip(&mut self.histories).filter_map(|(&(title, name, whole), history)| {
            let [used, capacity] = ["used", whole].map(|part| number(&format!("sun.gc.{name}.{part}")));
            Some(space_line(title, used?, capacity?, history, width))
        }));
        lines.push(String::new());
        lines.extend(COLLECTORS.iter().enumerate().filter_map(|(index, title)| {
            let name = format!("sun.gc.collector.{index}");
            let (count, time) = (number(&format!("{name}.invocations"))?, seconds(&format!("{name}.time"))?);
            Some(format!("{title:<10} {count} in {time:.3} s"))
        }));
        let total = |names: &[&str]| names.iter().filter_map(|name| number(name)).fold(0, u64::saturating_add);
        let loaded = total(&["java.cls.loadedClasses", "java.cls.sharedLoadedClasses"]);
        let compiling = seconds("java.ci.totalTime").unwrap_or_default();
        lines.extend([
            format!("Last cause {}", text("sun.gc.lastCause")),
            format!("Classes    {loaded} loaded, {} unloaded", total(&["java.cls.unloadedClasses"])),
            format!("Compiled   {} methods in {compiling:.3} s", total(&["sun.ci.totalCompiles"])),
            format!("Threads    {}", total(&["java.threads.live"])),
        ]);
        // The texts are another process's, and must not steer the terminal.
        let fit = |line: &String| console::truncate_str(&line.replace(char::is_control, " "), width, "").into_owned();
        lines.iter().map(fit).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_shows_its_latest_history() {
        let mut history = VecDeque::from([1 << 30, 512, 1024, 0]);
        let line = space_line("Eden", 256, 1024, &mut history, 60);
        assert_eq!(line, "Eden       ████············       256 B of    1.00 KiB  ▄█ ▂");
    }
}
