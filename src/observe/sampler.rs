//! Where the process's CPU time went, for `-XX:CPUBreakdownFile`.
//!
//! Start-up is read off the process's CPU clock. From then on the kernel interrupts whichever thread is using the
//! processor, and the rest of the time is shared out by where those samples fell. The compilers are plain Rust code, like
//! the runtime, so their part of those samples is taken from the times that they report.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::counters::counters;
use crate::events::{self, Event};
use crate::flags::flags;
use crate::gc;
use crate::memory::Address;
use crate::method_area::code_cache::{self, HANDLERS};
use crate::system;

/// Seconds of CPU time, over all threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    pub startup: f64,
    pub interpreting: f64,
    pub compiling: f64,
    pub compiled_code: f64,
    pub collection: f64,
    /// Loading and linking classes, native methods, and the runtime's help for Java code.
    pub other: f64,
}

impl Breakdown {
    pub fn mean(runs: &[Breakdown]) -> Option<Breakdown> {
        let mean = |part: fn(&Breakdown) -> f64| runs.iter().map(part).sum::<f64>() / runs.len() as f64;
        (!runs.is_empty()).then(|| Breakdown {
            startup: mean(|it| it.startup),
            interpreting: mean(|it| it.interpreting),
            compiling: mean(|it| it.compiling),
            compiled_code: mean(|it| it.compiled_code),
            collection: mean(|it| it.collection),
            other: mean(|it| it.other),
        })
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    Interpreter,
    CompiledCode,
    Collector,
    Elsewhere,
}

type Listener = fn(Place, &libc::mcontext_t);

static LISTENER: OnceLock<Listener> = OnceLock::new();
static SAMPLES: [AtomicU32; 4] = [const { AtomicU32::new(0) }; 4];

thread_local! {
    /// Constant and without a destructor, so a signal handler may read it.
    static IS_COLLECTING: Cell<bool> = const { Cell::new(false) };
}

/// Marks the end of start-up, and samples from here to the exit if the flag asks for it.
pub fn start() {
    let Some(file) = &flags().cpu_breakdown_file else { return };
    SAMPLES.iter().for_each(|count| count.store(0, Relaxed));
    let (startup, compiled_in_startup) = (cpu_time(), counters().compile_time);
    super::write_at_exit(file, move || {
        let samples = SAMPLES.each_ref().map(|count| count.load(Relaxed));
        let compiling = counters().compile_time - compiled_in_startup;
        share_out(startup, cpu_time() - startup, compiling, samples)
    });
    start_ticking();
}

/// Samples from here on, and has `listener` called in the signal handler, with the interrupted thread's registers.
pub fn listen(listener: Listener) {
    LISTENER.get_or_init(|| listener);
    start_ticking();
}

fn start_ticking() {
    events::subscribe(|event| match event {
        Event::CollectionStarted { .. } => IS_COLLECTING.set(true),
        Event::Collected(_) => IS_COLLECTING.set(false),
        _ => {}
    });
    // The kernel rounds this up to its tick.
    let interval = libc::timeval { tv_sec: 0, tv_usec: 1000 };
    system::handle_signal(libc::SIGPROF, on_tick);
    let timer = libc::itimerval { it_interval: interval, it_value: interval };
    // SAFETY: the pointer is to a live local.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

extern "C" fn on_tick(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the interrupted thread's context.
    let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
    let at = registers.gregs[libc::REG_RIP as usize] as usize;
    let place = if IS_COLLECTING.get() || gc::is_worker() {
        Place::Collector
    } else if u32::try_from(at).is_ok_and(|at| HANDLERS.contains(&at)) {
        Place::Interpreter
    } else if code_cache::find(Address(at)).is_some() {
        Place::CompiledCode
    } else {
        Place::Elsewhere
    };
    SAMPLES[place as usize].fetch_add(1, Relaxed);
    LISTENER.get().inspect(|listener| listener(place, registers));
}

pub fn cpu_time() -> Duration {
    Duration::from_nanos(system::nanoseconds_on(libc::CLOCK_PROCESS_CPUTIME_ID) as u64)
}

fn share_out(startup: Duration, running: Duration, compiling: Duration, samples: [u32; 4]) -> Breakdown {
    let [startup, running] = [startup, running].map(|time| time.as_secs_f64());
    let per_sample = running / f64::from(samples.iter().sum::<u32>().max(1));
    let in_place =
        [Place::Interpreter, Place::CompiledCode, Place::Collector].map(|place| f64::from(samples[place as usize]));
    let sampled = in_place.iter().sum::<f64>() * per_sample;
    // A short compilation can fall between two samples. Beyond that, the compiler was waiting for a processor.
    let compiling = compiling.as_secs_f64().min(running - sampled + per_sample).min(running);
    let other = running - sampled - compiling;
    let scale = if other < 0.0 && sampled > 0.0 { (running - compiling) / sampled } else { 1.0 };
    let [interpreting, compiled_code, collection] = in_place.map(|count| count * per_sample * scale);
    let other = other.max(0.0);
    Breakdown { startup, interpreting, compiling, compiled_code, collection, other }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_add_up_to_the_cpu_time() {
        let parts = |compiling, samples| {
            let [startup, running, compiling] = [1, 20, compiling].map(Duration::from_secs);
            let it = share_out(startup, running, compiling, samples);
            [it.startup, it.interpreting, it.compiling, it.compiled_code, it.collection, it.other]
        };
        assert_eq!(parts(3, [1, 5, 2, 2]), [1.0, 2.0, 3.0, 10.0, 4.0, 1.0]);
        assert_eq!(parts(9, [1, 5, 2, 2]), [1.0, 1.75, 6.0, 8.75, 3.5, 0.0]);
        assert_eq!(parts(3, [0; 4]), [1.0, 0.0, 3.0, 0.0, 0.0, 17.0]);
    }
}
