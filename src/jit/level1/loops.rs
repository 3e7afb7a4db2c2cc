//! What a loop keeps in registers: the slots that are live at its header and that it uses most.

use std::cmp::Reverse;

use bromo_arch::RegSet;

use super::registers::State;
use super::{Compiler, Context};
use crate::bytecode::{Block, Op, Slot};
use crate::classfile::Kind;
use crate::templates::registers::allocatable_for;

/// Registers of each class that are left for temporaries.
const TEMPORARIES: usize = 3;
/// How much more a use in an inner loop counts.
const INNER_WEIGHT: u32 = 4;
/// A plan looks at no more instructions than this, which keeps deeply nested loops linear.
const MOST_SURVEYED: usize = 2000;

#[derive(Clone, Copy, Default)]
struct Usage {
    weight: u32,
    is_floating: bool,
    is_written: bool,
}

#[derive(Default)]
pub(super) struct Loops {
    /// The loops around the current block: where each ends, and its header's state.
    open: Vec<(usize, State)>,
    /// By slot; all zero between plans.
    usage: Vec<Usage>,
    used: Vec<Slot>,
}

impl Loops {
    pub fn clear(&mut self) {
        self.open.clear();
    }

    fn note(&mut self, slot: Slot, kind: Kind, weight: u32, is_write: bool) {
        let usage = &mut self.usage[usize::from(slot)];
        if usage.weight == 0 {
            self.used.push(slot);
            usage.is_floating = kind.is_floating();
        }
        usage.weight += weight;
        usage.is_written |= is_write;
    }
}

impl Compiler {
    pub(super) fn enter_loop(&mut self, header: &Block, state: State) {
        self.loops.open.push((header.loop_end as usize, state));
        self.registers.preferred = state;
    }

    pub(super) fn leave_loops_before(&mut self, block: usize) {
        while self.loops.open.pop_if(|(end, _)| *end <= block).is_some() {
            self.registers.preferred = self.loops.open.last().map_or(State::default(), |&(_, state)| state);
        }
    }

    /// Counts the uses of the slots that are live at the header. Returns whether most iterations make a call, which empties
    /// every register anyway.
    fn survey_loop(&mut self, context: &Context, header: usize) -> bool {
        let (code, live) = (&context.code, context.liveness.at_block(header).slots);
        self.loops.usage.resize(self.loops.usage.len().max(code.slot_count), Usage::default());
        let (mut calls, mut iterations, mut inner_end) = (None::<u64>, 0, 0);
        let limit = code.blocks[header].start as usize + MOST_SURVEYED;
        for number in (header..code.blocks[header].loop_end as usize)
            .take_while(|&number| (code.blocks[number].start as usize) < limit)
        {
            if number > header {
                inner_end = inner_end.max(code.blocks[number].loop_end as usize);
            }
            let weight = if number < inner_end { INNER_WEIGHT } else { 1 };
            for index in code.blocks[number].indices() {
                let instruction = &code.instructions[index];
                let reads =
                    code.inputs(instruction).iter().filter_map(|input| Some((input.kind(), input.slot()?, false)));
                for (kind, slot, is_write) in reads.chain(instruction.defined().map(|(kind, slot)| (kind, slot, true)))
                {
                    if live.contains(slot) {
                        self.loops.note(slot, kind, weight, is_write);
                    }
                }
                match instruction.op {
                    Op::Call(..) if !self.would_inline_a_leaf(context, index) => {
                        *calls.get_or_insert(0) += u64::from(context.method.call_count(index));
                    }
                    Op::If(_) | Op::Goto if instruction.detail as usize == header => {
                        iterations += u64::from(context.method.branch_profile(index).counts().0);
                    }
                    _ => {}
                }
            }
        }
        calls.is_some_and(|calls| calls * 2 >= iterations)
    }

    /// The state at a loop's header. Slots stay in the registers that they are in now.
    pub(super) fn plan_loop(&mut self, context: &Context, header: usize) -> State {
        let mostly_calls = self.survey_loop(context, header);
        let Loops { usage, used, .. } = &mut self.loops;
        used.sort_unstable_by_key(|&slot| (Reverse(usage[usize::from(slot)].weight), slot));
        let mut state = State::default();
        for kind in [Kind::Int, Kind::Double].into_iter().filter(|_| !mostly_calls) {
            let class = allocatable_for(kind);
            let of_class =
                used.iter().copied().filter(|&slot| usage[usize::from(slot)].is_floating == kind.is_floating());
            let chosen = of_class.take(class.size() - TEMPORARIES);
            let current = |slot: Slot| self.registers.find(slot).filter(|&reg| class.contains(reg));
            let mut taken = chosen.clone().filter_map(current).fold(RegSet::EMPTY, RegSet::with);
            for slot in chosen {
                let reg = current(slot).or(class.minus(taken).iter().last()).expect("temporaries are left over");
                taken = taken.with(reg);
                state.assign(reg, slot, usage[usize::from(slot)].is_written);
            }
        }
        used.drain(..).for_each(|slot| usage[usize::from(slot)] = Usage::default());
        state
    }
}
