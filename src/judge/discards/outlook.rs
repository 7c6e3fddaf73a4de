//! A repository as the earlier commands of a call will have left it.

use std::collections::{BTreeMap, BTreeSet};

use crate::effect::{Discarded, Effect, Finding, GitStep, History, Reach, Target, WriteMode};
use crate::path;
use crate::places::Places;
use crate::repository::{Change, Changes, Index, Repositories, within};
use crate::text::listed;
use crate::value::{HOLE, Value};

/// What comes before one discard.
pub(super) struct Earlier<'a> {
    pub findings: &'a [Finding],
    pub history: &'a History,
    pub places: &'a Places<'a>,
    pub top: &'a str,
}

/// One thing that happens to the repository.
enum Event<'a> {
    /// Any file may have changed.
    Unseen,
    Wrote(&'a str),
    Step {
        step: &'a GitStep,
        is_sure: bool,
        is_here: bool,
    },
    Discarded {
        what: &'a Discarded,
        is_here: bool,
    },
}

/// Where the branches stand. Names are as the call spells them.
#[derive(Default)]
pub(super) struct Refs {
    /// The current branch, if it is known.
    pub head: Option<String>,
    /// The work tree may have been at these commits since the call began.
    pub visited: Vec<String>,
    /// Branches with commits that do not exist yet.
    pub grown: BTreeSet<String>,
    /// Branches whose last commit the call is sure to have made.
    committed: BTreeSet<String>,
    /// Branches that the call makes, and where each starts.
    pub new: BTreeMap<String, String>,
    /// Revisions that have been given another ref.
    pub kept: BTreeSet<String>,
    /// Refs that can no longer be counted on to hold a commit.
    pub dropped: Vec<String>,
    pub has_fetched: bool,
    pub is_unknown: bool,
    pub has_stashed: bool,
    /// The stash that the very last step applied.
    pub applied: Option<Value>,
}

