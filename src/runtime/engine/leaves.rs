//! The leaf functions, which generated code calls as it would C. Floats come and go as their bits.

use crate::bytecode::Leaf;
use crate::heap::Object;
use crate::heap::layout::ELEMENTS_OFFSET;

pub(super) fn address(leaf: Leaf) -> usize {
    let function = match leaf {
        Leaf::FloatRemainder => float_remainder as *const (),
        Leaf::DoubleRemainder => double_remainder as *const (),
        Leaf::ArrayCopy => array_copy as *const (),
    };
    function as usize
}

extern "C" fn float_remainder(dividend: u32, divisor: u32) -> u32 {
    (f32::from_bits(dividend) % f32::from_bits(divisor)).to_bits()
}

extern "C" fn double_remainder(dividend: u64, divisor: u64) -> u64 {
    (f64::from_bits(dividend) % f64::from_bits(divisor)).to_bits()
}

/// Copies if nothing can go wrong, and tells whether it did.
extern "C" fn array_copy(source: Option<Object>, from: i32, target: Option<Object>, to: i32, count: i32) -> u32 {
    let (Some(source), Some(target)) = (source, target) else { return 0 };
    let class = target.class();
    let (from, to, count, is_negative) = (from as usize, to as usize, count as usize, from | to | count < 0);
    let is_sound = class.is_array() && (source.class() == class || source.class().is_subtype_of(class));
    if !is_sound || is_negative || from + count > source.length() || to + count > target.length() {
        return 0;
    }
    let size = class.element_type.size();
    target.copy_from(ELEMENTS_OFFSET + to * size, source, ELEMENTS_OFFSET + from * size, count * size);
    1
}
