//! Seed it with `corpus/v1/outputs/`, whose files know the id.

#![no_main]

#[path = "../../tests/laws/fence.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|data: &[u8]| laws::check(data));
