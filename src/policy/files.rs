//! Finds the settings files, and keeps two copies of each: the last good one, and the one that the user trusts.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::document::{Document, Problem};
use crate::places::Places;
use crate::world::{MAX_FILE_BYTES, World};
use crate::{jsonc, path, store};

pub const POLICY: &str = "policy.json";
pub const RULE_LIST: &str = "rules/rule.json";

/// One owner's folders that exist: ours, then CC Safety Net's.
pub struct Location {
    folders: Vec<String>,
    /// The folder that holds a project's settings; `None` for the user's own.
    pub project: Option<String>,
}

/// The user's location, then each between home and the working folder. An inner one never hides an outer one.
pub fn locations(places: &Places) -> Vec<Location> {
    let world = places.world;
    let existing = |folders: [String; 2], project: Option<&str>| {
        let folders = Vec::from_iter(folders.into_iter().filter(|folder| world.kind(folder).is_some()));
        // Where $HOME is a link, the walk passes the real home, and what lies there is no project's.
        let is_users = |top| folders.iter().any(|folder| folder.ends_with(".cc-safety-net")) && top == places.home();
        (!folders.is_empty() && !project.is_some_and(is_users))
            .then(|| Location { folders, project: project.map(String::from) })
    };
    let above = path::ancestors(&world.start).take_while(|folder| !path::within(&world.home, folder));
    let in_project = |top| existing([format!("{top}/.catchnet"), format!("{top}/.cc-safety-net")], Some(top));
    let mut found = Vec::from_iter(above.filter_map(in_project));
    found.extend(existing([world.config_folder(), world.folder("CC_SAFETY_NET_HOME", ".cc-safety-net")], None));
    found.reverse();
    found
}

/// What a file says.
pub struct Loaded<T> {
    pub document: Rc<Document>,
    pub content: T,
    /// The last good copy, if part of the file is wrong. It may stand in for the protections that were lost.
    pub earlier: Option<T>,
}

pub struct Loader<'a> {
    pub world: &'a World,
    pub problems: Vec<Problem>,
    /// Good files of which there is no copy yet.
    pub unsaved: Vec<Rc<Document>>,
}

impl Loader<'_> {
    /// Loads the first of a location's files of this name that exists.
    pub fn find<T: Default + DeserializeOwned>(&mut self, location: &Location, name: &str) -> Option<Loaded<T>> {
        location.folders.iter().find_map(|folder| self.load(format!("{folder}/{name}")))
    }

    /// `None` if there is no such file.
    pub fn load<T: Default + DeserializeOwned>(&mut self, path: String) -> Option<Loaded<T>> {
        let is_missing =
            fs::symlink_metadata(self.world.native(&path)).is_err_and(|error| error.kind() == ErrorKind::NotFound);
        (!is_missing).then(|| self.load_existing(path))
    }

    #[inline(never)]
    fn load_existing<T: Default + DeserializeOwned>(&mut self, path: String) -> Loaded<T> {
        let text = read(&self.world.native(&path)).map_err(|error| error.to_string());
        let copy = read(&last_good_copy(self.world, &path)).ok();
        let (known, unreadable) = (self.problems.len(), text.as_ref().err().cloned());
        let document = Rc::new(Document { path: path.clone(), text: text.unwrap_or_default() });
        let content = unreadable.map_or_else(|| document.parse(&mut self.problems), Err);
        let is_good = content.is_ok() && self.problems.len() == known;
        if is_good && copy.as_ref() != Some(&document.text) {
            self.unsaved.push(document.clone());
        }
        let copy = copy.filter(|_| !is_good).map(|text| Rc::new(Document { path, text }));
        let earlier = copy.and_then(|copy| Some((copy.parse(&mut Vec::new()).ok()?, copy)));
        match (content, earlier) {
            (Ok(content), earlier) => Loaded { document, content, earlier: earlier.map(|(content, _)| content) },
            (Err(reason), Some((content, copy))) => {
                self.problems.push(document.error(Vec::new(), format!("{reason}; its last good copy is in use")));
                Loaded { document: copy, content, earlier: None }
            }
            (Err(reason), None) => {
                self.problems.push(document.error(Vec::new(), format!("{reason}; none of it is in use")));
                Loaded { document, content: T::default(), earlier: None }
            }
        }
    }
}

fn last_good_copy(world: &World, path: &str) -> PathBuf {
    store::path(world, &format!("last-good{path}"))
}

pub fn save_last_good(world: &World, document: &Document) -> io::Result<()> {
    store::replace(&last_good_copy(world, &document.path), document.text.as_bytes())
}

fn trusted_copy(world: &World, document: &Document) -> PathBuf {
    store::path(world, &format!("trusted{}", document.path))
}

/// Whether the user has trusted exactly this text at this path.
pub fn is_trusted(world: &World, document: &Document) -> bool {
    read(&trusted_copy(world, document)).is_ok_and(|pinned| pinned == document.text)
}

pub fn trust(world: &World, document: &Document) -> io::Result<()> {
    store::replace(&trusted_copy(world, document), document.text.as_bytes())
}

pub fn distrust(world: &World, document: &Document) -> io::Result<()> {
    match fs::remove_file(trusted_copy(world, document)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

pub fn read(file: &Path) -> io::Result<String> {
    jsonc::decode(&jsonc::read(file, MAX_FILE_BYTES)?).map(String::from).map_err(io::Error::other)
}
