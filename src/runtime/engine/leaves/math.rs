//! Floating-point functions. `Math`'s come from `pxfm` and are correctly rounded, so they are the same on every processor,
//! are exact where the specification asks for it, and are semi-monotonic. `StrictMath` keeps the library's own.

#[inline(always)]
pub(super) fn float_remainder(dividend: f32, divisor: f32) -> f32 {
    // A remainder is always exact, so the wider type gives the same.
    double_remainder(dividend.into(), divisor.into()) as f32
}

/// Scripting languages keep their integers in doubles, and one division of integers is much the quicker way.
#[inline(always)]
pub(super) fn double_remainder(dividend: f64, divisor: f64) -> f64 {
    let whole = |value: f64| Some(value.abs() as i64).filter(|&whole| whole < i64::MAX && whole as f64 == value.abs());
    match (whole(dividend), whole(divisor)) {
        (Some(left), Some(right @ 1..)) => ((left % right) as f64).copysign(dividend),
        _ => dividend % divisor,
    }
}

#[inline(always)]
pub(super) fn pow(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        base * base
    } else if base.abs() == 1.0 && !exponent.is_finite() {
        // C gives one here.
        f64::NAN
    } else {
        pxfm::f_pow(base, exponent)
    }
}
