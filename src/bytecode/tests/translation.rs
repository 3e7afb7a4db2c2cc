//! The register code that particular bytecode becomes, and the rules that all register code keeps.

use super::{for_each_jdk_method, with_translation};
use crate::bytecode::{Block, Op, RegisterCode, Test};
use crate::classfile::Kind;
use crate::classfile::instruction::Condition;
use crate::classfile::samples::{SAMPLE, Sample};

/// Each block's instructions, and the handlers that cover it.
fn blocks(sample: Sample) -> Vec<String> {
    with_translation(sample, |code| {
        let describe = |block: &Block| {
            let instructions = code.instructions[block.indices()].iter().map(|it| code.describe(it));
            let handlers = code.handlers_of(block).iter().map(|handler| format!("caught by B{}", handler.block));
            instructions.chain(handlers).collect::<Vec<_>>().join("; ")
        };
        code.blocks.iter().map(describe).collect()
    })
}

fn blocks_of(code: &str) -> Vec<String> {
    blocks(Sample { code, ..SAMPLE })
}

#[test]
fn loads_constants_and_stores_emit_nothing() {
    let code = "iconst_2 iload_0 imul istore_1 iload_1 dup pop ireturn";
    assert_eq!(blocks_of(code), ["s1 = Binary(Mul, Int) s0, 2; Return(Int) s1"]);
}

#[test]
fn a_loaded_value_is_copied_before_its_variable_changes() {
    let code = "iload_0 iinc 0 1 iload_0 isub ireturn";
    let expected = "s4 = Move(Int) s0; s0 = Binary(Add, Int) s0, 1; s4 = Binary(Sub, Int) s4, s0; Return(Int) s4";
    assert_eq!(blocks_of(code), [expected]);
}

#[test]
fn parameters_lie_side_by_side() {
    assert_eq!(blocks(Sample { descriptor: "(JI)I", code: "iload_2 ireturn", ..SAMPLE }), ["Return(Int) s1"]);
}

#[test]
fn dead_code_vanishes() {
    assert_eq!(blocks_of("goto +5 iconst_1 ireturn iload_0 ireturn").concat(), "Return(Int) s0");
}

#[test]
fn a_fused_comparison_keeps_its_answer_for_nan() {
    for (comparison, expected) in [("fcmpl iflt", true), ("fcmpg iflt", false), ("fcmpl ifne", true)] {
        let code = format!("fload_0 fload_1 {comparison} +5 iconst_0 ireturn iconst_1 ireturn");
        let first = with_translation(Sample { descriptor: "(FF)I", code: &code, ..SAMPLE }, |it| it.instructions[0].op);
        assert!(matches!(first, Op::If(test) if test.holds_for_nan == expected), "{comparison} became {first:?}");
    }
}

#[test]
fn a_branch_that_is_turned_round_takes_nan_the_other_way() {
    let sample = Sample { descriptor: "(FF)I", code: "fload_0 fload_1 fcmpl ifge +3 iconst_1 ireturn", ..SAMPLE };
    let expected = Test { condition: Condition::Lt, kind: Kind::Float, holds_for_nan: true };
    assert_eq!(with_translation(sample, |code| code.instructions[0].op), Op::If(expected));
}

#[test]
fn each_call_of_a_subroutine_gets_a_copy() {
    let code = blocks(Sample { major: 49, code: "jsr +8 jsr +5 iload_0 ireturn astore_1 iinc 0 7 ret 1", ..SAMPLE });
    assert_eq!(code.concat().matches("s0 = Binary(Add, Int) s0, 7").count(), 2, "{code:?}");
}

#[test]
fn a_synchronized_method_unlocks_on_both_ways_out() {
    let expected = [
        "s4 = Constant(OwnClass); MonitorEnter s4",
        "MonitorExit s4; Return(Int) s0; caught by B2",
        "s5 = Catch; MonitorExit s4; Throw s5",
    ];
    assert_eq!(blocks(Sample { method_access: 0x0029, ..SAMPLE }), expected);
}

#[test]
fn malformed_bytecode_becomes_a_body_that_throws() {
    let overflow = "iload_0 ".repeat(20) + "ireturn";
    for code in ["iadd ireturn", "iload 9 ireturn", "goto +99", "iload_0", "ret 0", "getstatic +99 ireturn", &overflow]
    {
        assert_eq!(blocks_of(code), ["Fail(Malformed)"], "{code}");
    }
}

#[test]
fn the_jdk_translates_to_well_formed_code() {
    for_each_jdk_method(10, |name, code| {
        check_instructions(name, code);
        check_blocks(name, code);
    });
}

fn check_instructions(name: &str, code: &RegisterCode) {
    for instruction in code.instructions {
        let inputs = code.inputs(instruction);
        let mut slots = inputs.iter().filter_map(|input| input.slot()).chain(instruction.defined().map(|it| it.1));
        let mut constants = (0..inputs.len()).filter(|&index| inputs[index].slot().is_none());
        let is_sound = !matches!(instruction.op, Op::Fail(_))
            && slots.all(|slot| usize::from(slot) < code.slot_count)
            && constants.all(|index| instruction.op.takes_constant(index));
        assert!(is_sound, "{name}: {}", code.describe(instruction));
    }
}

fn check_blocks(name: &str, code: &RegisterCode) {
    let mut end = 0;
    for (number, block) in code.blocks.iter().enumerate() {
        assert_eq!(std::mem::replace(&mut end, block.end), block.start, "{name}: a gap before B{number}");
        let mut inner = code.instructions[block.indices()].iter().rev().skip(1);
        assert!(
            inner.all(|it| it.op.falls_through() && !matches!(it.op, Op::If(_))),
            "{name}: a jump within B{number}"
        );
        code.for_each_successor(number, |next| {
            let loop_end = code.blocks[next].loop_end as usize;
            assert!(
                next > number || loop_end > number,
                "{name}: B{number} jumps back to B{next} from outside its loop"
            );
        });
        for handler in code.handlers_of(block) {
            let first = code.instructions[code.blocks[handler.block as usize].start as usize];
            assert_eq!(first.op, Op::Catch, "{name}: B{} is a handler", handler.block);
        }
    }
    assert_eq!(end as usize, code.instructions.len(), "{name}");
}
