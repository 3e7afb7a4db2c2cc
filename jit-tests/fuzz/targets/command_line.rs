#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    bromo_fuzz::command_line(bytes);
});
