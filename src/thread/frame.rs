//! Frames and the stack walker, which serves the collector, exceptions, stack traces and thread dumps.
//!
//! Interpreted and compiled code use the same frame:
//!
//! ```text
//! rbp + 16 ...  arguments past the sixth, in the caller's frame
//! rbp +  8      return address
//! rbp           the caller's rbp
//! rbp -  4      the method             \ written only by the interpreter; compiled
//! rbp -  8      the program counter    / code is known by its return addresses
//! rbp - 16 ...  slots 0, 1, ...: local variables, the operand stack, then those of inlined methods
//! rsp ...       outgoing arguments past the sixth
//! ```
//!
//! Where Rust called Java there is an *entry frame*, with the address of the thread's earlier anchor at `rbp - 8`.

use super::{Anchor, ThreadBlock};
use crate::bytecode::{self, Instruction, Slot};
use crate::heap::ReferenceCell;
use crate::memory::Address;
use crate::method_area::code_cache::{self, CALL_STUB, STUBS};
use crate::method_area::{CompiledMethod, Location, Method, MethodCode, Site, SiteKind, Snapshot};

pub const METHOD_OFFSET: i32 = -4;
pub const PROGRAM_COUNTER_OFFSET: i32 = -8;
pub const EARLIER_ANCHOR_OFFSET: i32 = -8;
pub const STACK_ARGUMENTS_OFFSET: i32 = 16;
pub const SLOT_SIZE: usize = 8;
pub const REGISTER_ARGUMENTS: usize = 6;

#[inline]
pub const fn slot_offset(slot: Slot) -> i32 {
    -16 - slot as i32 * SLOT_SIZE as i32
}

/// The word below an interpreted frame's pointer.
pub fn header(method: u32, program_counter: u32) -> u64 {
    u64::from(method) << u32::BITS | u64::from(program_counter)
}

/// The bytes below the frame pointer, for a method whose longest call has `most_arguments`.
pub fn frame_size(slots: usize, most_arguments: usize) -> u32 {
    ((1 + slots + most_arguments.saturating_sub(REGISTER_ARGUMENTS)) * SLOT_SIZE).next_multiple_of(16) as u32
}

/// One activation of a method, as Java sees it. Native methods have frames too.
#[derive(Clone, Copy)]
pub struct JavaFrame {
    pub method: &'static Method,
    /// The program counter.
    pub bci: u16,
}

/// A frame on the native stack of a thread that is stopped, or is the caller's own.
#[derive(Clone, Copy)]
pub struct Frame {
    pub pointer: Address,
    pub return_address: Address,
    pub kind: FrameKind,
    registers: Address,
}

#[derive(Clone, Copy)]
pub enum FrameKind {
    Interpreted,
    Compiled(&'static CompiledMethod, &'static Site),
    Entry,
}

/// A method's part of a frame. A compiled frame has one for each call that is inlined where it stopped.
#[derive(Clone, Copy)]
pub struct Activation {
    pub code: &'static MethodCode,
    /// The instruction that it is at.
    pub index: usize,
    /// The frame slot that is its slot 0.
    pub base: Slot,
}

impl Activation {
    pub fn instruction(&self) -> &'static Instruction {
        &self.code.view().instructions[self.index]
    }

    #[inline]
    pub fn java_frame(self) -> JavaFrame {
        JavaFrame { method: self.code.method, bci: self.instruction().bci }
    }
}

impl Frame {
    /// The frame that is stopped at the anchor, if there is one.
    #[inline]
    pub fn at(Anchor { frame: pointer, return_address, registers }: Anchor) -> Option<Frame> {
        let call = return_address.0.wrapping_sub(1);
        let kind = match code_cache::find(Address(call)) {
            _ if pointer.is_null() => return None,
            Some(compiled) => FrameKind::Compiled(compiled, compiled.site_at(call as u32)?),
            None if CALL_STUB.contains(&(call as u32)) => FrameKind::Entry,
            None => FrameKind::Interpreted,
        };
        Some(Frame { pointer, return_address, kind, registers })
    }

    fn address(&self, offset: i32) -> Address {
        Address(self.pointer.0.wrapping_add_signed(offset as isize))
    }

    #[inline]
    pub fn caller(&self) -> Option<Frame> {
        // SAFETY: the layout above.
        Frame::at(unsafe {
            match self.kind {
                FrameKind::Entry => *self.address(EARLIER_ANCHOR_OFFSET).read::<Address>().as_ref(),
                _ => Anchor {
                    frame: self.pointer.read(),
                    return_address: (self.pointer + SLOT_SIZE).read(),
                    ..Anchor::default()
                },
            }
        })
    }

