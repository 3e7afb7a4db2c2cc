//! Level 1: one pass over register code, emitting a template for each instruction.
//!
//! It uses the interpreter's frame, and treats registers as a cache of the slots ([`registers`]). The first jump to a block
//! fixes what is cached there, and the others conform; a loop caches the slots that it uses most ([`flow`]). Small callees
//! are compiled in place, with their slots after the caller's ([`inlining`]). It assumes nothing that could become false, so
//! its frames never return to the interpreter. All that is rare goes out of line, after the method's body.

mod calls;
mod flow;
mod inlining;
mod instructions;
mod loops;
mod registers;

use std::sync::atomic::Ordering::Relaxed;

use bromo_arch::{Assembler, Label, Mem, Move, RAX, Reg, Size, Value};
use registers::Registers;

use crate::bytecode::{Liveness, RegisterCode, Slot};
use crate::method_area::Note;
use crate::method_area::{CompiledMethod, Entrance, MethodCode, Poll, Residents, Scope, Site, SiteKind};
use crate::templates::registers::{incoming_argument, slot};
use crate::templates::{Templates, stubs};
use crate::thread::frame;

/// The prologue checks for the interpreter's frame, and the thread's reserve covers this many slots more.
const INLINING_SLOTS: usize = 64;

/// Compiles methods one after another, reusing its buffers.
#[derive(Default)]
pub struct Compiler {
    pub asm: Assembler,
    profiles: bool,
    registers: Registers,
    /// For each open scope, its blocks and then the place that its returns jump to.
    joins: Vec<flow::Join>,
    loops: loops::Loops,
    moves: Vec<Move>,
    detours: flow::Detours,
    guard_failures: Vec<calls::GuardFailure>,
    slow_paths: Vec<SlowPath>,
    slot_count: usize,
    most_arguments: usize,
    /// The bytecode compiled, with that of inlined methods.
    bytecode_length: u32,
    /// Where each instruction's code starts, if a listing is wanted.
    pub notes: Option<Vec<Note>>,

    scopes: Vec<Scope>,
    sites: Vec<Site>,
    residents: Vec<(Reg, Slot)>,
    entrances: Vec<Entrance>,
    polls: Vec<Poll>,
}

/// The method whose instructions are being compiled: the outermost one, or one that is inlined.
#[derive(Clone, Copy)]
struct Context {
    scope: u16,
    method: &'static MethodCode,
    code: RegisterCode<'static>,
    liveness: Liveness<'static>,
    base: Slot,
    first_join: usize,
}

struct SlowPath {
    label: Label,
    site: Site,
    /// `None` if it always throws.
    resume: Option<Label>,
}

impl Compiler {
    /// Compiles a method into [`Compiler::asm`]. Code that `profiles` goes on counting as the interpreter does.
    pub fn compile(&mut self, method: &'static MethodCode, profiles: bool) -> CompiledMethod {
        self.reset();
        self.profiles = profiles;
        let context = self.open_scope(Scope { code: method, base: 0, caller: None });
        let frame_size_at = self.prologue(&context);
        self.body(&context);
        let body_size = self.asm.position();
        self.out_of_line();
        let frame_size = frame::frame_size(self.slot_count, self.most_arguments);
        self.asm.set_immediate(frame_size_at, frame_size as i32);
        CompiledMethod {
            level: 1,
            profiles,
            body_size,
            frame_size,
            scopes: self.scopes[..].into(),
            sites: self.sites[..].into(),
            residents: self.residents[..].into(),
            entrances: self.entrances[..].into(),
            polls: self.polls[..].into(),
            ..CompiledMethod::default()
        }
    }

    fn reset(&mut self) {
        self.asm.clear();
        self.registers.reset();
        self.joins.clear();
        self.loops.clear();
        self.scopes.clear();
        self.sites.clear();
        self.residents.clear();
        self.entrances.clear();
        self.polls.clear();
        self.notes.iter_mut().for_each(Vec::clear);
        (self.slot_count, self.most_arguments, self.bytecode_length) = (0, 0, 0);
    }

