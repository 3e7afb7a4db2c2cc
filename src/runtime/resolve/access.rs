//! Access control (JVMS 5.4.4).

use super::ILLEGAL_ACCESS;
use crate::classfile::descriptor::external_class_name;
use crate::classfile::{AccessFlags, Version};
use crate::method_area::{Class, LoaderKind};
use crate::runtime::exceptions::{is_pending, summary, throw};
use crate::runtime::loading::accessor::Accessor;
use crate::runtime::loading::ahead::location;
use crate::thread::{Result, Thread};

pub fn check_class(thread: &mut Thread, from: &Class, class: &Class) -> Result<()> {
    let class = class.element_class();
    let Some(denial) = Accessor::of(from).denial(class).filter(|_| !is_relaxed(thread, from, class)) else {
        return Ok(());
    };
    let message = Accessor::of(from).explain(thread, class, denial).unwrap_or_else(|| {
        let origins = class.describe_with(thread, from);
        format!("failed to access class {} from class {} ({origins})", class.java_name(), from.java_name())
    });
    Err(throw(thread, ILLEGAL_ACCESS, message))
}

/// Compilers before Java 5 broke the access rules, so HotSpot lets such classes of one origin use each other freely.
fn is_relaxed(thread: &Thread, from: &Class, class: &Class) -> bool {
    [from, class].iter().all(|class| class.pool().major_version() < Version::JAVA_5)
        && from.loader() == class.loader()
        && from.loader().kind.is_built_in()
        && location(thread, from) == location(thread, class)
}

/// Whether `from` may use a member of `holder` that it names through the class `named`.
#[inline]
pub fn can_access_member(
    thread: &mut Thread,
    from: &'static Class,
    named: &Class,
    holder: &'static Class,
    access: AccessFlags,
) -> Result<bool> {
    if access.contains(AccessFlags::PUBLIC) || from == holder {
        return Ok(true);
    }
    let is_allowed = if access.contains(AccessFlags::PRIVATE) {
        nest_host(thread, from)? == nest_host(thread, holder)?
    } else {
        let is_related = || from.is_subtype_of(named) || named.is_subtype_of(from);
        from.package() == holder.package()
            || access.contains(AccessFlags::PROTECTED)
                && from.is_subtype_of(holder)
                && (access.contains(AccessFlags::STATIC) || is_related())
    };
    Ok(is_allowed || from.loader().kind == LoaderKind::Reflection || is_relaxed(thread, from, holder))
}

/// The host of the class's nest, which is the class itself if its claim is invalid.
pub fn nest_host(thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    if let Some(host) = class.nest_host.get() {
        return Ok(host);
    }
    let host = claimed_host(thread, class)?;
    Ok(class.nest_host.publish(host.unwrap_or(class)))
}

/// Why the class is not in the nest that it claims, if it is not.
pub fn nest_fault(thread: &mut Thread, class: &'static Class) -> Result<Option<String>> {
    Ok(claimed_host(thread, class)?.err())
}

fn claimed_host(thread: &mut Thread, class: &'static Class) -> Result<std::result::Result<&'static Class, String>> {
    let Some(index) = class.attributes().nest_host().filter(|_| !class.is_hidden()) else { return Ok(Ok(class)) };
    let host = match super::class(thread, class, index) {
        Err(pending) if !is_pending(thread, "java/lang/VirtualMachineError") => {
            let cause = summary(thread.catch(pending).get(thread));
            let (class, host) =
                (class.java_name(), external_class_name(class.pool().class_name(index).unwrap_or_default()));
            return Ok(Err(format!("Nest host resolution of {class} with host {host} failed: {cause}")));
        }
        outcome => outcome?,
    };
    let reason = if host.is_array() {
        "host is not an instance class"
    } else if host.package() != class.package() {
        "types are in different packages"
    } else if !host.attributes().nest_members().any(|index| host.pool().class_name(index) == Some(class.name)) {
        "current type is not listed as a nest member"
    } else {
        return Ok(Ok(host));
    };
    let [class, host] =
        [class, host].map(|it| format!("{} (loader: {})", it.java_name(), it.loader().describe(thread)));
    Ok(Err(format!("Type {class} is not a nest member of type {host}: {reason}")))
}
