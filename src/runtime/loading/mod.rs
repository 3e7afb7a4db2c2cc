//! Creating and loading classes (JVMS 5.3). Names are internal ones, in modified UTF-8.
//!
//! No lock of the VM's is held while Java code runs. Threads may race to load a class; its loader's table picks the winner.

pub(super) mod accessor;
pub mod ahead;
mod arrays;
mod boot;
pub(super) mod constraints;
mod define;
mod hierarchy;
pub mod injected;
mod layout;
mod loaders;
mod members;
mod mirror;
pub mod search_path;
mod vtable;

pub use ahead::{is_ahead_of_time, protection_domain};
pub use arrays::{array_class, primitive_array_class, primitive_class};
pub use boot::{BootPath, Dialect, boot_loader, in_library, library_class, library_mapping, start};
pub(super) use boot::{dialect, java_base};
pub use define::{Definition, Hidden, define};
pub(super) use loaders::keep_alive;
pub use loaders::loader_of;
pub(super) use members::new_method;
pub use mirror::modifiers;
pub use search_path::Jar;
pub(super) use vtable::{ON_OVERRIDE, can_override};

use super::exceptions::{is_pending, throw, throw_with_cause};
use super::out_of_memory::{Exhausted, throw_out_of_memory};
use super::strings;
use crate::classfile::descriptor::external_class_name;
use crate::classfile::{BasicType, FieldType, modified_utf8};
use crate::method_area::{Class, Loader, LoaderKind};
use crate::thread::{Result, Thread};
use crate::{call_virtual, gc};

pub(super) const NOT_FOUND: &str = "java/lang/NoClassDefFoundError";
const MAX_DIMENSIONS: usize = 255;

/// The class, if `loader` has defined it or initiated its loading. Runs no Java code.
#[inline]
pub fn find_loaded(loader: &Loader, name: &[u8]) -> Option<&'static Class> {
    if !name.starts_with(b"[") {
        return loader.classes.get(name);
    }
    let (dimensions, element) = split_array_name(name)?;
    let element =
        element.class_name().map_or_else(|| Some(primitive_class(element.basic)), |name| loader.classes.get(name));
    (0..dimensions).try_fold(element?, |class, _| class.array_class.get())
}

/// Loads a class or array class, or throws `NoClassDefFoundError`.
pub fn load(thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<&'static Class> {
    match find(thread, loader, name) {
        Ok(Some(class)) => Ok(class),
        Ok(None) => Err(throw(thread, NOT_FOUND, modified_utf8::to_string(name))),
        Err(pending) if is_pending(thread, "java/lang/ClassNotFoundException") => {
            let cause = thread.catch(pending);
            Err(throw_with_cause(thread, NOT_FOUND, Some(&modified_utf8::to_string(name)), cause))
        }
        Err(pending) => Err(pending),
    }
}

/// As [`load`], but the boot loader's miss is `None`, and another's `ClassNotFoundException` is left as it is.
pub fn find(thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<&'static Class>> {
    if !name.starts_with(b"[") {
        return find_instance_class(thread, loader, name);
    }
    let Some((dimensions, element)) = split_array_name(name) else { return Ok(None) };
    let element = match element.class_name() {
        Some(name) => find_instance_class(thread, loader, name)?,
        None => Some(primitive_class(element.basic)),
    };
    element.map(|element| (0..dimensions).try_fold(element, |class, _| array_class(thread, class))).transpose()
}

/// Loads the class of a field descriptor, or of `V`.
pub fn load_type(thread: &mut Thread, loader: &'static Loader, descriptor: &[u8]) -> Result<&'static Class> {
    match FieldType::parse(descriptor) {
        Some(ty) if ty.basic != BasicType::Reference => Ok(primitive_class(ty.basic)),
        ty => load(thread, loader, ty.and_then(FieldType::class_name).unwrap_or(descriptor)),
    }
}

/// Makes room for a class whose file has `size` bytes, so that no later allocation in an arena has to fail.
fn make_room(thread: &mut Thread, size: usize) -> Result<()> {
    match gc::make_room_for_metadata(thread, size) {
        true => Ok(()),
        false => Err(throw_out_of_memory(thread, Exhausted::Metaspace)),
    }
}

/// The internal name of the package of the class with this name.
pub(super) fn package_name(class_name: &[u8]) -> &[u8] {
    &class_name[..class_name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}

/// The dimensions and the element type, if the name is well formed.
fn split_array_name(name: &[u8]) -> Option<(usize, FieldType<'_>)> {
    let (dimensions, element) = FieldType::parse(name).filter(|ty| ty.descriptor.len() == name.len())?.element();
    let element = FieldType::parse(element).filter(|element| element.basic != BasicType::Void)?;
    (dimensions <= MAX_DIMENSIONS).then_some((dimensions, element))
}

#[inline]
fn find_instance_class(thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<&'static Class>> {
    match loader.classes.get(name) {
        None => thread.scope(|thread| initiate(thread, loader, name)),
        loaded => Ok(loaded),
    }
}

fn initiate(thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<&'static Class>> {
    match loader.kind {
        LoaderKind::Boot => return boot::load(thread, name),
        LoaderKind::Reflection => return find_instance_class(thread, loader.parent(thread), name),
        // These two delegate by module, so the boot loader's modules need no call into Java.
        LoaderKind::Platform | LoaderKind::Application if boot::module_for(name).is_some() => {
            if let Some(class) = find_instance_class(thread, boot_loader(), name)? {
                return constraints::record(thread, loader, class).map(Some);
            }
        }
        _ => {}
    }
    if let Some(find) = ahead::finder() {
        let class = find(thread, loader, name)?;
        return constraints::record(thread, loader, class).map(Some);
    }
    loaders::with_lock(thread, loader, |thread| match loader.classes.get(name) {
        None => call_load_class(thread, loader, name),
        loaded => Ok(loaded),
    })
}

fn call_load_class(thread: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<&'static Class>> {
    let object = loader.object().expect("only the boot loader has no object");
    let object = thread.handle(object.get(thread));
    let java_name = strings::from_str(thread, &external_class_name(name))?;
    let descriptor = "(Ljava/lang/String;)Ljava/lang/Class;";
    let mirror = call_virtual!(thread, "java/lang/ClassLoader", "loadClass", descriptor, object, java_name)?;
    let class = mirror.reference().map(|mirror| mirror.get(thread).mirrored_class());
    let class = class.filter(|class| class.name == name && !class.is_hidden() && !class.file.is_empty());
    class.map(|class| constraints::record(thread, loader, class)).transpose()
}
