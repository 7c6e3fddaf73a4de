//! The files worth saving in the places that a call reaches.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::Instant;

use super::Reached;
use crate::path;
use crate::places::{Place, Places, in_git_folder, is_regenerable_folder, is_regenerable_name};
use crate::repository::Repositories;
use crate::selection::Selection;
use crate::store::rescue::{check_time, unreadable};
use crate::world::Kind;

/// Where files are views of the kernel or of devices.
const VIRTUAL: [&str; 3] = ["/dev", "/proc", "/sys"];

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub files: usize,
    pub bytes: u64,
    pub deadline: Instant,
    /// Files that a commit holds as they are get left out.
    pub asks_git: bool,
}

pub(super) struct Found {
    pub path: String,
    pub metadata: Metadata,
}

#[derive(Default)]
pub(super) struct Survey {
    /// By native path, which need not be UTF-8. A folder comes before what is in it.
    pub found: BTreeMap<PathBuf, Found>,
    pub left_to_git: usize,
    /// Whether any of it is deleted, and not merely overwritten.
    pub deletes: bool,
    files: usize,
    bytes: u64,
}

struct Surveyor<'a> {
    places: &'a Places<'a>,
    limits: Limits,
    git: Repositories<'a>,
    /// For each work tree that has been asked, the files that its last commit holds as they are.
    committed: HashMap<String, HashSet<String>>,
    regenerable: HashMap<String, bool>,
    survey: Survey,
}

impl Survey {
    pub fn take(reached: &[Reached], places: &Places, mut limits: Limits) -> io::Result<Self> {
        // A repository that the call damages gives nothing back.
        let is_git_data = |file: &str| in_git_folder(file).is_some_and(|inside| !inside.ends_with(".lock"));
        limits.asks_git &= !reached.iter().any(|it| it.is_delete && is_git_data(&it.path));
        let (git, (committed, regenerable, survey)) = (Repositories::new(places), Default::default());
        let mut surveyor = Surveyor { places, limits, git, committed, regenerable, survey };
        reached.iter().try_for_each(|reached| surveyor.look_at(reached))?;
        Ok(surveyor.survey)
    }
}

