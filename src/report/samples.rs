//! Finding, in the sampler's signal handler, the Java code that a thread is running or is working for.
//!
//! The handler takes no lock and allocates nothing. It puts plain numbers in a ring, which the recorder thread empties.
//! In Rust or C code, the system's unwinder climbs to the first return address in generated code.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::memory::{Address, CODE_CACHE};
use crate::method_area::code_cache::{self, HANDLERS, STUBS};
use crate::observe::sampler::Place;
use crate::system;
use crate::thread::frame::PROGRAM_COUNTER_OFFSET;
use crate::thread::{Anchor, Thread};

#[derive(Clone, Copy)]
pub(super) enum Position {
    /// The interpreter's program counter. Between two methods it may be any number.
    Interpreted(u32),
    Compiled {
        id: u32,
        offset: u32,
        level: u8,
    },
}

pub(super) struct Sample {
    pub thread: libc::pid_t,
    pub place: Place,
    /// Outside Java code, that of the instruction which called the runtime or a native method.
    pub position: Option<Position>,
}

/// `thread: 32 | level: 24 | place: 8`, which is zero in an empty slot, and `id: 32 | offset or program counter: 32`.
static RING: [[AtomicU64; 2]; 2048] = [const { [AtomicU64::new(0), AtomicU64::new(0)] }; _];
static NEXT: AtomicUsize = AtomicUsize::new(0);
const INTERPRETER_ID: u32 = u32::MAX;

/// The interpreter's program counter is in `rbx`: its index in a signal's context, and its number in DWARF.
const PROGRAM_COUNTER: (usize, c_int) = (libc::REG_RBX as usize, 3);

/// The unwinder only passes its address on.
type Found = Option<Position>;

#[expect(improper_ctypes)]
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, &mut Found) -> c_int, found: &mut Found) -> c_int;
    fn _Unwind_GetIP(context: *mut c_void) -> usize;
    fn _Unwind_GetGR(context: *mut c_void, register: c_int) -> usize;
}

pub(super) fn take(place: Place, registers: &libc::mcontext_t) {
    let register = |index: usize| registers.gregs[index] as usize;
    let position = match place {
        Place::Interpreter | Place::CompiledCode => {
            position(register(libc::REG_RIP as usize), || register(PROGRAM_COUNTER.0))
        }
        // A stub's frame has no description that the unwinder could follow, and only traps leave an anchor.
        Place::Elsewhere if CODE_CACHE.contains(&register(libc::REG_RIP as usize)) => None,
        Place::Elsewhere => {
            let mut found = None;
            // SAFETY: the callback has the signature that the unwinder expects.
            unsafe { _Unwind_Backtrace(visit_frame, &mut found) };
            found
        }
        Place::Collector => None,
    };
    let (id, offset, level) = match position {
        Some(Position::Interpreted(program_counter)) => (INTERPRETER_ID, program_counter, 0),
        Some(Position::Compiled { id, offset, level }) => (id, offset, level),
        None => (INTERPRETER_ID, 0, 0),
    };
    let [who, what] = &RING[NEXT.fetch_add(1, Relaxed) % RING.len()];
    what.store(u64::from(id) << 32 | u64::from(offset), Relaxed);
    who.store((system::thread_id() as u64) << 32 | u64::from(level) << 8 | place as u64, Release);
}

fn position(address: usize, program_counter: impl FnOnce() -> usize) -> Option<Position> {
    match code_cache::find(Address(address)) {
        Some(code) => {
            Some(Position::Compiled { id: code.id, offset: address as u32 - code.code.start, level: code.level })
        }
        None => HANDLERS.contains(&(address as u32)).then(|| Position::Interpreted(program_counter() as u32)),
    }
}

extern "C" fn visit_frame(context: *mut c_void, found: &mut Found) -> c_int {
    const GO_ON: c_int = 0;
    const STOP: c_int = 4;
    // SAFETY: the context is the unwinder's.
    let call = unsafe { _Unwind_GetIP(context) }.wrapping_sub(1);
    if !CODE_CACHE.contains(&call) {
        return GO_ON;
    }
    *found = if STUBS.contains(&(call as u32)) {
        anchored_position()
    } else {
        // SAFETY: as above. The kernel saved every register, so the unwinder knows where this one is.
        position(call, || unsafe { _Unwind_GetGR(context, PROGRAM_COUNTER.1) })
    };
    STOP
}

/// In the first instructions of a trap, the anchor is still an earlier one. That only misplaces a sample.
fn anchored_position() -> Option<Position> {
    // SAFETY: this only reads the anchor, which no other thread writes.
    let Anchor { frame, return_address, .. } = unsafe { Thread::current() }?.anchor.get();
    let call = return_address.0.wrapping_sub(1);
    let saved_at = Address(frame.0.checked_add_signed(PROGRAM_COUNTER_OFFSET as isize)?);
    // SAFETY: a frame pointer that is not null points into this thread's stack.
    let saved = || unsafe { saved_at.read::<u32>() };
    position(call, || saved() as usize).or_else(|| Some(Position::Interpreted(saved())))
}

/// The samples since the last call.
pub(super) fn drain() -> impl Iterator<Item = Sample> {
    RING.iter().filter(|[who, _]| who.load(Relaxed) != 0).map(|[who, what]| {
        let (who, what) = (who.swap(0, Acquire), what.load(Relaxed));
        let position = match ((what >> 32) as u32, what as u32) {
            (INTERPRETER_ID, 0) => None,
            (INTERPRETER_ID, program_counter) => Some(Position::Interpreted(program_counter)),
            (id, offset) => Some(Position::Compiled { id, offset, level: (who >> 8) as u8 }),
        };
        let places = [Place::Interpreter, Place::CompiledCode, Place::Collector, Place::Elsewhere];
        Sample { thread: (who >> 32) as libc::pid_t, place: places[usize::from(who as u8)], position }
    })
}
