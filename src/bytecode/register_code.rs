//! Register code: the one form of a method that every tier reads.
//!
//! Local variables and operand stack entries are all *slots* of the frame, each 8 bytes whatever its kind, and an
//! instruction names the slots that it reads and writes. The parameters are the first slots, one each.

use std::fmt;
use std::ops::Range;

use super::Op;
use crate::classfile::Kind;

pub type Slot = u16;

/// A slot or a small constant, with its kind: `payload: 28 | is constant: 1 | kind: 3`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operand(i32);

impl Operand {
    const IS_CONSTANT: i32 = 8;

    #[inline]
    pub fn of_slot(kind: Kind, slot: Slot) -> Operand {
        Operand(i32::from(slot) << 4 | kind as i32)
    }

    /// An integer, if it is small enough, or null as the reference zero.
    #[inline]
    pub fn of_constant(kind: Kind, value: i64) -> Option<Operand> {
        let payload = i32::try_from(value).ok()?.checked_mul(16)?;
        Some(Operand(payload | Operand::IS_CONSTANT | kind as i32))
    }

    pub fn zero(kind: Kind) -> Operand {
        Operand(Operand::IS_CONSTANT | kind as i32)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.0 & 7 {
            0 => Kind::Int,
            1 => Kind::Long,
            2 => Kind::Float,
            3 => Kind::Double,
            _ => Kind::Reference,
        }
    }

    #[inline]
    pub fn slot(self) -> Option<Slot> {
        (self.0 & Operand::IS_CONSTANT == 0).then_some((self.0 >> 4) as Slot)
    }

    /// The value, if [`Operand::slot`] is `None`.
    #[inline]
    pub fn constant(self) -> i32 {
        self.0 >> 4
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.slot() {
            Some(slot) => write!(out, "s{slot}"),
            None if self.kind() == Kind::Reference => write!(out, "null"),
            None => write!(out, "{}", self.constant()),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub op: Op,
    /// The program counter: where the bytecode that this came from starts.
    pub bci: u16,
    /// The slot written, if the operation has a result.
    pub result: Slot,
    /// What the operation says it is.
    pub detail: u32,
    /// `first operand: 23 | count: 9`.
    inputs: u32,
}

impl Instruction {
    pub const MOST_OPERANDS: usize = 1 << 23;

    pub(super) fn new(op: Op, bci: u16, result: Slot, detail: u32, inputs: Range<usize>) -> Instruction {
        Instruction { op, bci, result, detail, inputs: (inputs.start << 9 | inputs.len()) as u32 }
    }

    #[inline]
    pub fn defined(&self) -> Option<(Kind, Slot)> {
        self.op.result().map(|kind| (kind, self.result))
    }
}

/// Straight-line code. One that does not end in a jump falls into the next.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub start: u32,
    pub end: u32,
    pub(super) first_handler: u32,
    pub(super) handler_count: u32,
    /// For a loop header, which is any target of a backward jump, one past the last block that jumps to it. Otherwise zero.
    pub loop_end: u32,
}

impl Block {
    #[inline]
    pub fn indices(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_loop_header(&self) -> bool {
        self.loop_end != 0
    }
}

#[derive(Clone, Copy)]
pub struct Handler {
    pub block: u32,
    /// The pool index of the class caught, or zero for any.
    pub catch_type: u16,
}

#[derive(Clone, Copy)]
pub struct RegisterCode<'a> {
    pub instructions: &'a [Instruction],
    pub operands: &'a [Operand],
    pub blocks: &'a [Block],
    pub handlers: &'a [Handler],
    /// Literals and switch tables.
    pub data: &'a [u32],
    pub parameters: &'a [Kind],
    /// The slots below this are local variables; the others hold the operand stack.
    pub local_count: usize,
    pub slot_count: usize,
}

#[derive(Clone, Copy)]
pub struct SwitchTable<'a> {
    pub default: usize,
    /// Each key, as an `i32`, with its target.
    pub cases: &'a [[u32; 2]],
}

