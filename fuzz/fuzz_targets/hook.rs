//! Seed it with `fuzz/seed`. The hook sees only the corpus's scratch machine.

#![no_main]

#[path = "../../tests/support/fixture.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod fixture;
#[path = "../../tests/laws/hook.rs"]
#[allow(dead_code, reason = "the parser's target uses the rest")]
mod laws;

use std::sync::LazyLock;

static FIXTURE: LazyLock<fixture::Fixture> = LazyLock::new(fixture::Fixture::new);

libfuzzer_sys::fuzz_target!(|data: &[u8]| laws::check_hook(data, &FIXTURE.world(".", &Default::default())));
