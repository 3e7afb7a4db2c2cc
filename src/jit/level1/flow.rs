//! Blocks, and the jumps between them.

use std::mem::offset_of;
use std::ops::Range;

use bromo_arch::{Assembler, Cc, Label, Mem, Move, RDX, Value};
use rustc_hash::FxHashMap;

use super::registers::State;
use super::{Compiler, Context};
use crate::bytecode::{Op, Test};
use crate::jit::LOOP_ALIGNMENT;
use crate::method_area::{BranchProfile, Entrance, Poll, SiteKind};
use crate::templates::registers::slot as in_frame;
use crate::templates::stubs;

/// A place that jumps lead to, with what the registers hold there. It is `None` until the first.
pub(super) type Join = Option<(Label, State)>;

/// Out-of-line moves, for conditional jumps that don't find the registers as their targets have them.
#[derive(Default)]
pub(super) struct Detours {
    moves: Vec<Move>,
    routes: Vec<(Label, Range<usize>, Label)>,
}

impl Detours {
    pub fn emit(&mut self, asm: &mut Assembler, scratch: &mut Vec<Move>) {
        for (start, moves, target) in self.routes.drain(..) {
            asm.bind(start);
            scratch.extend_from_slice(&self.moves[moves]);
            asm.parallel_move(scratch, RDX);
            asm.jump(target);
        }
        self.moves.clear();
    }
}

impl Context {
    /// Whether a frame slot is needed at a block. The callers' slots that are still in registers all are.
    fn is_live_at(&self, block: usize) -> impl Fn(u16) -> bool + use<> {
        let (base, live) = (self.base, self.liveness.at_block(block).slots);
        move |slot| slot < base || live.contains(slot - base)
    }
}

impl Compiler {
    /// Compiles the scope's blocks. The registers are as on entry to the first.
    pub(super) fn body(&mut self, context: &Context) {
        let mut falls_in = true;
        for (number, block) in context.code.blocks.iter().enumerate() {
            let is_handler =
                context.code.instructions.get(block.start as usize).is_some_and(|first| first.op == Op::Catch);
            if context.scope == 0 {
                self.leave_loops_before(number);
            }
            if is_handler {
                self.registers.restore(&State::default());
            } else if block.is_loop_header() || self.joins[context.first_join + number].is_some() {
                self.begin_join(context, number, falls_in);
            } else {
                let is_live = context.is_live_at(number);
                self.registers.state.release(self.registers.state.holding(|slot| !is_live(slot)));
            }
            if is_handler || block.is_loop_header() {
                let residents = self.residents(true);
                self.entrances.push(Entrance { instruction: block.start, offset: self.asm.position(), residents });
            }
            block.indices().for_each(|index| self.instruction(context, index));
            falls_in = context.code.instructions[block.indices()].last().is_none_or(|last| last.op.falls_through());
        }
    }

    fn begin_join(&mut self, context: &Context, number: usize, falls_in: bool) {
        if falls_in {
            self.edge(context, number);
            self.asm.parallel_move(&mut self.moves, RDX);
        }
        let (label, state) = self.joins[context.first_join + number].expect("blocks come after a jump to them");
        let block = &context.code.blocks[number];
        if block.is_loop_header() {
            self.asm.align_code(LOOP_ALIGNMENT);
            self.enter_loop(block, state);
        }
        self.asm.bind(label);
        self.registers.restore(&state);
    }

    /// Returns the label of a block, and leaves in `moves` what must be done before jumping to it.
    fn edge(&mut self, context: &Context, block: usize) -> Label {
        let (join, is_live) = (context.first_join + block, context.is_live_at(block));
        if self.joins[join].is_none() && context.code.blocks[block].is_loop_header() {
            self.joins[join] = Some((self.asm.label(), self.plan_loop(context, block)));
        }
        self.edge_to_join(join, is_live)
    }

    pub(super) fn edge_to_join(&mut self, join: usize, is_live: impl Fn(u16) -> bool) -> Label {
        let Some((label, state)) = self.joins[join] else {
            let mut state = self.registers.state;
            state.release(state.holding(|slot| !is_live(slot)));
            // What the loop changes may well be changed on the other ways here, which then need not store it.
            let in_loop = &self.registers.preferred;
            let changing = state.occupied.and(in_loop.dirty).iter().filter(|&reg| state.at(reg) == in_loop.at(reg));
            (state.dirty, state.non_null) =
                (changing.fold(state.dirty, |dirty, reg| dirty.with(reg)), Default::default());
            return self.joins[join].insert((self.asm.label(), state)).0;
        };
        self.conform(&state, is_live);
        label
    }