impl<'a> RegisterCode<'a> {
    #[inline]
    pub fn inputs(&self, instruction: &Instruction) -> &'a [Operand] {
        &self.operands[(instruction.inputs >> 9) as usize..][..(instruction.inputs & 0x1FF) as usize]
    }

    pub fn literal(&self, instruction: &Instruction) -> u64 {
        let words = &self.data[instruction.detail as usize..];
        u64::from(words[0]) | u64::from(words[1]) << 32
    }

    pub fn switch(&self, instruction: &Instruction) -> SwitchTable<'a> {
        let words = &self.data[instruction.detail as usize..];
        SwitchTable { default: words[0] as usize, cases: &words[2..].as_chunks().0[..words[1] as usize] }
    }

    /// The handlers that cover a block, in the order in which they are tried.
    #[inline]
    pub fn handlers_of(&self, block: &Block) -> &'a [Handler] {
        &self.handlers[block.first_handler as usize..][..block.handler_count as usize]
    }

    /// The lock's slot, for a handler that only releases a lock and throws again, as that of `synchronized` does.
    pub fn lock_released_by(&self, handler: &Handler) -> Option<Slot> {
        const MOST_INSTRUCTIONS: usize = 8;
        let start = |block: u32| self.blocks[block as usize].start as usize;
        let (mut index, mut lock) = (start(handler.block), None);
        let mut exception = smallvec::SmallVec::<[Slot; 4]>::new();
        for _ in 0..MOST_INSTRUCTIONS {
            let instruction = self.instructions.get(index)?;
            let input = self.inputs(instruction).first().and_then(|input| input.slot());
            let reads_exception = input.is_some_and(|slot| exception.contains(&slot));
            index += 1;
            match instruction.op {
                Op::Catch => exception.push(instruction.result),
                Op::Move(_) if reads_exception => exception.push(instruction.result),
                Op::Goto => index = start(instruction.detail),
                Op::MonitorExit if lock.is_none() && !reads_exception => lock = Some(input?),
                Op::Throw if reads_exception => return lock,
                _ => return None,
            }
        }
        None
    }

    pub fn block_of(&self, instruction: usize) -> usize {
        self.blocks.partition_point(|block| block.end as usize <= instruction)
    }

    /// Visits the blocks that control passes to from the end of one, exceptions aside. A block may come up twice.
    #[inline]
    pub fn for_each_successor(&self, block: usize, mut visit: impl FnMut(usize)) {
        let Some(last) = self.instructions[self.blocks[block].indices()].last() else { return visit(block + 1) };
        match last.op {
            Op::If(_) | Op::Goto => visit(last.detail as usize),
            Op::TableSwitch | Op::LookupSwitch => {
                let table = self.switch(last);
                visit(table.default);
                table.cases.iter().for_each(|&[_, target]| visit(target as usize));
            }
            _ => {}
        }
        if last.op.falls_through() {
            visit(block + 1);
        }
    }

    /// One line of a listing: `s3 = Binary(Add, Int) s1, 1`.
    pub fn describe(&self, instruction: &Instruction) -> String {
        let result = instruction.defined().map(|(_, slot)| format!("s{slot} = ")).unwrap_or_default();
        let inputs: Vec<String> = self.inputs(instruction).iter().map(Operand::to_string).collect();
        let (op, detail) = match instruction.op {
            Op::If(test) => {
                (format!("If({:?}, {:?})", test.condition, test.kind), format!(" -> B{}", instruction.detail))
            }
            Op::Goto => ("Goto".to_owned(), format!("B{}", instruction.detail)),
            op @ Op::Literal(_) => (format!("{op:?}"), format!("{:#x}", self.literal(instruction))),
            op => (format!("{op:?}"), String::new()),
        };
        format!("{result}{op} {}{detail}", inputs.join(", ")).trim_end().to_owned()
    }
}
