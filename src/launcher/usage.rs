//! The tables behind `--help`, the man page and the shell completions. A row is a syntax and what it does.

#![forbid(unsafe_code)]

pub type Rows = &'static [(&'static str, &'static str)];

/// What may follow `bromo`, to run a program.
pub const FORMS: [&str; 4] = [
    "[options] <main class> [arguments]",
    "[options] -jar <jar file> [arguments]",
    "[options] -m <module>[/<main class>] [arguments]",
    "[options] <source file> [arguments]",
];

pub const COMMANDS: Rows = &[
    ("bench [--help] <any of the above>", "time the interpreter against the JIT"),
    ("report [--help] <any of the above>", "write a web page of what the heap and the JIT did"),
    ("watch [--help] <pid>", "show a running program's heap, live"),
    ("cache [clear]", "show or clear what Bromo keeps for a fast start"),
    ("home", "print a JAVA_HOME whose commands are all Bromo"),
    ("completions bash|zsh|fish", "print a shell's completions"),
    ("man", "print the man page"),
];

pub const CHOICE_OF_JDK: &str =
    "Bromo runs on the class library of the JDK in JAVA_HOME, else of the one whose java is on PATH.";

const OPTIONS: Rows = &[
    (
        "-cp, -classpath, --class-path <path>",
        "folders and jars, separated by ':'; lib/* is all jars in lib\n(default: CLASSPATH, else the current folder)",
    ),
    ("-jar <jar file>", "run the jar's main class"),
    ("-Xbootclasspath/a:<path>", "folders and jars for the boot class loader"),
    ("-D<name>=<value>", "set a system property"),
    ("-ea[:<class>|:<package>...], -da[:<class>|:<package>...]", "enable or disable assertions"),
    ("-esa, -dsa", "the same for the JDK's own classes"),
    ("-Xms<size>, -Xmx<size>", "size of the heap at start, and at most"),
    ("-Xss<size>", "stack size of a thread"),
    ("-Xint, -Xcomp", "only interpret, or compile everything"),
    ("-verbose:gc, -verbose:class", "log collections, or class loading"),
    ("--enable-preview", "allow the JDK's preview features"),
    ("--source <release>", "treat the file as source code of this release"),
    ("--dry-run", "load the main class, but don't run it"),
    ("@<file>", "read more arguments from a file, until --disable-@files"),
];

const MODULES: Rows = &[
    ("-m, --module <module>[/<main class>]", "run a module"),
    ("-p, --module-path <path>", "modules, and folders of them"),
    ("--upgrade-module-path <path>", "modules that replace the JDK's"),
    ("--add-modules, --limit-modules <module>[,<module>...]", "resolve these too, or see only these"),
    ("--enable-native-access <module>[,<module>...]", "let them call native code without a warning"),
    ("--add-reads <module>=<other module>", "let one read the other"),
    ("--add-exports, --add-opens <module>/<package>=<other module>", "export or open a package"),
    ("--patch-module <module>=<path>", "look for its classes here first"),
    ("--list-modules, --validate-modules", "list or check the modules"),
    ("--show-module-resolution", "log how modules are resolved"),
    ("-d, --describe-module <module>", "print what it requires, exports and provides"),
];

const INFORMATION: Rows = &[
    ("-version, --version", "print the version"),
    ("-showversion, --show-version", "print the version, and go on"),
    ("-XshowSettings[:properties]", "print the settings, and go on"),
    ("-h, --help", "print the common options"),
    ("-X, --help-extra", "list the flags for memory, the compiler and logs"),
];

pub const SECTIONS: [(&str, Rows); 3] = [
    ("Options", OPTIONS),
    ("Modules", MODULES),
    ("Information (with one dash on standard error, with two on standard output)", INFORMATION),
];

/// The text of `--help`.
pub(super) fn text() -> String {
    const WIDTH: usize = 30;
    let commands = COMMANDS.iter().map(|(syntax, help)| format!("{syntax:<37}{help}"));
    let forms = Vec::from_iter(FORMS.into_iter().map(String::from).chain(commands));
    let mut text = format!("Usage: bromo {}\n\n{CHOICE_OF_JDK}", forms.join("\n       bromo "));
    let next_line = format!("\n    {:WIDTH$}", "");
    for (title, rows) in SECTIONS {
        text += &format!("\n\n{title}:");
        for (syntax, help) in rows {
            let gap = if syntax.len() + 2 > WIDTH { &next_line } else { "" };
            text += &format!("\n    {syntax:WIDTH$}{gap}{}", help.replace('\n', &next_line));
        }
    }
    text
}
