//! The bits of floating-point numbers. A frame slot holds a number as its bits, so each conversion is the identity.

use crate::thread::{Result, Thread};

natives! {
    "java/lang/Float" {
        "floatToRawIntBits" | "intBitsToFloat" => same_bits,
    }
    "java/lang/Double" {
        "doubleToRawLongBits" | "longBitsToDouble" => same_bits,
    }
}

fn same_bits(_: &mut Thread, bits: i64) -> Result<i64> {
    Ok(bits)
}
