//! The first part of an `-Xlog` option: which messages are wanted, as in `gc*=debug,class+load`.

use super::LogError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warning,
    Error,
    Off,
}

impl Level {
    const ALL: [Level; 6] = [Level::Trace, Level::Debug, Level::Info, Level::Warning, Level::Error, Level::Off];

    pub fn name(self) -> &'static str {
        ["trace", "debug", "info", "warning", "error", "off"][self as usize]
    }
}

#[derive(Debug)]
pub struct Selection {
    tags: Vec<String>,
    /// A message may have other tags too.
    is_open: bool,
    pub level: Level,
}

impl Selection {
    pub fn parse(text: &str) -> Result<Selection, LogError> {
        let text = text.to_ascii_lowercase();
        let (tags, level) = text.split_once('=').unwrap_or((&text, "info"));
        let level =
            Level::ALL.into_iter().find(|it| it.name() == level).ok_or_else(|| LogError::Level(level.into()))?;
        if matches!(tags, "all" | "") {
            return Ok(Selection { tags: Vec::new(), is_open: true, level });
        }
        let is_open = tags.ends_with('*');
        Ok(Selection { tags: tags.trim_end_matches('*').split('+').map(String::from).collect(), is_open, level })
    }

    /// `tags` are a message's, separated by commas.
    pub fn matches(&self, tags: &str) -> bool {
        self.tags.iter().all(|wanted| tags.split(',').any(|tag| tag == wanted))
            && (self.is_open || tags.split(',').count() == self.tags.len())
    }
}

/// Whether a message is wanted. The last selection that matches it decides.
pub fn wants(selections: &[Selection], tags: &str, level: Level) -> bool {
    selections.iter().rfind(|selection| selection.matches(tags)).is_some_and(|selection| selection.level <= level)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selects(text: &str, tags: &str, level: Level) -> bool {
        wants(&text.split(',').map(|text| Selection::parse(text).unwrap()).collect::<Vec<_>>(), tags, level)
    }

    #[test]
    fn tags_match_exactly_unless_starred() {
        assert!(selects("gc", "gc", Level::Info) && !selects("gc", "gc,heap", Level::Info));
        assert!(selects("gc*", "gc,heap", Level::Info) && !selects("gc*", "class,load", Level::Info));
        assert!(selects("load+class", "class,load", Level::Info) && selects("all", "gc,cpu", Level::Info));
    }

    #[test]
    fn the_last_match_sets_the_level() {
        assert!(!selects("gc*", "gc,age", Level::Debug) && selects("gc*,gc+age=trace", "gc,age", Level::Debug));
        assert!(!selects("gc*,gc+cpu=off", "gc,cpu", Level::Info));
    }
}
