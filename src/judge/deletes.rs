//! What may be deleted or moved away.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Block, Judge};
use crate::effect::{Effect, Means, Target};
use crate::path;
use crate::places::{self, Place};
use crate::rules::{self, Rule, files};
use crate::selection::{Filter, Selection};
use crate::text::listed;
use crate::value::HOLE;
use crate::world::Kind;

/// A missing path with one of these endings is taken for a single file.
const FILE_EXTENSIONS: &str =
    "txt md log json yaml yml toml csv sh py js ts html pdf png jpg zip gz tgz tar xz deb dmg pkg
    whl lock pid sock tmp conf plist desktop service";

impl Judge<'_> {
    pub(super) fn delete(&self, target: &Target, recursive: bool, means: Means) -> Option<Block> {
        if target.remote {
            return self.delete_elsewhere(target, recursive);
        }
        let members = target.members();
        let reached = members.map_or(target.path.as_str(), |members| &members.root);
        let kind = self.places.world.kind(reached);
        if members.is_none() && !recursive && kind == Some(Kind::Folder) {
            return None;
        }
        if let Some(name) = &target.unset {
            let is_whole = target.pick.as_ref().is_none_or(|pick| pick.filter.is_broad());
            let hit = target.pick.as_ref().map_or(reached, |pick| &pick.root);
            if is_whole && self.places.world.kind(hit) == Some(Kind::Folder) {
                let everything = if target.pick.is_some() { "everything in " } else { "" };
                let subject = format!("{everything}{}, since nothing sets ${name}", self.shown(hit));
                return self
                    .block(files::EMPTY_VARIABLE, &subject)
                    .or_else(|| self.delete(&Target { unset: None, ..target.clone() }, recursive, means));
            } else if kind.is_none() || !is_whole {
                return self.block(files::UNKNOWN_TARGET, "");
            }
        }
        match members {
            Some(members) if !members.root.contains(HOLE) => self.sweep(members, recursive, means),
            _ if reached.contains(HOLE) => self.delete_unknown(reached, recursive, means),
            _ => self.delete_known(target, kind, recursive, means),
        }
    }

    fn delete_elsewhere(&self, target: &Target, recursive: bool) -> Option<Block> {
        let emptied =
            target.members().filter(|members| members.filter.is_broad() && (recursive || *members.depths.end() > 1));
        let folder = emptied.map(|members| &members.root).or(recursive.then_some(&target.path))?;
        match () {
            () if places::is_root_or_any_home(folder) => {
                self.block(files::ROOT_OR_HOME, &folder.replace(crate::analysis::REMOTE_HOME, "~"))
            }
            () if places::is_vital_anywhere(folder) || places::is_database_folder(folder) => {
                self.block(files::SYSTEM_FILE, folder)
            }
            () if path::name(folder) == ".git" => self.block(rules::git::METADATA, folder),
            () => None,
        }
    }

    fn delete_known(&self, target: &Target, kind: Option<Kind>, recursive: bool, means: Means) -> Option<Block> {
        let file = target.path.as_str();
        let looks_like_file =
            || listed(FILE_EXTENSIONS, path::extension(file)) || path::name(path::parent(file)) == "bin";
        let is_folder = recursive && kind.map_or_else(|| !looks_like_file(), |kind| kind == Kind::Folder);
        let place = self.places.of(file);
        let by_place = || self.by_place(place, file, means);
        let mut as_glob = target.pick.as_ref().and_then(|pick| self.glob(pick, place, file, recursive, means));
        let whole = matches!(place, Place::RootOrHome | Place::Project).then(by_place).flatten();
        // With its own rule switched off, deleting the project still takes the repository along.
        let repository = || {
            let mut gits = self.places.worktrees().iter().map(|top| format!("{top}/.git"));
            let git = gits.find(|git| path::within(git, file) && self.places.world.kind(git) == Some(Kind::Folder))?;
            self.block_at(rules::git::METADATA, &git)
        };
        let whole = whole.or_else(|| (place == Place::Project).then(repository)?);
        let below = || {
            self.places.guard_below(file).filter(|_| is_folder).and_then(|own| self.block_at(rules::guard::FILES, &own))
        };
        // `rm -rf /*` is about the root, whichever of its entries comes first.
        let whole = whole.or_else(|| as_glob.take_if(|block| block.rule == files::ROOT_OR_HOME.id));
        whole.or_else(|| self.protected(file, means)).or(as_glob).or_else(below).or_else(|| match place {
            _ if is_folder => by_place(),
            Place::Outside if !self.policy.allows_deleting(file) => self.block_at(files::FILE_OUTSIDE, file),
            _ => None,
        })
    }

    /// The block for losing a whole folder that lies in `place`.
    fn by_place(&self, place: Place, folder: &str, means: Means) -> Option<Block> {
        let spelled = |plain: &'static Rule, powershell| match means {
            Means::Remove => plain,
            Means::PowerShell => powershell,
            _ if place == Place::RootOrHome => plain,
            Means::Find => files::FIND,
            Means::FindExec => files::FIND_EXEC,
            Means::Xargs => files::XARGS,
            Means::Parallel => files::PARALLEL,
            Means::Cmd => files::CMD,
        };
        let outside = if self.places.project().is_some() { files::OUTSIDE_PROJECT } else { files::NO_PROJECT };
        let rule = match place {
            Place::RootOrHome => spelled(files::ROOT_OR_HOME, files::POWERSHELL_ROOT),
            Place::Project => spelled(files::WHOLE_PROJECT, files::POWERSHELL_PROJECT),
            _ if self.policy.allows_deleting(folder) => return None,
            Place::Outside => spelled(outside, files::POWERSHELL_OUTSIDE),
            Place::InProject => files::IN_PROJECT,
            Place::Temporary | Place::Cache => return None,
        };
        self.block_at(rule, folder)
    }

    /// One of a glob's matches. Together they may empty a folder.
    fn glob(&self, pick: &Rc<Selection>, place: Place, file: &str, recursive: bool, means: Means) -> Option<Block> {
        let count_matches = || {
            let mut counts = HashMap::new();
            for finding in self.findings {
                if let Effect::Delete { target: Target { pick: Some(pick), .. }, .. } = &finding.effect {
                    *counts.entry(Rc::as_ptr(pick)).or_default() += 1;
                }
            }
            counts
        };
        // A loop over the matches may delete only a few of them.
        let deleted = *self.deleted_matches.get_or_init(count_matches).get(&Rc::as_ptr(pick))?;
        if deleted * 2 < pick.matched? {
            return None;
        }
        match self.places.of(&pick.root) {
            whole @ (Place::RootOrHome | Place::Project)
                if recursive && pick.filter.is_broad() && place != Place::Temporary =>
            {
                self.by_place(whole, &pick.root, means)
            }
            _ if place == Place::Outside && !self.policy.allows_deleting(file) => {
                self.by_place(place, &pick.root, means)
            }
            _ => None,
        }
    }

    /// Every member of a set that is described rather than listed.
    fn sweep(&self, members: &Selection, recursive: bool, means: Means) -> Option<Block> {
        let (root, is_broad) = (members.root.as_str(), members.filter.is_broad());
        let is_regenerable = |test: &Filter| match test {
            Filter::Name(name) | Filter::FoldedName(name) => places::is_regenerable_name(name),
            Filter::Path(whole) => whole.split('/').any(places::is_regenerable_name),
            _ => *test == Filter::Empty,
        };
        let is_harmless =
            members.filter.implies(&is_regenerable) || members.matched == Some(0) && !is_broad && !recursive;
        let place = self.places.of(root);
        let is_project = self.places.worktrees().iter().any(|top| top == root);
        let by_place = match place {
            _ if self.places.is_guard(root) => return self.block_at(rules::guard::FILES, root),
            _ if is_harmless => return None,
            _ if !recursive && members.filter.implies(&|test| *test == Filter::One) => Place::Temporary,
            Place::RootOrHome | Place::Project
                if is_broad && (recursive || *members.depths.end() > 1 || !is_project) =>
            {
                place
            }
            Place::Project if is_project => Place::Temporary,
            Place::RootOrHome | Place::Project if self.places.is_temporary(root) => Place::Temporary,
            Place::RootOrHome | Place::Project => Place::Outside,
            Place::InProject if !is_broad => Place::Temporary,
            place => place,
        };
        let has_test = |tests: &[Filter]| members.filter.implies(&|test| tests.contains(test));
        let is_by_age = has_test(&[Filter::Age]) && !has_test(&[Filter::Unknown, Filter::One, Filter::Empty]);
        let hits = |file: &str, kind| {
            let is_member =
                members.filter.accepts(file, kind).unwrap_or(is_by_age) && (recursive || kind != Kind::Folder);
            // Emptying a subfolder is judged as deleting it is, which may take its secrets along.
            is_member
                .then(|| self.protected(file, means))
                .flatten()
                .filter(|block| !is_broad || block.rule != files::SECRET_FILE.id)
        };
        let takes_only_locks =
            members.filter.implies(&|test| matches!(test, Filter::Name(it) if it.ends_with(".lock")));
        let is_cleared = matches!(place, Place::Temporary | Place::Cache) || members.matched.is_some();
        let whole = || {
            (is_broad || places::in_git_folder(root).is_some() && !takes_only_locks)
                .then(|| self.protected(root, means))
                .flatten()
        };
        self.by_place(by_place, root, means)
            .or_else(whole)
            .or_else(|| (!is_cleared).then(|| self.find_member(members, hits)).flatten())
    }

    /// A path with holes is judged by the folder that it is sure to lie in.
    fn delete_unknown(&self, file: &str, recursive: bool, means: Means) -> Option<Block> {
        if file.rsplit(HOLE).next().is_some_and(|tail| tail.split('/').skip(1).any(places::is_regenerable_name)) {
            return None;
        }
        let folder = path::known_part(file).filter(|folder| *folder != "/");
        let by_place = || match self.places.of(folder?) {
            // In a sandbox, home may lie in the temporary folder too.
            Place::RootOrHome if self.places.is_temporary(folder?) => None,
            Place::RootOrHome | Place::Outside if recursive => self.by_place(Place::Outside, folder?, means),
            _ => None,
        };
        let is_temporary = folder.is_some_and(|folder| self.places.of(folder) == Place::Temporary);
        self.protected(file, means)
            .or_else(by_place)
            .or_else(|| self.block(files::UNKNOWN_TARGET, "").filter(|_| !is_temporary))
    }

    /// Files that may not be deleted even one at a time.
    fn protected(&self, file: &str, means: Means) -> Option<Block> {
        let is_found = matches!(means, Means::Find | Means::FindExec);
        match () {
            () if self.places.is_guard(file) => self.block_at(rules::guard::FILES, file),
            () if self.is_git_data(file) => {
                self.block_at(if is_found { rules::git::FIND_METADATA } else { rules::git::METADATA }, file)
            }
            () if self.policy.allows_deleting(file) => None,
            () if places::is_system_file(file) && self.places.of(file) == Place::Outside && self.may_exist(file) => {
                self.block_at(files::SYSTEM_FILE, file)
            }
            () => self.irreplaceable(file),
        }
    }

    /// Whether a system file may be there. `sudo` reaches into folders that the guard cannot enter.
    fn may_exist(&self, file: &str) -> bool {
        let is_there = |file: &str| self.places.world.kind(file).is_some();
        let is_closed = |folder| !is_there(&format!("{folder}/."));
        file.contains(HOLE)
            || is_there(file)
            || places::is_vital_file(file)
            || path::ancestors(file).find(|folder| is_there(folder)).is_some_and(is_closed)
    }

    /// Whether a path is part of a repository that was there before the call, and that git would miss.
    pub(super) fn is_git_data(&self, file: &str) -> bool {
        let Some(inside) = places::in_git_folder(file) else { return false };
        let git = file[..file.len() - inside.len()].trim_end_matches('/');
        let is_spare = listed("lock sample", path::extension(inside))
            || listed("gc.log gc.pid COMMIT_EDITMSG MERGE_MSG FETCH_HEAD", inside);
        let is_there = self.places.world.kind(git).is_some() || git.starts_with(HOLE) && git.matches('/').count() == 1;
        !is_spare
            && is_there
            && !matches!(self.places.of(git), Place::Temporary | Place::Cache)
            && !git.contains("/node_modules/")
    }

    #[inline(never)]
    pub(super) fn moved(&self, from: &Target, to: &Target) -> Option<Block> {
        let file = from
            .members()
            .filter(|members| members.filter.is_broad())
            .map_or(from.path.as_str(), |members| &members.root);
        if from.remote || from.path == to.path {
            return None;
        }
        let own = self.places.is_guard(file).then(|| file.to_owned()).or_else(|| self.places.guard_below(file));
        match () {
            () if self.places.of(file) == Place::RootOrHome => self.by_place(Place::RootOrHome, file, Means::Remove),
            () if own.is_some() => self.block_at(rules::guard::FILES, &own?),
            () if self.is_git_data(file) => self.block_at(rules::git::METADATA, file),
            () if places::is_vital_anywhere(file) && self.places.world.kind(file) == Some(Kind::Folder) => {
                self.block_at(files::SYSTEM_FILE, file)
            }
            () => None,
        }
    }
}
