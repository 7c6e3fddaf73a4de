//! The one seam for what differs between operating systems.

pub mod process;
pub mod relay;

mod setup;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use setup::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Whether file names that differ only in case are usually the same file.
pub const FOLDS_CASE: bool = cfg!(any(windows, target_os = "macos"));
