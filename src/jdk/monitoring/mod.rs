//! What the JDK's tools expect of a running VM. A short run pays for none of it: no file, socket or thread exists until then.
//!
//! ```text
//! jps, jstat, bromo watch ─► the file of counters ◄─ counters, sampled by the process's first thread
//! jcmd, jstack, jmap ─ SIGQUIT, then the socket ─► attach ─┬─► commands
//!                           the DiagnosticCommand bean ────┘
//! ```

pub mod agent;
mod attach;
pub(super) mod bean;
mod commands;
pub(super) mod counters;
pub(super) mod perf;
mod syntax;

use std::io::{self, Write};

use super::management::thread_dump;
use crate::flags::flags;
use crate::observe::{heap_summary, presence};
use crate::thread::Thread;

/// `SIGQUIT` is a tool's request for the socket, or else a person's for a thread dump.
pub(super) fn on_quit(thread: &mut Thread) {
    if flags().disable_attach_mechanism || !presence::is_socket_wanted() {
        print_threads(thread);
    } else if let Err(error) = thread.blocked(attach::listen) {
        _ = writeln!(io::stderr(), "Bromo warning: cannot open the socket for tools: {error}");
    }
}

fn print_threads(thread: &mut Thread) {
    let dump = format!("{}{}\n\n", thread_dump(thread, false), heap_summary::lines().join("\n"));
    thread.blocked(|| _ = io::stdout().write_all(dump.as_bytes()));
}
