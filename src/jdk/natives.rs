//! The VM's own native methods, bound by name. They are those that the JDK's libraries would merely forward to the VM,
//! and those that the JDK expects the VM to register. Natives with real C code come from the JDK's libraries, through JNI.
//!
//! Each module declares its natives with [`natives!`], and is listed in [`TABLES`]. A table is a `match`, so it costs
//! nothing at start-up.

use crate::method_area::Method;
use crate::runtime::native::NativeFn;
use crate::thread::{Result, Thread};

/// Finds a function by the names of a class and a method, and the method's descriptor.
type Table = fn(&str, &str, &str) -> Option<NativeFn>;

#[rustfmt::skip]
const TABLES: &[Table] = &[
    super::foreign::natives,
    super::invoke::natives,
    super::lang::assertions::natives,
    super::lang::callers::natives,
    super::lang::class::natives,
    super::lang::class_loader::natives,
    super::lang::module::natives,
    super::lang::memory::natives,
    super::lang::nesting::natives,
    super::lang::numbers::natives,
    super::lang::object::natives,
    super::lang::properties::natives,
    super::lang::stack_walker::natives,
    super::lang::system::natives,
    super::lang::throwable::natives,
    super::management::collectors::natives,
    super::management::memory::natives,
    super::management::options::natives,
    super::management::thread_info::natives,
    super::management::threads::natives,
    super::management::vm::natives,
    super::misc::jimage::natives,
    super::misc::scoped_memory::natives,
    super::misc::signals::natives,
    super::misc::unsafe_access::natives,
    super::misc::unsafe_layout::natives,
    super::misc::vm::natives,
    super::monitoring::agent::natives,
    super::monitoring::bean::natives,
    super::monitoring::perf::natives,
    super::reflect::array::natives,
    super::reflect::calls::natives,
    super::reflect::constant_pool::natives,
    super::reflect::members::natives,
    super::threads::operations::natives,
    super::threads::stacks::natives,
];

/// Declares a module's table, as its function `natives`. The first entry that fits wins.
///
/// ```text
/// natives! {
///     "java/lang/Object" {
///         "hashCode" => hash_code,
///         "wait" | "wait0" => wait,
///         "notify" ("()V") => notify,
///     }
/// }
/// ```
macro_rules! natives {
    ($($($class:literal)|+ { $($($name:literal)|+ $(($descriptor:literal))? => $function:expr,)* })*) => {
        pub(in crate::jdk) fn natives(
            class: &str,
            name: &str,
            descriptor: &str,
        ) -> Option<$crate::runtime::native::NativeFn> {
            match class {
                $($($class)|+ => match (name, descriptor) {
                    $(($($name)|+, natives!(@descriptor $($descriptor)?)) => Some($crate::native!($function)),)*
                    _ => None,
                },)*
                _ => None,
            }
        }
    };
    (@descriptor) => { _ };
    (@descriptor $descriptor:literal) => { $descriptor };
}

pub(super) fn find(method: &Method) -> Option<NativeFn> {
    let [class, name, descriptor] = [method.class().name, method.name(), method.descriptor()].map(str::from_utf8);
    let (class, name, descriptor) = (class.ok()?, name.ok()?, descriptor.ok()?);
    TABLES.iter().find_map(|table| table(class, name, descriptor))
}

/// For natives that have nothing to do in this VM, such as `registerNatives`.
pub(super) fn nothing(_: &mut Thread) -> Result<()> {
    Ok(())
}

pub(super) fn yes(_: &mut Thread) -> Result<bool> {
    Ok(true)
}

pub(super) fn no(_: &mut Thread) -> Result<bool> {
    Ok(false)
}