impl Surveyor<'_> {
    fn look_at(&mut self, reached: &Reached) -> io::Result<()> {
        for native in self.natives(&reached.path) {
            // What the hook cannot even see, as in a folder of root's, is not the user's work.
            let Ok(metadata) = fs::symlink_metadata(&native) else { continue };
            if !self.is_expendable(reached) {
                self.walk(reached, native, metadata.file_type().into())?;
            }
        }
        Ok(())
    }

    /// The real paths that a path stands for. A name that is not UTF-8 has lost bytes on the way here.
    fn natives(&self, file: &str) -> Vec<PathBuf> {
        if !file.contains(char::REPLACEMENT_CHARACTER) {
            return vec![self.places.world.native(file)];
        }
        let entries = self.natives(path::parent(file)).into_iter().flat_map(fs::read_dir).flatten().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy() == path::name(file)).map(|it| it.path()).collect()
    }

    fn is_expendable(&mut self, reached: &Reached) -> bool {
        let (places, file) = (self.places, reached.path.as_str());
        let top = match places.of(file) {
            Place::Temporary | Place::Cache => return true,
            _ if VIRTUAL.iter().any(|folder| path::within(file, folder)) => return true,
            _ => places.worktrees().iter().find(|top| path::within(file, top)).map_or("/", String::as_str),
        };
        let mut above = path::ancestors(file).skip(1).take_while(|folder| folder.len() > top.len());
        above.any(|folder| self.is_regenerable(folder, reached))
    }

    fn is_regenerable(&mut self, folder: &str, reached: &Reached) -> bool {
        // A routine overwrite is not worth a run of git.
        let git = (reached.is_delete || self.limits.asks_git).then_some(&self.git);
        let look = || is_regenerable_folder(folder, self.places.world, git);
        *self.regenerable.entry(folder.into()).or_insert_with(look)
    }

    fn walk(&mut self, reached: &Reached, native: PathBuf, kind: Kind) -> io::Result<()> {
        let top = self.limits.asks_git.then(|| self.ask_git(reached)).flatten();
        // Each entry with its depth, and whether a folder above it is lost whole.
        let mut pending = vec![(native, reached.path.clone(), kind, 0, false)];
        while let Some((native, path, kind, depth, is_inside)) = pending.pop() {
            check_time(self.limits.deadline)?;
            let file = path.as_str();
            let (is_member, is_searched) = reached.members.as_ref().map_or((true, false), |members| {
                let is_pruned = members.prune.accepts(file, kind) == Some(true) || path::name(file) == ".git";
                let is_member = members.depths.contains(&depth) && members.filter.accepts(file, kind) != Some(false);
                (is_member, depth < *members.depths.end() && (depth == 0 || !is_pruned))
            });
            let is_lost = is_inside || is_member && (kind != Kind::Folder || reached.is_deep);
            if kind == Kind::Folder && (!is_lost && !is_searched || self.is_regenerable(file, reached)) {
                continue;
            } else if kind == Kind::Folder {
                let entries = match fs::read_dir(&native) {
                    Err(error) if !is_lost || error.kind() == ErrorKind::NotFound => continue,
                    entries => entries.map_err(|error| unreadable(file, &error))?,
                };
                for entry in entries {
                    check_time(self.limits.deadline)?;
                    let entry = entry.map_err(|error| unreadable(file, &error))?;
                    let path = format!("{}/{}", file.trim_end_matches('/'), entry.file_name().display());
                    let kind = entry.file_type().map_err(|error| unreadable(&path, &error))?.into();
                    pending.push((entry.path(), path, kind, depth + 1, is_lost));
                }
            }
            if !is_lost || kind == Kind::Special || is_regenerable_name(path::name(file)) {
                continue;
            }
            match top.as_ref().is_some_and(|top| self.committed[top].contains(file)) {
                true => self.survey.left_to_git += 1,
                false => self.keep(native, path, reached)?,
            }
        }
        Ok(())
    }

    /// Finds out what the repository around a path holds, and gives its top.
    fn ask_git(&mut self, reached: &Reached) -> Option<String> {
        let (world, file) = (self.places.world, reached.path.as_str());
        // A repository that is itself deleted gives nothing back.
        let takes = |git: &str| {
            let is_member = |members: &Selection| members.filter.accepts(git, Kind::Folder) != Some(false);
            reached.is_deep && reached.members.as_ref().is_none_or(is_member) && world.kind(git) == Some(Kind::Folder)
        };
        let holds_history = takes(&format!("{file}/.git"));
        let top = world.work_tree(if holds_history { path::parent(file) } else { file })?;
        let ask = || {
            let (changes, index) = (self.git.changes(top, false)?, self.git.index(top)?);
            let is_committed =
                |file: &&String| !changes.contains_key(*file) && !file.contains(char::REPLACEMENT_CHARACTER);
            Some(index.keys().filter(is_committed).cloned().collect())
        };
        self.committed.entry(top.into()).or_insert_with(|| ask().unwrap_or_default());
        Some(top.into())
    }

    fn keep(&mut self, native: PathBuf, path: String, reached: &Reached) -> io::Result<()> {
        let found = match fs::symlink_metadata(&native) {
            Ok(metadata) if metadata.len() == 0 && !reached.is_delete => return Ok(()),
            Ok(metadata) => Found { path, metadata },
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => return Err(unreadable(&path, &error)),
        };
        let (survey, Limits { files, bytes, .. }) = (&mut self.survey, self.limits);
        let size = (!found.metadata.is_dir()).then_some(found.metadata.len());
        survey.deletes |= reached.is_delete && size.is_some();
        if let (None, Some(size)) = (survey.found.insert(native, found), size) {
            (survey.files, survey.bytes) = (survey.files + 1, survey.bytes.saturating_add(size));
        }
        let excess = match () {
            () if survey.files > files => format!("{files} files"),
            () if survey.bytes > bytes => format!("{} MiB", bytes >> 20),
            () => return Ok(()),
        };
        Err(io::Error::other(format!("with {} they come to more than {excess}", path::name(&reached.path))))
    }
}
