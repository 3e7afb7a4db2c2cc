//! The virtual operand stack. An entry names where its value is: a constant, a local variable, or a temporary slot. A
//! value is copied only when its slot is about to be overwritten, and at the end of a block, where each entry must be in
//! the slot of its own position.

use smallvec::SmallVec;

use super::{Result, Translation};
use crate::bytecode::{Failure, Op, Operand, Slot};
use crate::classfile::Kind;
use crate::classfile::instruction::StackOp;

/// Beyond `max_stack`: those for an appendix, a constant that `iinc` or `if` pushes or the offset of a `char`, and one to break cycles of moves.
const SPARE_SLOTS: usize = 5;

/// As many as the longest call takes. An instruction has room for no more than twice that.
const MOST_TRACED_VALUES: usize = 255;

/// The kinds on the stack where a block starts, by position.
pub(super) type StackShape = SmallVec<[Option<Kind>; 8]>;

#[derive(Default)]
pub(super) struct VirtualStack {
    /// One for each position of the JVM's stack; the upper half of a `long` or `double` is `None`.
    entries: Vec<Option<Operand>>,
    /// How many entries name each slot.
    uses: Vec<u16>,
    /// The slot of each local variable. It differs from the index only so that the parameters lie side by side.
    local_slots: Vec<Slot>,
    slot_count: usize,
}

/// Appends the slot of each local variable that the parameters take. Any later variable's slot is its index.
#[inline]
pub(in crate::bytecode) fn slots_of_parameters(parameters: &[Kind], slots: &mut Vec<Slot>) {
    let mut spare = parameters.len()..;
    for (slot, kind) in parameters.iter().enumerate() {
        slots.push(slot as Slot);
        slots.extend(spare.by_ref().take(kind.slots() - 1).map(|slot| slot as Slot));
    }
}

impl VirtualStack {
    pub fn reset(&mut self, parameters: &[Kind], locals: usize, stack: usize) -> Result<()> {
        self.entries.clear();
        self.local_slots.clear();
        slots_of_parameters(parameters, &mut self.local_slots);
        let locals = locals.max(self.local_slots.len());
        let capacity = Slot::try_from(locals + stack + SPARE_SLOTS).or(Err(Failure::TooLarge))?;
        self.local_slots.extend(self.local_slots.len() as Slot..locals as Slot);
        self.uses.clear();
        self.uses.resize(capacity.into(), 0);
        self.slot_count = locals;
        Ok(())
    }

    pub fn local_count(&self) -> usize {
        self.local_slots.len()
    }

    pub fn slot_count(&self) -> usize {
        self.slot_count
    }

    pub fn height(&self) -> usize {
        self.entries.len()
    }

    pub fn local(&self, index: u16) -> Result<Slot> {
        self.local_slots.get(usize::from(index)).copied().ok_or(Failure::Malformed)
    }

    fn home(&self, position: usize) -> Slot {
        (self.local_count() + position) as Slot
    }

    #[inline]
    fn count(&mut self, entry: Option<Operand>, change: i16) {
        if let Some(slot) = entry.and_then(Operand::slot) {
            let uses = &mut self.uses[usize::from(slot)];
            *uses = uses.wrapping_add_signed(change);
            self.slot_count = self.slot_count.max(usize::from(slot) + 1);
        }
    }

    #[inline]
    fn push_entry(&mut self, entry: Option<Operand>) -> Result<()> {
        if self.local_count() + self.height() + 1 >= self.uses.len() {
            return Err(Failure::Malformed);
        }
        self.count(entry, 1);
        self.entries.push(entry);
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, operand: Operand) -> Result<()> {
        self.push_entry(Some(operand))?;
        if operand.kind().slots() == 2 { self.push_entry(None) } else { Ok(()) }
    }

    #[inline]
    fn truncate(&mut self, height: usize) {
        while self.height() > height {
            let entry = self.entries.pop().flatten();
            self.count(entry, -1);
        }
    }

    fn replace(&mut self, position: usize, operand: Operand) {
        let old = self.entries[position].replace(operand);
        self.count(old, -1);
        self.count(Some(operand), 1);
    }

    /// The position of the deepest of the top `count` values.
    #[inline]
    pub fn position_of(&self, count: usize) -> Result<usize> {
        let mut values = self.entries.iter().enumerate().rev().filter(|(_, entry)| entry.is_some());
        match count {
            0 => Ok(self.height()),
            _ => values.nth(count - 1).map(|(position, _)| position).ok_or(Failure::Malformed),
        }
    }

    /// The value `depth` places below the top one.
    pub fn peek(&self, depth: usize) -> Result<Operand> {
        self.entries[self.position_of(depth + 1)?].ok_or(Failure::Malformed)
    }

    pub fn pop(&mut self) -> Result<Operand> {
        let value = self.peek(0)?;
        self.truncate(self.position_of(1)?);
        Ok(value)
    }

    /// Exchanges the two top values, which are of one kind.
    pub fn swap_values(&mut self) -> Result<()> {
        let (lower, upper) = (self.position_of(2)?, self.position_of(1)?);
        self.entries.swap(lower, upper);
        Ok(())
    }

    /// Moves the top value, which takes two positions, below the one under it, which takes one.
    pub fn sink_wide_value(&mut self) -> Result<()> {
        let base = self.position_of(2)?;
        self.entries[base..].rotate_left(1);
        Ok(())
    }

