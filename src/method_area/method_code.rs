//! What a method gains at its first call: register code, what its instructions link to, and the interpreter's words, which
//! also hold the profile.

use std::mem::offset_of;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU8, AtomicU16, AtomicU32};

use super::{Arena, CallSite, Class, Field, Link, List, Method, Reason, Root, StoredCode, Usage, short_address};
use crate::bytecode::{
    Block, CallKind, Handler, HeldReferences, Instruction, Liveness, Op, Operand, RegisterCode, Source,
};
use crate::classfile::Kind;
use crate::classfile::instruction::InvokeKind;
use crate::memory::Address;

/// Marks a link that holds only once its class is initialised.
const PENDING: u32 = 1;

const OVERRIDDEN: u8 = 1;
const ASSUMED_FINAL: u8 = 2;

/// What the execution engine keeps in a method. It starts as `Execution::default()`.
#[derive(Default)]
#[repr(C)]
pub struct Execution {
    /// Calls left until the method is worth compiling.
    pub countdown: AtomicI32,
    /// The bytes of an interpreted frame below its frame pointer.
    pub frame_size: AtomicU32,
    /// The address of the interpreter's first word.
    pub first_word: AtomicU32,
    pub code: Link<MethodCode>,
    /// The image's code for it, until that is installed.
    pub stored: Link<StoredCode>,
    /// [`OVERRIDDEN`] and [`ASSUMED_FINAL`].
    hierarchy: AtomicU8,
}

pub struct MethodCode {
    pub method: &'static Method,
    instructions: List<Instruction>,
    operands: List<Operand>,
    blocks: List<Block>,
    handlers: List<Handler>,
    data: List<u32>,
    parameters: List<Kind>,
    local_count: u16,
    slot_count: u16,
    pub bytecode_length: u32,
    /// For each instruction, the address of what it has linked to, perhaps marked [`PENDING`], or zero.
    links: List<AtomicU32>,
    pub words: List<AtomicU32>,
    /// Where each instruction's words start, and where the last one's end.
    pub word_starts: List<u32>,
    liveness: Link<List<u64>>,
    held_references: Link<List<u64>>,
    /// For each instruction, a bit for each [`Reason`] for which a guess about it has failed.
    failures: List<AtomicU16>,
    /// Loop iterations at the present tier, counted in batches.
    pub iterations: AtomicU32,
    /// The address of the level 1 code, or zero.
    pub baseline: AtomicU32,
    /// How often level 2 has compiled it.
    pub optimizations: AtomicU32,
    /// Whether it is waiting for level 2, or has been refused.
    pub is_queued: AtomicBool,
    /// Whether this run or an earlier one has wanted it compiled.
    pub is_warm: AtomicBool,
}

/// The path from a method handle to the method that it runs: `handle.form.vmentry.method.vmtarget`.
#[derive(Clone, Copy)]
pub struct HandlePath {
    pub form: u32,
    pub vmentry: u32,
    pub method: u32,
    pub vmtarget: u32,
}

