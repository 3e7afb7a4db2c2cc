//! Resolving fields and methods (JVMS 5.4.3.2 to 5.4.3.4), and the checks that each instruction adds.

use super::access::{can_access_member, nest_fault};
use super::cache::{Entry, bad_index};
use super::lookup::{find_field, find_method, polymorphic_declaration};
use super::select::select_special;
use super::{ILLEGAL_ACCESS, INCOMPATIBLE};
use crate::classfile::instruction::InvokeKind;
use crate::classfile::modified_utf8::to_string;
use crate::classfile::{AccessFlags, FieldType, Tag, Version};
use crate::method_area::{Class, Field, Loader, LoaderKind, Method};
use crate::runtime::describe::{method_in, signature};
use crate::runtime::exceptions::throw;
use crate::runtime::loading::{constraints, dialect};
use crate::runtime::method_handles;
use crate::thread::{Result, Thread, Throw};

/// A symbolic reference whose class is resolved.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// The class that refers. With none, neither access nor loading constraints are checked.
    pub from: Option<&'static Class>,
    pub class: &'static Class,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// The reference in a `Field`, `Method` or `InterfaceMethod` entry.
pub(super) fn reference(thread: &mut Thread, from: &'static Class, index: u16) -> Result<(Reference<'static>, Tag)> {
    let member = from.pool().member(index).ok_or_else(|| bad_index(thread, from, index))?;
    let class = super::class(thread, from, member.class_index)?;
    Ok((Reference { from: Some(from), class, name: member.name, descriptor: member.descriptor }, member.tag))
}

pub fn field(
    thread: &mut Thread,
    from: &'static Method,
    index: u16,
    is_static: bool,
    is_write: bool,
) -> Result<&'static Field> {
    let class = from.class();
    let field = Entry::at(class, index).get_or_resolve(thread, |thread| {
        let (reference, _) = reference(thread, class, index)?;
        let field = reference.field(thread)?;
        reference.check_field_access(thread, class, field).map(|()| field)
    })?;
    let kind = if is_static { "static" } else { "non-static" };
    let name = || format!("{}.{}", field.class().java_name(), to_string(field.name()));
    if field.is_static() != is_static {
        return Err(throw(thread, INCOMPATIBLE, format!("Expected {kind} field {}", name())));
    }
    if !is_write || !field.access.contains(AccessFlags::FINAL) {
        return Ok(field);
    }
    let initializer = if is_static { "<clinit>" } else { "<init>" };
    let source = if field.class() != class {
        format!("class ({}) than the field's declaring class", class.java_name())
    } else if class.pool().major_version() >= Version::JAVA_9 && from.name() != initializer.as_bytes() {
        format!("method ({}) than the initializer method {initializer} ", to_string(from.name()))
    } else {
        return Ok(field);
    };
    let message = format!("Update to {kind} final field {} attempted from a different {source}", name());
    Err(throw(thread, ILLEGAL_ACCESS, message))
}

