//! What holds for the analyzer as a whole: over the corpus, at its limits and as a process.

#[cfg(unix)]
mod binary;
mod coverage;
#[path = "../laws/hook.rs"]
mod laws;
#[cfg(unix)]
mod limits;
mod respelling;
#[path = "../support/mod.rs"]
mod support;
mod wording;
