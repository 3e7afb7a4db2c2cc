//! Control flow. A *place* is a bytecode index in a context, and becomes one block. Context 0 is the method itself, and each
//! `jsr` opens another, so `ret` is a plain jump. Jumps name places until all are laid out, and then blocks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::stack::StackShape;
use super::{Result, Translation};
use crate::bytecode::{Block, Failure, Handler, Op, Test};
use crate::classfile::Code;
use crate::classfile::instruction::{Switch, decode};

/// The place of the first bytecode.
pub(super) const ENTRY_PLACE: u32 = 0;
const UNSEEN: u32 = u32::MAX;
const NOT_A_LEADER: u32 = u32::MAX - 1;

struct Place {
    context: u32,
    bci: u16,
    /// A handler's place catches the exception and jumps to the ordinary place at the same index.
    catches: bool,
    shape: StackShape,
    block: u32,
}

#[derive(Clone, Copy, Default)]
struct Subroutine {
    caller: u32,
    entry: u16,
    return_bci: u16,
    /// The local variable that holds the return address.
    address_local: Option<u16>,
}

#[derive(Default)]
pub(super) struct Flow {
    places: Vec<Place>,
    /// For each bytecode index, its ordinary place in context 0.
    by_bci: Vec<u32>,
    others: FxHashMap<(u32, u16, bool), u32>,
    /// Places that are reached but not translated, by context (deepest first) and index.
    pending: BinaryHeap<(u32, Reverse<u16>, bool, u32)>,
    contexts: Vec<Subroutine>,
    context: u32,
}

impl Flow {
    pub fn reset(&mut self, bytecode_length: usize) {
        self.places.clear();
        self.by_bci.clear();
        self.by_bci.resize(bytecode_length, NOT_A_LEADER);
        self.others.clear();
        self.pending.clear();
        self.contexts.clear();
        self.contexts.push(Subroutine::default());
        self.context = 0;
    }

    fn find_leaders(&mut self, code: &Code) {
        let mut lead = |bci: usize| self.by_bci.get_mut(bci).map_or((), |place| *place = UNSEEN);
        crate::classfile::instruction::instructions(code.bytecode)
            .for_each(|(_, bytecode)| bytecode.for_each_target(&mut lead));
        code.handlers()
            .flat_map(|handler| [handler.start, handler.end, handler.handler])
            .for_each(|bci| lead(bci.into()));
    }

    pub fn is_leader(&self, bci: usize) -> bool {
        self.by_bci.get(bci) != Some(&NOT_A_LEADER)
    }

    fn reach(&mut self, bci: usize, catches: bool, shape: impl FnOnce() -> StackShape) -> Result<u32> {
        let ordinary = self.by_bci.get_mut(bci).ok_or(Failure::Malformed)?;
        let (context, bci) = (self.context, bci as u16);
        let place = if context == 0 && !catches {
            ordinary
        } else {
            self.others.entry((context, bci, catches)).or_insert(UNSEEN)
        };
        if *place >= NOT_A_LEADER {
            *place = self.places.len() as u32;
            self.places.push(Place { context, bci, catches, shape: shape(), block: UNSEEN });
            self.pending.push((context, Reverse(bci), catches, *place));
        }
        Ok(*place)
    }

    /// The innermost open subroutine that `matches`.
    fn enclosing(&self, matches: impl Fn(&Subroutine) -> bool) -> Option<Subroutine> {
        let open = std::iter::successors(Some(self.context), |&context| Some(self.contexts[context as usize].caller));
        open.take_while(|&context| context != 0).map(|context| self.contexts[context as usize]).find(matches)
    }

    pub fn note_return_address(&mut self, local: u16) {
        self.contexts[self.context as usize].address_local = Some(local);
    }
}

