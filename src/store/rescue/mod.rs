//! Rescued files: each content once, by its digest, and a manifest for each rescue. `docs/rescue.md` has the layout.

mod manifest;
mod prune;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

pub use self::manifest::{Cause, Content, Item, Rescue};
use crate::platform;
use crate::world::World;

const FOLDER: &str = "rescue/v1";
/// A byte of the `usage` file stands for this much of the store, so that one `stat` gives its size.
const BLOCK: u64 = 4096;
/// Files up to this size are read whole, which spares copying content that is stored already.
const SMALL_BYTES: u64 = 1 << 20;
/// How much is copied or hashed between looks at the clock.
const CHUNK_BYTES: u64 = 8 << 20;
const PRUNE_EVERY: Duration = Duration::from_hours(24);

/// The store, held open so that no pruning takes content whose manifest is still to come.
pub struct Store {
    folder: PathBuf,
    lock: File,
    added_blocks: u64,
}

impl Store {
    pub fn open(world: &World) -> io::Result<Self> {
        let folder = super::path(world, FOLDER);
        let file = folder.join("lock");
        let open = || platform::private_file().read(true).write(true).create(true).truncate(false).open(&file);
        // A store that cannot be written can still be restored from.
        let lock = super::with_folder(&file, open).or_else(|error| File::open(&file).or(Err(unwritable(error))))?;
        lock.lock_shared().map_err(unwritable)?;
        Ok(Self { folder, lock, added_blocks: 0 })
    }

    /// The store, unless nothing has ever been rescued.
    pub fn open_existing(world: &World) -> Option<Self> {
        super::path(world, FOLDER).is_dir().then(|| Self::open(world).ok())?
    }

    /// Copies a file, link or folder entry. `None` if it has gone in the meantime.
    pub fn copy(
        &mut self,
        native: &Path,
        path: &str,
        metadata: &Metadata,
        secret: bool,
        deadline: Instant,
    ) -> io::Result<Option<Item>> {
        check_time(deadline)?;
        let content = match () {
            () if metadata.is_dir() => Ok(Content::Folder),
            () if metadata.is_symlink() => fs::read_link(native).map(|target| Content::Link { target: target.into() }),
            () => match File::open(native) {
                Ok(file) => Ok(self.copy_content(&file, metadata.len(), secret, deadline).map_err(unwritable)?),
                Err(error) => Err(error),
            },
        };
        let (mode, native) = (platform::mode(metadata), native.to_str().is_none().then(|| native.into()));
        match content {
            Ok(content) => Ok(Some(Item { path: path.into(), native, mode, secret, content })),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unreadable(path, &error)),
        }
    }

    /// The first `size` bytes count, so a log that is still growing has an end.
    fn copy_content(&mut self, file: &File, size: u64, secret: bool, deadline: Instant) -> io::Result<Content> {
        let (mut source, objects) = (file.take(size), self.folder.join(shelf(secret)));
        let stage = || super::with_folder(&objects.join("new"), || NamedTempFile::with_prefix_in(".new-", &objects));
        let (mut bytes, mut staged) = (Vec::new(), None);
        let (size, sha256) = if size <= SMALL_BYTES {
            bytes.reserve(size as usize);
            (source.read_to_end(&mut bytes)? as u64, super::digest(&bytes))
        } else {
            // Between two files this is a reflink where the file system has them.
            let copy = staged.insert(stage()?);
            while io::copy(&mut (&mut source).take(CHUNK_BYTES), copy.as_file_mut())? > 0 {
                check_time(deadline)?;
            }
            (size - source.limit(), digest_until(copy.path(), Some(deadline))?)
        };
        let object = objects.join(&sha256);
        // A small file is written in place. Until it is whole, its size tells other hooks not to count on it.
        let create = || platform::private_file().write(true).create_new(true).open(&object).ok();
        match staged.is_none().then(create).flatten() {
            Some(mut new) => new.write_all(&bytes)?,
            None if fs::metadata(&object).is_ok_and(|stored| stored.len() == size) => {
                return Ok(Content::File { size, sha256 });
            }
            None => {
                let mut staged = staged.map_or_else(stage, Ok)?;
                staged.write_all(&bytes)?;
                staged.persist(object)?;
            }
        }
        self.added_blocks += size.div_ceil(BLOCK);
        Ok(Content::File { size, sha256 })
    }

    /// Makes a rescue visible, in one step.
    pub fn add(&mut self, rescue: &Rescue) -> io::Result<()> {
        let manifest = serde_json::to_vec(rescue)?;
        self.added_blocks += (manifest.len() as u64).div_ceil(BLOCK);
        super::replace(&self.folder.join(format!("rescues/{}.json", rescue.id)), &manifest).map_err(unwritable)
    }

    /// Opens stored content, once it is found to be intact.
    pub fn content(&self, sha256: &str, secret: bool) -> io::Result<File> {
        let object = self.folder.join(shelf(secret)).join(sha256);
        match digest_file(&object) {
            Ok(digest) if digest == sha256 => File::open(object),
            _ => Err(io::Error::other("its rescued copy is damaged or gone")),
        }
    }

    /// Accounts for what was added, and prunes once a day, when full, or on request. Failing at it loses nothing.
    pub fn close(self, days: u32, max_bytes: u64, prunes: bool) {
        let close = || -> io::Result<()> {
            let usage_file = self.folder.join("usage");
            let mut usage = super::append_to(&usage_file)?;
            usage.write_all(&vec![0; self.added_blocks as usize])?;
            let is_stale = !self.lock.metadata()?.modified()?.elapsed().is_ok_and(|age| age < PRUNE_EVERY);
            if prunes || is_stale || usage.metadata()?.len() * BLOCK > max_bytes {
                self.lock.unlock()?;
                // With another hook at work, the next rescue tries again.
                self.lock.try_lock()?;
                let blocks = prune::prune(&self.folder, days, max_bytes / BLOCK)?;
                File::options().write(true).open(usage_file)?.set_len(blocks)?;
                self.lock.set_modified(SystemTime::now())?;
            }
            Ok(())
        };
        drop(close());
    }
}

