//! The stubs: the few routines that all generated code shares.
//!
//! Every way into the runtime but a native call is a *trap*: a stub saves all registers as a [`Registers`], the runtime
//! changes whichever it likes, and the stub resumes from them. That one mechanism serves slow paths, exceptions and on-stack
//! replacement.

use std::mem::offset_of;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use bromo_arch::{Alu, Assembler, Cc, Mem, R11, R12, R13, R14, RBP, RBX, RCX, RDI, RSI, RSP, Reg, Size, Value, at};

use super::Templates;
use super::registers::{ALLOCATABLE, ARGUMENTS, EXCEPTION, METHOD, RAX, RDX, THREAD};
use crate::bytecode::Leaf;
use crate::memory::Address;
use crate::method_area::Method;
use crate::method_area::code_cache::{self, CALL_STUB, METHODS_START, STUBS};
use crate::thread::{ThreadBlock, frame};

/// The trap that a method's entry jumps to, with the arguments in place and no frame, when it cannot just run.
pub const ENTER: u32 = Method::FIRST_CALL;

/// Addresses of the other stubs.
pub struct Stubs {
    /// The trap of a slow path.
    pub execute: u32,
    /// The trap of a loop's poll.
    pub poll: u32,
    /// The same two, for the interpreter to jump to.
    pub interpreter_execute: u32,
    pub interpreter_poll: u32,
    /// Where a direct call goes until its method is compiled.
    pub unlinked_call: u32,
    copy_frames: u32,
    pub(super) native: u32,
    pub(super) subtype: u32,
    pub(super) secondary_subtype: u32,
    pub(super) profile_receiver: u32,
}

impl Stubs {
    /// The stubs that compiled code goes to, for listings.
    pub fn names(&self) -> [(u32, &'static str); 8] {
        [
            (ENTER, "enter"),
            (self.execute, "execute"),
            (self.poll, "poll"),
            (self.unlinked_call, "unlinked call"),
            (self.native, "native"),
            (self.subtype, "subtype"),
            (self.secondary_subtype, "secondary subtype"),
            (self.profile_receiver, "profile receiver"),
        ]
    }
}

/// The interpreter's program counter: the address of an instruction's first word.
pub const PROGRAM_COUNTER: Reg = RBX;

#[derive(Clone, Copy)]
pub enum RuntimeFunction {
    Enter,
    Execute,
    Poll,
    Unwind,
    Native,
    Leaf(Leaf),
}

impl RuntimeFunction {
    /// Its place in the table that the thread points to.
    pub const fn index(self) -> usize {
        match self {
            RuntimeFunction::Enter => 0,
            RuntimeFunction::Execute => 1,
            RuntimeFunction::Poll => 2,
            RuntimeFunction::Unwind => 3,
            RuntimeFunction::Native => 4,
            RuntimeFunction::Leaf(leaf) => 5 + leaf as usize,
        }
    }
}

/// A trap's state. RSP points at a return address as the runtime gets it, and is as the code will have it on resuming.
#[repr(C)]
pub struct Registers {
    values: [u64; Reg::COUNT],
    /// Where to resume.
    pub resume_at: u64,
}

impl Registers {
    /// Where the values are, for the collector to update.
    pub fn address(&mut self) -> Address {
        Address::of(&raw mut self.values)
    }
}

/// Makes the trap fill the stack with `words`, from the top down to the stack pointer, just before it resumes.
pub fn resume_after_copying(registers: &mut Registers, words: &[u64]) {
    (registers[RSI], registers[RCX]) = (words.as_ptr() as u64, words.len() as u64);
    registers[RDI] = std::mem::replace(&mut registers.resume_at, get().copy_frames.into());
}

impl Index<Reg> for Registers {
    type Output = u64;

