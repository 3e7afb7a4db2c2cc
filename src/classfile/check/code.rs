//! Checks a `Code` attribute (JVMS 4.7.3): its sizes, its exception table and its debugging tables.

use smallvec::SmallVec;

use super::attributes::whole;
use super::{Checker, Verdict, text};
use crate::classfile::reader::records;
use crate::classfile::{Attribute, Attributes, Code, FormatError, Reader, Tag, Version};

/// What identifies each local variable: its start, length, name and slot.
type Variables = SmallVec<[[u16; 4]; 16]>;

impl<'a> Checker<'a> {
    pub(super) fn check_code(&mut self, mut reader: Reader<'a>, argument_slots: usize) -> Verdict {
        let code = Code::read(self.pool, &mut reader)
            .filter(|_| Attributes::skip(&mut reader).is_some() && reader.is_at_end())
            .ok_or_else(|| FormatError::in_file(format_args!("Code segment has wrong length")))?;
        let length = code.bytecode.len();
        require!(argument_slots <= code.max_locals.into(), "Arguments can't fit into locals");
        require!((1..=u16::MAX.into()).contains(&length), "Invalid method Code length {length}");
        for entry in code.handlers() {
            require!(entry.start < entry.end && usize::from(entry.end) <= length, "Illegal exception table range");
            require!(usize::from(entry.handler) < length, "Illegal exception table handler");
            let is_class = entry.catch_type == 0 || self.is(entry.catch_type, Tag::Class);
            require!(is_class, "Catch type in exception table has bad constant type");
        }

        let (mut variables, mut generic_variables, mut stack_maps) = (Variables::new(), Variables::new(), 0);
        for attribute in code.attributes.iter() {
            if !self.is_defined(attribute)? {
                continue;
            }
            match attribute.name {
                b"LineNumberTable" => {
                    let mut lines = records(whole(attribute, |reader| reader.table(4))?);
                    require!(lines.all(|[start, _]| usize::from(start) < length), "Invalid pc in LineNumberTable");
                }
                b"LocalVariableTable" => self.check_variables(&code, attribute, &mut variables)?,
                b"LocalVariableTypeTable" => self.check_variables(&code, attribute, &mut generic_variables)?,
                b"StackMapTable" => stack_maps += 1,
                _ => {}
            }
        }
        require!(stack_maps <= 1, "Multiple 'StackMapTable' attributes");
        if self.major >= Version::JAVA_5 && !variables.is_empty() {
            self.check_distinct("LocalVariableTable", &mut variables)?;
            self.check_distinct("LocalVariableTypeTable", &mut generic_variables)?;
            for variable in generic_variables {
                let is_matched = variables.binary_search(&variable).is_ok();
                require!(
                    is_matched,
                    "LVTT entry for '{}' does not match any LVT entry",
                    text(self.string(variable[2]))
                );
            }
        }
        Ok(())
    }

    fn check_variables(&mut self, code: &Code<'a>, attribute: Attribute<'a>, variables: &mut Variables) -> Verdict {
        let table = text(attribute.name);
        let has_descriptors = attribute.name == b"LocalVariableTable";
        for [start, length, name, descriptor, slot] in records(whole(attribute, |reader| reader.table(10))?) {
            require!(usize::from(start) < code.bytecode.len(), "Invalid pc {start} in {table}");
            let end = usize::from(start) + usize::from(length);
            require!(end <= code.bytecode.len(), "Invalid length {length} in {table}");
            self.check_operand(attribute, name, Tag::Utf8)?;
            self.check_operand(attribute, descriptor, Tag::Utf8)?;
            if has_descriptors {
                self.check_field(name, descriptor)?
            } else {
                self.check_field_name(name)?
            }
            let is_wide = has_descriptors && matches!(self.string(descriptor), b"J" | b"D");
            require!(slot.saturating_add(is_wide.into()) < code.max_locals, "Invalid index {slot} in {table}");
            variables.push([start, length, name, slot]);
        }
        Ok(())
    }

    /// Leaves the variables sorted.
    fn check_distinct(&self, table: &str, variables: &mut Variables) -> Verdict {
        variables.sort_unstable();
        for pair in variables.windows(2) {
            require!(pair[0] != pair[1], "Duplicated {table} attribute entry '{}'", text(self.string(pair[0][2])));
        }
        Ok(())
    }
}
