#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = bromo_fuzz::translator(bytes));
