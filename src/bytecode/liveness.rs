//! Which slots matter where: for the register allocators, and as the collector's reference maps.
//!
//! A slot is *live* if some path reads it before writing it, and a *live reference* if that read is of a reference. Verified
//! code reads a reference only where every path has put one, so no type inference is needed.
//!
//! The interpreter also keeps the references in dead local variables, as HotSpot's does, since programs that demonstrate the
//! collector depend on it. A local *holds* a reference if the last write on every path was of one.
//!
//! The sets are bit vectors of one width, in flat tables.

use super::{Instruction, RegisterCode, Slot};
use crate::classfile::Kind;

#[derive(Clone, Copy)]
pub struct SlotSet<'a>(&'a [u64]);

impl<'a> SlotSet<'a> {
    #[inline]
    pub fn contains(self, slot: Slot) -> bool {
        self.0[usize::from(slot / 64)] >> (slot % 64) & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Slot> + use<'a> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rest = |bits: &u64| Some(bits & (bits - 1)).filter(|&rest| rest != 0);
            std::iter::successors(Some(word).filter(|&word| word != 0), rest)
                .map(move |bits| (index * 64) as Slot + bits.trailing_zeros() as Slot)
        })
    }
}

#[inline]
fn assign(set: &mut [u64], slot: Slot, member: bool) {
    let word = &mut set[usize::from(slot / 64)];
    *word = *word & !(1 << (slot % 64)) | u64::from(member) << (slot % 64);
}

#[inline]
fn combine(set: &mut [u64], other: &[u64], join: impl Fn(u64, u64) -> u64) -> bool {
    set.iter_mut().zip(other).fold(false, |changed, (word, &other)| {
        let joined = join(*word, other);
        changed | (std::mem::replace(word, joined) != joined)
    })
}

fn width(code: &RegisterCode) -> usize {
    code.slot_count / 64 + 1
}

#[derive(Clone, Copy)]
pub struct Live<'a> {
    pub slots: SlotSet<'a>,
    pub references: SlotSet<'a>,
}

/// A view of the table that [`Liveness::compute`] makes: a row for each block, then one for each instruction.
#[derive(Clone, Copy)]
pub struct Liveness<'a> {
    table: &'a [u64],
    width: usize,
    block_count: usize,
}

impl<'a> Liveness<'a> {
    pub fn new(code: &RegisterCode, table: &'a [u64]) -> Liveness<'a> {
        Liveness { table, width: width(code), block_count: code.blocks.len() }
    }

    pub fn compute(code: &RegisterCode) -> Vec<u64> {
        // Nearly every method has one word a set, and a constant width removes the inner loops.
        match width(code) {
            1 => Liveness::compute_with(code, 1),
            width => Liveness::compute_with(code, width),
        }
    }

    #[inline(always)]
    fn compute_with(code: &RegisterCode, width: usize) -> Vec<u64> {
        let row = 2 * width;
        let mut table = vec![0; (code.blocks.len() + code.instructions.len() + 2) * row];
        let (entries, rest) = table.split_at_mut(code.blocks.len() * row);
        let (across, scratch) = rest.split_at_mut(code.instructions.len() * row);
        let (live, caught) = scratch.split_at_mut(row);
        // Only a change that flows backward along a loop, or from an earlier handler, needs another round.
        let mut again = true;
        while std::mem::take(&mut again) {
            for (number, block) in code.blocks.iter().enumerate().rev() {
                live.fill(0);
                caught.fill(0);
                code.for_each_successor(number, |next| _ = combine(live, &entries[next * row..], |a, b| a | b));
                for handler in code.handlers_of(block) {
                    combine(caught, &entries[handler.block as usize * row..], |a, b| a | b);
                }
                for index in block.indices().rev() {
                    let instruction = &code.instructions[index];
                    if let Some((_, slot)) = instruction.defined() {
                        assign(&mut live[..width], slot, false);
                        assign(&mut live[width..], slot, false);
                    }
                    combine(live, caught, |a, b| a | b);
                    across[index * row..][..row].copy_from_slice(live);
                    for input in code.inputs(instruction) {
                        if let Some(slot) = input.slot() {
                            assign(&mut live[..width], slot, true);
                            assign(&mut live[width..], slot, input.kind() == Kind::Reference);
                        }
                    }
                }
                let is_handler =
                    code.instructions.get(block.start as usize).is_some_and(|first| first.op == super::Op::Catch);
                again |= combine(&mut entries[number * row..][..row], live, |a, b| a | b)
                    && (block.is_loop_header() || is_handler);
            }
        }
        table.truncate(table.len() - 2 * row);
        table
    }

    #[inline]
    fn row(&self, row: usize) -> Live<'a> {
        let (slots, references) = self.table[row * 2 * self.width..][..2 * self.width].split_at(self.width);
        Live { slots: SlotSet(slots), references: SlotSet(references) }
    }

    #[inline]
    pub fn at_block(&self, block: usize) -> Live<'a> {
        self.row(block)
    }

    /// What must survive an instruction: all that is live after it but its result, and all that its handlers read.
    #[inline]
    pub fn across(&self, instruction: usize) -> Live<'a> {
        self.row(self.block_count + instruction)
    }
}

