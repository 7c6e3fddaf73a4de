use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const HOME_VARIABLE: &str = "HOME";
pub const PATH_SEPARATOR: char = ':';

/// A path of the analysis as the operating system spells it.
pub fn to_native(path: &str) -> PathBuf {
    path.into()
}

pub fn from_native(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Options under which a new file is readable by its owner only.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Makes a folder, and any missing above it, for its owner only.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// A file's permission bits.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o7777
}

pub fn set_mode(file: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(mode))
}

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
