//! `-XX:CompileCommand=ACTION,PATTERN`. A pattern is `java/lang/String.indexOf` or `java.lang.String::indexOf`, with an
//! optional descriptor, and either name may start or end with `*`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompileAction {
    Exclude,
    CompileOnly,
    Inline,
    DontInline,
    Blackhole,
    Print,
    TraceBytecodes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CompileCommand {
    pub action: CompileAction,
    class: String,
    method: String,
    descriptor: String,
}

pub(super) const SYNTAX: &str = "expected exclude, compileonly, inline, dontinline, blackhole, print or TraceBytecodes, then a comma and \
    Class::method; or quiet";

pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().map(str::trim)
}

pub(super) fn is_quiet(line: &str) -> bool {
    line.eq_ignore_ascii_case("quiet")
}

fn matches(pattern: &str, name: &str) -> bool {
    let core = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(core),
        (true, false) => name.ends_with(core),
        (false, true) => name.starts_with(core),
        (false, false) => name == core,
    }
}

impl CompileCommand {
    /// The commands of an option, or of a file with one a line. An error is a line that Bromo cannot follow.
    pub(super) fn parse_all(text: &str) -> impl Iterator<Item = Result<CompileCommand, &str>> {
        let is_command = |line: &&str| !(line.is_empty() || line.starts_with('#') || is_quiet(line));
        lines(text).filter(is_command).map(|line| CompileCommand::parse(line).ok_or(line))
    }

    fn parse(line: &str) -> Option<CompileCommand> {
        use CompileAction::*;
        let (action, pattern) = line.split_once([',', ' '])?;
        let known = [Exclude, CompileOnly, Inline, DontInline, Blackhole, Print, TraceBytecodes];
        let action = known.into_iter().find(|known| format!("{known:?}").eq_ignore_ascii_case(action))?;
        let (names, descriptor) = pattern.split_at(pattern.find('(').unwrap_or(pattern.len()));
        let names = names.trim_matches([',', ' ']);
        let (class, method) = names.split_once("::").or_else(|| names.rsplit_once(['.', ',', ' ']))?;
        Some(CompileCommand {
            action,
            class: class.replace('.', "/"),
            method: method.to_owned(),
            descriptor: descriptor.to_owned(),
        })
    }

    /// `class` is an internal name.
    pub fn matches(&self, class: &str, method: &str, descriptor: &str) -> bool {
        matches(&self.class, class) && matches(&self.method, method) && descriptor.starts_with(&self.descriptor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_names_the_same_method() {
        let file = "\u{feff}quiet\r\n# comment\r\nexclude,java/lang/String.indexOf\r\nDontInline java.lang.String::index*\r\n\
                    inline,*String.*Of(I)\r\nprint java/lang/String indexOf";
        let commands = Vec::from_iter(CompileCommand::parse_all(file).flatten());
        assert_eq!(commands.len(), 4);
        assert!(commands.iter().all(|command| command.matches("java/lang/String", "indexOf", "(I)I")));
        assert!(!commands.iter().any(|command| command.matches("java/lang/String", "length", "()I")));
        assert!(!commands[2].matches("java/lang/String", "indexOf", "(II)I"));
        assert_eq!(CompileCommand::parse_all("optimise,A.b").next(), Some(Err("optimise,A.b")));
    }
}
