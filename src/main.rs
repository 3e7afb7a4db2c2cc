use std::path::PathBuf;
use std::process::ExitCode;

use bromo::{bench, image, launcher, manual, watch};

fn main() -> ExitCode {
    let mut arguments = std::env::args_os();
    let executable = PathBuf::from(arguments.next().unwrap_or_default());
    let arguments: Vec<_> = arguments.collect();
    match arguments.first().filter(|_| !launcher::is_jdk_command(&executable)).and_then(|first| first.to_str()) {
        Some("bench") => bench::run(&arguments[1..]),
        Some("report") => bench::run_report(&executable, &arguments[1..]),
        Some("cache") if arguments[1..] == ["build"] => launcher::build_image(),
        Some("cache") => image::run_command(&arguments[1..]),
        Some("home") => launcher::print_home(&arguments[1..]),
        Some("watch") => watch::run(&arguments[1..]),
        Some("completions") => manual::print_completions(&arguments[1..]),
        Some("man") => manual::print_man_page(&arguments[1..]),
        _ => launcher::run(&executable, arguments),
    }
}
