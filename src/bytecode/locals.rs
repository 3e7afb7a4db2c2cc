//! What each local variable holds at an instruction, for tracing. As in the verifier, a variable has a kind only if the last
//! write on every path was of that kind, and none has cut a `long` or `double` in half.

use super::translate::slots_of_parameters;
use super::{Operand, RegisterCode, Slot};
use crate::classfile::Kind;

/// By the index that bytecode uses, which for a parameter need not be its slot.
type Kinds = Vec<Option<Kind>>;

fn write(kinds: &mut Kinds, index: usize, kind: Kind) {
    if index > 0 && kinds[index - 1].is_some_and(|below| below.slots() == 2) {
        kinds[index - 1] = None;
    }
    kinds[index..].iter_mut().take(kind.slots()).for_each(|covered| *covered = None);
    kinds[index] = Some(kind);
}

/// Returns whether the entry has changed.
fn merge(entry: &mut Option<Kinds>, kinds: &Kinds) -> bool {
    let agreed = |(ours, theirs): (&Option<Kind>, &Option<Kind>)| ours.filter(|_| ours == theirs);
    let merged = Some(entry.as_ref().unwrap_or(kinds).iter().zip(kinds).map(agreed).collect());
    std::mem::replace(entry, merged) != *entry
}

/// Each local variable before an instruction. A reference among them is one that the interpreter keeps up to date.
pub fn locals_at(code: &RegisterCode, index: usize) -> Vec<Option<Operand>> {
    let mut slots = Vec::new();
    slots_of_parameters(code.parameters, &mut slots);
    slots.extend(slots.len() as Slot..code.local_count as Slot);
    let define = |kinds: &mut Kinds, (kind, slot)| {
        if let Some(index) = slots.iter().position(|&local| local == slot) {
            write(kinds, index, kind);
        }
    };

    let mut entries: Vec<Option<Kinds>> = vec![None; code.blocks.len()];
    let at_start = entries[0].insert(vec![None; slots.len()]);
    code.parameters.iter().copied().zip(0..).for_each(|parameter| define(at_start, parameter));
    let (mut pending, mut found) = (vec![0], Kinds::new());
    while let Some(number) = pending.pop() {
        let (block, mut kinds) = (&code.blocks[number], entries[number].clone().expect("it has been reached"));
        let mut reach = |next: usize, kinds: &Kinds| pending.extend(merge(&mut entries[next], kinds).then_some(next));
        for at in block.indices() {
            if at == index {
                found.clone_from(&kinds);
            }
            code.handlers_of(block).iter().for_each(|handler| reach(handler.block as usize, &kinds));
            code.instructions[at].defined().into_iter().for_each(|defined| define(&mut kinds, defined));
        }
        code.for_each_successor(number, |next| reach(next, &kinds));
    }
    found.into_iter().zip(slots).map(|(kind, slot)| Some(Operand::of_slot(kind?, slot))).collect()
}
