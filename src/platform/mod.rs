//! The one seam for what differs between operating systems.

pub mod process;
pub mod relay;

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Whether file names that differ only in case are usually the same file.
pub const FOLDS_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// A family of operating systems, as a value, so that each one's paths can be tested on any.
#[derive(Clone, Copy, Debug)]
pub enum System {
    Unix,
    Windows,
}

impl System {
    pub const CURRENT: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };

    /// A native path as `sh` reads it.
    pub fn for_shell(self, path: &str) -> String {
        match self {
            Self::Unix => path.into(),
            Self::Windows => path.replace(r"\\?\UNC\", "//").replace(r"\\?\", "").replace('\\', "/"),
        }
    }
}
