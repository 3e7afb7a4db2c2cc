//! The format of HotSpot's `hsperfdata` files, version 2: named counters that other processes map and read.
//!
//! ```text
//! file    magic | byte order, major, minor, is ready | used | overflow | timestamp: 8 | first entry | entries | entry ...
//! entry   size | name's offset | length, 0 for a number | type, flags, unit, variability | data's offset | name, 0 | data
//! ```
//!
//! Fields without a size have four bytes. Entries and their data are aligned to eight.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use memmap2::MmapRaw;

use crate::memory::KB;

/// The magic number, little-endian order, the version, and "ready".
const SIGNATURE: [u8; 8] = [0xCA, 0xFE, 0xC0, 0xC0, 1, 2, 0, 1];
const FILE_SIZE: usize = 32 * KB;
const PROLOGUE_SIZE: usize = 32;
const ENTRY_HEADER_SIZE: usize = 20;
const WORD: usize = size_of::<u64>();
/// The bytes, with the closing zero, for a constant text and for one that changes.
const LONGEST_CONSTANT: usize = KB;
const VARIABLE_TEXT_SIZE: usize = 160;

pub const TICKS_PER_SECOND: u64 = 1_000_000_000;

#[derive(Clone, Copy)]
pub enum Reading<'a> {
    Number(u64),
    Bytes(usize),
    Events(u64),
    Time(Duration),
    Hertz(u64),
    Text(&'a str),
    /// A text that is among a file's constants.
    Constant(&'a str),
}

impl Reading<'_> {
    /// The format's codes for the unit and the variability, and the number, if it is one.
    fn encode(self) -> (u8, u8, u64) {
        let (constant, monotonic, variable) = (1, 2, 3);
        match self {
            Reading::Number(number) => (1, variable, number),
            Reading::Bytes(size) => (2, variable, size as u64),
            Reading::Time(time) => (3, variable, time.as_nanos() as u64),
            Reading::Events(count) => (4, monotonic, count),
            Reading::Text(_) => (5, variable, 0),
            Reading::Constant(_) => (5, constant, 0),
            Reading::Hertz(frequency) => (6, constant, frequency),
        }
    }

    /// The bytes of a text; zero for a number.
    fn length(self) -> usize {
        match self {
            Reading::Text(_) => VARIABLE_TEXT_SIZE,
            Reading::Constant(text) => (text.len() + 1).min(LONGEST_CONSTANT),
            _ => 0,
        }
    }

    fn words(self) -> impl Iterator<Item = u64> {
        (0..self.length().div_ceil(WORD).max(1)).map(move |index| match self {
            Reading::Text(text) | Reading::Constant(text) => {
                let text = &text.as_bytes()[..text.floor_char_boundary(self.length() - 1)];
                u64::from_le_bytes(std::array::from_fn(|byte| *text.get(index * WORD + byte).unwrap_or(&0)))
            }
            _ => self.encode().2,
        })
    }
}

/// Takes a counter's name and its present value.
pub type Note<'a> = &'a mut dyn FnMut(&dyn Display, Reading);
/// Notes every counter, always the same ones in the same order.
pub type Source = fn(Note);

/// A file of counters, as its one writer sees it.
pub struct Sheet {
    readings: Source,
    memory: MmapRaw,
    /// For each counter, the index of its first word.
    places: Vec<usize>,
}

impl Sheet {
    /// Fills an empty file. It is written whole before it is mapped, so a full disk is an error here and no fault later.
    pub fn create(mut file: &File, readings: Source, constants: Source) -> io::Result<Sheet> {
        let (mut bytes, mut places) = (vec![0; PROLOGUE_SIZE], Vec::new());
        for source in [readings, constants] {
            source(&mut |name, reading| places.push(append_entry(&mut bytes, &name.to_string(), reading) / WORD));
        }
        let fields = [bytes.len(), 0, 0, 0, PROLOGUE_SIZE, places.len()].map(|field| (field as u32).to_le_bytes());
        bytes[..PROLOGUE_SIZE].copy_from_slice(&[&SIGNATURE, fields.as_flattened()].concat());
        bytes.resize(bytes.len().next_multiple_of(FILE_SIZE), 0);
        file.write_all(&bytes)?;
        Ok(Sheet { readings, memory: MmapRaw::map_raw(file)?, places })
    }

