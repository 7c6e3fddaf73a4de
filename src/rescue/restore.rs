//! Putting rescued files back. An agent may ask for it, so it does nothing that the hook would block.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Reached, Rescuer};
use crate::places::{in_git_folder, is_system_file};
use crate::store::rescue::{Content, Item, Rescue, Store, digest_file};
use crate::world::follow_links;
use crate::{path, platform};

pub enum Outcome {
    Restored,
    /// The same content is there already.
    Unchanged,
    /// Other content is there.
    Differs,
    Failed(io::Error),
}

pub struct Restorer<'a> {
    pub rescuer: Rescuer<'a>,
    /// The folder that takes the place of the project, and of `/` for files outside it.
    pub to: Option<String>,
    pub overwrites: bool,
}

/// Where one item goes.
struct Destination {
    path: String,
    native: PathBuf,
}

impl Restorer<'_> {
    /// Gives each file's path and what became of it. A folder is only mentioned if it cannot be made.
    pub fn restore(&self, rescue: &Rescue) -> io::Result<Vec<(String, Outcome)>> {
        let store = Store::open(self.rescuer.places.world)?;
        let (mut outcomes, mut differing, mut new_folders) = (Vec::new(), Vec::new(), Vec::new());
        for item in &rescue.items {
            let place = self.destination(rescue, item);
            let outcome = self.put_if_free(&store, item, &place, &new_folders).unwrap_or_else(Outcome::Failed);
            match (outcome, &item.content) {
                (Outcome::Restored, Content::Folder) => new_folders.push((place, item.mode)),
                (Outcome::Unchanged, Content::Folder) => {}
                (Outcome::Differs, _) if self.overwrites => differing.push((item, place)),
                (outcome, _) => outcomes.push((place.path, outcome)),
            }
        }
        let replaced = Vec::from_iter(differing.iter().map(|(_, place)| Reached::overwritten(place.path.clone())));
        let saved = self.rescuer.save(&replaced, || format!("catchnet restore {} --force", rescue.id), super::TIME);
        for (item, place) in differing {
            let saved = saved.as_ref().map_err(|error| io::Error::other(format!("cannot rescue it first: {error}")));
            let put = saved.and_then(|()| put(&store, item, &place.native, true));
            outcomes.push((place.path, put.map_or_else(Outcome::Failed, |()| Outcome::Restored)));
        }
        // Last and deepest first, since a folder's mode may forbid adding to it.
        new_folders.iter().rev().try_for_each(|(place, mode)| platform::set_mode(&place.native, *mode))?;
        Ok(outcomes)
    }

    fn destination(&self, rescue: &Rescue, item: &Item) -> Destination {
        let world = self.rescuer.places.world;
        let relative = path::below(&item.path, &rescue.project).unwrap_or(item.path.trim_start_matches('/'));
        let named = self.to.as_ref().map_or_else(|| item.path.clone(), |to| path::join(to, &format!("./{relative}")));
        let path = follow_links(&named, false, |file| world.link(file));
        let native = match (&item.native, &self.to) {
            (None, _) => world.native(&path),
            (Some(exact), None) => exact.into(),
            (Some(exact), Some(to)) => {
                let parts = Vec::from_iter(Path::new(exact).iter());
                let kept = parts.iter().skip(parts.len().saturating_sub(relative.split('/').count()));
                world.native(to).join(PathBuf::from_iter(kept))
            }
        };
        Destination { path, native }
    }

    fn put_if_free(
        &self,
        store: &Store,
        item: &Item,
        place: &Destination,
        new_folders: &[(Destination, u32)],
    ) -> io::Result<Outcome> {
        let present = match fs::symlink_metadata(&place.native) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            present => Some(present?),
        };
        let is_same = match (&item.content, &present) {
            (_, None) => false,
            (Content::Folder, _) => place.native.is_dir(),
            (Content::Link { target }, _) => fs::read_link(&place.native).is_ok_and(|now| now == target.as_path()),
            (Content::File { size, sha256 }, Some(now)) => {
                now.is_file() && now.len() == *size && digest_file(&place.native, None)? == *sha256
            }
        };
        let is_new = |folder: &str| new_folders.iter().any(|(new, _)| new.path == folder);
        if let Some(refusal) = self.refusal(item, &place.path, present.is_some(), is_new) {
            return Err(io::Error::other(refusal));
        }
        match present {
            _ if is_same => Ok(Outcome::Unchanged),
            None => put(store, item, &place.native, false).map(|()| Outcome::Restored),
            Some(now) if now.is_dir() || item.content == Content::Folder => {
                Err(io::Error::other("a file and a folder have this name; move it away, or use --to"))
            }
            Some(_) => Ok(Outcome::Differs),
        }
    }

    fn refusal(&self, item: &Item, file: &str, exists: bool, is_new: impl Fn(&str) -> bool) -> Option<&'static str> {
        let Rescuer { places, policy } = self.rescuer;
        let git = in_git_folder(file).map(|inside| file[..file.len() - inside.len()].trim_end_matches('/'));
        let is_precious = || places.is_startup_file(file) || self.rescuer.is_secret(file) || is_system_file(file);
        match () {
            () if places.is_guard(file) => Some("it would be one of the guard's own files"),
            () if file == item.path || item.content == Content::Folder => None,
            () if item.secret || self.rescuer.is_secret(&item.path) => Some("a secret only goes back to where it was"),
            () if policy.denies(file) || exists && is_precious() || git.is_some_and(|git| !is_new(git)) => {
                Some("the file there is protected")
            }
            () => None,
        }
    }
}

/// Makes the item appear in one step.
fn put(store: &Store, item: &Item, file: &Path, overwrites: bool) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut stage = tempfile::Builder::new();
    stage.prefix(".catchnet-");
    let staged = match &item.content {
        Content::Folder => return platform::create_private_folder(file),
        Content::Link { target } => {
            stage.make_in(folder, |link| platform::symlink(target.as_path(), link))?.into_temp_path()
        }
        Content::File { sha256, .. } => {
            let mut staged = stage.tempfile_in(folder)?;
            io::copy(&mut store.content(sha256, item.secret)?, staged.as_file_mut())?;
            platform::set_mode(staged.path(), item.mode)?;
            staged.into_temp_path()
        }
    };
    Ok(if overwrites { staged.persist(file) } else { staged.persist_noclobber(file) }?)
}
