//! What a discard would lose, as git shows it. `None` from any step is the lack of a proof.

use std::collections::BTreeSet;

use super::outlook::{Earlier, Refs, full_name};
use crate::effect::Discarded;
use crate::path;
use crate::places::{is_regenerable_folder, is_regenerable_name};
use crate::repository::{Change, Changes, Repositories, within};
use crate::selection::{Selection, Step};
use crate::value::{HOLE, Value};
use crate::world::Kind;

/// Past this many entries, a folder that `git clean` removes is named as a whole.
const MAX_WALKED: usize = 2_000;

pub(super) enum Loss {
    Nothing,
    /// Files with their changes. A path with a hole is one that an earlier command may change.
    Files(Changes),
    /// Files that git does not track, where it would put its own.
    InTheWay(Vec<String>),
    Commits(usize),
    Stashes(Vec<String>),
}

impl Loss {
    fn of(changes: impl IntoIterator<Item = (String, Change)>) -> Self {
        let changes = Changes::from_iter(changes);
        if changes.is_empty() { Self::Nothing } else { Self::Files(changes) }
    }

    fn or(self, next: impl FnOnce() -> Option<Self>) -> Option<Self> {
        if matches!(self, Self::Nothing) { next() } else { Some(self) }
    }
}

pub(super) struct Proof<'a> {
    pub git: &'a Repositories<'a>,
    pub earlier: Earlier<'a>,
    /// Where git runs.
    pub folder: &'a str,
    /// Whether the command asks to go into submodules.
    pub recurses: bool,
}

