//! Starts the VM and carries out a [`Launch`].

use std::process::ExitCode;

use super::{Launch, Stream};

/// Runs `launch` to its end, and gives the process's exit status. The flags are installed already.
pub fn run(launch: Launch) -> ExitCode {
    Stream::Error
        .print_line(format!("Error: cannot start on {}: the VM is not built in yet", launch.jdk.home.display()));
    ExitCode::FAILURE
}
