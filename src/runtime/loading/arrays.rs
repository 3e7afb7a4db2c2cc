//! The classes that have no class file: arrays (JVMS 5.3.3) and primitive types.
//!
//! The supertypes of `T[]` are `Object`, `Cloneable`, `Serializable`, and `S[]` for each supertype `S` of `T`. They all go
//! in its subtype tables, so a check of an array is the same as that of any other class.

use parking_lot::Mutex;
use smallvec::{SmallVec, smallvec};

use super::{ahead, boot_loader, java_base, make_room, mirror, vtable};
use crate::class;
use crate::classfile::{AccessFlags, BasicType};
use crate::heap::Handle;
use crate::method_area::{Class, ClassFlags, ClassState, Link, PRIMARY_SUPERS, Shape};
use crate::thread::{Result, Thread};

bromo_arch::kept! { static PRIMITIVES: [Link<Class>; BasicType::ALL.len()] = [const { Link::null() }; BasicType::ALL.len()]; }

const SEALED: AccessFlags = AccessFlags::ABSTRACT.union(AccessFlags::FINAL);

#[inline]
pub fn primitive_class(ty: BasicType) -> &'static Class {
    PRIMITIVES[ty as usize].get().expect("a primitive type, after the start")
}

#[inline]
pub fn primitive_array_class(element: BasicType) -> &'static Class {
    primitive_class(element).array_class.get().expect("a primitive type with values")
}

pub(super) fn make_primitives(thread: &mut Thread) -> Result<()> {
    let loader = boot_loader();
    for ty in BasicType::ALL.into_iter().filter(|&ty| ty != BasicType::Reference) {
        let mirror = mirror::allocate(thread, mirror::base_size())?;
        let class = Class::allocate(loader.arena, loader.arena.store_bytes(ty.name().as_bytes()), 0);
        (class.element_type, class.access) = (ty, AccessFlags::PUBLIC | SEALED);
        class.flags = ClassFlags::PRIMITIVE | ClassFlags::BOOT;
        class.loader = Link::new(Some(loader));
        class.package = Link::new(Some(loader.package(b"java/lang", java_base())));
        let class = class.finish(&[]);
        publish(thread, class, mirror, None);
        PRIMITIVES[ty as usize].set(Some(class));
        if ty != BasicType::Void {
            array_class(thread, class)?;
        }
    }
    Ok(())
}

/// The class of arrays of `component`, which is not `void`, and has fewer than 255 dimensions.
#[inline]
pub fn array_class(thread: &mut Thread, component: &'static Class) -> Result<&'static Class> {
    component.array_class.get().map_or_else(|| thread.scope(|thread| make_with_supertypes(thread, component)), Ok)
}

/// Every supertype of a class, itself included.
fn supertypes(class: &Class) -> impl Iterator<Item = &'static Class> + Clone {
    class.primary_supers.iter().filter_map(Link::get).chain(class.secondary_supers.get().iter().copied())
}

#[cold]
fn make_with_supertypes(thread: &mut Thread, component: &'static Class) -> Result<&'static Class> {
    thread.handle(component.mirror().get(thread));
    let mut missing: SmallVec<[_; 8]> =
        supertypes(component).filter(|class| class.array_class.get().is_none()).collect();
    // A class has more supertypes than any of those has, so this puts them before it.
    missing.sort_by_key(|class| supertypes(class).count());
    missing.into_iter().try_for_each(|class| make(thread, class))?;
    Ok(array_of(component))
}

fn array_of(component: &Class) -> &'static Class {
    component.array_class.get().expect("arrays of supertypes are made first")
}

fn make(thread: &mut Thread, component: &'static Class) -> Result<()> {
    static MAKING: Mutex<()> = Mutex::new(());
    let object = class!(thread, "java/lang/Object")?;
    let interfaces = [class!(thread, "java/lang/Cloneable")?, class!(thread, "java/io/Serializable")?];
    make_room(thread, 0)?;
    let mirror = mirror::allocate(thread, mirror::base_size())?;
    let _making = MAKING.lock();
    if component.array_class.get().is_some() {
        return Ok(());
    }

    let is_primitive = component.flags.contains(ClassFlags::PRIMITIVE);
    let name = match component.name {
        _ if is_primitive => vec![b'[', component.element_type.letter()],
        name if component.is_array() => [b"[", name].concat(),
        name => [b"[L", name, b";"].concat(),
    };
    let arena = component.arena;
    let class = Class::allocate(arena, arena.store_bytes(&name), object.vtable().len());
    (class.shape, class.element_type) = match is_primitive {
        true => (Shape::PrimitiveArray, component.element_type),
        false => (Shape::ObjectArray, BasicType::Reference),
    };
    class.access = component.access & AccessFlags::PUBLIC | SEALED;
    class.flags = component.flags & ClassFlags::BOOT;
    (class.loader, class.package) = (Link::new(component.loader.get()), Link::new(component.package.get()));
    (class.component, class.superclass) = (Link::new(Some(component)), Link::new(Some(object)));
    class.interfaces = arena.list(interfaces);
    class.depth = (component.depth + 1).min(PRIMARY_SUPERS as u32);
    class.primary_supers[0] = Link::new(Some(object));
    let mut secondaries: SmallVec<[_; 16]> = smallvec![interfaces[0], interfaces[1]];
    for supertype in supertypes(component).filter(|&supertype| supertype != component).map(array_of) {
        match class.primary_supers.get(supertype.depth as usize) {
            Some(place) => place.set(Some(supertype)),
            None => secondaries.push(supertype),
        }
    }

    let class = class.finish(&secondaries);
    vtable::inherit(class);
    publish(thread, class, mirror, ahead::origin(thread, component).map(|domain| thread.handle(domain)));
    component.array_class.set(Some(class));
    Ok(())
}

fn publish(thread: &Thread, class: &'static Class, mirror: Option<Handle>, domain: Option<Handle>) {
    let mirror = mirror.expect("`java.lang.Class` is loaded before any array class");
    mirror::attach(thread, class, mirror.get(thread), domain, None);
    class.set_state(ClassState::Initialized);
    class.arena.add_class(class);
}
