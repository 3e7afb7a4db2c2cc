//! A hierarchy for tests, read straight from class files.

use std::borrow::Cow;
use std::iter::successors;

use super::{Hierarchy, VerifyError, verify};
use crate::classfile::{AccessFlags, ClassFile, MemberRef, Tag};

struct Class<'a> {
    name: Vec<u8>,
    bytes: Cow<'a, [u8]>,
    superclass: Option<usize>,
    is_interface: bool,
}

struct Files<'a, F> {
    find: F,
    /// The class being verified comes first.
    classes: Vec<Class<'a>>,
}

/// The verdict on a class, whose error names a class that `find` lacks, and the names of the classes loaded.
pub fn verify_with<'a>(
    class: &ClassFile<'a>,
    find: impl Fn(&[u8]) -> Option<Cow<'a, [u8]>>,
) -> (Result<(), VerifyError<String>>, Vec<String>) {
    let mut files = Files { find, classes: Vec::new() };
    let verdict = files.define(class.bytes.into()).map_err(VerifyError::Load).and_then(|_| verify(class, &mut files));
    (verdict, files.classes[1..].iter().map(|class| String::from_utf8_lossy(&class.name).into()).collect())
}

fn package(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}

impl<'a, F: Fn(&[u8]) -> Option<Cow<'a, [u8]>>> Files<'a, F> {
    fn define(&mut self, bytes: Cow<'a, [u8]>) -> Result<usize, String> {
        let (class, index) = (ClassFile::parse(&bytes).unwrap(), self.classes.len());
        let is_interface = class.access.contains(AccessFlags::INTERFACE);
        self.classes.push(Class { name: class.name().into(), bytes: bytes.clone(), superclass: None, is_interface });
        let superclass = class.super_name().map(|name| self.load(name)).transpose()?;
        if successors(superclass, |&class| self.superclass(class)).any(|class| class == index) {
            return Err("a class that is its own superclass".into());
        }
        self.classes[index].superclass = superclass;
        Ok(index)
    }
}

impl<'a, F: Fn(&[u8]) -> Option<Cow<'a, [u8]>>> Hierarchy for Files<'a, F> {
    type Class = usize;
    type Error = String;

    fn current(&self) -> usize {
        0
    }

    fn load(&mut self, name: &[u8]) -> Result<usize, String> {
        match self.classes.iter().position(|class| class.name == name) {
            Some(index) => Ok(index),
            None => self.define((self.find)(name).ok_or_else(|| String::from_utf8_lossy(name))?),
        }
    }

    fn name(&self, class: usize) -> &[u8] {
        &self.classes[class].name
    }

    fn superclass(&self, class: usize) -> Option<usize> {
        self.classes[class].superclass
    }

    fn is_interface(&self, class: usize) -> bool {
        self.classes[class].is_interface
    }

    fn is_protected_elsewhere(&self, class: usize, wanted: &MemberRef<'_>) -> bool {
        let verdict_in = |class: usize| {
            let file = ClassFile::parse(&self.classes[class].bytes).unwrap();
            let members: Vec<_> =
                if wanted.tag == Tag::Field { file.fields().collect() } else { file.methods().collect() };
            let found =
                members.iter().find(|member| (member.name, member.descriptor) == (wanted.name, wanted.descriptor))?;
            Some(found.access.contains(AccessFlags::PROTECTED) && package(file.name()) != package(self.name(0)))
        };
        successors(Some(class), |&class| self.superclass(class)).find_map(verdict_in).unwrap_or(false)
    }
}
