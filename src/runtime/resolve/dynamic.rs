//! The entries that resolve to objects, and call sites (JVMS 5.4.3.5, 5.4.3.6). The class library does the linking: the VM
//! resolves the parts, and calls `MethodHandleNatives`.

use smallvec::SmallVec;

use super::INCOMPATIBLE;
use super::access::check_class;
use super::cache::{Entry, bad_index};
use super::members::reference;
use crate::classfile::instruction::InvokeKind;
use crate::classfile::{BasicType, Constant, DynamicRef, MethodDescriptor, ReferenceKind, Tag};
use crate::heap::Handle;
use crate::method_area::{CallSite, Class, Link, Method, Root, Usage};
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::{known, loading, method_handles, objects, strings};
use crate::thread::{Result, Thread};
use crate::{call_static, class};

const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";

/// A `String`, `Class`, `MethodType`, `MethodHandle` or `Dynamic` constant. A primitive is boxed.
pub fn constant(thread: &mut Thread, from: &'static Class, index: u16) -> Result<&'static Root> {
    if from.pool().tag(index) == Some(Tag::Class) {
        return Ok(&super::class(thread, from, index)?.mirror);
    }
    Entry::at(from, index).get_or_resolve(thread, |thread| {
        let object = match from.pool().get(index) {
            Some(Constant::String(text)) => Some(strings::interned(thread, text)?),
            Some(Constant::MethodType(descriptor)) => method_type(thread, from, descriptor)?.reference(),
            Some(Constant::MethodHandle(kind, member)) => method_handle(thread, from, kind, member)?.reference(),
            Some(Constant::Dynamic(dynamic)) => {
                bromo_arch::kept! { static LINK: Link<Method> = Link::null(); }
                bootstrap(thread, from, index, dynamic, (&LINK, "linkDynamicConstant"), None)?.reference()
            }
            _ => return Err(bad_index(thread, from, index)),
        };
        let root = from.arena.new_root();
        root.set(object.map(|object| object.get(thread)));
        Ok(root)
    })
}

/// Links the `invokedynamic` at `bci`.
pub fn call_site(thread: &mut Thread, from: &'static Method, bci: u16, index: u16) -> Result<&'static CallSite> {
    bromo_arch::kept! { static LINK: Link<Method> = Link::null(); }
    let class = from.class();
    Entry::site(from, bci, index).get_or_resolve(thread, |thread| {
        let dynamic = class.pool().dynamic(index).ok_or_else(|| bad_index(thread, class, index))?;
        link(thread, class, |thread, appendix| {
            bootstrap(thread, class, index, dynamic, (&LINK, "linkCallSite"), Some(appendix))
        })
    })
}

/// Links a call of `MethodHandle.invoke` or `invokeExact`, or of an access mode of `VarHandle`.
pub fn polymorphic(thread: &mut Thread, from: &'static Method, index: u16) -> Result<&'static CallSite> {
    const DESCRIPTOR: &str = "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;\
                              [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;";
    let from = from.class();
    Entry::at(from, index).get_or_resolve(thread, |thread| {
        let (reference, _) = reference(thread, from, index)?;
        let (name, kind) = (strings::interned(thread, reference.name)?, ReferenceKind::InvokeVirtual as i32);
        let ty = method_type(thread, from, reference.descriptor)?;
        link(thread, from, |thread, appendix| {
            call_static!(thread, NATIVES, "linkMethod", DESCRIPTOR, from, kind, reference.class, name, ty, appendix)
        })
    })
}

/// `upcall` is given an array to put the appendix in, and returns the adapter's `MemberName`.
fn link(
    thread: &mut Thread,
    from: &'static Class,
    upcall: impl FnOnce(&mut Thread, Handle) -> Result<Value>,
) -> Result<&'static CallSite> {
    let object = class!(thread, "java/lang/Object")?;
    let appendix = objects::array_of(thread, object, [None], |_, null| Ok(null))?;
    let newest_before = from.arena.classes().next();
    let member = upcall(thread, appendix)?.reference();
    let mut new_classes = from.arena.classes().take_while(|&class| Some(class) != newest_before);
    let spun = new_classes.find(|class| class.is_hidden() && class.name.starts_with(from.name));
    let adapter = member.and_then(|member| method_handles::method_of(member.get(thread)));
    let adapter =
        adapter.ok_or_else(|| throw(thread, "java/lang/LinkageError", "bad value from MethodHandleNatives"))?;
    loading::keep_alive(thread, from.arena, adapter.class().arena);
    let site: &CallSite =
        from.arena.for_usage(Usage::Linked).store(CallSite { appendix: Root::default(), adapter, spun });
    from.arena.adopt(&site.appendix);
    site.appendix.set(appendix.get(thread).element(0));
    Ok(site)
}

fn accessible_type(thread: &mut Thread, from: &Class, descriptor: &[u8]) -> Result<&'static Class> {
    let class = loading::load_type(thread, from.loader(), descriptor)?;
    check_class(thread, from, class).map(|()| class)
}

fn method_type(thread: &mut Thread, from: &Class, descriptor: &[u8]) -> Result<Value> {
    const DESCRIPTOR: &str = "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
    let descriptor = MethodDescriptor(descriptor);
    let parameters: SmallVec<[_; 8]> = descriptor.parameters().collect();
    let mirror_class = class!(thread, "java/lang/Class")?;
    let parameters = objects::array_of(thread, mirror_class, parameters, |thread, parameter| {
        Ok(Some(accessible_type(thread, from, parameter.descriptor)?.mirror()))
    })?;
    let result = accessible_type(thread, from, descriptor.result().descriptor)?;
    call_static!(thread, NATIVES, "findMethodHandleType", DESCRIPTOR, result, parameters)
}

/// The `MethodType` or the `Class` of a descriptor.
fn type_object(thread: &mut Thread, from: &Class, descriptor: &[u8]) -> Result<Value> {
    match descriptor {
        [b'(', ..] => method_type(thread, from, descriptor),
        _ => accessible_type(thread, from, descriptor).map(Value::from),
    }
}

fn method_handle(thread: &mut Thread, from: &'static Class, kind: ReferenceKind, member: u16) -> Result<Value> {
    const DESCRIPTOR: &str =
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;";
    let (reference, tag) = reference(thread, from, member)?;
    let class = reference.class;
    if tag != Tag::Field && class.is_interface() != (tag == Tag::InterfaceMethod) {
        let (from, class, kind) = (from.java_name(), class.java_name(), class.kind_name());
        let message = format!("Inconsistent constant pool data in classfile for class {from}: {class} is a {kind}");
        return Err(throw(thread, INCOMPATIBLE, message));
    }
    let name = strings::interned(thread, reference.name)?;
    let ty = type_object(thread, from, reference.descriptor).or_else(|pending| {
        // The member is resolved before its type, so its failure comes first.
        let failure = thread.catch(pending);
        match tag {
            Tag::Field => _ = reference.field(thread)?,
            _ => _ = reference.method(thread, InvokeKind::Static, class.is_interface())?,
        }
        Err(thread.throw(failure.get(thread)))
    })?;
    call_static!(thread, NATIVES, "linkMethodHandleConstant", DESCRIPTOR, from, kind as i32, class, name, ty)
}

/// Resolves a bootstrap method and its arguments, and passes them to the named linker of `MethodHandleNatives`.
fn bootstrap(
    thread: &mut Thread,
    from: &'static Class,
    index: u16,
    dynamic: DynamicRef,
    (cache, linker): (&Link<Method>, &str),
    appendix: Option<Handle>,
) -> Result<Value> {
    let specifier = from.attributes().bootstrap_methods().nth(dynamic.bootstrap.into());
    let specifier = specifier.ok_or_else(|| bad_index(thread, from, index))?;
    let method = argument(thread, from, specifier.method)?;
    let name = strings::interned(thread, dynamic.name)?;
    let ty = type_object(thread, from, dynamic.descriptor)?;
    let object = class!(thread, "java/lang/Object")?;
    let all = objects::array_of(thread, object, specifier.arguments, |thread, index| argument(thread, from, index))?;
    // No arguments are passed as null, and a single one bare unless that would be ambiguous.
    let packed = match all.get(thread).length() {
        0 => None,
        1 => {
            all.get(thread).element(0).filter(|one| !one.class().is_array()).map(|one| thread.handle(one)).or(Some(all))
        }
        _ => Some(all),
    };

    let linker = known::cached(cache, || {
        let mut methods = class!(thread, NATIVES)?.methods.get().iter();
        methods
            .find(|method| method.name() == linker.as_bytes())
            .ok_or_else(|| throw(thread, "java/lang/NoSuchMethodError", linker))
    })?;
    let mut arguments: SmallVec<[Value; 7]> =
        [from.into(), method.into(), name.into(), ty, packed.into()].into_iter().collect();
    arguments.extend(appendix.map(Value::from));
    // Older libraries also take the entry's index.
    if MethodDescriptor(linker.descriptor()).parameters().count() > arguments.len() {
        arguments.insert(1, i32::from(index).into());
    }
    known::call_static(thread, linker, &arguments)
}

fn argument(thread: &mut Thread, from: &'static Class, index: u16) -> Result<Option<Handle>> {
    let (ty, bits) = match from.pool().get(index) {
        Some(Constant::Integer(value)) => (BasicType::Int, value as u64),
        Some(Constant::Long(value)) => (BasicType::Long, value as u64),
        Some(Constant::Float(value)) => (BasicType::Float, value.to_bits().into()),
        Some(Constant::Double(value)) => (BasicType::Double, value.to_bits()),
        _ => return Ok(constant(thread, from, index)?.cell().handle()),
    };
    objects::boxed(thread, ty, bits).map(Some)
}