impl Proof<'_> {
    pub fn loss(&self, what: &Discarded) -> Option<Loss> {
        let refs = self.earlier.refs(self.git);
        let loss = self.own_loss(what, &refs)?;
        if !refs.has_stashed || !matches!(what, Discarded::Changes { .. } | Discarded::Untracked { .. }) {
            return Some(loss);
        }
        // A stash fails on these, or resets them without saving them.
        loss.or(|| Some(Loss::of(self.changes()?.into_iter().filter(|(_, change)| *change == Change::Hidden))))
    }

    fn own_loss(&self, what: &Discarded, refs: &Refs) -> Option<Loss> {
        match what {
            Discarded::Changes { paths, from } => self.replaced(paths, from.as_ref(), refs),
            Discarded::Unconflicted { paths } => {
                let (changes, named) = (self.changes()?, self.matches(paths)?);
                let is_lost = |change| matches!(change, Change::Edited | Change::Hidden);
                Some(Loss::of(changes.into_iter().filter(|(file, change)| is_lost(*change) && named.contains(file))))
            }
            Discarded::Reset { to } => self.reset(to.as_ref().unwrap_or(&"HEAD".into()), refs),
            Discarded::Untracked { options, paths } => self.cleaned(options, paths, refs),
            Discarded::Stash(which) => self.stashes(which.as_ref(), refs),
            Discarded::Refs { names, to } => self.commits(names, to.as_ref(), refs),
            Discarded::Worktree(tree) => self.worktree(&tree.path, refs),
            Discarded::Submodules { paths } => {
                let named = self.matches(paths).filter(|named| !named.is_empty())?;
                let mut changes = self.git.changes_in_submodules(self.top(), true)?;
                changes.retain(|file, _| path::ancestors(file).any(|above| named.contains(above)));
                changes.extend(self.earlier.changes(Changes::new(), &Default::default()));
                Some(Loss::of(changes))
            }
            Discarded::History => None,
        }
    }

    fn top(&self) -> &str {
        self.earlier.top
    }

    /// The changes by the time of the discard. Untracked files only matter if something comes before it.
    fn changes(&self) -> Option<Changes> {
        let on_disk = self.git.changes(self.top(), !self.earlier.is_empty())?;
        let mut changes = self.earlier.changes(on_disk, &*self.git.index(self.top())?);
        let is_configured = || self.git.ask(self.top(), &["config", "--type=bool", "submodule.recurse"]);
        let has_submodules = self.earlier.places.world.kind(&format!("{}/.gitmodules", self.top())).is_some();
        if has_submodules && (self.recurses || is_configured().is_some_and(|answer| answer.trim() == "true")) {
            let inner = self.git.changes_in_submodules(self.top(), false)?;
            changes.extend(inner.into_keys().map(|file| (file, Change::Hidden)));
        }
        Some(changes)
    }

    /// The absolute path that a pathspec is, unless it is a pattern.
    fn plain(&self, pathspec: &str) -> Option<String> {
        (!pathspec.starts_with(':') && !pathspec.contains(['*', '?', '[', '\\']))
            .then(|| path::join(self.folder, pathspec))
    }

    /// The paths in the index that the pathspecs match.
    fn matches(&self, pathspecs: &[Value]) -> Option<BTreeSet<String>> {
        let pathspecs = known(pathspecs)?;
        let Some(plain) = pathspecs.iter().map(|pathspec| self.plain(pathspec)).collect::<Option<Vec<_>>>() else {
            let query = [&["ls-files", "-z", "--full-name", "--"], &pathspecs[..]].concat();
            return self.git.paths(self.top(), self.folder, &query).map(BTreeSet::from_iter);
        };
        let index = self.git.index(self.top())?;
        Some(plain.iter().flat_map(|named| within(&index, named)).map(|(file, _)| file.clone()).collect())
    }

    /// Files are replaced from a commit, or else from the index.
    fn replaced(&self, pathspecs: &[Value], from: Option<&Value>, refs: &Refs) -> Option<Loss> {
        let changes = self.changes()?;
        let named = if pathspecs.is_empty() { None } else { Some(self.matches(pathspecs)?) };
        let is_named = |file: &str| {
            let is_in = |named: &BTreeSet<String>| {
                path::ancestors(file).any(|above| named.contains(above))
                    || named.range(format!("{file}/")..format!("{file}0")).next().is_some()
            };
            file.contains(HOLE) || named.as_ref().is_none_or(is_in)
        };
        let is_lost = |change| change != Change::Untracked && (change != Change::Staged || from.is_some());
        let lost = changes.iter().filter(|(file, change)| is_lost(**change) && is_named(file));
        Loss::of(lost.map(|(file, change)| (file.clone(), *change))).or(|| {
            let added = match from {
                Some(from) if named.is_some() || from != "HEAD" => {
                    // `git checkout NAME` makes the branch from a remote's if there is no local one.
                    let revision = refs.existing(from)?;
                    self.added(&revision, pathspecs).or_else(|| self.added(&format!("origin/{revision}"), pathspecs))?
                }
                _ => Vec::new(),
            };
            let present = || named.iter().flatten().chain(&added);
            let exists = |pathspec: &Value| match self.plain(pathspec.sketch()) {
                Some(plain) => present().any(|file| path::within(file, &plain)),
                None => present().next().is_some(),
            };
            pathspecs.iter().all(exists).then_some(())?;
            // What a fetch brings is not known yet, so it may take the place of any untracked file.
            let may_be_new = refs.has_fetched && pathspecs.is_empty() && from.is_some_and(|from| from != "HEAD");
            let untracked = changes.iter().filter(|(_, change)| may_be_new && **change == Change::Untracked);
            Loss::of(untracked.map(|(file, change)| (file.clone(), *change))).or(|| self.in_the_way(added, &changes))
        })
    }

    /// The files that a commit has and the index has not.
    fn added(&self, revision: &str, pathspecs: &[Value]) -> Option<Vec<String>> {
        let query = ["diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D", revision, "--"];
        self.git.paths(self.top(), self.folder, &[&query, &known(pathspecs)?[..]].concat())
    }

    fn in_the_way(&self, mut added: Vec<String>, changes: &Changes) -> Option<Loss> {
        let (saved, index) = (self.saved(changes)?, self.git.index(self.top())?);
        let is_replaced = |file: &str| path::ancestors(file).skip(1).any(|above| index.contains_key(above));
        added.retain(|file| {
            changes.contains_key(file) || self.git.is_in_the_way(file) && !saved.contains(file) && !is_replaced(file)
        });
        Some(if added.is_empty() { Loss::Nothing } else { Loss::InTheWay(added) })
    }

    /// Untracked files that are stashed, staged or committed by the time that `changes` hold.
    fn saved(&self, changes: &Changes) -> Option<BTreeSet<String>> {
        let mut on_disk = if self.earlier.is_empty() { Changes::new() } else { self.git.changes(self.top(), true)? };
        // Git lists a repository inside this one as a folder, and saves none of it.
        let is_file = |file: &str| self.earlier.places.world.kind(file) != Some(Kind::Folder);
        let is_saved = |file: &str| changes.get(file).is_none_or(|change| *change == Change::Staged) && is_file(file);
        on_disk.retain(|file, change| *change == Change::Untracked && is_saved(file));
        Some(on_disk.into_keys().collect())
    }

    fn reset(&self, to: &Value, refs: &Refs) -> Option<Loss> {
        self.replaced(&[], Some(to), refs)?
            .or(|| if to == "HEAD" { Some(Loss::Nothing) } else { self.commits(&["HEAD".into()], Some(to), refs) })
    }

    /// The commits that only `names` hold, and that `to` does not lead to.
    fn commits(&self, names: &[Value], to: Option<&Value>, refs: &Refs) -> Option<Loss> {
        let names = names.iter().map(|name| refs.revision(name)).collect::<Option<Vec<_>>>()?;
        if refs.is_unknown || names.iter().any(|name| refs.grown.contains(name)) {
            return None;
        }
        // A new branch holds only what its start does, unless a ref has gone since.
        if names.iter().any(|name| refs.new.contains_key(name)) {
            let are_new = names.iter().all(|name| refs.new.contains_key(name));
            return (are_new && refs.dropped.is_empty()).then_some(Loss::Nothing);
        }
        let to = if let Some(to) = to { Some(refs.existing(to)?) } else { None };
        let tips = Vec::from_iter(names.iter().map(|name| full_name(name)));
        let mut query = Vec::from_iter(["rev-list", "--count"].map(String::from).into_iter().chain(tips.clone()));
        query.push("--not".into());
        query.extend(to.into_iter().chain(refs.kept.iter().cloned()));
        query.extend(tips.iter().chain(&refs.dropped).map(|name| format!("--exclude={name}")));
        // These refs go away by themselves.
        query.extend(["stash", "bisect/*", "prefetch/*"].map(|name| format!("--exclude=refs/{name}")));
        query.extend(["--glob=refs/*", "--"].map(String::from));
        let count = self.git.ask(self.top(), &Vec::from_iter(query.iter().map(String::as_str)))?.trim().parse().ok()?;
        Some(if count == 0 { Loss::Nothing } else { Loss::Commits(count) })
    }

    fn stashes(&self, which: Option<&Value>, refs: &Refs) -> Option<Loss> {
        // Applying a stash and dropping it is what `git stash pop` does.
        if which.is_some() && which == refs.applied.as_ref() {
            return Some(Loss::Nothing);
        }
        (!refs.has_stashed && !refs.is_unknown).then_some(())?;
        if self.git.ask(self.top(), &["for-each-ref", "refs/stash"])?.is_empty() {
            return Some(Loss::Nothing);
        }
        let query = ["log", "-g", "--no-show-signature", "--format=%gd: %gs", "refs/stash", "--"];
        let mut stashes = Vec::from_iter(self.git.ask(self.top(), &query)?.lines().map(String::from));
        stashes.retain(|stash| which.is_none_or(|which| stash.starts_with(&format!("{}:", which.sketch()))));
        (!stashes.is_empty()).then_some(Loss::Stashes(stashes))
    }

    fn worktree(&self, tree: &str, refs: &Refs) -> Option<Loss> {
        (tree == self.top()).then_some(())?;
        let mut changes = self.earlier.changes(self.git.changes(tree, true)?, &*self.git.index(tree)?);
        changes.extend(self.git.changes_in_submodules(tree, true)?);
        let is_detached = refs.head.as_ref()? == "HEAD";
        Loss::of(changes)
            .or(|| if is_detached { self.commits(&["HEAD".into()], None, refs) } else { Some(Loss::Nothing) })
    }

    fn cleaned(&self, options: &[Value], pathspecs: &[Value], refs: &Refs) -> Option<Loss> {
        let (mut options, pathspecs, world) = (known(options)?, known(pathspecs)?, self.earlier.places.world);
        pathspecs.iter().filter_map(|it| self.plain(it)).all(|named| world.kind(&named).is_some()).then_some(())?;
        let changes = if self.earlier.is_empty() { Changes::new() } else { self.changes()? };
        if self.earlier.touches(".gitignore") || !self.earlier.is_empty() && self.may_change_ignores(refs)? {
            options.retain(|option| *option != "-X");
            options.push("-x");
        }
        let saved = self.saved(&changes)?;
        let listing = self.git.ask(self.folder, &[&["clean", "-n"], &options[..], &["--"], &pathspecs[..]].concat())?;
        let is_kept = |file: &str| saved.contains(file) || is_regenerable_name(path::name(file));
        let is_work = |folder: &str| !is_regenerable_folder(folder, world, Some(self.git));
        let mut lost = Vec::new();
        for listed in listing.lines().filter_map(|line| line.strip_prefix("Would remove ")) {
            let entry = path::join(self.folder, listed);
            let is_inside = |folder: &&str| folder.len() > self.top().len();
            if is_kept(&entry) || !path::ancestors(&entry).take_while(is_inside).all(is_work) {
                continue;
            }
            let mut add = |file: &str, kind| {
                lost.extend((kind != Kind::Folder && !is_kept(file)).then(|| file.to_owned()));
                Step::Continue
            };
            let mut walk = || Selection::tree(entry.clone()).walk(world, MAX_WALKED, is_work, &mut add);
            if !listed.ends_with('/') || walk().is_none() {
                lost.push(entry);
            }
        }
        if self.earlier.has_stashed_ignored() && !options.contains(&"-ff") {
            lost.clear();
        }
        let is_new = |file: &str| file.contains(HOLE) || path::within(file, self.folder) && world.kind(file).is_none();
        let new = changes.into_iter().filter(|(file, change)| *change == Change::Untracked && is_new(file));
        Some(Loss::of(lost.into_iter().map(|file| (file, Change::Untracked)).chain(new)))
    }

    /// Whether earlier git commands may make the files that git ignores now merely untracked.
    fn may_change_ignores(&self, refs: &Refs) -> Option<bool> {
        let mut differs = self.git.changes(self.top(), true)?.keys().any(|file| path::name(file) == ".gitignore");
        for revision in &refs.visited {
            let query = ["diff-index", "--cached", "--name-only", revision, "--", "*.gitignore"];
            differs |= !self.git.ask(self.top(), &query)?.is_empty();
        }
        Some(differs)
    }
}

fn known(words: &[Value]) -> Option<Vec<&str>> {
    words.iter().map(Value::known).collect()
}
