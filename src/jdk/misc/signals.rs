//! Signals that Java code handles. The OS handler only counts the signal and unparks the process's first thread, which hands
//! it to the library. In between, that thread samples the counters for tools.

use std::io::Write;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use libc::{SIG_DFL, SIG_IGN, c_int, sighandler_t};

use crate::call_static;
use crate::flags::flags;
use crate::heap::Handle;
use crate::jdk::monitoring::counters::Publisher;
use crate::jdk::{lifecycle, monitoring, threads};
use crate::runtime::strings;
use crate::thread::{Parker, Result, Thread};

natives! {
    "jdk/internal/misc/Signal" {
        "findSignal0" => find,
        "handle0" => handle,
        "raise0" => raise,
    }
}

/// The names of signals 1 to 31, in order.
const NAMES: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN \
    TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";
const ALIASES: [(&str, c_int); 3] = [("IOT", libc::SIGIOT), ("CLD", libc::SIGCHLD), ("POLL", libc::SIGPOLL)];

/// The library's numbers for "a handler in Java", and for "refused".
const JAVA_HANDLER: i64 = 2;
const REFUSED: i64 = -1;

static PENDING: [AtomicU32; 32] = [const { AtomicU32::new(0) }; 32];

static ARRIVALS: Parker = Parker::patient();

extern "C" fn note(signal: c_int) {
    if let Some(pending) = PENDING.get(signal as usize) {
        pending.fetch_add(1, SeqCst);
        ARRIVALS.unpark();
    }
}

extern "C" fn disregard(_: c_int) {}

fn address_of(handler: extern "C" fn(c_int)) -> sighandler_t {
    handler as sighandler_t
}

/// Sets the signal's handler if one is given, and returns the one that it had.
fn exchange_handler(signal: c_int, handler: Option<sighandler_t>) -> Option<sighandler_t> {
    // SAFETY: zeroes are a valid action, with an empty mask; a handler is one of ours or one that was installed before.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        let new = handler.map(|sa_sigaction| libc::sigaction { sa_sigaction, sa_flags: libc::SA_RESTART, ..old });
        let new = new.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        (libc::sigaction(signal, new, &mut old) == 0).then_some(old.sa_sigaction)
    }
}

/// Takes the signals that the VM handles itself. It comes first of all, since a tool may send `SIGQUIT` at any time.
pub fn install() {
    exchange_handler(libc::SIGQUIT, Some(address_of(note)));
    // A failed write is an `IOException`. Unlike `SIG_IGN`, a handler is not passed on to child processes.
    exchange_handler(libc::SIGPIPE, Some(address_of(disregard)));
    exchange_handler(libc::SIGXFSZ, Some(address_of(disregard)));
}

fn next_signal(counters: &mut Publisher) -> c_int {
    loop {
        let take = |pending: &AtomicU32| pending.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1)).is_ok();
        if let Some(signal) = PENDING.iter().position(take) {
            return signal as c_int;
        }
        ARRIVALS.await_permit(counters.advance());
    }
}

/// Serves signals until the process ends. The caller becomes a Java thread only when the first one comes.
pub fn dispatch() -> ! {
    let mut counters = Publisher::new();
    let mut signal = next_signal(&mut counters);
    lifecycle::await_start();
    let mut thread = Thread::attach();
    loop {
        thread.scope(|thread| {
            if let Err(thrown) = deliver(thread, signal) {
                let class = thread.catch(thrown).get(thread).class().java_name();
                let _ = writeln!(std::io::stderr(), "Bromo warning: {class} occurred dispatching signal {signal}");
            }
        });
        signal = thread.blocked(|| next_signal(&mut counters));
    }
}

fn deliver(thread: &mut Thread, signal: c_int) -> Result<()> {
    if signal == libc::SIGQUIT {
        monitoring::on_quit(thread);
        return Ok(());
    }
    threads::adopt_as_service(thread, b"Signal Dispatcher")?;
    call_static!(thread, "jdk/internal/misc/Signal", "dispatch", "(I)V", signal).map(drop)
}

fn find(thread: &mut Thread, name: Handle) -> Result<i32> {
    let name = strings::to_string(name.get(thread));
    let mut signals = NAMES.split(' ').zip(1..).chain(ALIASES);
    Ok(signals.find(|(known, _)| *known == name).map_or(-1, |(_, signal)| signal))
}

fn handle(_: &mut Thread, signal: c_int, handler: i64) -> Result<i64> {
    Ok(match signal {
        libc::SIGQUIT | libc::SIGSEGV | libc::SIGBUS | libc::SIGILL | libc::SIGFPE => REFUSED,
        libc::SIGHUP | libc::SIGINT | libc::SIGTERM if flags().reduce_signal_usage => REFUSED,
        // The process was started with these ignored, as by `nohup`, and keeps them so.
        libc::SIGHUP | libc::SIGINT | libc::SIGTERM if exchange_handler(signal, None) == Some(SIG_IGN) => {
            SIG_IGN as i64
        }
        _ => {
            let handler = if handler == JAVA_HANDLER { address_of(note) } else { handler as sighandler_t };
            match exchange_handler(signal, Some(handler)) {
                None => REFUSED,
                Some(old) if old == address_of(note) => JAVA_HANDLER,
                Some(old) if old == address_of(disregard) => SIG_DFL as i64,
                Some(old) => old as i64,
            }
        }
    })
}

fn raise(_: &mut Thread, signal: c_int) -> Result<()> {
    // SAFETY: raising a signal touches no memory.
    unsafe { libc::raise(signal) };
    Ok(())
}
