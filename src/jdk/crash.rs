//! The crash report, for faults in native code or in the VM, and for Rust panics. It ends with `abort`, as HotSpot's does.
//!
//! The process is damaged, so the report is written a line at a time with the riskiest part, the Java stack, last. An alarm
//! ends a report that is stuck on a lock that the faulting code held.

use std::backtrace::Backtrace;
use std::ffi::{CStr, c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

use super::threads;
use crate::memory::{Address, CODE_CACHE};
use crate::observe::presence;
use crate::runtime::backtrace;
use crate::system;
use crate::thread::{Anchor, Thread};

const SIGNALS: [(c_int, &str); 4] =
    [(libc::SIGSEGV, "SIGSEGV"), (libc::SIGBUS, "SIGBUS"), (libc::SIGILL, "SIGILL"), (libc::SIGFPE, "SIGFPE")];
const SECONDS_TO_REPORT: u32 = 20;
const MAX_FRAMES: usize = 64;
const NATIVE_ADVICE: &str = "If a native library is at fault, report this to its authors, and otherwise to Bromo's.";

/// Writes a line to standard error, without the lock that a faulting `eprintln!` may hold.
macro_rules! say {
    ($($format:tt)*) => {{
        // SAFETY: the file is never closed.
        let mut file = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
        let _ = writeln!(file, $($format)*);
    }};
}

/// Installs the handlers. The engine's own handler comes later, and passes on the faults that it did not cause.
pub fn install() {
    SIGNALS.iter().for_each(|&(signal, _)| _ = system::handle_signal(signal, on_signal));
    std::panic::set_hook(Box::new(|panic| {
        begin(&format!("internal error: {panic}"));
        finish("Please report this to Bromo's authors.", || {
            Backtrace::force_capture().to_string().lines().for_each(|line| say!("# {line}"));
        })
    }));
}

/// Ends the process because native code asked for that, or broke a rule that the VM cannot survive.
pub fn fatal(message: &str) -> ! {
    begin(message);
    finish(NATIVE_ADVICE, print_return_addresses)
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both.
    let (info, context) = unsafe { (&*info, &*context.cast::<libc::ucontext_t>()) };
    let register = |register: c_int| Address(context.uc_mcontext.gregs[register as usize] as usize);
    let pc = register(libc::REG_RIP);
    let name = SIGNALS.iter().find(|(number, _)| *number == signal).map_or("a signal", |(_, name)| name);
    if info.si_code <= 0 {
        fatal(&format!("{name} was sent to the process"));
    }
    // SAFETY: the kernel gives the address with each of these faults.
    begin(&format!("{name} at address {:#x}", unsafe { info.si_addr() } as usize));
    say!("#\n# Faulting code: {}", locate(pc));
    let mut code = [0; 16];
    if File::open("/proc/self/mem").and_then(|memory| memory.read_exact_at(&mut code, pc.0 as u64)).is_ok() {
        say!("#   {}", bromo_arch::foreign::first_instruction(&code, pc.0 as u64));
    }
    if CODE_CACHE.contains(&pc.0)
        && let Some(thread) = current()
    {
        thread.anchor.set(Anchor { frame: register(libc::REG_RBP), return_address: pc, ..Anchor::default() });
    }
    finish(NATIVE_ADVICE, print_return_addresses)
}

fn current() -> Option<Thread> {
    // SAFETY: the code that was running never resumes.
    unsafe { Thread::current() }
}

/// Only the first thread to crash reports, and a crash in its report ends the report.
fn begin(cause: &str) {
    static REPORTER: AtomicI32 = AtomicI32::new(0);
    let this_thread = system::thread_id();
    match REPORTER.compare_exchange(0, this_thread, SeqCst, SeqCst) {
        // SAFETY: `alarm` has no preconditions.
        Ok(_) => unsafe { libc::alarm(SECONDS_TO_REPORT) },
        Err(reporter) if reporter == this_thread => std::process::abort(),
        Err(_) => loop {
            std::thread::park();
        },
    };
    say!("#\n# Bromo {} has crashed: {}", env!("CARGO_PKG_VERSION"), cause.replace('\n', " "));
}

fn finish(advice: &str, native_stack: fn()) -> ! {
    presence::withdraw();
    say!("#\n# {advice}");
    say!("# Include all of this text, and the command line:");
    say!("#   {}", Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned())).join(" "));

    say!("#\n# Native stack:");
    native_stack();

    if let Some(thread) = current() {
        let name = thread.java_thread.get(&thread).map(threads::name);
        say!("#\n# Java stack of thread \"{}\":", name.unwrap_or_default());
        thread.frames().take(MAX_FRAMES).for_each(|frame| say!("#   at {}", backtrace::describe(frame)));
    }
    say!("#");
    std::process::abort()
}

/// Unlike Rust's backtraces, this needs no more stack than a signal handler has.
fn print_return_addresses() {
    let mut frames = [std::ptr::null_mut::<c_void>(); MAX_FRAMES];
    // SAFETY: the array has room for this many.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), MAX_FRAMES as c_int) };
    frames[..count as usize].iter().for_each(|&pc| say!("#   {}", locate(Address::of(pc))));
}

/// The address, with its library and function where they are known.
fn locate(pc: Address) -> String {
    // SAFETY: zeroes are an empty answer, and `dladdr` leaves each name null or a C string.
    let (found, library, function) = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(pc.pointer(), &mut found);
        let text = |name: *const libc::c_char| (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy());
        (found, text(found.dli_fname), text(found.dli_sname))
    };
    let place = match (library, function) {
        (Some(library), Some(function)) => format!("{function}+{:#x} in {library}", pc - Address::of(found.dli_saddr)),
        (Some(library), None) => format!("{library}+{:#x}", pc - Address::of(found.dli_fbase)),
        (None, _) if CODE_CACHE.contains(&pc.0) => "code that Bromo generated".to_owned(),
        (None, _) => "unknown code".to_owned(),
    };
    format!("{:#014x} {place}", pc.0)
}
