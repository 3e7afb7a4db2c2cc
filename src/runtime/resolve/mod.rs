//! Resolution (JVMS 5.4.3) and selection (JVMS 5.4.6). Nothing here initialises the class that it resolves.

mod access;
mod cache;
mod dynamic;
mod lookup;
mod members;
mod redirect;
mod select;

pub use access::nest_host;
pub use dynamic::{call_site, constant, polymorphic};
pub use lookup::{find_field, find_method, is_signature_polymorphic};
pub use members::{Reference, field, method};
pub use redirect::redirect;
pub(super) use select::find_selected;
pub use select::{select, throw_abstract_method};

use super::loading;
use crate::method_area::Class;
use crate::thread::{Result, Thread};
use cache::Entry;

const INCOMPATIBLE: &str = "java/lang/IncompatibleClassChangeError";
const ILLEGAL_ACCESS: &str = "java/lang/IllegalAccessError";

#[inline]
pub fn class(thread: &mut Thread, from: &'static Class, index: u16) -> Result<&'static Class> {
    Entry::class(from, index).get_or_resolve(thread, |thread| {
        let name = from.pool().class_name(index).ok_or_else(|| cache::bad_index(thread, from, index))?;
        let class = loading::load(thread, from.loader(), name)?;
        access::check_class(thread, from, class).map(|()| class)
    })
}

/// The class, if the entry has been resolved. Runs no Java code.
#[inline]
pub fn resolved_class(from: &Class, index: u16) -> Option<&'static Class> {
    Entry::class(from, index).get()
}

/// An entry of the class's pool that stands for the class itself.
pub fn own_index(class: &Class) -> Option<u16> {
    let is_class = |index: &u16| class.pool().class_name(*index).is_some();
    (0..class.resolved.len() as u16).filter(is_class).find(|&index| resolved_class(class, index) == Some(class))
}
