//! Rescued files: each content once, by its digest, and a manifest for each rescue. `docs/rescue.md` has the layout.

mod manifest;
mod objects;
mod prune;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;

pub use self::manifest::{Cause, Content, Item, Rescue};
use self::objects::Stored;
pub use self::objects::digest_file;
use crate::platform;
use crate::world::World;

const FOLDER: &str = "rescue/v1";
/// A byte of the `usage` file stands for this much of the store, so that one `stat` gives its size.
const BLOCK: u64 = 4096;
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
        // A store that cannot be written can still be restored from.
        let lock = super::open_to_lock(&file).or_else(|error| File::open(&file).or(Err(unwritable(error))))?;
        lock.lock_shared().map_err(unwritable)?;
        Ok(Self { folder, lock, added_blocks: 0 })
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
                Ok(file) => Ok(self.copy_content(file, metadata.len(), secret, deadline).map_err(unwritable)?),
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
    fn copy_content(&mut self, file: File, size: u64, secret: bool, deadline: Instant) -> io::Result<Content> {
        let (source, shelf) = (file.take(size), self.folder.join(shelf(secret)));
        let Stored { size, sha256, is_new } = objects::store(source, &shelf, deadline)?;
        self.added_blocks += if is_new { size.div_ceil(BLOCK) } else { 0 };
        Ok(Content::File { size, sha256 })
    }

    /// Makes a rescue visible, in one step.
    pub fn add(&mut self, rescue: &Rescue) -> io::Result<()> {
        let manifest = serde_json::to_vec(rescue)?;
        self.added_blocks += (manifest.len() as u64).div_ceil(BLOCK);
        super::replace(&rescue.file(&self.folder), &manifest).map_err(unwritable)
    }

    /// Opens stored content, once it is found to be intact.
    pub fn content(&self, sha256: &str, secret: bool) -> io::Result<File> {
        let object = self.folder.join(shelf(secret)).join(sha256);
        match digest_file(&object, None) {
            Ok(digest) if digest == sha256 => File::open(object),
            _ => Err(io::Error::other("its rescued copy is damaged or gone")),
        }
    }

    /// Accounts for what was added, and prunes once a day, when full, or after a failure. Failing at it loses nothing.
    pub fn close(self, days: u32, max_bytes: u64, has_failed: bool) {
        let close = || -> io::Result<()> {
            let usage_file = self.folder.join("usage");
            let mut usage = super::append_to(&usage_file)?;
            usage.write_all(&vec![0; self.added_blocks as usize])?;
            let is_stale = !self.lock.metadata()?.modified()?.elapsed().is_ok_and(|age| age < PRUNE_EVERY);
            if has_failed || is_stale || usage.metadata()?.len() * BLOCK > max_bytes {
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

/// Prunes the store if that is due and no hook has had cause to. It makes no store where there is none.
pub fn tidy(world: &World, days: u32, max_bytes: u64) {
    if super::path(world, FOLDER).is_dir()
        && let Ok(store) = Store::open(world)
    {
        store.close(days, max_bytes, false);
    }
}

/// The rescues of the last `days`, newest first.
pub fn list(world: &World, days: u32) -> io::Result<Vec<Rescue>> {
    read_recent(&super::path(world, FOLDER), days)
}

fn read_recent(folder: &Path, days: u32) -> io::Result<Vec<Rescue>> {
    let (mut rescues, oldest) = (Vec::<Rescue>::new(), super::days_before(Timestamp::now(), days));
    for file in files_in(&folder.join("rescues"))?.iter().filter(|file| file.extension().is_some_and(|it| it == "json"))
    {
        match fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            // A power cut can leave a manifest empty.
            bytes => rescues.extend(serde_json::from_slice(&bytes?).ok()),
        }
    }
    rescues.retain(|rescue| rescue.time >= oldest);
    rescues.sort_by_key(|rescue| std::cmp::Reverse(rescue.time));
    Ok(rescues)
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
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
