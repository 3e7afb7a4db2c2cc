//! Fields that the VM adds to the library's classes, unseen by reflection. They come first, so their offsets are fixed.

use std::ops::Range;

use crate::heap::layout::{HEADER_SIZE, MIRROR_FIELDS_OFFSET};

/// In a `ClassLoader`, `Module` or `MemberName`, the 32-bit address of the VM's loader, module or member.
pub const PEER: usize = HEADER_SIZE;
/// In a mirror, the `ProtectionDomain`.
pub const PROTECTION_DOMAIN: usize = MIRROR_FIELDS_OFFSET;
/// In a mirror, the `Object[]` of signers, for releases where that is no Java field.
pub const SIGNERS: usize = MIRROR_FIELDS_OFFSET + 4;
/// In a `ResolvedMethodName`, the method's 32-bit address.
pub const VMTARGET: usize = HEADER_SIZE;
/// In a `ResolvedMethodName`, the mirror of the method's class, for releases where that is no Java field.
pub const VMHOLDER: usize = HEADER_SIZE + 4;

/// For a class of the boot loader, the bytes that hold injected references. Those from the header up to them hold numbers.
pub(super) fn references_of(class_name: &[u8]) -> Option<Range<usize>> {
    Some(match class_name {
        b"java/lang/Class" => PROTECTION_DOMAIN..SIGNERS + 4,
        b"java/lang/ClassLoader" | b"java/lang/Module" | b"java/lang/invoke/MemberName" => PEER + 4..PEER + 4,
        b"java/lang/invoke/ResolvedMethodName" => VMHOLDER..VMHOLDER + 4,
        _ => return None,
    })
}