    fn templates(&mut self) -> Templates<'_> {
        Templates::new(&mut self.asm)
    }

    /// Adds one to a counter of the profile, if the code keeps it.
    fn count(&mut self, counter: impl FnOnce() -> u32) {
        if self.profiles {
            self.templates().count(Mem::Absolute(counter()));
        }
    }

    fn context_of(&self, scope: u16) -> Context {
        let Scope { code: method, base, .. } = self.scopes[usize::from(scope)];
        Context { scope, method, code: method.view(), liveness: method.liveness(), base, first_join: self.joins.len() }
    }

    fn open_scope(&mut self, scope: Scope) -> Context {
        self.scopes.push(scope);
        let context = self.context_of(self.scopes.len() as u16 - 1);
        self.slot_count = self.slot_count.max(usize::from(scope.base) + context.code.slot_count);
        self.registers.cover(self.slot_count);
        self.bytecode_length += scope.code.bytecode_length;
        self.joins.resize_with(self.joins.len() + context.code.blocks.len() + 1, flow::Join::default);
        context
    }

    /// Returns where the frame's size is to be filled in.
    fn prologue(&mut self, context: &Context) -> u32 {
        let interpreted_size = context.method.method.execution.frame_size.load(Relaxed);
        self.templates().check_stack(Value::Imm(interpreted_size as i32));
        self.polls.push(Poll { end: self.asm.position(), loop_header: None });
        if self.profiles {
            self.templates().count_down();
        }
        self.templates().build_frame(Value::Imm(i32::MAX));
        let frame_size_at = self.asm.position();
        for parameter in
            (0..context.code.parameters.len() as Slot).filter(|&slot| context.liveness.at_block(0).slots.contains(slot))
        {
            match incoming_argument(parameter.into()) {
                Value::Reg(reg) => self.registers.bind(reg, parameter, true),
                on_stack => {
                    self.asm.mov(Size::Qword, RAX, on_stack);
                    self.asm.store(Size::Qword, slot(parameter), RAX);
                }
            }
        }
        if let Some(receiver) = self.registers.find(0).filter(|_| !context.method.method.is_static()) {
            self.registers.note_non_null(receiver);
        }
        frame_size_at
    }

    /// Records what the registers hold: all of it, or only what the frame lacks.
    fn residents(&mut self, all: bool) -> Residents {
        let (start, state) = (self.residents.len(), &self.registers.state);
        let registers = if all { state.occupied } else { state.dirty };
        self.residents.extend(registers.iter().map(|reg| (reg, state.at(reg))));
        Residents::new(start..self.residents.len())
    }

    fn site(context: &Context, index: usize, kind: SiteKind, residents: Residents) -> Site {
        Site { offset: 0, instruction: index as u32, residents, snapshot: 0, scope: context.scope, kind, result: RAX }
    }

    /// Adds the site of the call that was just emitted.
    fn add_call_site(&mut self, site: Site) {
        self.sites.push(Site { offset: self.asm.position() - 1, ..site });
    }

    fn out_of_line(&mut self) {
        if let Some(notes) = &mut self.notes {
            notes.push(Note { offset: self.asm.position(), instruction: None });
        }
        while let Some(failure) = self.guard_failures.pop() {
            self.call_after_failed_guard(failure);
        }
        self.detours.emit(&mut self.asm, &mut self.moves);
        let mut slow_paths = std::mem::take(&mut self.slow_paths);
        for SlowPath { label, site, resume } in slow_paths.drain(..) {
            self.asm.bind(label);
            self.asm.call(stubs::get().execute);
            self.add_call_site(site);
            if let Some(resume) = resume {
                self.asm.jump(resume);
            }
        }
        self.slow_paths = slow_paths;
    }
}