    /// Adds to `moves` what turns the current state into `target`.
    pub(super) fn conform(&mut self, target: &State, is_live: impl Fn(u16) -> bool) {
        let mut unsaved = self.registers.state.dirty;
        for reg in target.occupied.iter() {
            let from = self.registers.locate(target.at(reg));
            if let Value::Reg(current) = from
                && target.dirty.contains(reg)
            {
                unsaved = unsaved.without(current);
            }
            if from != Value::Reg(reg) {
                self.moves.push(Move { to: reg.into(), from });
            }
        }
        let stores = unsaved.iter().map(|reg| (reg, self.registers.state.at(reg))).filter(|&(_, slot)| is_live(slot));
        self.moves.extend(stores.map(|(reg, slot)| Move { to: in_frame(slot).into(), from: reg.into() }));
    }

    /// A label that leads forward to the block from the current state.
    fn route(&mut self, context: &Context, block: usize) -> Label {
        let target = self.edge(context, block);
        if self.moves.is_empty() {
            return target;
        }
        let (start, first_move) = (self.asm.label(), self.detours.moves.len());
        self.detours.moves.append(&mut self.moves);
        self.detours.routes.push((start, first_move..self.detours.moves.len(), target));
        start
    }

    fn is_backward(context: &Context, index: usize, block: usize) -> bool {
        context.code.blocks[block].start as usize <= index
    }

    pub(super) fn go_to(&mut self, context: &Context, index: usize, block: usize) {
        if Compiler::is_backward(context, index, block) {
            self.count(|| context.method.profile_address(index) + offset_of!(BranchProfile, reached) as u32);
        }
        self.jump(context, index, block);
    }

    fn jump(&mut self, context: &Context, index: usize, block: usize) {
        let label = self.edge(context, block);
        self.asm.parallel_move(&mut self.moves, RDX);
        if Compiler::is_backward(context, index, block) {
            let header = context.code.blocks[block].start;
            let starts_batch = self.profiles.then(|| {
                self.templates().test_batch(Mem::Absolute(context.method.profile_address(index)));
                self.asm.skip_if(Cc::Equal)
            });
            self.templates().poll(false, label);
            self.polls.push(Poll { end: self.asm.position(), loop_header: Some(header) });
            starts_batch.into_iter().for_each(|skip| self.asm.land(skip));
            self.asm.call(stubs::get().poll);
            let entrance =
                self.entrances.iter().rfind(|entrance| entrance.offset == self.asm.position_of(label).unwrap_or(0));
            let residents = entrance.expect("a loop header is an entrance").residents;
            self.add_call_site(Compiler::site(context, header as usize, SiteKind::Before, residents));
        }
        self.asm.jump(label);
    }

    pub(super) fn branch(&mut self, context: &Context, index: usize, test: Test) {
        let instruction = &context.code.instructions[index];
        let (operands, block) = (context.code.inputs(instruction), instruction.detail as usize);
        let Value::Reg(left) = self.input(context, index, operands[0], false) else {
            unreachable!("a test starts with a slot")
        };
        let right = self.input(context, index, operands[1], true);
        self.count(|| context.method.profile_address(index) + offset_of!(BranchProfile, reached) as u32);
        let holds: Cc = self.templates().compare(test, left, right);
        if Compiler::is_backward(context, index, block) {
            let not_taken = self.asm.label();
            self.asm.jump_if(holds.negated(), not_taken);
            self.jump(context, index, block);
            self.asm.bind(not_taken);
        } else {
            let taken = self.route(context, block);
            self.asm.jump_if(holds, taken);
        }
        self.count(|| context.method.profile_address(index) + offset_of!(BranchProfile, not_taken) as u32);
    }

    pub(super) fn switch(&mut self, context: &Context, index: usize) {
        let instruction = &context.code.instructions[index];
        let Value::Reg(key) = self.input(context, index, context.code.inputs(instruction)[0], false) else {
            unreachable!("a switch's key is a slot")
        };
        let (table, mut routes) = (context.code.switch(instruction), FxHashMap::default());
        let mut route = |block: usize| *routes.entry(block).or_insert_with(|| self.route(context, block));
        let cases = table.cases.iter().filter(|&&[_, block]| block as usize != table.default);
        let cases: Vec<(i32, Label)> = cases.map(|&[key, block]| (key as i32, route(block as usize))).collect();
        let default = route(table.default);
        self.templates().switch(key, &cases, default);
    }
}
