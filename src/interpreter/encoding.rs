//! Writing an instruction's words. An instruction that is not linked has the slow path as its handler; the runtime
//! rewrites it once it is. The handler is written last, so another thread sees either form whole.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, Release};

use bromo_arch::Value;

use super::handlers::Handlers;
use super::shape::{Layout, Shape, accumulated, accumulated_in_block};
use crate::bytecode::{Op, RegisterCode, Slot};
use crate::classfile::Kind;
use crate::method_area::MethodCode;
use crate::templates::{Linkage, Variant, stubs};
use crate::thread::frame::slot_offset;

/// Fills `starts` with where each instruction's words start, and where the last one's end.
pub fn word_starts(code: &RegisterCode, starts: &mut Vec<u32>) {
    let mut next = 0;
    starts.clear();
    for instruction in code.instructions {
        starts.push(next as u32);
        next += Layout::of(instruction.op, code.inputs(instruction).len()).end;
        if matches!(instruction.op, Op::TableSwitch | Op::LookupSwitch) {
            next += 2 + 2 * code.switch(instruction).cases.len();
        }
    }
    starts.push(next as u32);
}

/// Writes all of a method's words.
pub fn encode(method: &MethodCode) {
    let (code, mut handlers) = (method.view(), Handlers::lock());
    for block in code.blocks {
        for index in block.indices() {
            write_operands(method, &code, index);
            write_handler(
                method,
                &code,
                index,
                &mut handlers,
                accumulated_in_block(&code, block.start as usize, index),
            );
        }
    }
}

/// Rewrites an instruction that has just been linked.
pub fn relink(method: &MethodCode, index: usize) {
    let code = method.view();
    write_handler(method, &code, index, &mut Handlers::lock(), accumulated(&code, index));
}

fn words_of(method: &MethodCode, index: usize) -> &'static [AtomicU32] {
    &method.words.get()[method.word_starts[index] as usize..]
}

fn write(words: &[AtomicU32], values: impl IntoIterator<Item = u32>) {
    words.iter().zip(values).for_each(|(word, value)| word.store(value, Relaxed));
}

fn write_operands(method: &MethodCode, code: &RegisterCode, index: usize) {
    let (instruction, words) = (&code.instructions[index], words_of(method, index));
    let inputs = code.inputs(instruction);
    let layout = Layout::of(instruction.op, inputs.len());
    let target = |block: usize| method.word_address(code.blocks[block].start as usize);
    let result = instruction.defined().map(|(_, slot)| slot_offset(slot));
    let inputs = inputs.iter().map(|input| input.slot().map_or(input.constant(), slot_offset));
    write(&words[Layout::RESULT..], result.into_iter().chain(inputs).map(|word| word as u32));
    let detail = &words[layout.detail..];
    match instruction.op {
        Op::Literal(_) => write(detail, code.data[instruction.detail as usize..][..2].iter().copied()),
        Op::If(_) | Op::Goto => write(detail, [target(instruction.detail as usize)]),
        Op::TableSwitch | Op::LookupSwitch => {
            let table = code.switch(instruction);
            let cases = table.cases.iter().flat_map(|&[key, block]| [key, target(block as usize)]);
            write(detail, [target(table.default), table.cases.len() as u32].into_iter().chain(cases));
        }
        _ => {}
    }
}

fn write_handler(
    method: &MethodCode,
    code: &RegisterCode,
    index: usize,
    handlers: &mut Handlers,
    accumulated: Option<(Kind, Slot)>,
) {
    let (op, words) = (code.instructions[index].op, words_of(method, index));
    let link = Linkage::of(op, method.linked(index));
    if link.variant == Variant::Runtime || matches!(op, Op::Throw | Op::Fail(_) | Op::Trace) {
        return words[0].store(stubs::get().interpreter_execute, Release);
    }
    let shape = Shape::of(code, index, link.variant, accumulated);
    let layout = shape.layout();
    let facts = link.words.map(|word| match word {
        Value::Imm(number) => number as u32,
        Value::Pointer(address) => address,
        _ => unreachable!("linking gives constants"),
    });
    write(&words[layout.linkage..layout.detail], facts);
    words[0].store(handlers.handler(shape), Release);
}
