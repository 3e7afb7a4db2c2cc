//! What this processor has beyond SSE2.

use std::arch::is_x86_feature_detected as has;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub struct Features {
    /// POPCNT, LZCNT, BMI1 and BMI2.
    pub bit_manipulation: bool,
    /// SSE 4.1.
    pub rounding: bool,
    pub fused_multiply_add: bool,
    /// AVX2.
    pub vectors: bool,
}

impl Features {
    #[inline]
    pub fn get() -> Features {
        static FEATURES: LazyLock<Features> = LazyLock::new(|| Features {
            bit_manipulation: has!("popcnt") && has!("lzcnt") && has!("bmi1") && has!("bmi2"),
            vectors: has!("avx2"),
            rounding: has!("sse4.1"),
            fused_multiply_add: has!("fma"),
        });
        *FEATURES
    }
}