/// What an instruction has linked to. It is linked only once all its checks have passed and its class is initialised.
#[derive(Clone, Copy)]
pub enum Linked {
    Nothing,
    Root(&'static Root),
    Site(&'static CallSite),
    Field(&'static Field),
    Class(&'static Class),
    Method(&'static Method),
    Path(&'static HandlePath),
}

/// How often a branch went each way. A backward `Goto` has one too.
#[repr(C)]
pub struct BranchProfile {
    pub reached: AtomicU32,
    pub not_taken: AtomicU32,
}

impl BranchProfile {
    /// How often it was taken, and how often not. Threads that race may lose counts.
    pub fn counts(&self) -> (u32, u32) {
        let not_taken = self.not_taken.load(Relaxed);
        (self.reached.load(Relaxed).saturating_sub(not_taken), not_taken)
    }
}

/// The first two classes that a virtual or interface call saw. The first had all the calls that are not counted here.
#[repr(C)]
pub struct ReceiverProfile {
    pub first: Link<Class>,
    pub second: Link<Class>,
    pub second_count: AtomicU32,
    pub other_count: AtomicU32,
}

/// How many of an instruction's words, the last ones, are its profile. A call's last word counts it.
pub fn profile_words(op: Op) -> usize {
    let bytes = match op {
        Op::If(_) | Op::Goto => size_of::<BranchProfile>(),
        Op::Call(CallKind::Invoke(InvokeKind::Virtual | InvokeKind::Interface), _) => {
            size_of::<(ReceiverProfile, u32)>()
        }
        Op::Call(..) => size_of::<u32>(),
        _ => 0,
    };
    bytes / size_of::<u32>()
}

fn zeros(arena: &Arena, count: usize) -> List<AtomicU32> {
    arena.list((0..count).map(|_| AtomicU32::new(0)))
}

impl MethodCode {
    /// Copies `code` into the method's arena, with room for the interpreter's words.
    pub fn new(
        method: &'static Method,
        code: &RegisterCode,
        bytecode_length: usize,
        word_starts: &[u32],
    ) -> &'static MethodCode {
        fn copy<T: Copy>(arena: &Arena, items: &[T]) -> List<T> {
            arena.list(items.iter().copied())
        }
        let arena = method.class().arena;
        let rare = arena.for_usage(Usage::Rare);
        arena.store(MethodCode {
            method,
            instructions: copy(rare, code.instructions),
            operands: copy(rare, code.operands),
            blocks: copy(rare, code.blocks),
            handlers: copy(rare, code.handlers),
            data: copy(rare, code.data),
            parameters: copy(arena, code.parameters),
            local_count: code.local_count as u16,
            slot_count: code.slot_count as u16,
            bytecode_length: bytecode_length as u32,
            links: zeros(rare, code.instructions.len()),
            words: zeros(arena.for_usage(Usage::Written), word_starts[code.instructions.len()] as usize),
            word_starts: copy(rare, word_starts),
            liveness: Link::null(),
            held_references: Link::null(),
            failures: rare.list(code.instructions.iter().map(|_| AtomicU16::new(0))),
            iterations: AtomicU32::new(0),
            baseline: AtomicU32::new(0),
            optimizations: AtomicU32::new(0),
            is_queued: AtomicBool::new(false),
            is_warm: AtomicBool::new(false),
        })
    }

    #[inline]
    pub fn view(&self) -> RegisterCode<'static> {
        RegisterCode {
            instructions: self.instructions.get(),
            operands: self.operands.get(),
            blocks: self.blocks.get(),
            handlers: self.handlers.get(),
            data: self.data.get(),
            parameters: self.parameters.get(),
            local_count: self.local_count.into(),
            slot_count: self.slot_count.into(),
        }
    }

    /// Most methods are never compiled, nor on a stack during a collection, so analyses are made when first needed.
    #[inline]
    fn analysis(&self, cache: &Link<List<u64>>, compute: fn(&RegisterCode) -> Vec<u64>) -> &'static [u64] {
        let arena = || self.method.class().arena;
        cache.get().unwrap_or_else(|| cache.publish(arena().store(arena().list(compute(&self.view()))))).get()
    }

    pub fn liveness(&self) -> Liveness<'static> {
        Liveness::new(&self.view(), self.analysis(&self.liveness, Liveness::compute))
    }

    /// The handlers around an instruction that catch an `OutOfMemoryError`, innermost first.
    pub fn memory_handlers(&self, index: usize) -> impl Iterator<Item = &'static Handler> + use<> {
        let (view, pool) = (self.view(), self.method.class().pool());
        view.handlers_of(&view.blocks[view.block_of(index)]).iter().filter(move |handler| {
            let name = pool.class_name(handler.catch_type).and_then(|name| name.strip_prefix(b"java/lang/"));
            handler.catch_type == 0
                || matches!(name, Some(b"Throwable" | b"Error" | b"VirtualMachineError" | b"OutOfMemoryError"))
        })
    }

    pub fn held_references(&self) -> HeldReferences<'static> {
        HeldReferences(self.analysis(&self.held_references, HeldReferences::compute))
    }

    /// `None` until the instruction is linked.
    #[inline]
    pub fn linked(&self, index: usize) -> Option<Linked> {
        let is_ready = self.awaited(index).is_none_or(Class::is_initialized);
        is_ready.then(|| self.resolved(index)).flatten()
    }

