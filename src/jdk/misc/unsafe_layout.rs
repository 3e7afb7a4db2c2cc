//! `Unsafe`: where fields and elements lie, and its services that touch no raw memory.

use std::cell::Cell;

use crate::heap::Handle;
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::jdk::natives::nothing;
use crate::jdk::reflect::calls::instantiate;
use crate::jdk::reflect::field_of;
use crate::memory::PAGE_SIZE;
use crate::method_area::{Class, Field};
use crate::runtime::exceptions::{throw, throw_without_message};
use crate::runtime::initialization::initialize;
use crate::runtime::strings;
use crate::thread::{Result, Thread};
use crate::{class, field};

natives! {
    "jdk/internal/misc/Unsafe" {
        "registerNatives" => nothing,
        "objectFieldOffset0" => |thread: &mut Thread, _: Handle, field| Ok(i64::from(reflected(thread, field, false)?.offset)),
        "staticFieldOffset0" => |thread: &mut Thread, _: Handle, field| Ok(i64::from(reflected(thread, field, true)?.offset)),
        "staticFieldBase0" => |thread: &mut Thread, _: Handle, field| Ok(reflected(thread, field, true)?.class()),
        "objectFieldOffset1" => named_field_offset,
        "arrayBaseOffset0" => |thread: &mut Thread, this, class| element_size(thread, this, class).map(|_| ELEMENTS_OFFSET as i32),
        "arrayIndexScale0" => element_size,
        "shouldBeInitialized0" => |_: &mut Thread, _: Handle, class: &'static Class| Ok(!class.is_initialized()),
        "ensureClassInitialized0" => |thread: &mut Thread, _: Handle, class| initialize(thread, class),
        "allocateInstance" => |thread: &mut Thread, _: Handle, class| instantiate(thread, class),
        "throwException" => throw_exception,
        "getLoadAverage0" => load_average,
    }
}

/// Gives `UnsafeConstants` its values. Its initialiser sets them all to zero, which is right for the rest.
pub(in crate::jdk) fn define_constants(thread: &mut Thread) -> Result<()> {
    const CONSTANTS: &str = "jdk/internal/misc/UnsafeConstants";
    let class = class!(thread, CONSTANTS)?;
    initialize(thread, class)?;
    let statics = class.mirror().get(thread);
    statics.set(field!(CONSTANTS, "ADDRESS_SIZE0"), size_of::<usize>() as i32);
    statics.set(field!(CONSTANTS, "PAGE_SIZE"), PAGE_SIZE as i32);
    statics.set(field!(CONSTANTS, "UNALIGNED_ACCESS"), u8::from(true));
    Ok(())
}

fn reflected(thread: &mut Thread, field: Handle, is_static: bool) -> Result<&'static Field> {
    Some(field_of(field.get(thread)))
        .filter(|field| field.is_static() == is_static)
        .ok_or_else(|| throw_without_message(thread, "java/lang/IllegalArgumentException"))
}

fn named_field_offset(thread: &mut Thread, _: Handle, class: &'static Class, name: Handle) -> Result<i64> {
    let name = strings::to_string(name.get(thread));
    let offset = class.field_named(&name).map(|field| field.offset.into());
    offset.ok_or_else(|| throw(thread, "java/lang/InternalError", name))
}

fn element_size(thread: &mut Thread, _: Handle, class: &'static Class) -> Result<i32> {
    if !class.is_array() {
        return Err(throw(thread, "java/lang/IllegalArgumentException", "not an array class"));
    }
    Ok(class.element_type.size() as i32)
}

fn throw_exception(thread: &mut Thread, _: Handle, exception: Handle) -> Result<()> {
    Err(thread.throw(exception.get(thread)))
}

fn load_average(thread: &mut Thread, _: Handle, averages: Handle, count: i32) -> Result<i32> {
    let mut samples = [0f64; 3];
    // SAFETY: it writes no more samples than there is room for.
    let count = unsafe { libc::getloadavg(samples.as_mut_ptr(), count.min(samples.len() as i32)) };
    let pairs = averages.get(thread).elements().iter().zip(samples);
    pairs.take(count.max(0) as usize).for_each(|(average, sample)| Cell::set(average, sample));
    Ok(count)
}
