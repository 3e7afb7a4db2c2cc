//! Java strings, to and from Rust's. A string holds one byte for each unit if all are Latin-1, and otherwise two.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::objects;
use crate::classfile::modified_utf8;
use crate::heap::string_table::{self, StringFields};
use crate::heap::{Handle, Object};
use crate::method_area::{Class, ClassFlags};
use crate::thread::{Result, Thread};
use crate::{class, field};

const STRING: &str = "java/lang/String";
const LATIN1: u8 = 0;
const UTF16: u8 = 1;

/// A string's `value` and `coder`.
struct Text<'a>(Cow<'a, [u8]>, u8);

impl<'a> Text<'a> {
    fn of_units(units: impl Iterator<Item = u16> + Clone) -> Text<'a> {
        match units.clone().all(|unit| unit <= 0xFF) {
            true => Text(units.map(|unit| unit as u8).collect(), LATIN1),
            false => Text(units.flat_map(u16::to_ne_bytes).collect(), UTF16),
        }
    }

    fn of_modified_utf8(bytes: &'a [u8]) -> Text<'a> {
        if bytes.is_ascii() { Text(bytes.into(), LATIN1) } else { Text::of_units(modified_utf8::decode(bytes)) }
    }

    fn to_java(&self, thread: &mut Thread) -> Result<Handle> {
        thread.scope_returning(|thread| {
            let class = class!(thread, STRING)?;
            let value = objects::new_byte_array(thread, &self.0)?;
            let string = objects::allocate(thread, class)?;
            string.get(thread).set_reference(field!(STRING, "value"), Some(value.get(thread)));
            string.get(thread).set(field!(STRING, "coder"), self.1);
            Ok(string)
        })
    }
}

pub(super) fn start(thread: &mut Thread) -> Result<()> {
    class!(thread, STRING)?;
    string_table::set_fields(StringFields { value: field!(STRING, "value"), coder: field!(STRING, "coder") });
    Ok(())
}

pub fn from_str(thread: &mut Thread, text: &str) -> Result<Handle> {
    if text.is_ascii() { Text(text.as_bytes().into(), LATIN1) } else { Text::of_units(text.encode_utf16()) }
        .to_java(thread)
}

pub fn from_modified_utf8(thread: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    Text::of_modified_utf8(bytes).to_java(thread)
}

pub fn from_utf16(thread: &mut Thread, units: &[u16]) -> Result<Handle> {
    Text::of_units(units.iter().copied()).to_java(thread)
}

/// The interned string with this modified UTF-8 text.
pub fn interned(thread: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    let text = Text::of_modified_utf8(bytes);
    match string_table::find(thread, &text.0, text.1) {
        Some(string) => Ok(thread.handle(string)),
        None => text.to_java(thread).and_then(|string| intern(thread, string)),
    }
}

/// The hashes of the texts that the program itself was the first to intern.
static ADOPTED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
/// A program that interns more texts than this is not comparing them with its literals.
const MOST_ADOPTED: usize = 1000;

/// `String.intern`.
pub fn intern_for_caller(thread: &mut Thread, string: Handle) -> Result<Handle> {
    let interned = intern(thread, string)?;
    let is_program =
        || thread.frames().nth(1).is_some_and(|frame| !frame.method.class().flags.contains(ClassFlags::BOOT));
    if interned.get(thread) == string.get(thread) && ADOPTED.lock().len() < MOST_ADOPTED && is_program() {
        ADOPTED.lock().insert(FxBuildHasher.hash_one(&*to_modified_utf8(string.get(thread))));
    }
    Ok(interned)
}

/// Whether the program could tell if a literal with this modified UTF-8 text were resolved early.
pub fn was_adopted(text: &[u8]) -> bool {
    ADOPTED.lock().contains(&FxBuildHasher.hash_one(text))
}

pub fn intern(thread: &mut Thread, string: Handle) -> Result<Handle> {
    Ok(thread.handle(string_table::intern(string.get(thread))))
}

/// A lone surrogate gives U+FFFD.
pub fn to_string(string: Object) -> String {
    let text = char::decode_utf16(units(string)).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER));
    ascii(string).and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_else(|| text.collect())
}

pub fn to_modified_utf8(string: Object) -> Vec<u8> {
    ascii(string).unwrap_or_else(|| modified_utf8::encode(units(string)))
}

/// The bytes of a string that every form of UTF-8 spells with those same bytes.
fn ascii(string: Object) -> Option<Vec<u8>> {
    let Units { bytes, width } = Units::of(string);
    let is_plain = width == 1 && bytes.iter().fold(true, |is_plain, byte| is_plain & (byte.get() as i8 > 0));
    is_plain.then(|| bytes.iter().map(Cell::get).collect())
}

/// The UTF-16 units. `len` and `nth` take constant time.
pub fn units(string: Object) -> impl ExactSizeIterator<Item = u16> + Clone {
    Units::of(string)
}

#[derive(Clone)]
struct Units<'a> {
    bytes: &'a [Cell<u8>],
    width: usize,
}

impl<'a> Units<'a> {
    fn of(string: Object<'a>) -> Units<'a> {
        let bytes = string.reference(field!(STRING, "value")).map_or(&[][..], Object::elements);
        Units { bytes, width: if string.get::<u8>(field!(STRING, "coder")) == LATIN1 { 1 } else { 2 } }
    }
}

impl Iterator for Units<'_> {
    type Item = u16;

    #[inline]
    fn next(&mut self) -> Option<u16> {
        match self.bytes.split_off(..self.width)? {
            [low, high] => Some(u16::from_ne_bytes([low.get(), high.get()])),
            narrow => Some(narrow[0].get().into()),
        }
    }

    fn nth(&mut self, skipped: usize) -> Option<u16> {
        self.bytes = self.bytes.get(skipped.saturating_mul(self.width)..).unwrap_or_default();
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.bytes.len() / self.width, Some(self.bytes.len() / self.width))
    }
}

impl ExactSizeIterator for Units<'_> {}

/// `Class.getName`, which is interned, and kept in the mirror.
pub fn class_name(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    let offset = field!("java/lang/Class", "name");
    if let Some(name) = class.mirror().get(thread).reference(offset) {
        return Ok(thread.handle(name));
    }
    let name = from_str(thread, &class.java_name())?;
    let name = intern(thread, name)?;
    class.mirror().get(thread).set_reference(offset, Some(name.get(thread)));
    Ok(name)
}
