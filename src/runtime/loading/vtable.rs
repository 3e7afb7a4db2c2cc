//! Virtual method tables (JVMS 5.4.5). They hold the methods of classes only: what resolves to an interface's method is
//! dispatched through the interface table.

use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::classfile::{AccessFlags, Member};
use crate::method_area::{Class, Method, Package};

/// Is told when a method that compiled code takes to be final gets an override.
pub static ON_OVERRIDE: OnceLock<fn(&'static Method)> = OnceLock::new();

/// Whether a method of the same name and descriptor, in `package`, overrides `method` directly.
pub fn can_override(package: &Package, method: &Method) -> bool {
    !method.access.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC)
        && (!is_package_private(method.access) || method.class().package() == package)
}

pub fn is_virtual(method: &Member) -> bool {
    !method.access.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC) && method.name != b"<init>"
}

fn is_package_private(access: AccessFlags) -> bool {
    !access.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
}

/// How a class's table differs from its superclass's.
pub struct Plan {
    pub length: usize,
    /// Each slot that the class's own methods fill, and the index of the method.
    pub filled: SmallVec<[(u32, u32); 32]>,
    /// The `vtable_index` of each method.
    pub indices: Vec<u32>,
}

impl Plan {
    pub fn new(
        access: AccessFlags,
        package: &Package,
        superclass: Option<&'static Class>,
        methods: &[Member],
        keys: &[u32],
    ) -> Plan {
        let inherited = superclass.map_or(&[][..], Class::vtable);
        let mut plan =
            Plan { length: inherited.len(), filled: SmallVec::new(), indices: vec![Method::NOT_VIRTUAL; keys.len()] };
        if access.contains(AccessFlags::INTERFACE) {
            return plan;
        }
        for (slot, old) in inherited.iter().filter_map(|entry| entry.get()).enumerate() {
            let Some(index) = find_virtual(methods, keys, old) else { continue };
            // Overriding is transitive, so any method that ever held the slot will do.
            let mut holders = old.class().ancestry().map_while(|class| class.vtable().get(slot)?.get());
            if !holders.any(|holder| can_override(package, holder)) {
                continue;
            }
            plan.filled.push((slot as u32, index as u32));
            // A method shares a slot only if whatever overrides the slot's holders overrides it too.
            let is_as_visible = !is_package_private(methods[index].access)
                || is_package_private(old.access) && old.class().package() == package;
            if old.vtable_index == slot as u32 && is_as_visible {
                plan.indices[index] = slot as u32;
            }
        }
        for (index, method) in methods.iter().enumerate() {
            let is_final = (access | method.access).contains(AccessFlags::FINAL);
            if plan.indices[index] == Method::NOT_VIRTUAL && is_virtual(method) && !is_final {
                plan.indices[index] = plan.length as u32;
                plan.filled.push((plan.length as u32, index as u32));
                plan.length += 1;
            }
        }
        plan
    }

    /// Fills the table of a class whose superclass and methods are set.
    pub fn apply(&self, class: &Class) {
        inherit(class);
        for &(slot, index) in &self.filled {
            let overridden = class.vtable()[slot as usize].swap(Some(&class.methods.get()[index as usize]));
            if let Some(method) = overridden.filter(|method| method.note_override()) {
                ON_OVERRIDE.get().expect("only the engine makes assumptions")(method);
            }
        }
    }
}

pub fn inherit(class: &Class) {
    let inherited = class.superclass.get().map_or(&[][..], Class::vtable);
    class.vtable().iter().zip(inherited).for_each(|(entry, inherited)| entry.set(inherited.get()));
}

/// The index of the virtual method that has the name and descriptor of `like`.
pub fn find_virtual(methods: &[Member], keys: &[u32], like: &Method) -> Option<usize> {
    // `contains` vectorises, and most inherited methods are not overridden.
    if !keys.contains(&like.key) {
        return None;
    }
    let is_like = |method: &Member| method.name == like.name() && method.descriptor == like.descriptor();
    (0..keys.len()).find(|&index| keys[index] == like.key && is_like(&methods[index]) && is_virtual(&methods[index]))
}
