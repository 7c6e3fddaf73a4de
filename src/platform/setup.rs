//! What installing the hook and trying it out need from the operating system.

pub use system::*;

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

#[cfg(unix)]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    /// Gives `file` the owner and mode of the file that it will replace.
    pub fn copy_access(old: &Metadata, file: &File) -> io::Result<()> {
        let new = file.metadata()?;
        if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
            fchown(file, Some(old.uid()), Some(old.gid()))
                .map_err(|error| io::Error::other(format!("cannot keep its owner: {error}")))?;
        }
        file.set_permissions(old.permissions())
    }

    /// The shell that Devin runs hooks with, set up for [`kill_hook_shell`].
    pub fn hook_shell() -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.process_group(0);
        shell
    }

    /// Ends a shell that we started, with everything that it started.
    pub fn kill_hook_shell(id: u32) {
        // SAFETY: the call takes two numbers and touches no memory.
        unsafe { libc::killpg(id.cast_signed(), libc::SIGKILL) };
    }
}

#[cfg(windows)]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;
    use std::process::Command;

    /// A new file inherits its folder's access list, as the old one did.
    pub fn copy_access(_old: &Metadata, _file: &File) -> io::Result<()> {
        Ok(())
    }

    /// Git Bash's `sh`, which its installer does not put on `PATH`.
    pub fn hook_shell() -> Command {
        let usual = std::env::var_os("ProgramFiles").map(|folder| Path::new(&folder).join(r"Git\bin\sh.exe"));
        Command::new(usual.filter(|shell| shell.is_file()).unwrap_or_else(|| "sh".into()))
    }

    pub fn kill_hook_shell(id: u32) {
        let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
    }
}