/// For `invokespecial`, the selected method.
pub fn method(thread: &mut Thread, from: &'static Method, index: u16, kind: InvokeKind) -> Result<&'static Method> {
    let class = from.class();
    let resolved = Entry::at(class, index).get_or_resolve(thread, |thread| {
        let (reference, tag) = reference(thread, class, index)?;
        reference.method(thread, kind, tag == Tag::InterfaceMethod)
    })?;
    match kind {
        InvokeKind::Special => reference(thread, class, index)?.0.target(thread, resolved, kind),
        _ => check_static(thread, resolved, kind).map(|()| resolved),
    }
}

fn check_static(thread: &mut Thread, method: &Method, kind: InvokeKind) -> Result<()> {
    let expectation = match kind {
        _ if method.is_static() == (kind == InvokeKind::Static) => return Ok(()),
        InvokeKind::Static => "Expected static method",
        InvokeKind::Virtual => "Expecting non-static method",
        InvokeKind::Special | InvokeKind::Interface => "Expected instance not static method",
    };
    Err(throw(thread, INCOMPATIBLE, format!("{expectation} {}", method.describe())))
}

fn modifiers(access: AccessFlags) -> String {
    let words = [
        (AccessFlags::ABSTRACT, "abstract "),
        (AccessFlags::PROTECTED, "protected "),
        (AccessFlags::PRIVATE, "private "),
    ];
    words.iter().filter(|(flag, _)| access.contains(*flag)).map(|(_, word)| *word).collect()
}

impl Reference<'_> {
    /// Finds the field and imposes its loading constraints, with no access check.
    pub fn field(self, thread: &mut Thread) -> Result<&'static Field> {
        let field = find_field(self.class, self.name, self.descriptor).ok_or_else(|| self.no_such_field(thread))?;
        constraints::impose(self.loader(field.class()), field.class().loader(), self.descriptor).map_err(|name| {
            let member = format!("\"{}\" of type {name},", to_string(self.name));
            self.violation(thread, field.class(), ("field", &member), Class::java_name, &format!("type {name}"))
        })?;
        Ok(field)
    }

    fn no_such_field(self, thread: &mut Thread) -> Throw {
        let name = to_string(self.name);
        let message = match FieldType::parse(self.descriptor).filter(|_| dialect().describes_missing_fields) {
            Some(ty) => {
                format!("Class {} does not have member field '{} {name}'", self.class.java_name(), ty.external_name())
            }
            None => name.into_owned(),
        };
        throw(thread, "java/lang/NoSuchFieldError", message)
    }

    fn check_field_access(self, thread: &mut Thread, from: &'static Class, field: &Field) -> Result<()> {
        self.check_access(thread, from, field.class(), field.access, || {
            format!("field {}.{}", field.class().java_name(), to_string(self.name))
        })
    }

    /// Method resolution, or interface method resolution.
    pub fn method(self, thread: &mut Thread, kind: InvokeKind, expects_interface: bool) -> Result<&'static Method> {
        let Reference { class, name, descriptor, .. } = self;
        if class.is_interface() != expects_interface {
            let needed = if expects_interface { "Methodref" } else { "InterfaceMethodref" };
            let message = match kind {
                InvokeKind::Virtual => format!("Found interface {}, but class was expected", class.java_name()),
                InvokeKind::Interface => format!("Found class {}, but interface was expected", class.java_name()),
                _ => format!("Method {} must be {needed} constant", method_in(class, name, descriptor)),
            };
            return Err(throw(thread, INCOMPATIBLE, message));
        }
        let polymorphic = polymorphic_declaration(class, name);
        let method = polymorphic.or_else(|| find_method(class, name, descriptor));
        let method =
            method.ok_or_else(|| throw(thread, "java/lang/NoSuchMethodError", method_in(class, name, descriptor)))?;
        // An array's `clone` is public.
        if let Some(from) = self.from.filter(|_| !(class.is_array() && name == b"clone")) {
            self.check_access(thread, from, method.class(), method.access, || format!("method {}", method.describe()))?;
        }
        match polymorphic {
            Some(declaration) if !declaration.access.contains(AccessFlags::PUBLIC) => {
                Ok(method_handles::intrinsic(thread, declaration, descriptor))
            }
            _ => {
                constraints::impose(self.loader(method.class()), method.class().loader(), descriptor).map_err(
                    |ty| {
                        let (member, subject) =
                            (method_in(class, name, descriptor), format!("the type {ty} used in the signature"));
                        self.violation(
                            thread,
                            method.class(),
                            ("method", &member),
                            |it| to_string(it.name).into(),
                            &subject,
                        )
                    },
                )?;
                Ok(method)
            }
        }
    }

    /// Checks that this kind of call suits the resolved method, and for `invokespecial` selects its target.
    pub fn target(self, thread: &mut Thread, resolved: &'static Method, kind: InvokeKind) -> Result<&'static Method> {
        check_static(thread, resolved, kind)?;
        let Reference { class, name, descriptor, .. } = self;
        if kind != InvokeKind::Special || resolved.class() == class && !class.is_interface() && name == b"<init>" {
            return Ok(resolved);
        }
        if name == b"<init>" {
            let message = format!("{}: method '{}' not found", class.java_name(), signature("", name, descriptor));
            return Err(throw(thread, "java/lang/NoSuchMethodError", message));
        }
        let Some(from) = self.from.filter(|&from| from != class) else {
            return select_special(thread, class, resolved);
        };
        if class.is_interface() && !from.interfaces.contains(&class) && from.loader().kind != LoaderKind::Reflection {
            let (method, from) = (method_in(class, name, descriptor), from.java_name());
            let message = format!("Interface method reference: {method}, is in an indirect superinterface of {from}");
            return Err(throw(thread, INCOMPATIBLE, message));
        }
        let is_super_call = !class.is_interface() && from.is_subtype_of(class);
        select_special(thread, from.superclass.get().filter(|_| is_super_call).unwrap_or(class), resolved)
    }

    #[inline]
    fn check_access(
        self,
        thread: &mut Thread,
        from: &'static Class,
        holder: &'static Class,
        access: AccessFlags,
        member: impl FnOnce() -> String,
    ) -> Result<()> {
        if can_access_member(thread, from, self.class, holder, access)? {
            return Ok(());
        }
        let (modifiers, mut origins) = (modifiers(access), from.describe_with(thread, holder));
        for class in [from, holder].into_iter().filter(|_| access.contains(AccessFlags::PRIVATE)) {
            origins.extend(nest_fault(thread, class)?.map(|fault| format!(", ({fault})")));
        }
        let message = format!("class {} tried to access {modifiers}{} ({origins})", from.java_name(), member());
        Err(throw(thread, ILLEGAL_ACCESS, message))
    }

    /// The loader that must agree with that of a member's class.
    fn loader(self, holder: &Class) -> &'static Loader {
        self.from.unwrap_or(holder).loader()
    }

    #[cold]
    fn violation(
        self,
        thread: &mut Thread,
        holder: &Class,
        (kind, member): (&str, &str),
        name_of: fn(&Class) -> String,
        subject: &str,
    ) -> Throw {
        let from = self.from.unwrap_or(holder);
        let message = format!(
            "loader constraint violation: when resolving {kind} {member} the class loader {} of the current class, {}, and \
             the class loader {} for the {kind}'s defining class, {}, have different Class objects for {subject} ({}; {})",
            from.loader().describe(thread),
            name_of(from),
            holder.loader().describe(thread),
            name_of(holder),
            from.describe_origin_and_parent(thread),
            holder.describe_origin_and_parent(thread),
        );
        throw(thread, "java/lang/LinkageError", message)
    }
}
