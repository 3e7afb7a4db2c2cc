//! The `jio_` functions: `printf` and its kin, except that truncated output is an error.

use std::ffi::c_char;

use bromo_arch::export_entry;
use bromo_arch::foreign::{Callee, Incoming, VaList};
use libc::FILE;

unsafe extern "C" {
    static stdout: *mut FILE;
    fn vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, arguments: &mut VaList) -> i32;
    fn vfprintf(file: *mut FILE, format: *const c_char, arguments: &mut VaList) -> i32;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, list: &mut VaList) -> i32 {
    if size as isize <= 0 {
        return -1;
    }
    // SAFETY: C passes the arguments of `vsnprintf`.
    let length = unsafe { vsnprintf(buffer, size, format, list) };
    if length as usize >= size { -1 } else { length }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vfprintf(file: *mut FILE, format: *const c_char, list: &mut VaList) -> i32 {
    // SAFETY: C passes the arguments of `vfprintf`.
    unsafe { vfprintf(file, format, list) }
}

/// The variadic function with this many named arguments.
struct Variadic<const NAMED: usize>;

impl<const NAMED: usize> Callee for Variadic<NAMED> {
    unsafe extern "C" fn receive(call: &mut Incoming) {
        let list = &mut call.arguments();
        // SAFETY: C passes the arguments of the function in question.
        let length = unsafe {
            match [(); NAMED].map(|()| list.next(false) as usize)[..] {
                [buffer, size, format] => jio_vsnprintf(buffer as _, size, format as _, list),
                [file, format] => jio_vfprintf(file as _, format as _, list),
                ref named => jio_vfprintf(stdout, named[0] as _, list),
            }
        };
        call.set_result(length as u64);
    }
}

export_entry!(jio_printf, Variadic<1>);
export_entry!(jio_fprintf, Variadic<2>);
export_entry!(jio_snprintf, Variadic<3>);
