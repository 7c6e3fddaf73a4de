//! Seed it with `fuzz/seed`.

#![no_main]

#[path = "../../tests/laws/hook.rs"]
#[allow(dead_code, reason = "the hook's target uses the rest")]
mod laws;

libfuzzer_sys::fuzz_target!(|data: &[u8]| laws::check_parser(data));
