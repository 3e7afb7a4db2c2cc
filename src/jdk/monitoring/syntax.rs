//! How a diagnostic command is declared, and how a line is read by that declaration.
//!
//! A line is the command's name and then words: `-option`, `name=value`, or the operand. Quotes keep spaces in a word.

#![forbid(unsafe_code)]

use crate::thread::{Thread, Throw};

pub enum Failure {
    Refused(String),
    Thrown(Throw),
}

impl<T: Into<String>> From<T> for Failure {
    fn from(reason: T) -> Failure {
        Failure::Refused(reason.into())
    }
}

impl From<Throw> for Failure {
    fn from(thrown: Throw) -> Failure {
        Failure::Thrown(thrown)
    }
}

pub type Reply<T = String> = Result<T, Failure>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Switch,
    /// `name=value`.
    Setting,
    Operand,
    OptionalOperand,
    /// Any `name=value` whose name starts with this one's.
    Family,
}

/// A name, its form, and what it means.
pub type Parameter = (&'static str, Form, &'static str);

pub struct Command {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: &'static [Parameter],
    pub run: fn(&mut Thread, &Arguments) -> Reply,
}

/// The name of each parameter that was given, with its value.
pub struct Arguments(pub Vec<(String, String)>);

impl Arguments {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, switch: &str) -> bool {
        self.get(switch) == Some("true")
    }
}

impl Form {
    pub fn is_operand(self) -> bool {
        matches!(self, Form::Operand | Form::OptionalOperand)
    }
}

impl Command {
    pub fn read(&self, words: &str) -> Reply<Arguments> {
        let mut operands = self.parameters.iter().filter(|(_, form, _)| form.is_operand());
        let mut arguments = Vec::new();
        for word in shlex::split(words).ok_or("A quote is not closed")? {
            let (key, value) = word.split_once('=').unwrap_or((&word, "true"));
            let is_named = |&&(name, form, _): &&Parameter| match form {
                Form::Switch => key == name && ["true", "false"].contains(&value),
                Form::Setting => key == name && key != word,
                Form::Family => key.starts_with(name),
                Form::Operand | Form::OptionalOperand => false,
            };
            let mut next_operand = || operands.next().filter(|_| !word.starts_with('-'));
            let named = self.parameters.iter().find(is_named).map(|_| (key.into(), value.into()));
            let argument = named.or_else(|| Some((next_operand()?.0.into(), word.clone())));
            arguments.push(argument.ok_or_else(|| format!("Unknown argument '{word}' in diagnostic command."))?);
        }
        match operands.find(|(_, form, _)| *form == Form::Operand) {
            Some((name, ..)) => Err(format!("The argument '{name}' is mandatory.").into()),
            None => Ok(Arguments(arguments)),
        }
    }

    pub fn help(&self) -> String {
        let usage = |&(name, form, _): &Parameter| match form {
            Form::Switch => format!(" [{name}]"),
            Form::Setting => format!(" [{name}=<value>]"),
            Form::Operand => format!(" <{name}>"),
            Form::OptionalOperand => format!(" [<{name}>]"),
            Form::Family => format!(" [{name}<name>=<value>]..."),
        };
        let usage = String::from_iter(self.parameters.iter().map(usage));
        let details = String::from_iter(self.parameters.iter().map(|(name, _, help)| format!("\t{name} : {help}\n")));
        format!("{0}\n{1}\n\nSyntax : {0}{usage}\n{details}", self.name, self.description)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_read_by_the_declaration() {
        let parameters = &[("-all", Form::Switch, ""), ("-gz", Form::Setting, ""), ("file", Form::Operand, "")];
        let command = Command { name: "dump", description: "", parameters, run: |_, _| Ok(String::new()) };
        let read = |words| match command.read(words) {
            Ok(Arguments(all)) => Vec::from_iter(all.iter().map(|(name, value)| format!("{name}:{value}"))).join(" "),
            Err(Failure::Refused(reason)) => reason,
            Err(Failure::Thrown(_)) => unreachable!("no Java code runs"),
        };
        assert_eq!(read("-gz=1 'a b=c' -all"), "-gz:1 file:a b=c -all:true");
        assert_eq!(read("-all=false"), "The argument 'file' is mandatory.");
        assert_eq!(read("'a"), "A quote is not closed");
        for (words, wrong) in [("a b", "b"), ("-gz a", "-gz"), ("-all=maybe a", "-all=maybe"), ("-x", "-x")] {
            assert_eq!(read(words), format!("Unknown argument '{wrong}' in diagnostic command."));
        }
    }
}
