//! Finding a member by its name and descriptor (JVMS 5.4.3.2 to 5.4.3.4), with no access check.

use smallvec::{SmallVec, smallvec};

use crate::classfile::AccessFlags;
use crate::method_area::{Class, ClassFlags, Field, Method, member_key};

#[derive(Clone, Copy)]
pub struct Signature<'a> {
    key: u32,
    name: &'a [u8],
    descriptor: &'a [u8],
}

impl<'a> Signature<'a> {
    pub fn new(name: &'a [u8], descriptor: &'a [u8]) -> Signature<'a> {
        Signature { key: member_key(name, descriptor), name, descriptor }
    }

    pub fn of(method: &Method) -> Signature<'static> {
        Signature { key: method.key, name: method.name(), descriptor: method.descriptor() }
    }

    #[inline]
    pub fn declared_in(self, class: &Class) -> Option<&'static Method> {
        class.method_by_key(self.key, self.name, self.descriptor)
    }

    /// The maximally specific superinterface methods of `class`.
    pub fn most_specific(self, class: &Class) -> SmallVec<[&'static Method; 2]> {
        let declared = class.all_interfaces().filter_map(|interface| self.declared_in(interface));
        let all: SmallVec<[_; 4]> =
            declared.filter(|method| !method.access.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC)).collect();
        let is_overridden =
            |method: &Method| all.iter().any(|&other| other != method && other.class().is_subtype_of(method.class()));
        all.iter().copied().filter(|method| !is_overridden(method)).collect()
    }
}

pub fn find_field(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Field> {
    let key = member_key(name, descriptor);
    let is_wanted = |field: &&Field| field.key == key && field.name() == name && field.descriptor() == descriptor;
    let mut pending: SmallVec<[_; 8]> = smallvec![class];
    let mut seen = SmallVec::<[_; 8]>::new();
    while let Some(class) = pending.pop() {
        if let Some(field) = class.fields.get().iter().find(is_wanted) {
            return Some(field);
        }
        if class.is_interface() {
            seen.push(class);
        } else {
            pending.extend(class.superclass.get());
        }
        pending.extend(class.interfaces.iter().rev().copied().filter(|interface| !seen.contains(interface)));
    }
    None
}

/// Method look-up in a class, or interface method look-up in an interface.
pub fn find_method(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
    let signature = Signature::new(name, descriptor);
    let is_inherited_by_interfaces =
        |method: &Method| method.access & (AccessFlags::PUBLIC | AccessFlags::STATIC) == AccessFlags::PUBLIC;
    let mut declared = class.ancestry().filter_map(|class| signature.declared_in(class));
    let found =
        declared.find(|method| !class.is_interface() || method.class() == class || is_inherited_by_interfaces(method));
    found.or_else(|| {
        let candidates = signature.most_specific(class);
        candidates.iter().copied().min_by_key(|method| method.access.contains(AccessFlags::ABSTRACT))
    })
}

/// The declaration of the signature-polymorphic method (JVMS 2.9.3) of this name, if the class has one.
pub fn polymorphic_declaration(class: &Class, name: &[u8]) -> Option<&'static Method> {
    let has_any = matches!(class.name, b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle");
    let methods = if has_any && class.flags.contains(ClassFlags::BOOT) { class.methods.get() } else { &[] };
    methods
        .iter()
        .find(|method| method.access.contains(AccessFlags::NATIVE | AccessFlags::VARARGS) && method.name() == name)
}

pub fn is_signature_polymorphic(class: &Class, name: &[u8]) -> bool {
    polymorphic_declaration(class, name).is_some()
}
