//! Stack traces. A throwable records its frames as a `long[]`, and they become `StackTraceElement`s only if asked for.
//!
//! ```text
//! bits 63-32 the method's address | 16 a hidden frame lay above this one | 15-0 bytecode index
//! ```
//!
//! If any of the methods could be unloaded, the record is an `Object[]`: the `long[]`, then the holders of their arenas.

use smallvec::SmallVec;

use super::exceptions::THROWABLE;
use super::initialization::initialize;
use super::{loading, objects, strings};
use crate::classfile::modified_utf8::to_string;
use crate::classfile::{AccessFlags, BasicType};
use crate::flags::flags;
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::{Arena, Class, Method, MethodFlags, Shape, short_address};
use crate::thread::{JavaFrame, Result, Thread};
use crate::{class, field};

const ELEMENT: &str = "java/lang/StackTraceElement";
const BELOW_HIDDEN: u64 = 1 << 16;
/// The frames that a preallocated record has room for.
const RESERVED_DEPTH: usize = 128;
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

#[derive(Default)]
struct Capture {
    entries: SmallVec<[u64; 64]>,
    arenas: SmallVec<[&'static Arena; 4]>,
}

impl Capture {
    /// The calling thread's frames, without hidden ones and those that are making an exception of this class.
    fn new(thread: &Thread, class: &Class, limit: usize) -> Capture {
        let is_making =
            |frame: &JavaFrame, name: &[u8]| frame.method.name() == name && class.is_subtype_of(frame.method.class());
        let frames = thread.frames().skip_while(|frame| is_making(frame, b"fillInStackTrace"));
        let mut capture = Capture::default();
        let mut mark = 0;
        for JavaFrame { method, bci } in frames.skip_while(|frame| is_making(frame, b"<init>")) {
            if capture.entries.len() == limit {
                break;
            }
            if method.flags.contains(MethodFlags::HIDDEN) && !flags().show_hidden_frames {
                mark = BELOW_HIDDEN;
                continue;
            }
            capture.entries.push(u64::from(short_address(method)) << 32 | std::mem::take(&mut mark) | u64::from(bci));
            let arena = method.class().arena;
            if !arena.is_permanent() && !capture.arenas.iter().any(|&known| std::ptr::eq(known, arena)) {
                capture.arenas.push(arena);
            }
        }
        capture
    }

