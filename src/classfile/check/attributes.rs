//! Checks attribute tables (JVMS 4.7). An attribute that is unknown, out of place or newer than the file is ignored.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Checker, Verdict, text};
use crate::classfile::attributes::is_defined_in;
use crate::classfile::reader::records;
use crate::classfile::{AccessFlags, Attribute, Attributes, FormatError, Indices, Reader, Tag, Version};

/// What an attribute table belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Class,
    Field { is_static: bool, descriptor: &'a [u8] },
    Method { argument_slots: usize },
    RecordComponent,
}

impl Owner<'_> {
    fn plural_of(self, attribute: &[u8]) -> String {
        let place = match (self, attribute) {
            (Owner::Method { .. }, b"Code") => return "'Code' attributes".to_owned(),
            (Owner::Class, _) => "",
            (Owner::Field { .. }, _) => " for field",
            (Owner::Method { .. }, _) => " for method",
            (Owner::RecordComponent, _) => " for Record component",
        };
        format!("{} attributes{place}", text(attribute))
    }
}

/// Reads all of an attribute with `read`, which must use up exactly its length.
pub(super) fn whole<'a, T>(attribute: Attribute<'a>, read: impl FnOnce(&mut Reader<'a>) -> Option<T>) -> Verdict<T> {
    let mut reader = Reader::new(attribute.data);
    read(&mut reader).filter(|_| reader.is_at_end()).ok_or_else(|| wrong_length(attribute))
}

fn wrong_length(attribute: Attribute<'_>) -> FormatError {
    FormatError::in_file(format_args!("Wrong {} attribute length {}", text(attribute.name), attribute.data.len()))
}

impl<'a> Checker<'a> {
    pub(super) fn check_attributes(&mut self, attributes: Attributes<'a>, owner: Owner<'a>) -> Verdict {
        let mut seen = SmallVec::<[&[u8]; 8]>::new();
        for attribute in attributes.iter() {
            if let b"NestHost" | b"NestMembers" = attribute.name
                && let Some(&earlier) = seen.iter().find(|name| name.starts_with(b"Nest"))
            {
                require!(
                    earlier == attribute.name,
                    "Conflicting {} and {} attributes",
                    text(earlier),
                    text(attribute.name)
                );
            }
            if self.is_defined(attribute)? && self.check_attribute(attributes, attribute, owner)? {
                require!(!seen.contains(&attribute.name), "Multiple {}", owner.plural_of(attribute.name));
                seen.push(attribute.name);
            }
        }
        Ok(())
    }

    /// Checks an attribute's name, and says whether this file's version could know of it.
    pub(super) fn is_defined(&self, attribute: Attribute<'a>) -> Verdict<bool> {
        let name = attribute.name_index;
        require!(self.is(name, Tag::Utf8), "Attribute name has bad constant pool index {name}");
        Ok(is_defined_in(attribute.name, self.major))
    }

