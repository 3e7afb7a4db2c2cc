//! The `Code` attribute (JVMS 4.7.3), and the debugging tables inside it.

use super::reader::records;
use super::{Attributes, ConstantPool, Reader};

/// An entry of the exception table. It covers the bytecode in `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u16,
    pub end: u16,
    pub handler: u16,
    /// The pool index of the class caught, or 0 for any.
    pub catch_type: u16,
}

impl Handler {
    #[inline]
    pub fn covers(&self, bci: usize) -> bool {
        (usize::from(self.start)..usize::from(self.end)).contains(&bci)
    }
}

/// An entry of a `LocalVariableTable`.
#[derive(Clone, Copy, Debug)]
pub struct LocalVariable<'a> {
    pub start: u16,
    pub length: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub slot: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: &'a [u8],
    pub attributes: Attributes<'a>,
    exception_table: &'a [u8],
}

impl<'a> Code<'a> {
    /// Leaves the reader at the attribute table.
    pub(super) fn read(pool: ConstantPool<'a>, reader: &mut Reader<'a>) -> Option<Self> {
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        let bytecode = reader.bytes(length as usize)?;
        let exception_table = reader.table(8)?;
        let attributes = Attributes::at(pool, reader.position() as u32);
        Some(Self { max_stack, max_locals, bytecode, attributes, exception_table })
    }

    /// The exception handlers, in the order in which they are tried.
    #[inline]
    pub fn handlers(&self) -> impl ExactSizeIterator<Item = Handler> + Clone + use<'a> {
        records(self.exception_table).map(|[start, end, handler, catch_type]| Handler {
            start,
            end,
            handler,
            catch_type,
        })
    }

    /// The records of every attribute of this name: a compiler may split a debugging table in several.
    fn debug_records<const N: usize>(&self, name: &'static str) -> impl Iterator<Item = [u16; N]> + use<'a, N> {
        let tables = self.attributes.iter().filter(move |attribute| attribute.name == name.as_bytes());
        tables.flat_map(|table| records(Reader::new(table.data).table(2 * N).unwrap_or_default()))
    }

    /// The source line of an instruction: that of the nearest entry at or before it.
    pub fn line_at(&self, bci: usize) -> Option<u16> {
        let mut nearest = None;
        for [start, line] in self.debug_records("LineNumberTable") {
            if usize::from(start) == bci {
                return Some(line);
            }
            if usize::from(start) < bci && nearest.is_none_or(|(best, _)| start >= best) {
                nearest = Some((start, line));
            }
        }
        nearest.map(|(_, line)| line)
    }

    /// The local variables that `javac -g` recorded.
    pub fn local_variables(&self) -> impl Iterator<Item = LocalVariable<'a>> + use<'a> {
        let pool = self.attributes.pool();
        self.debug_records("LocalVariableTable").filter_map(move |[start, length, name, descriptor, slot]| {
            Some(LocalVariable { start, length, name: pool.utf8(name)?, descriptor: pool.utf8(descriptor)?, slot })
        })
    }
}
