//! The corpus of calls, and the machine that its cases run on.
#![allow(dead_code, reason = "each test binary uses a part of this")]

mod case;
mod fixture;

pub use case::*;
pub use fixture::*;
