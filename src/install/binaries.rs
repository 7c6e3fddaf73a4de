//! Choosing a binary to register that will still be there tomorrow.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::file::stage;
use crate::path;
use crate::places::Places;
use crate::world::World;

pub struct Binaries {
    /// The `catchnet` to register.
    pub hook: PathBuf,
    /// What must be copied first.
    pub copies: Vec<Transfer>,
}

pub struct Transfer {
    pub source: PathBuf,
    pub destination: PathBuf,
    /// Where another program of that name goes, such as the `safe-exec` script that ours succeeds.
    pub aside: Option<PathBuf>,
}

impl Binaries {
    pub fn choose(world: &World) -> io::Result<Self> {
        let binary = world.binary().filter(|binary| !binary.contains('\u{fffd}'));
        let binary = &binary.ok_or_else(|| io::Error::other("cannot find this program's own path as UTF-8 text"))?;
        let running = world.native(binary);
        let [catchnet, safe_exec] = ["catchnet", "safe-exec"].map(|name| format!("{name}{EXE_SUFFIX}"));
        // Our entries are known by the program's name, so a renamed binary is copied too.
        let lasts = !is_in_build_folder(&running) && !Places::new(world).is_temporary(binary);
        if lasts && path::name(binary) == catchnet {
            return Ok(Self { hook: running, copies: Vec::new() });
        }
        let folder = world.native(&path::join(&world.home, ".local/bin"));
        let hook = folder.join(catchnet);
        let pairs = [(running.clone(), hook.clone()), (running.with_file_name(&safe_exec), folder.join(safe_exec))];
        let needed = pairs
            .into_iter()
            .filter(|(source, destination)| (*source == running || source.is_file()) && !is_copy(source, destination));
        let copies = needed.map(|(source, destination)| Transfer { aside: aside(&destination), source, destination });
        Ok(Self { hook, copies: copies.collect() })
    }
}

impl Transfer {
    /// Copies in one step, so that a hook never runs half a binary.
    pub fn perform(&self) -> io::Result<()> {
        let permissions = fs::metadata(&self.source)?.permissions();
        let staged = stage(&self.destination, &fs::read(&self.source)?, |file| file.set_permissions(permissions))?;
        if let Some(aside) = &self.aside {
            fs::rename(&self.destination, aside)?;
        }
        staged.persist(&self.destination)?;
        Ok(())
    }
}

/// Cargo keeps its own files beside the binaries that it builds, wherever the target folder is.
fn is_in_build_folder(binary: &Path) -> bool {
    let in_target = binary.iter().skip_while(|part| *part != "target").any(|part| part == "debug" || part == "release");
    in_target || [".cargo-lock", ".fingerprint"].iter().any(|name| binary.with_file_name(name).exists())
}

/// A link to the source is no copy: it breaks when the source goes.
fn is_copy(source: &Path, destination: &Path) -> bool {
    let (Ok(original), Ok(copy)) = (fs::metadata(source), fs::symlink_metadata(destination)) else { return false };
    let looks_alike = copy.is_file() && copy.len() == original.len() && copy.permissions() == original.permissions();
    looks_alike && fs::read(source).is_ok_and(|original| fs::read(destination).is_ok_and(|copy| copy == original))
}

/// A free name for the file at `destination`, unless that is another build of ours.
fn aside(destination: &Path) -> Option<PathBuf> {
    let is_ours = |bytes: Vec<u8>| !bytes.starts_with(b"#!") && memchr::memmem::find(&bytes, b"catchnet").is_some();
    if !destination.is_file() || fs::read(destination).is_ok_and(is_ours) {
        return None;
    }
    let mut names = (1..).map(|number| destination.with_added_extension(format!("old{number}")));
    names.find(|name| name.symlink_metadata().is_err())
}

/// Whether typing `catchnet` would look in the folder of `binary`.
pub fn is_on_path(world: &World, binary: &Path) -> bool {
    let folders = world.var("PATH").or(world.var("Path")).unwrap_or_default();
    std::env::split_paths(folders).any(|folder| Some(&*folder) == binary.parent())
}
