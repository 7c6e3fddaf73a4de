//! Nothing is lost for good: the real binaries on real repositories, each in a scratch folder of its own.
#![cfg(unix)]

mod discards;
#[allow(dead_code, reason = "the policy tests use the rest")]
#[path = "../policy/machine.rs"]
mod machine;
mod reality;
mod restoring;
mod saving;
mod scratch;
