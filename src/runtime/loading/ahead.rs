//! Loading for an image. The library's own loaders would tie it to this process, so a *finder* stands in for them, and the
//! classes get only a code source: a run makes the protection domain when it first needs one.

use std::sync::OnceLock;

use super::injected::PROTECTION_DOMAIN;
use crate::heap::{Handle, Object};
use crate::method_area::{Class, Loader};
use crate::thread::{Result, Thread};
use crate::{call_virtual, field};

pub const SECURE_LOADER: &str = "java/security/SecureClassLoader";

pub type Finder = dyn Fn(&mut Thread, &'static Loader, &[u8]) -> Result<&'static Class> + Send + Sync;

static FINDER: OnceLock<Box<Finder>> = OnceLock::new();

/// From now on, `finder` loads for every loader but the boot loader, no class of theirs runs an initialiser, and no failure
/// to resolve is remembered.
pub fn load_ahead_of_time(finder: Box<Finder>) {
    FINDER.get_or_init(|| finder);
}

pub(super) fn finder() -> Option<&'static Finder> {
    FINDER.get().map(|finder| &**finder)
}

pub fn is_ahead_of_time() -> bool {
    finder().is_some()
}

/// The class's protection domain, or the code source that stands for it.
pub fn origin<'a>(thread: &'a Thread, class: &Class) -> Option<Object<'a>> {
    class.mirror().get(thread).reference(PROTECTION_DOMAIN)
}

pub fn set_origin(thread: &Thread, class: &Class, origin: Option<Object>) {
    class.mirror().get(thread).set_reference(PROTECTION_DOMAIN, origin);
}

fn is_source(origin: Object) -> bool {
    origin.class().name == b"java/security/CodeSource"
}

/// Whether [`protection_domain`] would run Java code.
pub fn lacks_domain(thread: &Thread, class: &Class) -> bool {
    origin(thread, class).is_some_and(is_source)
}

/// The URL of the class's code source.
pub fn location<'a>(thread: &'a Thread, class: &Class) -> Option<Object<'a>> {
    let origin = origin(thread, class)?;
    let source = if is_source(origin) {
        origin
    } else {
        origin.reference(field!("java/security/ProtectionDomain", "codesource"))?
    };
    source.reference(field!("java/security/CodeSource", "location"))
}

pub fn protection_domain(thread: &mut Thread, class: &Class) -> Result<Option<Handle>> {
    if let Some(source) = origin(thread, class).filter(|&origin| is_source(origin)) {
        if is_ahead_of_time() {
            return Ok(None);
        }
        let source = thread.handle(source);
        let domain = domain_of_source(thread, class.loader(), source)?;
        set_origin(thread, class, domain.map(|domain| domain.get(thread)));
    }
    Ok(origin(thread, class).map(|domain| thread.handle(domain)))
}

/// A built-in loader has one domain for each source.
pub fn domain_of_source(thread: &mut Thread, loader: &Loader, source: Handle) -> Result<Option<Handle>> {
    const DESCRIPTOR: &str = "(Ljava/security/CodeSource;)Ljava/security/ProtectionDomain;";
    let loader = loader.object().expect("the boot loader's classes have no source");
    Ok(call_virtual!(thread, SECURE_LOADER, "getProtectionDomain", DESCRIPTOR, loader, source)?.reference())
}