    pub fn update(&self) {
        // SAFETY: the mapping is aligned to a page, and this process touches it only through these atomics.
        let words: &[AtomicU64] =
            unsafe { std::slice::from_raw_parts(self.memory.as_ptr().cast(), self.memory.len() / WORD) };
        let mut places = self.places.iter();
        (self.readings)(&mut |_, reading| {
            let place = *places.next().expect("a source always has the same counters");
            words[place..].iter().zip(reading.words()).for_each(|(word, value)| word.store(value, Relaxed));
        });
    }
}

/// Returns the offset of the entry's data.
fn append_entry(bytes: &mut Vec<u8>, name: &str, reading: Reading) -> usize {
    let (start, data) = (bytes.len(), (ENTRY_HEADER_SIZE + name.len() + 1).next_multiple_of(WORD));
    let (unit, variability, _) = reading.encode();
    let kind = [if reading.length() == 0 { b'J' } else { b'B' }, name.starts_with("java.").into(), unit, variability];
    let size = data + reading.words().count() * WORD;
    let fields = [size, ENTRY_HEADER_SIZE, reading.length(), u32::from_le_bytes(kind) as usize, data];
    bytes.extend(fields.iter().flat_map(|&field| (field as u32).to_le_bytes()).chain(name.bytes()));
    bytes.resize(start + data, 0);
    bytes.extend(reading.words().flat_map(u64::to_le_bytes));
    start + data
}

/// The counters in the contents of a file.
#[derive(Default)]
pub struct Readings {
    pub numbers: BTreeMap<String, u64>,
    pub texts: BTreeMap<String, String>,
}

impl Readings {
    /// `None` unless the file is whole and ready.
    pub fn parse(file: &[u8]) -> Option<Readings> {
        let field = |bytes: &[u8], index: usize| Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?) as usize);
        let text = |bytes: &[u8]| Some(CStr::from_bytes_until_nul(bytes).ok()?.to_string_lossy().into_owned());
        let (mut readings, mut rest) = (Readings::default(), file.get(field(file, 6)?..)?);
        for _ in 0..field(file, 7).filter(|_| file.starts_with(&SIGNATURE))? {
            let entry = rest.split_off(..field(rest, 0)?)?;
            let (name, data) = (text(entry.get(field(entry, 1)?..)?)?, entry.get(field(entry, 4)?..)?);
            match field(entry, 2)? {
                0 => _ = readings.numbers.insert(name, u64::from_le_bytes(*data.first_chunk()?)),
                _ => _ = readings.texts.insert(name, text(data)?),
            }
        }
        Some(readings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(note: Note) {
        static UPDATES: AtomicU64 = AtomicU64::new(0);
        let updates = UPDATES.fetch_add(1, Relaxed);
        note(&"text", Reading::Text(&"é".repeat(500 * updates as usize)));
        note(&"count", Reading::Events(updates));
    }

    #[test]
    fn a_reader_sees_updates_and_refuses_a_cut_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        Sheet::create(file.as_file(), source, |note| note(&"fixed", Reading::Constant("first"))).unwrap().update();
        let bytes = std::fs::read(file.path()).unwrap();
        let Readings { numbers, texts } = Readings::parse(&bytes).unwrap();
        assert_eq!((bytes.len(), numbers["count"], &*texts["fixed"]), (FILE_SIZE, 1, "first"));
        assert_eq!(texts["text"], "é".repeat(79));
        assert!((0..300).all(|size| Readings::parse(&bytes[..size]).is_none()));
    }
}
