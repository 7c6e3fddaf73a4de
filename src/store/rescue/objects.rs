//! A file's bytes on a shelf of the store, under their digest.
//!
//! What is there under that name is never taken on trust: a crash may have cut it short or left it zeroed.

use std::fs::{self, File};
use std::io::{self, Read, Take, Write};
use std::path::Path;
use std::time::Instant;

use sha2::{Digest, Sha256};

use super::check_time;
use crate::{platform, store};

/// Files up to this size are read whole, which spares copying content that is stored already.
const SMALL_BYTES: u64 = 1 << 20;
/// How much is copied between looks at the clock.
const CHUNK_BYTES: u64 = 8 << 20;

pub(super) struct Stored {
    pub size: u64,
    pub sha256: String,
    pub is_new: bool,
}

pub(super) fn store(source: Take<File>, shelf: &Path, deadline: Instant) -> io::Result<Stored> {
    if source.limit() <= SMALL_BYTES { store_small(source, shelf) } else { store_large(source, shelf, deadline) }
}

fn store_small(mut source: Take<File>, shelf: &Path) -> io::Result<Stored> {
    let mut bytes = Vec::with_capacity(source.limit() as usize);
    let (size, sha256) = (source.read_to_end(&mut bytes)? as u64, store::digest(&bytes));
    let object = shelf.join(&sha256);
    // Writing in place spares a rename. Another hook that finds it half written replaces it.
    let created = platform::private_file().write(true).create_new(true).open(&object);
    let is_new = created.is_ok() || !fs::read(&object).is_ok_and(|stored| stored == bytes);
    match created {
        Ok(mut new) => new.write_all(&bytes)?,
        Err(_) if is_new => store::replace(&object, &bytes)?,
        Err(_) => {}
    }
    Ok(Stored { size, sha256, is_new })
}

fn store_large(mut source: Take<File>, shelf: &Path, deadline: Instant) -> io::Result<Stored> {
    let mut copy = store::stage_beside(&shelf.join("new"))?;
    // Between two files this is a reflink where the file system has them.
    while io::copy(&mut (&mut source).take(CHUNK_BYTES), copy.as_file_mut())? > 0 {
        check_time(deadline)?;
    }
    let (size, sha256) = (copy.as_file().metadata()?.len(), digest_file(copy.path(), Some(deadline))?);
    let is_new = !shelf.join(&sha256).exists();
    copy.persist(shelf.join(&sha256))?;
    Ok(Stored { size, sha256, is_new })
}

pub fn digest_file(file: &Path, deadline: Option<Instant>) -> io::Result<String> {
    let (mut file, mut hasher, mut chunk) = (File::open(file)?, Sha256::new(), Vec::new());
    while (&mut file).take(SMALL_BYTES).read_to_end(&mut chunk)? > 0 {
        deadline.map_or(Ok(()), check_time)?;
        hasher.update(&chunk);
        chunk.clear();
    }
    Ok(store::hexadecimal(&hasher.finalize()))
}