    /// A slot, as a cell for whatever kind of value it holds.
    pub fn slot(&self, slot: Slot) -> &ReferenceCell {
        // SAFETY: slot numbers come from the code that the frame runs.
        unsafe { self.address(slot_offset(slot)).as_ref() }
    }

    pub fn bits(&self, slot: Slot) -> u64 {
        self.slot(slot).address().0 as u64
    }

    /// An object that the code has done without is null.
    pub fn bits_at(&self, location: Location) -> u64 {
        match location {
            // SAFETY: only a frame that is stopped in a trap has values in registers.
            Location::Register(reg) => unsafe { (self.registers + reg.index() * SLOT_SIZE).read() },
            Location::Slot(slot) => self.bits(slot),
            Location::Small(number) => number as u64,
            // SAFETY: the compiler put a literal or a root there.
            Location::Cell(address) => unsafe { Address(address as usize).read() },
            Location::Unallocated(_) => 0,
        }
    }

    pub fn set_bits(&self, slot: Slot, bits: u64) {
        self.slot(slot).set_address(Address(bits as usize));
    }

    fn interpreted(&self) -> Activation {
        // SAFETY: the interpreter wrote both words before it left the frame.
        let (method, program_counter) = unsafe {
            let method = Address(self.address(METHOD_OFFSET).read::<u32>() as usize).as_ref::<Method>();
            (method, self.address(PROGRAM_COUNTER_OFFSET).read())
        };
        let code = method.code().expect("a method that runs has code");
        Activation { code, index: code.instruction_at(program_counter), base: 0 }
    }

    /// The frame's activations, innermost first.
    #[inline]
    pub fn activations(self) -> impl Iterator<Item = Activation> {
        let (interpreted, scopes, mut next) = match self.kind {
            FrameKind::Interpreted => (Some(self.interpreted()), &[][..], None),
            FrameKind::Compiled(compiled, site) => (None, &compiled.scopes[..], Some((site.scope, site.instruction))),
            FrameKind::Entry => (None, &[][..], None),
        };
        interpreted.into_iter().chain(std::iter::from_fn(move || {
            let (scope, index) = next?;
            let scope = &scopes[usize::from(scope)];
            next = scope.caller;
            Some(Activation { code: scope.code, index: index as usize, base: scope.base })
        }))
    }

    /// Whether the innermost activation has yet to use its instruction's inputs.
    fn is_before_instruction(&self) -> bool {
        match self.kind {
            FrameKind::Compiled(_, site) => matches!(site.kind, SiteKind::Before | SiteKind::Unlinked),
            // The interpreter's handlers make calls themselves, but reach the runtime through stubs.
            _ => STUBS.contains(&(self.return_address.0 as u32)),
        }
    }

    /// Where a level 2 frame has its values.
    #[inline]
    pub fn snapshot(&self) -> Option<&'static Snapshot> {
        let FrameKind::Compiled(compiled, site) = self.kind else { return None };
        compiled.snapshots.get(site.snapshot as usize)
    }

    pub fn for_each_reference(&self, visit: &mut impl FnMut(&ReferenceCell)) {
        if let Some(snapshot) = self.snapshot() {
            snapshot.reference_slots.iter().for_each(|&slot| visit(self.slot(slot)));
            // SAFETY: only a frame that is stopped in a trap has references in registers.
            return snapshot
                .reference_registers
                .iter()
                .for_each(|reg| visit(unsafe { (self.registers + reg.index() * SLOT_SIZE).as_ref() }));
        }
        for (depth, Activation { code, index, base }) in self.activations().enumerate() {
            let held = matches!(self.kind, FrameKind::Interpreted).then(|| code.held_references());
            let with_inputs = depth == 0 && self.is_before_instruction();
            bytecode::for_each_reference(&code.view(), index, code.liveness(), held, with_inputs, |slot| {
                visit(self.slot(base + slot))
            });
        }
    }
}

impl ThreadBlock {
    /// The native stack's frames of generated code, innermost first. The thread is the caller's own, or is stopped.
    pub fn physical_frames(&self) -> impl Iterator<Item = Frame> + use<> {
        std::iter::successors(Frame::at(self.anchor.get()), Frame::caller)
    }

    /// The VM stack, innermost frame first.
    pub fn frames(&self) -> impl Iterator<Item = JavaFrame> + use<> {
        self.physical_frames().flat_map(Frame::activations).map(Activation::java_frame)
    }

    pub(super) fn for_each_frame_reference(&self, visit: &mut impl FnMut(&ReferenceCell)) {
        self.physical_frames().for_each(|frame| frame.for_each_reference(visit));
    }
}
