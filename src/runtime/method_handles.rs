//! Method handles, as the VM sees them. The class library compiles each handle to a static method, which ends in one of a
//! few *intrinsics* (`invokeBasic`, `linkToStatic` and its kin) that the translator implements. A `MemberName` names the
//! method or field that is finally used.

use super::loading::{self, boot_loader, injected};
use super::objects;
use crate::classfile::{AccessFlags, ClassFile, ReferenceKind};
use crate::heap::{Handle, Object};
use crate::memory::Address;
use crate::method_area::{
    Class, ClassState, Dispatch, Link, Method, MethodFlags, NameTable, Named, member_key, short_address,
};
use crate::thread::{Result, Thread};
use crate::{class, field};

pub const MEMBER_NAME: &str = "java/lang/invoke/MemberName";

/// The bits of `MemberName.flags`, above the member's access flags.
pub mod member_flags {
    pub const IS_METHOD: i32 = 1 << 16;
    pub const IS_CONSTRUCTOR: i32 = 1 << 17;
    pub const IS_FIELD: i32 = 1 << 18;
    pub const CALLER_SENSITIVE: i32 = 1 << 20;
    pub const TRUSTED_FINAL: i32 = 1 << 21;
    pub const KIND_SHIFT: i32 = 24;
}

/// The path from a method handle to the method that it runs: `handle.form.vmentry.method.vmtarget`.
#[derive(Clone, Copy)]
pub struct Offsets {
    pub form: usize,
    pub vmentry: usize,
    pub method: usize,
    pub vmtarget: usize,
}

/// Loads the classes concerned, which runs no Java code.
pub fn offsets(thread: &mut Thread) -> Result<Offsets> {
    class!(thread, "java/lang/invoke/MethodHandle")?;
    class!(thread, "java/lang/invoke/LambdaForm")?;
    class!(thread, MEMBER_NAME)?;
    Ok(Offsets {
        form: field!("java/lang/invoke/MethodHandle", "form"),
        vmentry: field!("java/lang/invoke/LambdaForm", "vmentry"),
        method: field!(MEMBER_NAME, "method"),
        vmtarget: injected::VMTARGET,
    })
}

/// A new `ResolvedMethodName`, which keeps the method's class alive.
pub fn resolved_method_name(thread: &mut Thread, method: &'static Method) -> Result<Handle> {
    let holder = thread.handle(method.class().mirror().get(thread));
    let class = class!(thread, "java/lang/invoke/ResolvedMethodName")?;
    let name = objects::new_instance(thread, class)?;
    name.get(thread).set(injected::VMTARGET, short_address(method));
    let holder_field = crate::optional_field!("java/lang/invoke/ResolvedMethodName", "vmholder");
    name.get(thread).set_reference(holder_field.unwrap_or(injected::VMHOLDER), Some(holder.get(thread)));
    Ok(name)
}

/// The method of a `ResolvedMethodName`.
pub fn target_of(resolved_method_name: Object) -> &'static Method {
    // SAFETY: only `resolved_method_name` makes these objects.
    unsafe { Address(resolved_method_name.get::<u32>(injected::VMTARGET) as usize).as_ref() }
}

/// The method of a `MemberName`, if it has been resolved to one.
pub fn method_of(member: Object) -> Option<&'static Method> {
    member.reference(field!(MEMBER_NAME, "method")).map(target_of)
}

/// Makes `member`, a `MemberName`, stand for this method, called as its declaring class's instances would call it.
pub fn init_member_name(thread: &mut Thread, member: Handle, method: &'static Method) -> Result<()> {
    let kind = match method.dispatch() {
        _ if method.is_static() => ReferenceKind::InvokeStatic,
        Dispatch::Direct | Dispatch::Virtual(Method::NOT_VIRTUAL) => ReferenceKind::InvokeSpecial,
        Dispatch::Virtual(_) => ReferenceKind::InvokeVirtual,
        Dispatch::Interface => ReferenceKind::InvokeInterface,
    };
    set_method(thread, member, method.class(), method, kind)
}