    /// Returns whether the table may hold only one attribute of this name.
    fn check_attribute(&mut self, table: Attributes<'a>, attribute: Attribute<'a>, owner: Owner<'a>) -> Verdict<bool> {
        use Owner::*;
        match (attribute.name, owner) {
            (b"Code", Method { argument_slots }) => self.check_code(table.reader_of(attribute), argument_slots)?,
            (b"ConstantValue", Field { is_static: true, descriptor }) => {
                self.check_constant_value(whole(attribute, Reader::u16)?, descriptor)?;
            }
            (b"Exceptions", Method { .. }) => return self.check_classes(attribute).map(|()| false),
            (b"Synthetic" | b"Deprecated", Class | Field { .. } | Method { .. }) => {
                return whole(attribute, |_| Some(false));
            }
            (b"Signature", _) | (b"SourceFile", Class) => {
                self.check_operand(attribute, whole(attribute, Reader::u16)?, Tag::Utf8)?;
            }
            (b"MethodParameters", Method { .. }) => {
                whole(attribute, |reader| reader.u8().and_then(|count| reader.bytes(4 * usize::from(count))))?;
            }
            (b"InnerClasses", Class) => self.check_inner_classes(attribute)?,
            (b"EnclosingMethod", Class) => {
                let (class, method) = whole(attribute, |reader| reader.u16().zip(reader.u16()))?;
                self.check_operand(attribute, class, Tag::Class)?;
                if method != 0 {
                    self.check_operand(attribute, method, Tag::NameAndType)?;
                }
            }
            (b"BootstrapMethods", Class) => self.check_bootstrap_methods(attribute)?,
            (b"NestHost", Class) => self.check_operand(attribute, whole(attribute, Reader::u16)?, Tag::Class)?,
            (b"NestMembers", Class) => self.check_classes(attribute)?,
            (b"PermittedSubclasses", Class) => {
                let is_final = self.class.access.contains(AccessFlags::FINAL);
                require!(!is_final, "PermittedSubclasses attribute in final class");
                self.check_classes(attribute)?;
            }
            (b"Record", Class) => self.check_record(attribute, table.reader_of(attribute))?,
            // The class library parses these, and throws its own errors.
            (b"RuntimeVisibleAnnotations" | b"RuntimeInvisibleAnnotations", _)
            | (b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations", _)
            | (b"RuntimeVisibleParameterAnnotations" | b"RuntimeInvisibleParameterAnnotations", Method { .. })
            | (b"AnnotationDefault", Method { .. })
            | (b"SourceDebugExtension", Class) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Checks the kind of a constant that an attribute refers to.
    pub(super) fn check_operand(&self, attribute: Attribute<'a>, index: u16, tag: Tag) -> Verdict {
        let role = match attribute.name {
            _ if self.is(index, tag) => return Ok(()),
            b"NestHost" => "Nest-host",
            b"NestMembers" => "Nest member",
            b"PermittedSubclasses" => "Permitted subclass",
            name => {
                let name = text(name);
                return Err(FormatError::in_file(format_args!(
                    "Invalid constant pool index {index} in {name} attribute"
                )));
            }
        };
        Err(FormatError::in_file(format_args!("{role} class_info_index {index} has bad constant type")))
    }

    fn check_classes(&self, attribute: Attribute<'a>) -> Verdict {
        whole(attribute, Indices::read)?.try_for_each(|class| self.check_operand(attribute, class, Tag::Class))
    }

    fn check_constant_value(&self, index: u16, descriptor: &[u8]) -> Verdict {
        let expected = match descriptor {
            b"Z" | b"B" | b"C" | b"S" | b"I" => Some(Tag::Integer),
            b"J" => Some(Tag::Long),
            b"F" => Some(Tag::Float),
            b"D" => Some(Tag::Double),
            b"Ljava/lang/String;" => Some(Tag::String),
            _ => None,
        };
        require!(self.pool.tag(index).is_some(), "Bad initial value index {index} in ConstantValue attribute");
        require!(self.pool.tag(index) == expected, "Inconsistent constant value type");
        Ok(())
    }

    fn check_inner_classes(&self, attribute: Attribute<'a>) -> Verdict {
        let is_strict = self.major >= Version::JAVA_5;
        let table = Reader::new(attribute.data).table(8).ok_or_else(|| wrong_length(attribute))?;
        if is_strict {
            whole(attribute, |reader| reader.table(8))?;
        }
        let mut seen = FxHashSet::default();
        for entry @ [inner, outer, name, access] in records(table) {
            require!(self.is(inner, Tag::Class), "inner_class_info_index {inner} has bad constant type");
            require!(outer == 0 || self.is(outer, Tag::Class), "outer_class_info_index {outer} has bad constant type");
            require!(!self.is_array(outer), "Outer class is an array class in InnerClasses attribute");
            require!(name == 0 || self.is(name, Tag::Utf8), "inner_name_index {name} has bad constant type");
            require!(inner != outer, "Class is both outer and inner class");
            let access = AccessFlags::of_class(access, self.major);
            self.refuse_module(access)?;
            self.check_class_modifiers(access)?;
            require!(!is_strict || seen.insert(entry), "Duplicate entry in InnerClasses attribute");
        }
        Ok(())
    }

    fn check_bootstrap_methods(&self, attribute: Attribute<'a>) -> Verdict {
        use Tag::*;
        let methods: Vec<_> =
            whole(attribute, |reader| (0..reader.u16()?).map(|_| reader.u16().zip(Indices::read(reader))).collect())?;
        for (method, arguments) in methods {
            require!(self.is(method, MethodHandle), "bootstrap_method_index {method} has bad constant type");
            for argument in arguments {
                let is_loadable = matches!(
                    self.pool.tag(argument),
                    Some(Integer | Float | Long | Double | Class | String | MethodHandle | MethodType | Dynamic)
                );
                require!(is_loadable, "argument_index {argument} has bad constant type");
            }
        }
        Ok(())
    }

    fn check_record(&mut self, attribute: Attribute<'a>, mut reader: Reader<'a>) -> Verdict {
        for _ in 0..reader.u16().ok_or_else(|| wrong_length(attribute))? {
            let (Some(name), Some(descriptor), Some(table)) =
                (reader.u16(), reader.u16(), Attributes::skip(&mut reader))
            else {
                return Err(FormatError::truncated());
            };
            for (index, role) in [(name, "name"), (descriptor, "descriptor")] {
                require!(
                    self.is(index, Tag::Utf8),
                    "Invalid constant pool index {index} for {role} in Record attribute"
                );
            }
            self.check_field(name, descriptor)?;
            self.check_attributes(Attributes::at(self.pool, table), Owner::RecordComponent)?;
        }
        if reader.is_at_end() { Ok(()) } else { Err(wrong_length(attribute)) }
    }
}
