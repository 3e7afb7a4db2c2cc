//! Frames and the stack walker.

use super::ThreadBlock;
use crate::heap::ReferenceCell;
use crate::method_area::Method;

/// One activation of a method, as Java sees it. Native methods have frames too.
#[derive(Clone, Copy)]
pub struct JavaFrame {
    pub method: &'static Method,
    /// The program counter.
    pub bci: u16,
}

impl ThreadBlock {
    /// The VM stack, innermost frame first. The thread is the caller's own, or is stopped.
    pub fn frames(&self) -> impl Iterator<Item = JavaFrame> + use<> {
        std::iter::empty()
    }

    pub(super) fn for_each_frame_reference(&self, _visit: &mut impl FnMut(&ReferenceCell)) {}
}