/// The folder that content is kept in. Secrets have one of their own, which the hook lets nobody read.
fn shelf(secret: bool) -> &'static str {
    if secret { "secrets" } else { "objects" }
}

/// The rescues of the last `days`, newest first.
pub fn list(world: &World, days: u32) -> io::Result<Vec<Rescue>> {
    let oldest = super::log::days_before(Timestamp::now(), days);
    let mut rescues = read_all(&super::path(world, FOLDER))?;
    rescues.retain(|rescue| rescue.time >= oldest);
    Ok(rescues)
}

fn read_all(folder: &Path) -> io::Result<Vec<Rescue>> {
    let mut rescues: Vec<Rescue> = Vec::new();
    for file in files_in(&folder.join("rescues"))?.iter().filter(|file| file.extension().is_some_and(|it| it == "json"))
    {
        match fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            // A power cut can leave a manifest empty.
            bytes => rescues.extend(serde_json::from_slice(&bytes?).ok()),
        }
    }
    rescues.sort_by_key(|rescue| std::cmp::Reverse(rescue.time));
    Ok(rescues)
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

pub fn digest_file(file: &Path) -> io::Result<String> {
    digest_until(file, None)
}

fn digest_until(file: &Path, deadline: Option<Instant>) -> io::Result<String> {
    let (mut file, mut hasher, mut chunk) = (File::open(file)?, Sha256::new(), Vec::new());
    while (&mut file).take(SMALL_BYTES).read_to_end(&mut chunk)? > 0 {
        deadline.map_or(Ok(()), check_time)?;
        hasher.update(&chunk);
        chunk.clear();
    }
    Ok(super::hexadecimal(&hasher.finalize()))
}

pub fn check_time(deadline: Instant) -> io::Result<()> {
    if Instant::now() < deadline { Ok(()) } else { Err(io::Error::new(ErrorKind::TimedOut, "copying takes too long")) }
}

pub fn unreadable(file: &str, error: &io::Error) -> io::Error {
    io::Error::other(format!("{file} cannot be read ({})", error.kind()))
}

fn unwritable(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::TimedOut => error,
        kind => io::Error::other(format!("the rescue store cannot be written ({kind})")),
    }
}
