//! Where Devin's config lives, and reading and replacing it without losing anything.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Config, Error, Problem};
use crate::jsonc;
use crate::platform::{self, System};
use crate::world::World;

pub const MAX_CONFIG_BYTES: u64 = 64 << 20;
const MAX_LINKS: usize = 40;

/// The file that Devin reads on `system`. Like Devin, this takes a variable as given and expands no `~`.
pub fn config_path(system: System, env: &BTreeMap<String, String>, home: &str) -> String {
    let (variable, usual, separator) = match system {
        System::Unix => ("XDG_CONFIG_HOME", ".config", "/"),
        System::Windows => ("APPDATA", r"AppData\Roaming", r"\"),
    };
    let join = |folder: &str, name: &str| [folder.trim_end_matches(separator), name].join(separator);
    let folder = env.get(variable).filter(|folder| !folder.is_empty()).cloned().unwrap_or_else(|| join(home, usual));
    join(&join(&folder, "devin"), "config.json")
}

/// The config as it was when read. A missing file reads as an empty one.
pub struct ConfigFile {
    pub config: Config,
    /// Where the path leads after symbolic links, which need not exist yet.
    target: PathBuf,
}

impl ConfigFile {
    /// The config that Devin reads on this machine.
    pub fn find(world: &World) -> Result<Self, Error> {
        let home = world.var(platform::HOME_VARIABLE).unwrap_or(&world.home);
        Self::load(&config_path(System::CURRENT, &world.env, home))
    }

    pub fn load(path: &str) -> Result<Self, Error> {
        let followed = std::iter::successors(Some(PathBuf::from(path)), |link| {
            Some(link.parent()?.join(fs::read_link(link).ok()?))
        });
        let target = followed.take(MAX_LINKS).last().unwrap_or_default();
        let bytes = read(&target).map_err(|error| Problem::Read(error).at(path))?;
        Ok(Self { config: Config::new(path, &bytes)?, target })
    }

    /// Fails for a file marked read-only, which a rename would replace all the same, as would root.
    pub fn check_writable(&self) -> Result<(), Error> {
        let check = || match metadata(&self.target)? {
            Some(old) if old.permissions().readonly() => Err(io::Error::other("the file is read-only")),
            Some(_) => OpenOptions::new().write(true).open(&self.target).map(drop),
            None => Ok(()),
        };
        check().map_err(|error| Problem::Write(error).at(&self.config.path))
    }

    /// Replaces the file in one step, unless someone else has changed it since it was read.
    pub fn save(&self, new: &Config) -> Result<(), Error> {
        self.check_writable()?;
        let replace = || {
            let old = metadata(&self.target)?;
            let prepare = |file: &File| old.as_ref().map_or(Ok(()), |old| platform::copy_access(old, file));
            let staged = stage(&self.target, new.text.as_bytes(), prepare)?;
            // This check comes after the slow write, so that the least possible time passes before the rename.
            match read(&self.target)? {
                now if now == new.text.as_bytes() => return Ok(true),
                now if now != self.config.text.as_bytes() => return Ok(false),
                _ if old.is_some() => staged.persist(&self.target)?,
                _ => staged.persist_noclobber(&self.target)?,
            };
            Ok(true)
        };
        let replaced = replace().map_err(|error| Problem::Write(error).at(&new.path))?;
        replaced.then_some(()).ok_or_else(|| Problem::Changed.at(&new.path))
    }
}

/// A private file beside `target` that holds `bytes`, safely on disk and ready to be renamed over it.
pub fn stage(target: &Path, bytes: &[u8], prepare: impl FnOnce(&File) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    platform::create_private_folder(folder)?;
    let mut staged = NamedTempFile::with_prefix_in(".catchnet-", folder)?;
    staged.as_file_mut().write_all(bytes)?;
    prepare(staged.as_file())?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        metadata => metadata.map(Some),
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // The environment reaches us as text, so such a path would name another file than Devin's.
    if path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) {
        return Err(io::Error::other("the path is not UTF-8"));
    }
    match jsonc::read(path, MAX_CONFIG_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        bytes => bytes,
    }
}
