//! Following a method handle to the method that it runs.

use super::Object;
use crate::memory::Address;
use crate::method_area::{HandlePath, Method};

impl HandlePath {
    /// The `MemberName` of a handle's lambda form.
    pub fn entry_of<'a>(&self, handle: Option<Object<'a>>) -> Option<Object<'a>> {
        handle?.reference(self.form as usize)?.reference(self.vmentry as usize)
    }

    /// The method of a `MemberName`.
    pub fn method_of(&self, member: Option<Object>) -> Option<&'static Method> {
        let address = member?.reference(self.method as usize)?.get::<u32>(self.vmtarget as usize);
        // SAFETY: a `ResolvedMethodName` holds its method's address, and keeps it loaded.
        Some(unsafe { Address(address as usize).as_ref() })
    }
}