    fn store(&self, thread: &Thread, throwable: Object, record: Object) {
        entries_of(record).elements::<u64>().iter().zip(&self.entries).for_each(|(place, &entry)| place.set(entry));
        for (index, arena) in self.arenas.iter().enumerate() {
            record.set_element(1 + index, arena.holder.get(thread));
        }
        throwable.set_reference(field!(THROWABLE, "backtrace"), Some(record));
        throwable.set(field!(THROWABLE, "depth"), self.entries.len() as i32);
    }
}

fn depth_limit() -> usize {
    Some(flags().max_java_stack_trace_depth as usize).filter(|&depth| depth != 0).unwrap_or(usize::MAX)
}

fn new_record(thread: &mut Thread, depth: usize, holders: usize) -> Result<Handle> {
    let entries = objects::allocate_array(thread, loading::primitive_array_class(BasicType::Long), depth)?;
    if holders == 0 {
        return Ok(entries);
    }
    let object = class!(thread, "java/lang/Object")?;
    objects::array_of(thread, object, 0..1 + holders, |_, index| Ok((index == 0).then_some(entries)))
}

fn entries_of(record: Object) -> Object {
    if record.class().shape == Shape::ObjectArray { record.element(0).unwrap_or(record) } else { record }
}

/// `Throwable.fillInStackTrace`. Runs no Java code.
pub fn fill_in(thread: &mut Thread, throwable: Handle) -> Result<()> {
    let capture = Capture::new(thread, throwable.get(thread).class(), depth_limit());
    let record = new_record(thread, capture.entries.len(), capture.arenas.len())?;
    capture.store(thread, throwable.get(thread), record.get(thread));
    Ok(())
}

/// A record for [`fill_reserved`].
pub(super) fn reserve(thread: &mut Thread) -> Result<Handle> {
    new_record(thread, RESERVED_DEPTH, RESERVED_DEPTH)
}

/// Fills in a throwable whose record came from [`reserve`], without allocating.
pub(super) fn fill_reserved(thread: &Thread, throwable: Object) {
    if let Some(record) = throwable.reference(field!(THROWABLE, "backtrace")) {
        Capture::new(thread, throwable.class(), depth_limit().min(RESERVED_DEPTH)).store(thread, throwable, record);
    }
}

fn decode(entry: u64) -> Option<JavaFrame> {
    // SAFETY: an entry is zero or holds a method's address, and its record keeps the method alive.
    let method = unsafe { Address((entry >> 32) as usize).pointer::<Method>().as_ref() }?;
    Some(JavaFrame { method, bci: entry as u16 })
}

/// The frames in a throwable's `backtrace`, innermost first. They last as long as it does.
pub fn recorded_frames(record: Object) -> Vec<JavaFrame> {
    entries_of(record).elements::<u64>().iter().map_while(|entry| decode(entry.get())).collect()
}

/// Where the throwable was made, unless that frame is hidden.
pub fn origin(throwable: Object) -> Option<JavaFrame> {
    let entry = entries_of(throwable.reference(field!(THROWABLE, "backtrace"))?).elements::<u64>().first()?.get();
    decode(entry).filter(|_| entry & BELOW_HIDDEN == 0)
}

/// The source line, or -1 if it is unknown, or -2 in a native method.
pub fn line_of(JavaFrame { method, bci }: JavaFrame) -> i32 {
    if method.access.contains(AccessFlags::NATIVE) {
        return NATIVE_LINE;
    }
    method.attributes().code().and_then(|code| code.line_at(bci.into())).map_or(UNKNOWN_LINE, i32::from)
}

/// Describes `frame` in an existing `StackTraceElement`.
pub fn fill_element(thread: &mut Thread, element: Handle, frame: JavaFrame) -> Result<()> {
    let (class, module) = (frame.method.class(), frame.method.class().module());
    for (offset, text) in [
        (field!(ELEMENT, "methodName"), Some(frame.method.name())),
        (field!(ELEMENT, "fileName"), class.attributes().source_file()),
        (field!(ELEMENT, "moduleName"), module.is_named().then_some(module.name)),
        (field!(ELEMENT, "moduleVersion"), module.version.get().copied()),
    ] {
        let string = text.map(|text| strings::interned(thread, text)).transpose()?;
        element.get(thread).set_reference(offset, string.map(|string| string.get(thread)));
    }
    let name = strings::class_name(thread, class)?;
    let (element, loader) = (element.get(thread), class.loader().object());
    element.set_reference(field!(ELEMENT, "declaringClass"), Some(name.get(thread)));
    let loader_name = loader.and_then(|loader| loader.get(thread).reference(field!("java/lang/ClassLoader", "name")));
    element.set_reference(field!(ELEMENT, "classLoaderName"), loader_name);
    element.set_reference(field!(ELEMENT, "declaringClassObject"), Some(class.mirror().get(thread)));
    element.set(field!(ELEMENT, "lineNumber"), line_of(frame));
    Ok(())
}

/// A `StackTraceElement[]` of these frames, whose classes the caller keeps alive.
pub fn elements(thread: &mut Thread, frames: &[JavaFrame]) -> Result<Handle> {
    let class = class!(thread, ELEMENT)?;
    initialize(thread, class)?;
    objects::array_of(thread, class, frames, |thread, &frame| {
        let element = objects::allocate(thread, class)?;
        fill_element(thread, element, frame).map(|()| Some(element))
    })
}

/// The frame as a thread dump prints it, such as `java.lang.Thread.run(java.base@17.0.2/Thread.java:840)`.
pub fn describe(frame: JavaFrame) -> String {
    let class = frame.method.class();
    let place = match (class.attributes().source_file().map(to_string), line_of(frame)) {
        (_, NATIVE_LINE) => "Native Method".into(),
        (None, _) => "Unknown Source".into(),
        (Some(file), UNKNOWN_LINE) => file,
        (Some(file), line) => format!("{file}:{line}").into(),
    };
    let module = class.module().versioned_name().map(|name| name + "/").unwrap_or_default();
    format!("{}.{}({module}{place})", class.java_name(), to_string(frame.method.name()))
}