    pub fn shuffle(&mut self, op: StackOp) -> Result<()> {
        let (popped, pushed) = op.effect();
        let base = self.height().checked_sub(popped).ok_or(Failure::Malformed)?;
        let old: SmallVec<[Option<Operand>; 4]> = self.entries[base..].into();
        self.truncate(base);
        pushed.iter().try_for_each(|&index| self.push_entry(old[usize::from(index)]))
    }

    /// A temporary slot that no entry names: that of `position`, if it can be.
    #[inline]
    fn free_slot(&self, position: usize) -> Slot {
        let is_free = |slot: &Slot| self.uses[usize::from(*slot)] == 0;
        let preferred = self.home(position)..self.uses.len() as Slot;
        preferred.chain(self.home(0)..).find(is_free).expect("there are more temporaries than entries")
    }

    pub fn shape(&self) -> StackShape {
        self.entries.iter().map(|entry| entry.map(Operand::kind)).collect()
    }

    /// Starts a block: every entry is in its own slot.
    pub fn restore(&mut self, shape: &StackShape) -> Result<()> {
        self.truncate(0);
        shape
            .iter()
            .try_for_each(|kind| self.push_entry(kind.map(|kind| Operand::of_slot(kind, self.home(self.height())))))
    }
}

impl Translation<'_> {
    fn copy(&mut self, value: Operand, slot: Slot) -> Operand {
        self.emit(Op::Move(value.kind()), slot, 0, &[value]);
        Operand::of_slot(value.kind(), slot)
    }

    /// Frees `slot` to be overwritten, by copying its value for the entries that name it.
    pub(super) fn evacuate(&mut self, slot: Slot) {
        let mut copy = None;
        let mut position = self.out.stack.height();
        while self.out.stack.uses[usize::from(slot)] > 0 {
            position -= 1;
            if let Some(value) = self.out.stack.entries[position].filter(|value| value.slot() == Some(slot)) {
                let moved = *copy.get_or_insert_with(|| self.copy(value, self.out.stack.free_slot(position)));
                self.out.stack.replace(position, moved);
            }
        }
    }

    /// Puts the entries below `height` in their own slots.
    pub(super) fn settle(&mut self, height: usize) {
        for position in 0..height {
            let home = self.out.stack.home(position);
            if self.out.stack.entries[position].is_some_and(|value| value.slot() != Some(home)) {
                self.evacuate(home);
                let settled = self.out.stack.entries[position].map(|value| self.copy(value, home));
                self.out.stack.replace(position, settled.expect("the entry holds a value"));
            }
        }
    }

    /// Copies into slots those of the top `count` values that are constants which `op` does not take.
    #[inline]
    pub(super) fn prepare_inputs(&mut self, op: Op, count: usize) -> Result<usize> {
        let base = self.out.stack.position_of(count)?;
        let mut index = 0;
        for position in base..self.out.stack.height() {
            let Some(value) = self.out.stack.entries[position] else { continue };
            if value.slot().is_none() && !op.takes_constant(index) {
                let stored = self.copy(value, self.out.stack.free_slot(position));
                self.out.stack.replace(position, stored);
            }
            index += 1;
        }
        Ok(base)
    }

    /// Emits `op` on the top `count` values, and puts its result in their place.
    pub(super) fn apply(&mut self, op: Op, count: usize, detail: u32) -> Result<()> {
        let base = self.prepare_inputs(op, count)?;
        let out = &mut *self.out;
        let first = out.operands.len();
        out.operands.extend(out.stack.entries[base..].iter().flatten());
        out.stack.truncate(base);
        let result = op.result().map(|kind| Operand::of_slot(kind, out.stack.free_slot(base)));
        let slot = result.and_then(Operand::slot).unwrap_or(0);
        out.instructions.push(super::Instruction::new(op, self.bci, slot, detail, first..out.operands.len()));
        result.map_or(Ok(()), |result| out.stack.push(result))
    }

    /// Pops the top value into a local variable's slot, by redirecting the instruction that made it if that can be done.
    pub(super) fn store(&mut self, local: Slot) -> Result<()> {
        self.evacuate(local);
        let value = self.out.stack.pop()?;
        let out = &mut *self.out;
        let is_unshared_temporary =
            |slot: &Slot| usize::from(*slot) >= out.stack.local_count() && out.stack.uses[usize::from(*slot)] == 0;
        let defined = value.slot().filter(is_unshared_temporary).map(|slot| (value.kind(), slot));
        let block_start = out.blocks.last().map_or(0, |block| block.start as usize);
        match out.instructions[block_start..].last_mut() {
            Some(last) if defined.is_some() && last.defined() == defined => last.result = local,
            _ => _ = self.copy(value, local),
        }
        Ok(())
    }

    #[cold]
    pub(super) fn trace(&mut self) {
        let values: Vec<Operand> = self.out.stack.entries.iter().flatten().copied().collect();
        self.emit(Op::Trace, 0, 0, &values[values.len().saturating_sub(MOST_TRACED_VALUES)..]);
    }

    /// Pushes a number, given as its bits.
    pub(super) fn push_number(&mut self, kind: Kind, bits: i64) -> Result<()> {
        if let Some(constant) = Operand::of_constant(kind, bits).filter(|_| !kind.is_floating()) {
            return self.out.stack.push(constant);
        }
        let index = self.out.data.len() as u32;
        self.out.data.extend([bits as u32, if kind.slots() == 2 { (bits >> 32) as u32 } else { 0 }]);
        self.apply(Op::Literal(kind), 0, index)
    }
}
