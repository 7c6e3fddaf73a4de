//! Choosing a binary to register that will still be there tomorrow.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::file::stage;
use crate::places::Places;
use crate::world::World;
use crate::{path, platform};

pub struct Binaries {
    /// The `catchnet` to register.
    pub hook: PathBuf,
    /// What must be copied first, as source and destination.
    pub copies: Vec<(PathBuf, PathBuf)>,
}

impl Binaries {
    pub fn choose(world: &World) -> io::Result<Self> {
        let binary = world.binary.as_deref().filter(|binary| !binary.contains('\u{fffd}'));
        let binary = binary.ok_or_else(|| io::Error::other("cannot find this program's own path as UTF-8 text"))?;
        let running = world.native(binary);
        let [catchnet, safe_exec] = ["catchnet", "safe-exec"].map(|name| format!("{name}{EXE_SUFFIX}"));
        // Our entries are known by the program's name, so a renamed binary is copied too.
        let lasts = !is_in_build_folder(&running) && !Places::new(world).is_temporary(binary);
        if lasts && path::name(binary) == catchnet {
            return Ok(Self { hook: running, copies: Vec::new() });
        }
        let folder = world.native(&path::join(&world.home, ".local/bin"));
        let hook = folder.join(catchnet);
        let sibling = (running.with_file_name(&safe_exec), folder.join(safe_exec));
        let mut copies = vec![(running, hook.clone())];
        copies.extend(Some(sibling).filter(|(source, _)| source.is_file()));
        copies.retain(|(source, destination)| !is_copy(source, destination));
        Ok(Self { hook, copies })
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

/// Copies in one step, so that a hook never runs half a binary. Returns where it moved another
/// program of that name, such as the `safe-exec` script that ours succeeds.
pub fn copy(source: &Path, destination: &Path) -> io::Result<Option<PathBuf>> {
    let permissions = fs::metadata(source)?.permissions();
    let staged = stage(destination, &fs::read(source)?, |file| file.set_permissions(permissions))?;
    let is_foreign = destination.is_file() && {
        let old = fs::read(destination)?;
        old.starts_with(b"#!") || memchr::memmem::find(&old, b"catchnet").is_none()
    };
    let mut spare_names = (1..).map(|number| destination.with_added_extension(format!("old{number}")));
    let aside = is_foreign.then(|| spare_names.find(|name| name.symlink_metadata().is_err())).flatten();
    if let Some(aside) = &aside {
        fs::rename(destination, aside)?;
    }
    staged.persist(destination)?;
    Ok(aside)
}

/// Whether typing `catchnet` would look in the folder of `binary`.
pub fn is_on_path(world: &World, binary: &Path) -> bool {
    let folders = world.var("PATH").or(world.var("Path")).unwrap_or_default().split(platform::PATH_SEPARATOR);
    folders.map(Path::new).any(|folder| Some(folder) == binary.parent())
}
