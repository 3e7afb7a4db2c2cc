//! The HPROF format, version 1.0.2, with identifiers of eight bytes. All numbers are big-endian.
//!
//! ```text
//! file      "JAVA PROFILE 1.0.2", 0 | identifier size: 4 | milliseconds: 8 | record ...
//! record    tag: 1 | microseconds: 4 | size: 4 | fields
//! ```
//!
//! The roots, classes and objects are *items* in records called segments. An item has a tag but no size.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use crate::classfile::BasicType;
use crate::heap::Object;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::memory::MB;
use crate::observe::calendar;

const SEGMENT_SIZE: usize = MB;
const ID_SIZE: usize = 8;

#[derive(Clone, Copy)]
pub enum Record {
    Text = 0x01,
    LoadClass = 0x02,
    Frame = 0x04,
    Trace = 0x05,
    Segment = 0x1C,
    End = 0x2C,
}

#[derive(Clone, Copy)]
pub enum Item {
    GlobalRoot = 0x01,
    LocalRoot = 0x02,
    FrameRoot = 0x03,
    StickyClass = 0x05,
    ThreadRoot = 0x08,
    Class = 0x20,
    Instance = 0x21,
    ObjectArray = 0x22,
    PrimitiveArray = 0x23,
    UnknownRoot = 0xFF,
}

/// The bytes of a record or of items, as they are put together.
#[derive(Default)]
pub struct Fields(Vec<u8>);

impl Fields {
    /// The lowest `size` bytes of `bits`.
    pub fn bits(&mut self, size: usize, bits: u64) -> &mut Fields {
        self.0.extend_from_slice(&bits.to_be_bytes()[size_of::<u64>() - size..]);
        self
    }

    pub fn short(&mut self, number: usize) -> &mut Fields {
        self.bits(2, number as u64)
    }

    pub fn int(&mut self, number: usize) -> &mut Fields {
        self.bits(4, number as u64)
    }

    pub fn id(&mut self, id: usize) -> &mut Fields {
        self.bits(ID_SIZE, id as u64)
    }

    /// An object's identifier is its address.
    pub fn object<'a>(&mut self, object: impl Into<Option<Object<'a>>>) -> &mut Fields {
        self.id(Object::address_of(object.into()).0)
    }

    pub fn type_code(&mut self, ty: BasicType) -> &mut Fields {
        use BasicType::*;
        let primitives = [Boolean, Char, Float, Double, Byte, Short, Int, Long];
        self.bits(1, primitives.iter().position(|&it| it == ty).map_or(2, |index| 4 + index as u64))
    }

    /// A field or element of `object`.
    pub fn value(&mut self, object: Object, offset: usize, ty: BasicType) -> &mut Fields {
        self.bits(size_of_value(ty), object.load_bits(offset, ty))
    }
}

pub fn size_of_value(ty: BasicType) -> usize {
    if ty == BasicType::Reference { ID_SIZE } else { ty.size() }
}

/// The elements of an array that are dumped, which is all unless they overflow the size of a record.
pub fn dumped_length(array: Object) -> usize {
    array.length().min((u32::MAX as usize - 2 * SEGMENT_SIZE) / size_of_value(array.class().element_type))
}

pub struct Writer<'a> {
    output: &'a mut dyn Write,
    /// The first failure, after which nothing is written.
    outcome: io::Result<()>,
    segment: Fields,
    texts: FxHashMap<&'static [u8], usize>,
}

impl Writer<'_> {
    pub fn new(output: &mut dyn Write) -> Writer<'_> {
        let mut header = Fields(b"JAVA PROFILE 1.0.2\0".into());
        header.int(ID_SIZE).bits(8, calendar::since_epoch().as_millis() as u64);
        Writer { outcome: output.write_all(&header.0), output, segment: Fields::default(), texts: FxHashMap::default() }
    }

    fn write(&mut self, fields: &Fields) {
        if self.outcome.is_ok() {
            self.outcome = self.output.write_all(&fields.0);
        }
    }

    /// Writes a record, but for the last `size_to_come` bytes.
    fn begin(&mut self, tag: Record, fields: &Fields, size_to_come: usize) {
        self.write(Fields::default().bits(1, tag as u64).int(0).int(fields.0.len() + size_to_come));
        self.write(fields);
    }

    pub fn record(&mut self, tag: Record, fields: &Fields) {
        self.begin(tag, fields, 0);
    }

    /// The identifier of a text. Readers expect every text before the first segment.
    pub fn text(&mut self, text: &'static [u8]) -> usize {
        self.texts.get(text).copied().unwrap_or_else(|| {
            let id = self.texts.len() + 1;
            self.texts.insert(text, id);
            self.begin(Record::Text, Fields::default().id(id), text.len());
            self.write(&Fields(text.into()));
            id
        })
    }

    fn end_segment(&mut self, size_to_come: usize) {
        let segment = std::mem::take(&mut self.segment);
        if !segment.0.is_empty() {
            self.begin(Record::Segment, &segment, size_to_come);
        }
    }

    pub fn item(&mut self, tag: Item) -> &mut Fields {
        if self.segment.0.len() >= SEGMENT_SIZE {
            self.end_segment(0);
        }
        self.segment.bits(1, tag as u64)
    }

    /// Ends an array's item. A large array also ends the segment, and goes to the output piece by piece.
    pub fn elements(&mut self, array: Object) {
        let (ty, length) = (array.class().element_type, dumped_length(array));
        let (size, per_piece) = (size_of_value(ty), SEGMENT_SIZE / size_of_value(ty));
        let add = |fields: &mut Fields, start: usize| {
            let indices = start..length.min(start + per_piece);
            indices.for_each(|index| _ = fields.value(array, ELEMENTS_OFFSET + index * ty.size(), ty));
        };
        if length <= per_piece {
            return add(&mut self.segment, 0);
        }
        self.end_segment(length * size);
        for start in (0..length).step_by(per_piece) {
            let mut piece = Fields::default();
            add(&mut piece, start);
            self.write(&piece);
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.end_segment(0);
        self.record(Record::End, &Fields::default());
        self.outcome
    }
}
