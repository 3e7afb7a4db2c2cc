//! The frames that a `StackMapTable` declares (JVMS 4.7.4), expanded into one array of slots.
//!
//! A frame that keeps or chops the previous one's locals shares their slots, so most frames add none.

use std::ops::Range;

use super::Hierarchy;
use super::error::{Fault, Step, ensure};
use super::frame::append;
use super::method::{COST_OF_KEEPING, Marks, Method};
use super::types::Type;
use crate::classfile::Reader;

#[derive(Clone)]
struct Entry {
    bci: usize,
    locals: Range<usize>,
    stack: Range<usize>,
    this_uninitialized: bool,
}

#[derive(Clone, Copy)]
pub(super) struct DeclaredFrame<'m> {
    pub bci: usize,
    pub locals: &'m [Type],
    pub stack: &'m [Type],
    pub this_uninitialized: bool,
}

#[derive(Default)]
pub(super) struct StackMap {
    /// In the order of the code.
    entries: Vec<Entry>,
    slots: Vec<Type>,
}

impl StackMap {
    /// The method must be at its first frame, on which the table builds.
    pub fn read<H: Hierarchy>(method: &mut Method<'_, '_, H>) -> Step<Self> {
        let Some(table @ [_, ..]) = method.code.attributes.find("StackMapTable") else { return Ok(Self::default()) };
        let mut previous = Entry {
            bci: 0,
            locals: 0..method.frame.locals.len(),
            stack: 0..0,
            this_uninitialized: method.frame.this_uninitialized,
        };
        let mut slots = Vec::with_capacity(previous.locals.len() + table.len());
        slots.extend_from_slice(&method.frame.locals);
        let mut parser = Parser { method, reader: Reader::new(table), slots };
        let count = parser.u16()?;
        let mut entries = Vec::with_capacity(count.into());
        for _ in 0..count {
            let base = if entries.is_empty() { 0 } else { previous.bci + 1 };
            previous = parser.entry(previous, base)?;
            entries.push(previous.clone());
        }
        if !parser.reader.is_at_end() {
            return Err(damaged("wrong attribute size"));
        }
        Ok(Self { entries, slots: parser.slots })
    }

    pub fn frames(&self) -> impl Iterator<Item = DeclaredFrame<'_>> {
        self.entries.iter().map(|entry| self.frame(entry))
    }

    pub fn frame_at(&self, bci: usize) -> Option<DeclaredFrame<'_>> {
        let index = self.entries.binary_search_by_key(&bci, |entry| entry.bci).ok()?;
        Some(self.frame(&self.entries[index]))
    }

    fn frame(&self, entry: &Entry) -> DeclaredFrame<'_> {
        let (locals, stack) = (&self.slots[entry.locals.clone()], &self.slots[entry.stack.clone()]);
        DeclaredFrame { bci: entry.bci, locals, stack, this_uninitialized: entry.this_uninitialized }
    }
}

/// The table doesn't fit the method, as when a tool has changed the code and left the table behind.
#[cold]
fn stale(fault: &str) -> Fault {
    Fault::malformed(format_args!("StackMapTable format error: {fault}"))
}

/// The table can't be read at all.
#[cold]
fn damaged(fault: &str) -> Fault {
    stale(fault).into_final()
}

fn check_size(slots: &Range<usize>, limit: u16) -> Step {
    if slots.len() <= limit.into() { Ok(()) } else { Err(stale("bad type array size")) }
}

struct Parser<'m, 't, 'a, H: Hierarchy> {
    method: &'m mut Method<'t, 'a, H>,
    reader: Reader<'a>,
    slots: Vec<Type>,
}

impl<H: Hierarchy> Parser<'_, '_, '_, H> {
    fn u8(&mut self) -> Step<u8> {
        self.reader.u8().ok_or_else(|| damaged("access beyond the end of attribute"))
    }

    fn u16(&mut self) -> Step<u16> {
        Ok(u16::from_be_bytes([self.u8()?, self.u8()?]))
    }

    /// The next frame, whose offset counts from `base`.
    fn entry(&mut self, previous: Entry, base: usize) -> Step<Entry> {
        const SAME_EXTENDED: u8 = 251;
        let Entry { mut locals, mut this_uninitialized, .. } = previous;
        let form = self.u8()?;
        let offset = match form {
            0..128 => u16::from(form % 64),
            128..247 => return Err(damaged("reserved frame type")),
            _ => self.u16()?,
        };
        match form {
            248..=250 => {
                for _ in form..SAME_EXTENDED {
                    let last = self.slots[locals.clone()].last().ok_or_else(|| stale("bad chop"))?;
                    locals.end -= 1 + usize::from(last.is_high_half());
                }
                this_uninitialized = false;
            }
            252..=254 => {
                if locals.end != self.slots.len() {
                    self.method.spend(COST_OF_KEEPING * locals.len())?;
                    self.slots.extend_from_within(locals.clone());
                }
                let added = self.values((form - SAME_EXTENDED).into())?;
                locals = added.start - locals.len()..added.end;
            }
            255 => {
                let count = self.u16()?;
                locals = self.values(count)?;
                this_uninitialized = false;
            }
            _ => {}
        }
        check_size(&locals, self.method.code.max_locals)?;
        let depth = match form {
            64..=127 | 247 => 1,
            255 => self.u16()?,
            _ => 0,
        };
        let stack = self.values(depth)?;
        check_size(&stack, self.method.code.max_stack)?;
        self.method.spend(locals.len())?;
        this_uninitialized |=
            [&locals, &stack].iter().any(|&slots| self.slots[slots.clone()].contains(&Type::UninitializedThis));
        let bci = base + usize::from(offset);
        ensure!(self.method.is_marked(bci, Marks::INSTRUCTION), "StackMapTable error: bad offset");
        Ok(Entry { bci, locals, stack, this_uninitialized })
    }

    /// Appends the slots of the next `count` values.
    fn values(&mut self, count: u16) -> Step<Range<usize>> {
        let start = self.slots.len();
        for _ in 0..count {
            let value = self.value()?;
            append(&mut self.slots, value);
        }
        let is_new = |bci: u16| self.method.is_marked(bci.into(), Marks::NEW);
        if self.slots[start..].iter().any(|&slot| matches!(slot, Type::Uninitialized(bci) if !is_new(bci))) {
            return Err(stale("bad offset for Uninitialized"));
        }
        Ok(start..self.slots.len())
    }

    fn value(&mut self) -> Step<Type> {
        Ok(match self.u8()? {
            0 => Type::Top,
            1 => Type::Int,
            2 => Type::Float,
            3 => Type::Double,
            4 => Type::Long,
            5 => Type::Null,
            6 => Type::UninitializedThis,
            7 => {
                let class = self.u16()?;
                self.method.types.class_constant(class).map_err(|_| damaged("bad class index"))?
            }
            8 => Type::Uninitialized(self.u16()?),
            _ => return Err(damaged("bad verification type")),
        })
    }
}
