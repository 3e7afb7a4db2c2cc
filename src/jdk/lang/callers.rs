//! Natives that ask who is calling. The frames of reflection and of method handles never count as callers.

use std::iter::{repeat, successors};

use crate::classfile::AccessFlags;
use crate::heap::{Handle, Object};
use crate::jdk::natives::nothing;
use crate::jdk::reflect::class_array;
use crate::jdk::threads;
use crate::method_area::{Class, ClassFlags, Method, MethodFlags};
use crate::runtime::loading::{self, ahead};
use crate::runtime::objects;
use crate::thread::{Result, Thread};
use crate::{class, field};

natives! {
    "jdk/internal/reflect/Reflection" {
        "getCallerClass" => caller_class,
    }
    "jdk/internal/misc/VM" {
        "latestUserDefinedLoader0" => latest_user_defined_loader,
    }
    "java/lang/SecurityManager" {
        "getClassContext" => class_context,
    }
    "java/security/AccessController" {
        "getStackAccessControlContext" => stack_context,
        "getInheritedAccessControlContext" => inherited_context,
        "ensureMaterializedForStackWalk" => nothing,
    }
}

fn extends_library_class(class: &'static Class, name: &str) -> bool {
    successors(Some(class), |class| class.superclass.get())
        .any(|class| class.name == name.as_bytes() && class.flags.contains(ClassFlags::BOOT))
}

/// Whether the method only passes a call on.
fn is_go_between(method: &Method) -> bool {
    let class = method.class();
    method.flags.contains(MethodFlags::LAMBDA_FORM)
        || class.name == b"java/lang/reflect/Method" && method.name() == b"invoke"
        || extends_library_class(class, "jdk/internal/reflect/MethodAccessorImpl")
}

fn callers(thread: &Thread) -> impl Iterator<Item = &'static Method> + use<> {
    thread.frames().map(|frame| frame.method).filter(|method| !is_go_between(method))
}

/// Below this native's own frame is the method that asks, and below that its caller.
fn caller_class(thread: &mut Thread) -> Result<Option<&'static Class>> {
    let mut methods = thread.frames().skip(2).map(|frame| frame.method);
    Ok(methods.find(|method| !is_go_between(method)).map(Method::class))
}

fn latest_user_defined_loader(thread: &mut Thread) -> Result<Option<Handle>> {
    let is_users = |class: &&'static Class| {
        !class.flags.contains(ClassFlags::PRIVILEGED)
            && !extends_library_class(class, "jdk/internal/reflect/MagicAccessorImpl")
    };
    Ok(callers(thread).map(Method::class).find(is_users).and_then(|class| class.loader().object()))
}

fn class_context(thread: &mut Thread) -> Result<Handle> {
    let methods = callers(thread).filter(|method| !method.access.contains(AccessFlags::NATIVE));
    let classes: Vec<_> = methods.map(Method::class).collect();
    class_array(thread, &classes)
}

/// The protection domains on the stack, down to the nearest `doPrivileged`. Null stands for the library's code alone.
fn stack_context(thread: &mut Thread) -> Result<Option<Handle>> {
    const CONTEXT: &str = "java/security/AccessControlContext";
    let mut classes: Vec<&Class> = Vec::new();
    let (mut privileged, mut is_making_domain) = (None, false);
    for (frame, activation) in thread.physical_frames().flat_map(|frame| repeat(frame).zip(frame.activations())) {
        let method = activation.code.method;
        let mut class = method.class();
        if class.name == b"java/security/AccessController" && method.name() == b"executePrivileged" {
            // It keeps its parameters alive for this: the action, the context to add, and the caller of `doPrivileged`.
            let parameter = |slot| frame.slot(activation.base + slot).get(thread);
            privileged = Some(parameter(1).map(|context| thread.handle(context)));
            class = parameter(2).map_or(class, Object::mirrored_class);
        }
        // Making a domain may itself ask for the context, which must not start to make it again.
        is_making_domain |= class.name == ahead::SECURE_LOADER.as_bytes() && method.name() == b"getProtectionDomain";
        if !class.flags.contains(ClassFlags::BOOT) && classes.last() != Some(&class) {
            classes.extend((!is_making_domain || !ahead::lacks_domain(thread, class)).then_some(class));
        }
        if privileged.is_some() {
            break;
        }
    }
    let mut domains: Vec<Handle> = Vec::new();
    for class in classes {
        let domain = loading::protection_domain(thread, class)?;
        domains.extend(domain.filter(|domain| domains.iter().all(|other| other.get(thread) != domain.get(thread))));
    }
    if domains.is_empty() && matches!(privileged, Some(None)) {
        return Ok(None);
    }
    let class = class!(thread, CONTEXT)?;
    let context = objects::new_instance(thread, class)?;
    if !domains.is_empty() {
        let domain = class!(thread, "java/security/ProtectionDomain")?;
        let domains = objects::array_of(thread, domain, domains, |_, domain| Ok(Some(domain)))?;
        context.get(thread).set_reference(field!(CONTEXT, "context"), Some(domains.get(thread)));
    }
    let object = context.get(thread);
    object.set_reference(field!(CONTEXT, "privilegedContext"), privileged.flatten().map(|added| added.get(thread)));
    object.set(field!(CONTEXT, "isPrivileged"), u8::from(privileged.is_some()));
    object.set(field!(CONTEXT, "isAuthorized"), u8::from(true));
    Ok(Some(context))
}

fn inherited_context(thread: &mut Thread) -> Result<Option<Handle>> {
    let context =
        threads::current(thread).get(thread).reference(field!(threads::THREAD, "inheritedAccessControlContext"));
    Ok(context.map(|context| thread.handle(context)))
}
