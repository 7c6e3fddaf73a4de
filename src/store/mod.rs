//! What the guard keeps between calls, in private files under the state folder.

pub mod excerpt;
pub mod fenced_shells;
pub mod log;
pub mod permissions;
pub mod rescue;
pub mod shells;

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::platform;
use crate::world::World;

/// The session of `catchnet doctor`'s trial calls. Nothing is stored for it.
pub const DOCTOR_SESSION: &str = "catchnet-doctor";

/// A file or folder in the state folder, as the operating system spells it.
pub fn path(world: &World, name: &str) -> PathBuf {
    world.native(&format!("{}/{name}", world.state_folder()))
}

/// The file in `folder` that is about one shell of one session.
fn shell_file(world: &World, folder: &str, session: &str, shell: &str) -> PathBuf {
    path(world, folder).join(digest(format!("{session}\0{shell}").as_bytes()))
}

pub fn days_before(time: Timestamp, days: u32) -> Timestamp {
    time.checked_sub(SignedDuration::from_hours(24 * i64::from(days))).unwrap_or(Timestamp::MIN)
}

fn is_older(metadata: &fs::Metadata, life: Duration) -> bool {
    metadata.modified().is_ok_and(|written| written.elapsed().is_ok_and(|age| age > life))
}

/// Removes the files in `folder` that have not been written for `life`.
fn remove_older(folder: &Path, life: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.metadata().is_ok_and(|metadata| is_older(&metadata, life)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Runs `create`, and again after making the private folders above `file` if they are missing.
fn with_folder<T>(file: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (create(), file.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            platform::create_private_folder(folder)?;
            create()
        }
        (result, _) => result,
    }
}

/// Opens a private file to add to its end, making it if need be.
fn append_to(file: &Path) -> io::Result<File> {
    with_folder(file, || platform::private_file().append(true).create(true).open(file))
}

/// Opens a private file to read, write and lock, making it if need be.
fn open_to_lock(file: &Path) -> io::Result<File> {
    with_folder(file, || platform::private_file().read(true).write(true).create(true).truncate(false).open(file))
}

/// A new private file, ready to be renamed to `file`.
fn stage_beside(file: &Path) -> io::Result<NamedTempFile> {
    with_folder(file, || NamedTempFile::with_prefix_in(".new-", file.parent().unwrap_or(file)))
}

/// Replaces a private file in one step: a reader sees all of the old content or all of the new.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let mut staged = stage_beside(file)?;
    staged.write_all(content)?;
    staged.persist(file)?;
    Ok(())
}

/// Eight random hexadecimal digits: short enough to type. A hash seed costs at most one system call, a UUID six.
pub fn new_id() -> String {
    format!("{:08x}", RandomState::new().hash_one(()) >> 32)
}

/// SHA-256 in hexadecimal, which is also a safe file name for any text.
pub fn digest(content: &[u8]) -> String {
    hexadecimal(&Sha256::digest(content))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
