//! Kept statics: those that the linker gathers in one section, so that they can pass from one process of an executable to
//! another as a block of bytes.

/// Declares kept statics. Each is plain data: it owns nothing, and points only into areas that have a fixed address.
#[macro_export]
macro_rules! kept {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty = $value:expr;)*) => {$(
        $(#[$attribute])*
        #[unsafe(link_section = "bromo_kept")]
        $visibility static $name: $type = $value;
    )*};
}

unsafe extern "C" {
    static mut __start_bromo_kept: u8;
    static mut __stop_bromo_kept: u8;
}

/// The memory of all kept statics.
#[inline]
pub fn section() -> *mut [u8] {
    let (start, stop) = (&raw mut __start_bromo_kept, &raw mut __stop_bromo_kept);
    std::ptr::slice_from_raw_parts_mut(start, stop as usize - start as usize)
}