/// Makes `member` stand for a call of `method` of the given kind, as a member of `class`.
pub fn set_method(
    thread: &mut Thread,
    member: Handle,
    class: &Class,
    method: &'static Method,
    kind: ReferenceKind,
) -> Result<()> {
    use member_flags::*;
    let name = resolved_method_name(thread, method)?;
    let sort = if method.name() == b"<init>" { IS_CONSTRUCTOR } else { IS_METHOD };
    let sensitivity = if method.flags.contains(MethodFlags::CALLER_SENSITIVE) { CALLER_SENSITIVE } else { 0 };
    let member = member.get(thread);
    member.set(
        field!(MEMBER_NAME, "flags"),
        i32::from(method.modifiers()) | sort | sensitivity | (kind as i32) << KIND_SHIFT,
    );
    member.set_reference(field!(MEMBER_NAME, "clazz"), Some(class.mirror().get(thread)));
    member.set_reference(field!(MEMBER_NAME, "method"), Some(name.get(thread)));
    Ok(())
}

struct Intrinsic {
    /// The name, then the descriptor.
    key: &'static [u8],
    method: &'static Method,
}

impl Named for Intrinsic {
    fn name(&self) -> &[u8] {
        self.key
    }
}

/// The native method that stands for a signature-polymorphic intrinsic with one particular descriptor.
pub(super) fn intrinsic(thread: &Thread, declaration: &Method, descriptor: &[u8]) -> &'static Method {
    bromo_arch::kept! { static INTRINSICS: NameTable<Intrinsic> = NameTable::empty(); }
    let (arena, key) = (boot_loader().arena, [declaration.name(), descriptor].concat());
    let make = || {
        &*arena
            .store(Intrinsic { key: arena.store_bytes(&key), method: new_intrinsic(thread, declaration, descriptor) })
    };
    INTRINSICS.get_or_insert(arena, &key, make).method
}

/// A method's name lies in its class's file, so each intrinsic has a class of its own, which passes for `MethodHandle`.
fn new_intrinsic(thread: &Thread, declaration: &Method, descriptor: &[u8]) -> &'static Method {
    let (holder, name) = (declaration.class(), declaration.name());
    let (arena, key) = (holder.arena, member_key(name, descriptor));
    let access =
        declaration.access & AccessFlags::STATIC | AccessFlags::NATIVE | AccessFlags::FINAL | AccessFlags::SYNTHETIC;
    let utf8 = |text: &[u8]| [&[1][..], &(text.len() as u16).to_be_bytes(), text].concat();
    // The class's flags, name, superclass, interfaces and fields; one method with no attributes; no class attributes.
    let outline = [0, 0, 0, 0, 0, 1, access.bits(), 1, 2, 0, 0].map(u16::to_be_bytes);
    let bytes =
        [&holder.file[..8], &3u16.to_be_bytes(), &utf8(name), &utf8(descriptor), outline.as_flattened()].concat();
    let file = ClassFile::parse(arena.store_bytes(&bytes)).expect("the file is well formed");

    let class = Class::allocate(arena, holder.name, 0);
    (class.file, class.pool_offsets) = (file.bytes, arena.list(file.offsets.iter().copied()));
    (class.access, class.flags, class.attributes_offset) = (holder.access, holder.flags, file.attributes().offset());
    (class.loader, class.package) = (Link::new(holder.loader.get()), Link::new(holder.package.get()));
    (class.depth, class.primary_supers) =
        (holder.depth, holder.primary_supers.each_ref().map(|link| Link::new(link.get())));
    let methods =
        file.methods().map(|method| loading::new_method(&method, key, Method::NOT_VIRTUAL, MethodFlags::HIDDEN));
    class.methods = arena.list(methods);
    let class: &'static Class = class;
    arena.adopt(&class.mirror);
    class.mirror.set(holder.mirror.get(thread));
    class.set_state(ClassState::Initialized);
    class.methods[0].class.set(Some(class));
    &class.methods.get()[0]
}
