//! The collector's threads. None exists until there is work for it.
//!
//! The thread that has a job starts on it at once, and *helpers* join as they wake. One that comes after the job is done
//! is not waited for, so a machine with no core to spare pays little for asking. There is one job at a time: a concurrent
//! thread runs its jobs only while it holds off pauses.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::flags::flags;
use crate::thread::Thread;

/// The least work that repays waking a helper.
const LEAST_SHARE: Duration = Duration::from_micros(400);

type Job<'a> = &'a (dyn Fn() + Sync);

struct Pool {
    job: Option<Job<'static>>,
    /// How many more helpers may join the job.
    openings: usize,
    working: usize,
    helpers: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { job: None, openings: 0, working: 0, helpers: 0 });
static HAS_OPENINGS: Condvar = Condvar::new();
static ALL_LEFT: Condvar = Condvar::new();

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// How many of `threads` to use for what would take one of them `expected`. All, if the user chose their number.
pub fn worth(threads: usize, expected: Duration) -> usize {
    if flags().parallel_gc_threads > 0 {
        return threads;
    }
    (expected.div_duration_f64(LEAST_SHARE) as usize).clamp(1, threads)
}

/// Runs `work` on the first state, and on as many of the others as helpers come for meanwhile.
pub fn run<S: Send>(states: &mut [S], work: impl Fn(&mut S) + Sync) {
    let Some((first, others)) = states.split_first_mut() else { return };
    if others.is_empty() {
        return work(first);
    }
    let (openings, others) = (others.len(), Mutex::new(others.iter_mut()));
    let job = || {
        let state = others.lock().next();
        work(state.expect("there is a state for each opening"));
    };
    // SAFETY: dropping the guard withdraws the job, and waits for the helpers that took it.
    let _posted = post(unsafe { std::mem::transmute::<Job, Job<'static>>(&job) }, openings);
    work(first);
}

/// Runs `work` on each number below `count`. The numbers are begun in order.
pub fn for_each(threads: usize, count: usize, work: impl Fn(usize) + Sync) {
    let parts = Parts::new(count);
    run(&mut vec![(); threads.min(count)], |()| parts.claims().for_each(&work));
}

/// The numbers below a count, each of which goes to one worker.
pub struct Parts {
    next: AtomicUsize,
    count: usize,
}

impl Parts {
    pub fn new(count: usize) -> Parts {
        Parts { next: AtomicUsize::new(0), count }
    }

    pub fn claims(&self) -> impl Iterator<Item = usize> {
        std::iter::repeat_with(|| self.next.fetch_add(1, Relaxed)).take_while(|&part| part < self.count)
    }
}

/// Waits for another worker: first by spinning, and then in ways that leave it the core.
#[derive(Default)]
pub struct Patience(u32);

impl Patience {
    pub fn wait(&mut self) {
        self.0 = self.0.saturating_add(1);
        match self.0 {
            ..100 => std::hint::spin_loop(),
            100..300 => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(50)),
        }
    }
}

struct Posted;

fn post(job: Job<'static>, openings: usize) -> Posted {
    let mut pool = POOL.lock();
    // If no thread can be made, the job just gets less help.
    while pool.helpers < openings && spawn(format!("GC Thread#{}", pool.helpers + 1), help) {
        pool.helpers += 1;
    }
    (pool.job, pool.openings) = (Some(job), openings);
    drop(pool);
    (0..openings).for_each(|_| _ = HAS_OPENINGS.notify_one());
    Posted
}

impl Drop for Posted {
    fn drop(&mut self) {
        let mut pool = POOL.lock();
        (pool.job, pool.openings) = (None, 0);
        ALL_LEFT.wait_while(&mut pool, |pool| pool.working > 0);
    }
}

fn help() {
    let mut pool = POOL.lock();
    loop {
        HAS_OPENINGS.wait_while(&mut pool, |pool| pool.openings == 0);
        let job = pool.job.expect("only a job has openings");
        pool.openings -= 1;
        pool.working += 1;
        parking_lot::MutexGuard::unlocked(&mut pool, job);
        pool.working -= 1;
        ALL_LEFT.notify_one();
    }
}

/// Returns whether the thread could be made.
pub fn spawn(name: String, body: impl FnOnce() + Send + 'static) -> bool {
    let run = || {
        IS_WORKER.set(true);
        body();
    };
    std::thread::Builder::new().name(name).spawn(run).is_ok()
}

/// Whether the calling thread is one of the collector's. A signal handler may ask.
pub fn is_worker() -> bool {
    IS_WORKER.get()
}

/// Starts a thread that collects while the program runs, and returns whether it could. Pauses wait until it polls.
pub fn spawn_concurrent(name: &str, body: impl FnOnce(&mut Thread) + Send + 'static) -> bool {
    spawn(name.to_owned(), || {
        let mut thread = Thread::attach();
        body(&mut thread);
        // SAFETY: other threads reach a block only while the world is stopped.
        unsafe { thread.detach() };
    })
}
