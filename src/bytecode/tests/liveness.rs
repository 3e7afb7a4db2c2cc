//! Liveness against its definition, and the reference maps of small methods.

use std::collections::BTreeSet;

use super::{for_each_jdk_method, with_translation};
use crate::bytecode::{HeldReferences, Liveness, Op, RegisterCode, Slot, for_each_reference};
use crate::classfile::Kind;
use crate::classfile::samples::{SAMPLE, Sample};

/// For each instruction, those that can run just before it, and whether they get to it by throwing.
fn predecessors(code: &RegisterCode) -> Vec<Vec<(usize, bool)>> {
    let mut predecessors = vec![Vec::new(); code.instructions.len()];
    let start = |block: usize| code.blocks[block].start as usize;
    for (number, block) in code.blocks.iter().enumerate() {
        for index in block.indices() {
            for handler in code.handlers_of(block) {
                predecessors[start(handler.block as usize)].push((index, true));
            }
            if index + 1 < block.end as usize {
                predecessors[index + 1].push((index, false));
            } else {
                code.for_each_successor(number, |next| predecessors[start(next)].push((index, false)));
            }
        }
    }
    predecessors
}

/// The pairs of an instruction and a slot that must survive it, found by walking back from each read that `counts`.
fn survivors(code: &RegisterCode, counts: fn(Kind) -> bool) -> BTreeSet<(usize, Slot)> {
    let (predecessors, mut found, mut pending) = (predecessors(code), BTreeSet::new(), Vec::new());
    for (index, instruction) in code.instructions.iter().enumerate() {
        let inputs = code.inputs(instruction).iter().filter(|input| counts(input.kind()));
        pending.extend(inputs.filter_map(|input| Some((index, input.slot()?))));
    }
    while let Some((index, slot)) = pending.pop() {
        for &(earlier, throws) in &predecessors[index] {
            let writes = !throws && code.instructions[earlier].defined().is_some_and(|(_, written)| written == slot);
            if !writes && found.insert((earlier, slot)) {
                pending.push((earlier, slot));
            }
        }
    }
    found
}

#[test]
fn a_slot_is_live_exactly_where_a_path_leads_to_a_read() {
    for_each_jdk_method(40, |name, code| {
        let table = Liveness::compute(code);
        let liveness = Liveness::new(code, &table);
        let (mut slots, mut references) = (BTreeSet::new(), BTreeSet::new());
        for index in 0..code.instructions.len() {
            slots.extend(liveness.across(index).slots.iter().map(|slot| (index, slot)));
            references.extend(liveness.across(index).references.iter().map(|slot| (index, slot)));
        }
        assert_eq!(slots, survivors(code, |_| true), "{name}");
        assert_eq!(references, survivors(code, |kind| kind == Kind::Reference), "{name}");
    });
}

#[test]
fn only_parameters_are_live_on_entry() {
    for_each_jdk_method(10, |name, code| {
        let table = Liveness::compute(code);
        let live = Liveness::new(code, &table).at_block(0);
        for slot in live.slots.iter() {
            let is_reference = code.parameters.get(usize::from(slot)).map(|&kind| kind == Kind::Reference);
            assert_eq!(is_reference, Some(live.references.contains(slot)), "{name}: s{slot}");
        }
    });
}

/// The references at the `new` of `void run(Sample, int)`: in a compiled frame, and in an interpreted one.
fn maps(sample: Sample) -> [Vec<Slot>; 2] {
    with_translation(Sample { descriptor: "(LSample;I)V", ..sample }, |code| {
        let index = code.instructions.iter().position(|it| it.op == Op::New).unwrap();
        let (live, held) = (Liveness::compute(code), HeldReferences::compute(code));
        [None, Some(HeldReferences(&held))].map(|held| {
            let mut slots = Vec::new();
            for_each_reference(code, index, Liveness::new(code, &live), held, false, |slot| slots.push(slot));
            slots
        })
    })
}

#[test]
fn only_the_interpreter_keeps_a_dead_variable() {
    assert_eq!(maps(Sample { code: "aload_0 astore_2 new S pop aload_2 athrow", ..SAMPLE }), [vec![2], vec![0, 2]]);
}

#[test]
fn a_variable_that_is_a_number_on_some_path_is_no_reference() {
    let forward = "iload_1 ifeq +5 iconst_1 istore_0 new S pop return";
    let around_a_loop = "new S pop iconst_1 istore_0 goto -6";
    for code in [forward, around_a_loop] {
        assert_eq!(maps(Sample { code, ..SAMPLE }), [[0_u16; 0]; 2], "{code}");
    }
}

#[test]
fn a_handler_keeps_the_old_value_of_the_variable_being_assigned() {
    let sample = Sample { code: "new S astore_0 return pop aload_0 athrow", handlers: &[[0, 4, 5]], ..SAMPLE };
    assert_eq!(maps(sample), [[0]; 2]);
}

#[test]
fn slots_past_the_first_word_of_a_set_are_tracked() {
    let sample =
        Sample { max_locals: 200, code: "aload_0 astore 64 aload_0 astore 199 new S aload 199 athrow", ..SAMPLE };
    assert_eq!(maps(sample), [vec![199], vec![0, 64, 199]]);
}