    /// For an instruction that was resolved ahead of time, the class that it initialises.
    #[inline]
    pub fn awaited(&self, index: usize) -> Option<&'static Class> {
        match (self.links[index].load(Acquire) & PENDING != 0).then(|| self.resolved(index))?? {
            Linked::Field(field) => Some(field.class()),
            Linked::Method(method) => Some(method.class()),
            Linked::Class(class) => Some(class),
            _ => None,
        }
    }

    /// What the instruction has linked to, or will once its class is initialised.
    #[inline]
    pub fn resolved(&self, index: usize) -> Option<Linked> {
        let op = self.instructions[index].op;
        if !op.needs_link() {
            return Some(if matches!(op, Op::CallNative(_)) { Linked::Method(self.method) } else { Linked::Nothing });
        }
        let address = Address((self.links[index].load(Acquire) & !PENDING) as usize);
        // SAFETY: `link` stored the address of what this operation links to.
        (!address.is_null()).then(|| unsafe {
            match op {
                Op::Constant(Source::DynamicSite | Source::PolymorphicSite) => Linked::Site(address.as_ref()),
                Op::Constant(_) => Linked::Root(address.as_ref()),
                Op::GetField(_) | Op::PutField(_) | Op::GetStatic(_) | Op::PutStatic(_) => {
                    Linked::Field(address.as_ref())
                }
                Op::Call(CallKind::Basic | CallKind::LinkTo(_), _) => Linked::Path(address.as_ref()),
                Op::Call(..) => Linked::Method(address.as_ref()),
                _ => Linked::Class(address.as_ref()),
            }
        })
    }

    /// `linked` is of the sort that [`MethodCode::linked`] gives for the instruction.
    /// If it `is_pending`, it is a static member or a class to instantiate.
    pub fn link(&self, index: usize, linked: Linked, is_pending: bool) {
        let address = match linked {
            Linked::Nothing => 0,
            Linked::Root(root) => short_address(root),
            Linked::Site(site) => short_address(site),
            Linked::Field(field) => short_address(field),
            Linked::Class(class) => short_address(class),
            Linked::Method(method) => short_address(method),
            Linked::Path(path) => short_address(path),
        };
        self.links[index].store(address | if is_pending { PENDING } else { 0 }, Release);
    }

    /// The interpreter's program counter at an instruction.
    pub fn word_address(&self, index: usize) -> u32 {
        short_address(&self.words[self.word_starts[index] as usize])
    }

    /// The inverse of [`MethodCode::word_address`].
    pub fn instruction_at(&self, word_address: u32) -> usize {
        let word = (word_address - short_address(self.words.get())) / size_of::<u32>() as u32;
        self.word_starts.partition_point(|&start| start < word)
    }

    /// Where an instruction's profile starts.
    pub fn profile_address(&self, index: usize) -> u32 {
        short_address(&self.words[self.word_starts[index + 1] as usize - profile_words(self.instructions[index].op)])
    }

    pub fn branch_profile(&self, index: usize) -> &'static BranchProfile {
        assert!(matches!(self.instructions[index].op, Op::If(_) | Op::Goto));
        // SAFETY: these operations end in such a profile.
        unsafe { Address(self.profile_address(index) as usize).as_ref() }
    }

    pub fn receiver_profile(&self, index: usize) -> Option<&'static ReceiverProfile> {
        let op = self.instructions[index].op;
        // SAFETY: a call's profile is its count, with such a profile before it if there is more.
        (matches!(op, Op::Call(..)) && profile_words(op) > 1)
            .then(|| unsafe { Address(self.profile_address(index) as usize).as_ref() })
    }

    fn profile(&self, index: usize) -> &'static [AtomicU32] {
        let end = self.word_starts[index + 1] as usize;
        &self.words.get()[end - profile_words(self.instructions[index].op)..end]
    }

    /// The words of an instruction's profile that are counts, rather than classes.
    pub fn counters(&self, index: usize) -> &'static [AtomicU32] {
        let classes = self.receiver_profile(index).map_or(0, |_| offset_of!(ReceiverProfile, second_count));
        &self.profile(index)[classes / size_of::<u32>()..]
    }

    /// Makes the counts and profiles those of a method that has never run.
    pub fn forget_profile(&self) {
        (0..self.instructions.len()).flat_map(|index| self.profile(index)).for_each(|word| word.store(0, Relaxed));
        self.iterations.store(0, Relaxed);
    }

    fn call_counter(&self, index: usize) -> &AtomicU32 {
        &self.words[self.word_starts[index + 1] as usize - 1]
    }

    pub fn call_counter_address(&self, index: usize) -> u32 {
        short_address(self.call_counter(index))
    }

    /// How often a call was made.
    pub fn call_count(&self, index: usize) -> u32 {
        self.call_counter(index).load(Relaxed)
    }

    /// A bit for each [`Reason`] for which a guess about the instruction has failed.
    pub fn failures(&self, index: usize) -> &AtomicU16 {
        &self.failures[index]
    }

    pub fn has_failed(&self, index: usize, guess: Reason) -> bool {
        self.failures[index].load(Relaxed) >> guess as u8 & 1 != 0
    }

    pub fn note_failure(&self, index: usize, guess: Reason) {
        self.failures[index].fetch_or(1 << guess as u8, Relaxed);
    }
}

impl Method {
    /// Whether nothing overrides the method yet. From now on, whatever does must say so to the compiled code.
    pub fn assume_final(&self) -> bool {
        self.execution.hierarchy.fetch_or(ASSUMED_FINAL, AcqRel) & OVERRIDDEN == 0
    }

    pub fn is_overridden(&self) -> bool {
        self.execution.hierarchy.load(Acquire) & OVERRIDDEN != 0
    }

    /// Returns whether this is news to some compiled code.
    pub fn note_override(&self) -> bool {
        let hierarchy = &self.execution.hierarchy;
        hierarchy.load(Acquire) & OVERRIDDEN == 0 && hierarchy.fetch_or(OVERRIDDEN, AcqRel) & ASSUMED_FINAL != 0
    }

    /// `None` before the first call.
    #[inline]
    pub fn code(&self) -> Option<&'static MethodCode> {
        self.execution.code.get()
    }
}
