use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const HOME_VARIABLE: &str = "USERPROFILE";
pub const PATH_SEPARATOR: char = ';';

/// A path of the analysis as the operating system spells it.
pub fn to_native(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("{}:/{}", &path[1..2], path[2..].trim_start_matches('/')).into()
        }
        _ => path.into(),
    }
}

pub fn from_native(path: &Path) -> String {
    crate::path::from_windows(&path.to_string_lossy())
}

/// Files under the user's profile inherit its owner-only access list.
pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    match link.parent().is_some_and(|folder| folder.join(target).is_dir()) {
        true => std::os::windows::fs::symlink_dir(target, link),
        false => std::os::windows::fs::symlink_file(target, link),
    }
}

/// The Unix permission bits that are nearest to a file's attributes.
pub fn mode(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o555 } else { 0o755 }
}

pub fn set_mode(file: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(file)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(file, permissions)
}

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
