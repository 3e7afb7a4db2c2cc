//! Runs the verifier on a loaded class, and answers its questions about other classes.

use super::exceptions::throw;
use super::{loading, resolve};
use crate::bytecode::verifier::{self, Hierarchy, VerifyError};
use crate::classfile::{AccessFlags, ClassFile, MemberRef, Tag};
use crate::method_area::Class;
use crate::thread::{Result, Thread, Throw};

struct LoadedClasses<'a> {
    thread: &'a mut Thread,
    current: &'static Class,
}

impl Hierarchy for LoadedClasses<'_> {
    type Class = &'static Class;
    type Error = Throw;

    fn current(&self) -> &'static Class {
        self.current
    }

    fn load(&mut self, name: &[u8]) -> Result<&'static Class> {
        loading::load(self.thread, self.current.loader(), name)
    }

    fn name(&self, class: &'static Class) -> &[u8] {
        class.name
    }

    fn superclass(&self, class: &'static Class) -> Option<&'static Class> {
        class.superclass.get()
    }

    fn is_interface(&self, class: &'static Class) -> bool {
        class.is_interface()
    }

    fn is_protected_elsewhere(&self, class: &'static Class, member: &MemberRef<'_>) -> bool {
        let found = match member.tag {
            Tag::Field => resolve::find_field(class, member.name, member.descriptor).map(|it| (it.access, it.class())),
            _ => resolve::find_method(class, member.name, member.descriptor).map(|it| (it.access, it.class())),
        };
        found.is_some_and(|(access, holder)| {
            access.contains(AccessFlags::PROTECTED) && holder.package() != self.current.package()
        })
    }
}

pub fn verify(thread: &mut Thread, class: &'static Class) -> Result<()> {
    let file = ClassFile::parse(class.file).expect("the class was made from this file");
    match verifier::verify(&file, &mut LoadedClasses { thread, current: class }) {
        Ok(()) => Ok(()),
        Err(VerifyError::Load(pending)) => Err(pending),
        Err(VerifyError::Rejected(rejection)) => Err(throw(thread, rejection.error_class, rejection.message)),
    }
}