impl Translation<'_> {
    /// Translates all reachable bytecode. The block that is open, if any, may fall into it.
    pub(super) fn translate_bytecode(&mut self, code: &Code) -> Result<()> {
        self.out.flow.find_leaders(code);
        let entry = self.place_of(0)?;
        debug_assert_eq!(entry, ENTRY_PLACE);
        if self.out.instructions.last().is_some_and(|last| last.op.falls_through()) {
            self.emit(Op::Goto, 0, entry, &[]);
        }
        while let Some((.., place)) = self.out.flow.pending.pop() {
            self.drop_jump_to(place);
            self.translate_place(code, place as usize)?;
            self.check_size()?;
        }
        self.name_blocks();
        Ok(())
    }

    fn translate_place(&mut self, code: &Code, place: usize) -> Result<()> {
        self.out.flow.places[place].block = self.out.blocks.len() as u32;
        self.begin_block();
        let out = &mut *self.out;
        let Place { context, bci, catches, ref shape, .. } = out.flow.places[place];
        out.stack.restore(shape)?;
        (out.flow.context, self.bci) = (context, bci);
        if catches {
            self.apply(Op::Catch, 0, 0)?;
            return self.jump(bci.into());
        }
        for handler in code.handlers().filter(|handler| handler.covers(bci.into())) {
            let place = self.out.flow.reach(handler.handler.into(), true, StackShape::new)?;
            self.add_handler(place, handler.catch_type);
        }
        if self.lock.is_some() {
            self.add_handler(UNSEEN, 0);
        }
        loop {
            let (bytecode, next) = decode(code.bytecode, self.bci.into()).or(Err(Failure::Malformed))?;
            match self.translate(bytecode, code.bytecode, next)? {
                Some(next) if self.out.flow.is_leader(next) => return self.jump(next),
                Some(next) => self.bci = next as u16,
                None => return Ok(()),
            }
        }
    }

    /// Ends the open block, and opens the next.
    pub(super) fn begin_block(&mut self) {
        self.end_block();
        let (start, first_handler) = (self.out.instructions.len() as u32, self.out.handlers.len() as u32);
        self.out.blocks.push(Block { start, first_handler, ..Block::default() });
    }

    pub(super) fn end_block(&mut self) {
        if let Some(block) = self.out.blocks.last_mut() {
            block.end = self.out.instructions.len() as u32;
        }
    }

    pub(super) fn add_handler(&mut self, block: u32, catch_type: u16) {
        self.out.handlers.push(Handler { block, catch_type });
        self.out.blocks.last_mut().expect("a block is open").handler_count += 1;
    }

    /// Every block ends in a jump. This removes it, or the whole block after an `If`, where `next` can be fallen into.
    fn drop_jump_to(&mut self, next: u32) {
        let out = &mut *self.out;
        let Some(&jump) = out.instructions.last().filter(|last| last.op == Op::Goto) else { return };
        let is_alone = out.blocks.last().is_some_and(|block| block.start as usize + 1 == out.instructions.len());
        let follows_if = is_alone && out.blocks.last().is_some_and(|block| block.loop_end == UNSEEN);
        if follows_if
            && let [.., branch, _] = &mut out.instructions[..]
            && let Op::If(test) = branch.op
        {
            if branch.detail == next {
                (branch.op, branch.detail) = (Op::If(test.negated()), jump.detail);
            } else if jump.detail != next {
                return;
            }
            out.blocks.pop();
            out.instructions.pop();
        } else if jump.detail == next {
            out.instructions.pop();
        }
    }

    /// Replaces places by blocks in jumps and handlers, and finds the loops. A lock's handler is the block after these.
    fn name_blocks(&mut self) {
        self.end_block();
        let out = &mut *self.out;
        let unlocking_block = out.blocks.len() as u32;
        let name = |place: &mut u32| {
            *place = out.flow.places.get(*place as usize).map_or(unlocking_block, |place| place.block)
        };
        out.handlers.iter_mut().for_each(|handler| name(&mut handler.block));
        out.blocks.iter_mut().for_each(|block| block.loop_end = 0);
        for number in 0..out.blocks.len() {
            let Some(last) = out.instructions[out.blocks[number].indices()].last_mut() else { continue };
            match last.op {
                Op::If(_) | Op::Goto => {
                    name(&mut last.detail);
                    if last.detail as usize <= number {
                        out.blocks[last.detail as usize].loop_end = number as u32 + 1;
                    }
                }
                Op::TableSwitch | Op::LookupSwitch => {
                    let (header, cases) = out.data[last.detail as usize..].split_at_mut(2);
                    cases.as_chunks_mut().0[..header[1] as usize].iter_mut().for_each(|[_, target]| name(target));
                    name(&mut header[0]);
                }
                _ => {}
            }
        }
    }

    fn place_of(&mut self, bci: usize) -> Result<u32> {
        let out = &mut *self.out;
        out.flow.reach(bci, false, || out.stack.shape())
    }

    pub(super) fn jump(&mut self, bci: usize) -> Result<()> {
        self.settle(self.out.stack.height());
        let place = self.place_of(bci)?;
        self.emit(Op::Goto, 0, place, &[]);
        Ok(())
    }

    /// Emits an operation that ends a block, on the top `count` values.
    fn leave_with(&mut self, op: Op, count: usize, detail: u32) -> Result<()> {
        self.settle(self.out.stack.position_of(count)?);
        self.apply(op, count, detail)
    }

    /// Tests the two top values.
    pub(super) fn branch(&mut self, mut test: Test, taken: usize, not_taken: usize) -> Result<()> {
        if self.out.stack.peek(1)?.slot().is_none() {
            self.out.stack.swap_values()?;
            test = test.swapped();
        }
        self.leave_with(Op::If(test), 2, 0)?;
        let place = self.place_of(taken)?;
        self.out.instructions.last_mut().expect("the branch").detail = place;
        self.begin_block();
        // Until loops are found, this marks a block that is no place, and so may be dropped.
        self.out.blocks.last_mut().expect("a block is open").loop_end = UNSEEN;
        self.jump(not_taken)
    }

    /// Each target is reached forward, through a block of its own if need be, so a switch never closes a loop.
    pub(super) fn switch(&mut self, switch: Switch) -> Result<()> {
        let op = if switch.is_table() { Op::TableSwitch } else { Op::LookupSwitch };
        self.leave_with(op, 1, self.out.data.len() as u32)?;
        let default = self.forward_place_of(switch.default())?;
        self.out.data.extend([default, switch.cases().len() as u32]);
        for (key, target) in switch.cases() {
            let place = self.forward_place_of(target)?;
            self.out.data.extend([key as u32, place]);
        }
        Ok(())
    }

    fn forward_place_of(&mut self, bci: usize) -> Result<u32> {
        let target = self.place_of(bci)?;
        let places = &self.out.flow.places;
        if places[target as usize].block == UNSEEN {
            return Ok(target);
        }
        let (place, block) = (places.len() as u32, self.out.blocks.len() as u32);
        self.out.flow.places.push(Place { context: 0, bci: 0, catches: false, shape: StackShape::new(), block });
        self.begin_block();
        self.emit(Op::Goto, 0, target, &[]);
        Ok(place)
    }

    pub(super) fn call_subroutine(&mut self, entry: usize, return_bci: usize) -> Result<()> {
        let flow = &mut self.out.flow;
        // Subroutines never recurse, so one that seems open was left by a jump or an exception.
        let caller = flow.enclosing(|open| usize::from(open.entry) == entry).map_or(flow.context, |open| open.caller);
        let (entry_bci, return_bci) = (entry as u16, return_bci as u16);
        let known =
            flow.contexts.iter().skip(1).position(|known| (known.caller, known.return_bci) == (caller, return_bci));
        flow.context = known.map_or(flow.contexts.len(), |index| index + 1) as u32;
        if known.is_none() {
            flow.contexts.push(Subroutine { caller, entry: entry_bci, return_bci, address_local: None });
        }
        self.push_number(crate::classfile::Kind::Int, return_bci.into())?;
        self.jump(entry)
    }

    pub(super) fn return_from_subroutine(&mut self, local: u16) -> Result<()> {
        let flow = &mut self.out.flow;
        let subroutine = flow.enclosing(|open| open.address_local == Some(local)).ok_or(Failure::Malformed)?;
        flow.context = subroutine.caller;
        self.jump(subroutine.return_bci.into())
    }
}