impl<'a> Earlier<'a> {
    fn events(&self) -> impl Iterator<Item = Event<'a>> {
        let (world, top) = (self.places.world, self.top);
        // Whether git runs in this work tree, or in another of its repository; `None` in any other repository.
        let is_here = move |folder: &Target| match world.work_tree(&folder.path).filter(|_| !folder.remote)? {
            other if other == top => Some(true),
            other => (self.places.git_folder(other) == self.places.git_folder(top)).then_some(false),
        };
        let event = move |index: usize, finding: &'a Finding| match &finding.effect {
            Effect::Write { target, .. } if target.remote => None,
            Effect::Write { target, .. } if !target.is_known() => {
                let folder = path::known_part(&target.path).unwrap_or("/");
                (path::within(folder, top) || path::within(top, folder)).then_some(Event::Unseen)
            }
            Effect::Write { target, mode, .. } => {
                let is_kept = *mode == WriteMode::Create && !self.replaces(index, target);
                (path::within(&target.path, top) && !is_kept).then_some(Event::Wrote(&target.path))
            }
            Effect::Git { folder, .. } if !folder.is_known() => {
                Some(Event::Step { step: &GitStep::Unknown, is_sure: false, is_here: true })
            }
            Effect::Git { folder, step } => {
                Some(Event::Step { step, is_sure: self.history.succeeded.contains(&index), is_here: is_here(folder)? })
            }
            Effect::Discard { folder, what, .. } => Some(Event::Discarded { what, is_here: is_here(folder)? }),
            _ => None,
        };
        let unseen = move |index| (self.history.unseen_before == Some(index)).then_some(Event::Unseen);
        let each = self.findings.iter().enumerate().flat_map(move |(index, it)| [unseen(index), event(index, it)]);
        each.chain([unseen(self.findings.len())]).flatten()
    }

    /// Whether a write that loses nothing fills a place that the call has emptied or made, unlike `mkdir` or `touch`.
    fn replaces(&self, index: usize, target: &Target) -> bool {
        let is_gone = |finding: &Finding| match &finding.effect {
            Effect::Delete { target: gone, .. } | Effect::Move { from: gone, .. } => {
                path::within(&target.path, &gone.path)
            }
            Effect::Write { target: made, .. } => made.path == target.path,
            _ => false,
        };
        self.findings[..index].iter().rev().take(1000).any(is_gone)
    }

    /// Whether a file of this name is written, moved or deleted.
    pub fn touches(&self, name: &str) -> bool {
        self.findings.iter().any(|finding| match &finding.effect {
            Effect::Write { target, .. } | Effect::Delete { target, .. } | Effect::Move { from: target, .. } => {
                path::name(&target.path) == name
            }
            _ => false,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.events().next().is_none()
    }

    /// The changes that are on disk now, brought up to date. A path with a hole stands for any file.
    pub fn changes(&self, mut changes: Changes, index: &Index) -> Changes {
        let anything =
            [(format!("{}/{HOLE}", self.top), Change::Edited), (format!("{}/{HOLE}?", self.top), Change::Untracked)];
        for event in self.events() {
            match event {
                Event::Wrote(file) => {
                    let change = if within(index, file).next().is_some() { Change::Edited } else { Change::Untracked };
                    changes.entry(file.into()).and_modify(unstage).or_insert(change);
                }
                Event::Step { is_here: false, .. } | Event::Discarded { .. } => {}
                Event::Step { step: GitStep::Staged { paths, untracked }, is_sure, .. } => {
                    for (file, change) in &mut changes {
                        let is_named = is_named(paths, file);
                        let may_be_named = file.contains(HOLE) || paths.iter().any(|it| !it.is_known());
                        *change = match *change {
                            Change::Untracked if !untracked => continue,
                            Change::Edited | Change::Untracked | Change::Conflicted if is_named && is_sure => {
                                Change::Staged
                            }
                            Change::Untracked if is_named || may_be_named => Change::Edited,
                            _ => continue,
                        };
                    }
                }
                Event::Step {
                    step: GitStep::Stashed(reach, paths) | GitStep::Committed(reach, paths),
                    is_sure: true,
                    ..
                } => {
                    // Git refuses to stash while files are in conflict.
                    if !changes.values().any(|change| *change == Change::Conflicted) {
                        changes.retain(|file, change| !(saves(*reach, *change) && is_named(paths, file)));
                    }
                }
                // Unstaging turns changes into others, and new files into untracked ones.
                Event::Step { step: GitStep::Unstaged, .. } if changes.values().any(|it| *it != Change::Untracked) => {
                    changes.values_mut().for_each(unstage);
                    changes.extend(anything.clone());
                }
                Event::Step { step, .. } if !step.changes_files() => {}
                Event::Step { .. } | Event::Unseen => changes.extend(anything.clone()),
            }
        }
        changes
    }

    /// Whether ignored files have been stashed, with nothing since that could make more.
    pub fn has_stashed_ignored(&self) -> bool {
        let last = self.events().last();
        matches!(last, Some(Event::Step { step: GitStep::Stashed(Reach::Ignored, paths), is_sure: true, is_here: true }) if paths.is_empty())
    }

    pub fn refs(&self, git: &Repositories) -> Refs {
        let mut refs = Refs { head: git.head(self.top), ..Refs::default() };
        for event in self.events() {
            match event {
                Event::Step { step, is_sure, is_here } => refs.step(step, is_sure, is_here),
                Event::Discarded { what, is_here } => refs.discard(what, is_here),
                Event::Unseen | Event::Wrote(_) => refs.applied = None,
            }
        }
        refs
    }
}

fn is_named(paths: &[Target], file: &str) -> bool {
    paths.is_empty() || paths.iter().any(|it| it.is_known() && path::within(file, &it.path))
}

fn unstage(change: &mut Change) {
    if *change == Change::Staged {
        *change = Change::Edited;
    }
}

fn saves(reach: Reach, change: Change) -> bool {
    match change {
        Change::Staged => reach >= Reach::Staged,
        Change::Edited => reach >= Reach::Tracked,
        Change::Untracked => reach >= Reach::Untracked,
        Change::Conflicted | Change::Hidden => false,
    }
}

impl Refs {
    /// A revision as it can be asked for now, before the call has switched or committed.
    pub fn revision(&self, spelled: &Value) -> Option<String> {
        let text = if spelled == "-" { "@{-1}" } else { spelled.known().filter(|it| !it.starts_with('-'))? };
        let (name, suffix) = text.split_at(text.find(['~', '^', '@']).unwrap_or(text.len()));
        let suffix = if name.is_empty() && !suffix.starts_with("@{") { suffix.trim_start_matches('@') } else { suffix };
        match name {
            _ if suffix.starts_with("@{-") => self.visited.is_empty().then(|| text.into()),
            "" | "HEAD" => Some(format!("{}{suffix}", self.head.as_ref()?)),
            _ => Some(text.into()),
        }
    }

    /// The same, with a branch that is yet to be made replaced by its start.
    pub fn existing(&self, spelled: &Value) -> Option<String> {
        let revision = self.revision(spelled)?;
        let (name, suffix) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        // The parent of that commit is where the branch is now.
        let suffix = if self.committed.contains(name) && listed("~ ~1 ^", suffix) { "" } else { suffix };
        Some(format!("{}{suffix}", self.new.get(name).map_or(name, String::as_str)))
    }

    fn keep(&mut self, spelled: &Value) {
        if let Some(revision) = self.revision(spelled) {
            self.grown.remove(&revision);
            self.kept.extend(self.existing(spelled));
        }
    }

    fn step(&mut self, step: &GitStep, is_sure: bool, is_here: bool) {
        self.applied = None;
        match step {
            GitStep::Stashed(..) | GitStep::Popped => self.has_stashed = true,
            GitStep::Applied(stash) => self.applied = is_sure.then(|| stash.clone()),
            GitStep::Fetched => self.has_fetched = true,
            GitStep::Dropped(patterns) => self.dropped.extend(patterns.iter().cloned()),
            GitStep::Committed(..) | GitStep::Merged => match self.head.clone().filter(|_| is_here) {
                Some(head) => {
                    self.kept.remove(&head);
                    self.committed.extend((is_sure && *step != GitStep::Merged).then(|| head.clone()));
                    self.grown.insert(head);
                }
                None => self.is_unknown = true,
            },
            GitStep::Kept(revision) if is_sure && is_here => self.keep(revision),
            GitStep::Switched { to, start } if is_here => {
                self.visited.push(self.revision(start.as_ref().unwrap_or(to)).unwrap_or_else(|| HOLE.into()));
                if let Some(start) = start.as_ref().filter(|_| is_sure) {
                    self.keep(start);
                    self.new.extend(to.known().map(String::from).zip(self.existing(start)));
                }
                self.head = self.revision(to).filter(|_| is_sure);
            }
            GitStep::Unknown => self.is_unknown = true,
            _ => {}
        }
    }

    fn discard(&mut self, what: &Discarded, is_here: bool) {
        self.applied = None;
        match what {
            Discarded::Refs { names, .. } => {
                let names = names.iter().map(|name| self.revision(name).map_or("*".into(), |name| full_name(&name)));
                self.dropped.extend(names.collect::<Vec<_>>());
            }
            Discarded::Reset { to: Some(to) } if to != "HEAD" => {
                self.visited.push(self.revision(to).unwrap_or_else(|| HOLE.into()));
                self.dropped.push(self.head.as_deref().filter(|_| is_here).map_or("*".into(), full_name));
                self.grown.extend(self.head.clone());
                self.committed.clear();
            }
            Discarded::Stash(_) => self.has_stashed = true,
            _ => {}
        }
    }
}

/// The ref that a branch's name stands for.
pub(super) fn full_name(name: &str) -> String {
    if name == "HEAD" || name.starts_with("refs/") { name.into() } else { format!("refs/heads/{name}") }
}