    fn index(&self, reg: Reg) -> &u64 {
        &self.values[reg.index()]
    }
}

impl IndexMut<Reg> for Registers {
    fn index_mut(&mut self, reg: Reg) -> &mut u64 {
        &mut self.values[reg.index()]
    }
}

bromo_arch::kept! { static GENERATED: OnceLock<Stubs> = OnceLock::new(); }

#[inline]
pub fn get() -> &'static Stubs {
    GENERATED.get().expect("the stubs come before all other code")
}

/// Puts the stubs in the code cache.
pub fn generate() {
    GENERATED.get_or_init(|| {
        let mut asm = Assembler::default();
        let stubs = Templates::new(&mut asm).stubs();
        assert!(code_cache::place(&mut asm, STUBS.start) <= STUBS.end);
        asm.clear();
        Templates::new(&mut asm).call_stub();
        assert!(code_cache::place(&mut asm, CALL_STUB.start) <= CALL_STUB.end);
        stubs
    });
}

impl Templates<'_> {
    fn stubs(&mut self) -> Stubs {
        assert_eq!(self.stub(|this| this.trap(RuntimeFunction::Enter)), ENTER);
        let execute = self.stub(|this| this.trap(RuntimeFunction::Execute));
        let poll = self.stub(|this| this.trap(RuntimeFunction::Poll));
        let unwind = self.stub(|this| this.trap(RuntimeFunction::Unwind));
        let mut secondary_subtype = 0;
        Stubs {
            execute,
            poll,
            interpreter_execute: self.stub(|this| this.interpreter_trap(execute)),
            interpreter_poll: self.stub(|this| this.interpreter_trap(poll)),
            unlinked_call: self.stub(Templates::unlinked_call_stub),
            copy_frames: self.stub(Templates::copy_frames_stub),
            native: self.stub(|this| this.native_stub(unwind)),
            subtype: self.stub(|this| secondary_subtype = STUBS.start + this.subtype_stub()),
            secondary_subtype,
            profile_receiver: self.stub(Templates::profile_receiver_stub),
        }
    }

    fn stub(&mut self, emit: impl FnOnce(&mut Self)) -> u32 {
        self.asm.align_code(16);
        let address = STUBS.start + self.asm.position();
        emit(self);
        address
    }

    /// Generated code reaches Rust only through the thread's table, so it holds no address of the executable.
    pub(super) fn call_runtime(&mut self, function: RuntimeFunction) {
        self.asm.mov(Size::Qword, RAX, at(THREAD, offset_of!(ThreadBlock, runtime_functions)));
        self.asm.call_to(at(RAX, function.index() * size_of::<usize>()));
    }

    /// Calls `function(thread, &mut registers)`.
    fn trap(&mut self, function: RuntimeFunction) {
        let saved = |reg: Reg| at(RSP, reg.index() * size_of::<u64>());
        let resume_at = at(THREAD, offset_of!(ThreadBlock, resume_at));
        let registers = ALLOCATABLE.with(RAX).with(RBP);
        self.asm.alu(Alu::Sub, Size::Qword, RSP, size_of::<Registers>() as i32);
        registers.iter().for_each(|reg| self.asm.store(Size::Qword, saved(reg), reg));
        self.asm.lea(Size::Qword, RAX, at(RSP, size_of::<Registers>()));
        self.asm.store(Size::Qword, saved(RSP), RAX);
        self.asm.mov(Size::Qword, RDI, THREAD);
        self.asm.mov(Size::Qword, RSI, RSP);
        self.call_runtime(function);
        self.asm.mov(Size::Qword, RAX, at(RSP, offset_of!(Registers, resume_at)));
        self.asm.store(Size::Qword, resume_at, RAX);
        registers.iter().for_each(|reg| self.asm.mov(Size::Qword, reg, saved(reg)));
        self.asm.mov(Size::Qword, RSP, saved(RSP));
        if matches!(function, RuntimeFunction::Enter) {
            self.asm.jump_to(resume_at);
        } else {
            // A trap that was called returns, so that the processor's stack of return addresses stays in step.
            self.asm.push_memory(resume_at);
            self.asm.ret();
        }
    }

    pub fn save_program_counter(&mut self) {
        self.asm.store(Size::Dword, Mem::Based(RBP, frame::PROGRAM_COUNTER_OFFSET), PROGRAM_COUNTER);
    }

    /// The runtime resumes the interpreter at a handler, never here.
    fn interpreter_trap(&mut self, trap: u32) {
        self.save_program_counter();
        self.asm.call(trap);
        self.asm.trap();
    }

    fn copy_frames_stub(&mut self) {
        let next = self.asm.here();
        self.asm.mov(Size::Qword, RAX, at(RSI, 0));
        self.asm.alu(Alu::Add, Size::Qword, RSI, size_of::<u64>() as i32);
        self.asm.alu(Alu::Sub, Size::Qword, RCX, 1);
        self.asm.store(Size::Qword, Mem::Indexed(RSP, RCX, Size::Qword, 0), RAX);
        self.asm.jump_if(Cc::NotEqual, next);
        self.asm.jump_to(RDI);
    }

    /// Goes on to an interpreted method. For a compiled one, it has the runtime patch the call.
    fn unlinked_call_stub(&mut self) {
        self.asm.mov(Size::Dword, RDX, at(METHOD, offset_of!(Method, entry)));
        self.asm.cmp(Size::Dword, RDX, METHODS_START as i32);
        self.asm.jump_if(Cc::AboveOrEqual, ENTER);
        self.asm.jump_to(RDX);
    }

    /// Calls `native(thread, method in RSI, first slot in RDX)`, and throws if it did.
    fn native_stub(&mut self, unwind: u32) {
        let anchor = at(THREAD, offset_of!(ThreadBlock, anchor));
        self.asm.mov(Size::Qword, RAX, at(RSP, 0));
        self.asm.store(Size::Qword, anchor.plus(offset_of!(crate::thread::Anchor, frame)), RBP);
        self.asm.store(Size::Qword, anchor.plus(offset_of!(crate::thread::Anchor, return_address)), RAX);
        self.asm.mov(Size::Qword, RDI, THREAD);
        self.asm.push_register(RAX);
        self.call_runtime(RuntimeFunction::Native);
        self.asm.pop_register(RDX);
        self.asm.cmp_memory(Size::Qword, EXCEPTION, 0);
        self.asm.jump_if(Cc::NotEqual, unwind);
        self.asm.ret();
    }

    /// `extern "C" fn(thread, method, arguments, count, earlier anchor) -> u64`. The arguments are padded to at least six,
    /// and to an even count.
    fn call_stub(&mut self) {
        let asm = &mut *self.asm;
        // The anchor's address comes first, as an entry frame has it.
        let kept = [bromo_arch::R8, RBX, R12, R13, R14, THREAD];
        asm.enter();
        kept.iter().for_each(|&reg| asm.push_register(reg));
        asm.mov(Size::Qword, THREAD, RDI);
        asm.mov(Size::Qword, METHOD, RSI);
        asm.mov(Size::Qword, R11, RDX);
        let next = asm.here();
        asm.cmp(Size::Qword, RCX, ARGUMENTS.len() as i32);
        let rest_fit_registers = asm.skip_if(Cc::Equal);
        asm.alu(Alu::Sub, Size::Qword, RCX, 1);
        asm.push_memory(Mem::Indexed(R11, RCX, Size::Qword, 0));
        asm.jump(next);
        asm.land(rest_fit_registers);
        for (index, reg) in ARGUMENTS.into_iter().enumerate() {
            asm.mov(Size::Qword, reg, at(R11, index * size_of::<u64>()));
        }
        self.call_selected();
        for (depth, reg) in (0..).zip(kept) {
            self.asm.mov(
                Size::Qword,
                reg,
                Value::Mem(Mem::Based(RBP, frame::EARLIER_ANCHOR_OFFSET - depth * size_of::<u64>() as i32)),
            );
        }
        self.asm.leave();
        self.asm.ret();
    }
}
