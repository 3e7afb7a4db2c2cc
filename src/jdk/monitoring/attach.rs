//! The socket through which tools command the VM, in version 1 of HotSpot's protocol. A connection carries one request.
//!
//! ```text
//! request   "1", the operation and three arguments, each ended by a zero
//! reply     a status, 0 for success, on a line of its own; then text until the connection closes
//! ```

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::net::sockopt::socket_peercred;

use super::syntax::{Failure, Reply};
use super::{agent, commands};
use crate::flags::flags;
use crate::jdk::management::{options, thread_dump};
use crate::jdk::threads;
use crate::observe::heap_dump::{self, expand_name};
use crate::observe::presence;
use crate::runtime::exceptions;
use crate::thread::Thread;

const LONGEST_REQUEST: u64 = 64 * 1024;
/// How long a silent tool may keep the others waiting.
const PATIENCE: Duration = Duration::from_secs(10);

/// Opens the socket unless it is there. If something has cleaned `/tmp`, a new one takes the old one's place.
pub(super) fn listen() -> io::Result<()> {
    static CURRENT: Mutex<Option<UnixListener>> = Mutex::new(None);
    if presence::has_socket() {
        return Ok(());
    }
    let listener = presence::create_socket()?;
    if let Some(former) = CURRENT.lock().replace(listener.try_clone()?) {
        rustix::net::shutdown(former, rustix::net::Shutdown::Both)?;
    }
    threads::spawn(flags().thread_stack_size(), move || run(&listener))
}

fn run(listener: &UnixListener) {
    let mut thread = Thread::attach();
    loop {
        match thread.blocked(|| listener.accept()) {
            Ok((stream, _)) => _ = thread.scope(|thread| serve(thread, stream)),
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => break threads::exit(thread),
            // The process may be out of descriptors for now.
            Err(_) => thread.blocked(|| std::thread::sleep(Duration::from_millis(100))),
        }
    }
}

fn serve(thread: &mut Thread, mut stream: UnixStream) -> io::Result<()> {
    if !presence::is_trusted(socket_peercred(&stream)?.uid.as_raw()) {
        return Ok(());
    }
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let reply = match &thread.blocked(|| read_request(&stream))?[..] {
        [version, operation, first, second, third] if version == "1" => {
            match perform(thread, operation, [first, second, third].map(String::as_str)) {
                Ok(text) => format!("0\n{text}"),
                Err(Failure::Refused(reason)) => format!("-1\n{reason}\n"),
                Err(Failure::Thrown(thrown)) => {
                    format!("-1\n{}\n", exceptions::summary(thread.catch(thrown).get(thread)))
                }
            }
        }
        // The status for a version that is not understood.
        _ => "101\n".into(),
    };
    thread.blocked(|| stream.write_all(reply.as_bytes()).and_then(|()| stream.shutdown(Shutdown::Both)))
}

fn read_request(stream: &UnixStream) -> io::Result<Vec<String>> {
    let strings = BufReader::new(stream.take(LONGEST_REQUEST)).split(0).take(5);
    strings.map(|string| Ok(String::from_utf8_lossy(&string?).into_owned())).collect()
}

fn perform(thread: &mut Thread, operation: &str, [first, second, third]: [&str; 3]) -> Reply {
    match operation {
        // The tool shows a failed operation with a stack trace of its own, so a command's mistakes are part of its text.
        "jcmd" => {
            first.lines().map(|line| commands::execute(thread, line)).collect::<Reply>().or_else(
                |failure| match failure {
                    Failure::Refused(reason) => Ok(format!("java.lang.IllegalArgumentException: {reason}\n")),
                    thrown => Err(thrown),
                },
            )
        }
        "threaddump" => Ok(thread_dump(thread, first.contains('l'))),
        "datadump" => {
            super::print_threads(thread);
            Ok(String::new())
        }
        "inspectheap" => {
            let histogram = commands::histogram(thread, first != "-all");
            if second.is_empty() {
                return Ok(histogram);
            }
            commands::save(second.as_ref(), |path| std::fs::write(path, histogram))?;
            Ok(format!("Heap inspection file created: {second}\n"))
        }
        "dumpheap" => {
            let (path, collects) = (expand_name(first), second != "-all");
            let gzip_level = commands::gzip_level(Some(third).filter(|level| !level.is_empty()))?;
            commands::dump_heap(thread, &heap_dump::Request { path, collects, overwrites: false, gzip_level })
        }
        "properties" => agent::system_properties(thread),
        "agentProperties" => agent::agent_properties(thread),
        "printflag" => Ok(options::option_text(first).unwrap_or_else(|| format!("no such flag '{first}'")) + "\n"),
        "setflag" => Err(format!("flag '{first}' cannot be changed").into()),
        "load" => Err("Bromo does not support agents".into()),
        _ => Err(format!("Operation {operation} not recognized!").into()),
    }
}
