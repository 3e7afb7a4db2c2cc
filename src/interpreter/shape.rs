//! Shapes, and the layout of an instruction's words:
//!
//! ```text
//! handler | result | inputs ... | linkage ... | literal or target | profile ...      a switch's table follows instead
//! ```
//!
//! A slot's word is its offset from the frame pointer. A constant's word is the constant.

use crate::bytecode::{CONSTANT_ARGUMENTS, Instruction, Op, RegisterCode, Slot};
use crate::classfile::Kind;
use crate::method_area::profile_words;
use crate::templates::{Linkage, Variant};

/// How many instructions without a result the accumulator is followed through.
const ACCUMULATOR_REACH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Slot,
    Constant,
    Accumulator,
}

/// How much of a call has been done when its handler starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    Start,
    Selected,
    Returned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub op: Op,
    pub variant: Variant,
    pub stage: Stage,
    pub is_backward: bool,
    pub input_count: u16,
    /// The first inputs. A call's arguments are all taken as `long`s, and those past these are in slots.
    pub inputs: [(Source, Kind); CONSTANT_ARGUMENTS],
}

/// The result that the accumulator holds when an instruction starts.
pub(super) fn accumulated(code: &RegisterCode, index: usize) -> Option<(Kind, Slot)> {
    accumulated_in_block(code, code.blocks[code.block_of(index)].start as usize, index)
}

#[inline]
pub(super) fn accumulated_in_block(code: &RegisterCode, block_start: usize, index: usize) -> Option<(Kind, Slot)> {
    let changes_it = |earlier: &&Instruction| earlier.op.result().is_some() || passes_arguments(earlier.op);
    code.instructions[block_start..index].iter().rev().take(ACCUMULATOR_REACH).find(changes_it)?.defined()
}

pub(super) fn passes_arguments(op: Op) -> bool {
    matches!(op, Op::Call(..) | Op::CallLeaf(_) | Op::CallNative(_))
}

impl Shape {
    #[inline]
    pub fn of(code: &RegisterCode, index: usize, variant: Variant, accumulated: Option<(Kind, Slot)>) -> Shape {
        let instruction = &code.instructions[index];
        let (op, operands) = (instruction.op, code.inputs(instruction));
        let mut inputs = [(Source::Slot, Kind::Long); CONSTANT_ARGUMENTS];
        for (input, operand) in inputs.iter_mut().zip(operands).filter(|_| !matches!(op, Op::CallNative(_))) {
            let kind = if passes_arguments(op) { Kind::Long } else { operand.kind() };
            let source = match operand.slot() {
                None => Source::Constant,
                Some(slot)
                    if accumulated == Some((operand.kind(), slot))
                        && kind.is_floating() == operand.kind().is_floating() =>
                {
                    Source::Accumulator
                }
                Some(_) => Source::Slot,
            };
            *input = (source, kind);
        }
        let is_backward =
            matches!(op, Op::If(_) | Op::Goto) && code.blocks[instruction.detail as usize].start as usize <= index;
        Shape { op, variant, stage: Stage::Start, is_backward, input_count: operands.len() as u16, inputs }
    }

    pub fn of_call(code: &RegisterCode, index: usize, stage: Stage) -> Shape {
        Shape { stage, ..Shape::of(code, index, Variant::Runtime, None) }
    }

    pub fn layout(&self) -> Layout {
        Layout::of(self.op, self.input_count.into())
    }
}

/// Where each part of an instruction starts, in words.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub inputs: usize,
    pub linkage: usize,
    pub detail: usize,
    pub profile: usize,
    pub end: usize,
}

impl Layout {
    pub const RESULT: usize = 1;

    #[inline]
    pub fn of(op: Op, input_count: usize) -> Layout {
        let inputs = Layout::RESULT + usize::from(op.result().is_some());
        let linkage = inputs + input_count;
        let detail = linkage + Linkage::word_count(op);
        let profile = detail
            + match op {
                Op::Literal(_) => 2,
                Op::If(_) | Op::Goto => 1,
                _ => 0,
            };
        Layout { inputs, linkage, detail, profile, end: profile + profile_words(op) }
    }
}