/// A view of the table that [`HeldReferences::compute`] makes: a row for each block.
#[derive(Clone, Copy)]
pub struct HeldReferences<'a>(pub &'a [u64]);

impl HeldReferences<'_> {
    fn step(code: &RegisterCode, held: &mut [u64], instruction: &Instruction) {
        if let Some((kind, slot)) = instruction.defined() {
            assign(held, slot, kind == Kind::Reference && usize::from(slot) < code.local_count);
        }
    }

    pub fn compute(code: &RegisterCode) -> Vec<u64> {
        let width = width(code);
        let mut entries = vec![u64::MAX; code.blocks.len() * width];
        entries[..width].fill(0);
        for (slot, &kind) in code.parameters.iter().enumerate() {
            assign(&mut entries, slot as Slot, kind == Kind::Reference);
        }
        let (mut held, mut throughout) = (vec![0; width], vec![0; width]);
        let mut again = true;
        while std::mem::take(&mut again) {
            for (number, block) in code.blocks.iter().enumerate() {
                held.copy_from_slice(&entries[number * width..][..width]);
                throughout.copy_from_slice(&held);
                for instruction in &code.instructions[block.indices()] {
                    combine(&mut throughout, &held, |a, b| a & b);
                    HeldReferences::step(code, &mut held, instruction);
                }
                let mut meet = |next: usize, held: &[u64]| {
                    again |= combine(&mut entries[next * width..][..width], held, |a, b| a & b) && next <= number;
                };
                code.for_each_successor(number, |next| meet(next, &held));
                code.handlers_of(block).iter().for_each(|handler| meet(handler.block as usize, &throughout));
            }
        }
        entries
    }
}

/// Visits, once each, the slots that the collector must update in a frame that is stopped at an instruction.
pub fn for_each_reference(
    code: &RegisterCode,
    index: usize,
    liveness: Liveness,
    held: Option<HeldReferences>,
    with_inputs: bool,
    visit: impl FnMut(Slot),
) {
    let mut map = smallvec::SmallVec::<[u64; 4]>::from_elem(0, liveness.width);
    if let Some(HeldReferences(entries)) = held {
        let block = code.block_of(index);
        map.copy_from_slice(&entries[block * liveness.width..][..liveness.width]);
        for instruction in &code.instructions[code.blocks[block].start as usize..index] {
            HeldReferences::step(code, &mut map, instruction);
        }
    }
    combine(&mut map, liveness.across(index).references.0, |a, b| a | b);
    if with_inputs {
        let inputs = code.inputs(&code.instructions[index]).iter();
        inputs
            .filter(|input| input.kind() == Kind::Reference)
            .filter_map(|input| input.slot())
            .for_each(|slot| assign(&mut map, slot, true));
    }
    SlotSet(&map).iter().for_each(visit);
}

/// The slots that must be kept at an instruction, in order, each with whether it holds a reference.
pub fn live_slots(
    code: &RegisterCode,
    index: usize,
    liveness: Liveness,
    with_inputs: bool,
) -> smallvec::SmallVec<[(Slot, bool); 16]> {
    let Live { slots, references } = liveness.across(index);
    let mut live: smallvec::SmallVec<[(Slot, bool); 16]> =
        slots.iter().map(|slot| (slot, references.contains(slot))).collect();
    for input in code.inputs(&code.instructions[index]).iter().filter(|_| with_inputs) {
        if let Some(slot) = input.slot()
            && let Err(position) = live.binary_search_by_key(&slot, |&(slot, _)| slot)
        {
            live.insert(position, (slot, input.kind() == Kind::Reference));
        }
    }
    live
}

/// The slots that are live where a block starts, each with the kind of a read that it reaches.
pub fn kinds_at(code: &RegisterCode, liveness: Liveness, start: usize) -> Vec<(Slot, Kind)> {
    let mut seen_for = vec![None; code.blocks.len()];
    let mut kind_of = |slot: Slot| {
        let mut pending = vec![start];
        loop {
            let number = pending.pop().expect("a live slot reaches a read");
            if !liveness.at_block(number).slots.contains(slot) || seen_for[number].replace(slot) == Some(slot) {
                continue;
            }
            pending.extend(code.handlers_of(&code.blocks[number]).iter().map(|handler| handler.block as usize));
            let read =
                |instruction: &Instruction| code.inputs(instruction).iter().find(|input| input.slot() == Some(slot));
            let touches = |instruction: &&Instruction| {
                read(instruction).is_some() || instruction.defined().is_some_and(|(_, written)| written == slot)
            };
            match code.instructions[code.blocks[number].indices()].iter().find(touches).map(read) {
                Some(Some(input)) => return input.kind(),
                Some(None) => {}
                None => code.for_each_successor(number, |next| pending.push(next)),
            }
        }
    };
    liveness.at_block(start).slots.iter().map(|slot| (slot, kind_of(slot))).collect()
}
