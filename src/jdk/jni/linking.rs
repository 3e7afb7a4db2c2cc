//! Finding a native method's C function: by its mangled name, or because a library registered it.

use std::ffi::{CStr, CString};
use std::fmt::Write;

use jni_sys::JNINativeMethod;

use super::adapter::Status;
use super::{downcall, libraries};
use crate::class;
use crate::classfile::{AccessFlags, MethodDescriptor, modified_utf8};
use crate::jdk::natives;
use crate::memory::Address;
use crate::method_area::{Class, ClassFlags, Method};
use crate::runtime::call::Value;
use crate::runtime::exceptions::throw;
use crate::runtime::native::{self, Binding};
use crate::runtime::{known, strings};
use crate::thread::{Result, Thread};

/// `None` for text in which a digit could be mistaken for an escape.
fn mangle(text: &[u8]) -> Option<String> {
    if text.split(|&byte| byte == b'/').any(|part| matches!(part, [b'0'..=b'3', ..])) {
        return None;
    }
    let mut mangled = String::new();
    for unit in modified_utf8::decode(text) {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() => mangled.push(byte.into()),
            Ok(b'/') => mangled.push('_'),
            Ok(b'_') => mangled.push_str("_1"),
            Ok(b';') => mangled.push_str("_2"),
            Ok(b'[') => mangled.push_str("_3"),
            _ => write!(mangled, "_0{unit:04x}").ok()?,
        }
    }
    Some(mangled)
}

/// The short name, then the long one.
fn symbols(class: &[u8], name: &[u8], descriptor: &[u8]) -> Vec<String> {
    let Some(short) = mangle(class).zip(mangle(name)).map(|(class, name)| format!("Java_{class}_{name}")) else {
        return Vec::new();
    };
    let parameters: Vec<u8> = MethodDescriptor(descriptor).parameters().flat_map(|ty| ty.descriptor).copied().collect();
    let long = mangle(&parameters).map(|parameters| format!("{short}__{parameters}"));
    std::iter::once(short).chain(long).collect()
}

/// Asks the libraries of the class's loader.
fn find_in_loader(thread: &mut Thread, method: &'static Method, symbol: &str) -> Result<Address> {
    let class_loader = class!(thread, "java/lang/ClassLoader")?;
    let (loader, symbol) = (method.class().loader().object().into(), strings::from_str(thread, symbol)?.into());
    let checked = b"(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J";
    let found = if let Some(find) = class_loader.declared_method(b"findNative", checked) {
        let name = strings::from_str(thread, &method.short_name())?;
        known::call_static(thread, find, &[loader, Value::from(method.class()), symbol, name.into()])
    } else {
        let find = known::method(
            thread,
            "java/lang/ClassLoader",
            "findNative",
            "(Ljava/lang/ClassLoader;Ljava/lang/String;)J",
        )?;
        known::call_static(thread, find, &[loader, symbol])
    };
    Ok(Address(found?.bits() as usize))
}

/// The binding of a method to the function that has its name, or `UnsatisfiedLinkError`.
pub fn find(thread: &mut Thread, method: &'static Method) -> Result<Binding> {
    let symbols = symbols(method.class().name, method.name(), method.descriptor());
    if method.class().flags.contains(ClassFlags::BOOT)
        && let Some(function) =
            symbols.iter().find_map(|symbol| libraries::find_in_libjava(&CString::new(symbol.as_str()).ok()?))
    {
        return Ok(downcall::binding(method, function));
    }
    for symbol in &symbols {
        let function = find_in_loader(thread, method, symbol)?;
        if !function.is_null() {
            return Ok(downcall::binding(method, function));
        }
    }
    let name = external_name(method.class(), method.name(), method.descriptor());
    Err(throw(thread, "java/lang/UnsatisfiedLinkError", format!("'{name}'")))
}

fn external_name(class: &Class, name: &[u8], descriptor: &[u8]) -> String {
    let descriptor = MethodDescriptor(descriptor);
    let parameters: Vec<_> = descriptor.parameters().map(|parameter| parameter.external_name()).collect();
    let (result, name) = (descriptor.result().external_name(), modified_utf8::to_string(name));
    format!("{result} {}.{name}({})", class.java_name(), parameters.join(", "))
}

pub fn register(thread: &mut Thread, class: &'static Class, entries: Address, count: i32) -> Result<Status> {
    for index in 0..count.max(0) as usize {
        // SAFETY: C passes this many entries, each with two strings.
        let (name, descriptor, function) = unsafe {
            let entry = &*entries.pointer::<JNINativeMethod>().add(index);
            (
                CStr::from_ptr(entry.name).to_bytes(),
                CStr::from_ptr(entry.signature).to_bytes(),
                Address::of(entry.fnPtr),
            )
        };
        let mut ancestry = std::iter::successors(Some(class), |class| class.superclass.get());
        match ancestry.find_map(|class| class.declared_method(name, descriptor)) {
            Some(method) if method.access.contains(AccessFlags::NATIVE) => rebind(method, function),
            found => {
                let fault =
                    if found.is_some() { "is not declared as native" } else { "name or signature does not match" };
                let message = format!("Method '{}' {fault}", external_name(class, name, descriptor));
                return Err(throw(thread, "java/lang/NoSuchMethodError", message));
            }
        }
    }
    Ok(Status)
}

/// The VM's own natives take precedence over what the JDK's libraries register, which only forwards to the VM.
fn rebind(method: &'static Method, function: Address) {
    let is_own = method.class().flags.contains(ClassFlags::PRIVILEGED) && natives::find(method).is_some();
    if function.is_null() || is_own {
        native::unbind(method);
    } else {
        native::bind(method, downcall::binding(method, function));
    }
}

pub fn unregister(_: &mut Thread, class: &'static Class) -> Result<Status> {
    class.methods.iter().filter(|method| method.access.contains(AccessFlags::NATIVE)).for_each(native::unbind);
    Ok(Status)
}

#[cfg(test)]
mod tests {
    use super::symbols;

    #[test]
    fn names_are_escaped() {
        assert_eq!(
            symbols(b"p/A$B", "f_é".as_bytes(), b"([ILq/C;)V"),
            ["Java_p_A_00024B_f_1_000e9", "Java_p_A_00024B_f_1_000e9___3ILq_C_2"]
        );
    }

    #[test]
    fn a_name_that_looks_like_an_escape_has_no_symbol() {
        assert!(symbols(b"p/1A", b"f", b"()V").is_empty());
        assert_eq!(symbols(b"A", b"f", b"(Lp/2B;)V"), ["Java_A_f"]);
    }
}
