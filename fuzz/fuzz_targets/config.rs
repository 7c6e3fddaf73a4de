#![no_main]

#[path = "../../tests/laws/config.rs"]
mod law;

libfuzzer_sys::fuzz_target!(|data: &[u8]| law::check(data));
