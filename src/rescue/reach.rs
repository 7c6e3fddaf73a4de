//! The places on disk that a call's deletes, overwrites and discards reach.

use std::collections::BTreeMap;

use crate::effect::{Discarded, Effect, Finding, GitStep, Target, WriteMode};
use crate::places::{Places, is_regenerable_name};
use crate::policy::Policy;
use crate::repository::within;
use crate::selection::{Filter, Selection};
use crate::value::HOLE;
use crate::{judge, path};

/// A path as it is before the call.
pub(super) struct Reached {
    pub path: String,
    /// Only these members of the folder are lost.
    pub members: Option<Selection>,
    /// A folder goes with all that is in it.
    pub is_deep: bool,
    pub is_delete: bool,
}

impl Reached {
    pub fn overwritten(path: String) -> Self {
        Self { path, members: None, is_deep: false, is_delete: false }
    }

    fn deleted(path: String) -> Self {
        Self { path, members: None, is_deep: true, is_delete: true }
    }
}

/// What a call reaches.
pub(super) struct Stakes {
    pub lost: Vec<Reached>,
    /// Files that are replaced by text made from their own. That is ordinary work, and rarely loses much.
    pub rewritten: Vec<Reached>,
}

pub(super) fn of(findings: &[Finding], places: &Places, policy: &Policy, is_permitted: bool) -> Stakes {
    let (mut reach, mut rewrites) = (Reach::default(), Reach::default());
    let (mut follows_move, mut has_unproven_discard) = (false, false);
    for Finding { effect, .. } in findings {
        match effect {
            Effect::Delete { target, recursive, .. } => reach.add(target, *recursive, true),
            Effect::Write { target, mode: WriteMode::Replace | WriteMode::Rewrite, .. } if follows_move => {
                reach.reached.extend(is_local(target).then(|| Reached::overwritten(target.path.clone())));
            }
            // Only reading every file would tell which of them `grep -l` lists.
            Effect::Write { target, mode: WriteMode::Rewrite, .. }
                if target.members().is_some_and(|it| it.containing.is_some()) => {}
            Effect::Write { target, mode: WriteMode::Rewrite, .. } if reach.origin(&target.path).is_none() => {
                rewrites.add(target, false, false)
            }
            Effect::Write { target, mode: WriteMode::Replace | WriteMode::Rewrite, .. } => {
                reach.add(target, false, false)
            }
            // Replacing a file that the call has moved there counts as making a new one.
            Effect::Write { target, mode: WriteMode::Create, .. } if !follows_move => {
                reach.reached.extend(reach.origin(&target.path).map(Reached::overwritten));
            }
            Effect::Move { from, to } if is_local(from) && is_local(to) => reach.moved(&from.path, &to.path),
            Effect::Git { step: GitStep::RemovedWorktree(tree), .. } => reach.add(tree, true, true),
            Effect::Discard { rule, what, .. } if !matches!(what, Discarded::History) => {
                has_unproven_discard |= is_permitted || policy.worktree_mode() || !policy.enforces(rule, rule.id);
            }
            _ => {}
        }
        follows_move = matches!(effect, Effect::Move { .. });
    }
    if has_unproven_discard {
        reach.reached.extend(judge::discarded_files(findings, places, policy).into_iter().map(Reached::deleted));
    }
    Stakes { lost: reach.reached, rewritten: rewrites.reached }
}

fn is_local(target: &Target) -> bool {
    target.is_known() && !target.remote
}

#[derive(Default)]
struct Reach {
    reached: Vec<Reached>,
    /// Where the call has moved things, and where each was before it.
    moves: BTreeMap<String, String>,
}

impl Reach {
    fn origin(&self, file: &str) -> Option<String> {
        let (to, from) = path::ancestors(file).take(256).find_map(|above| self.moves.get_key_value(above))?;
        Some(format!("{from}{}", &file[to.len()..]))
    }

    #[inline(never)]
    fn moved(&mut self, from: &str, to: &str) {
        let origin = self.origin(from).unwrap_or_else(|| from.into());
        self.reached.extend(self.origin(to).filter(|replaced| *replaced != origin).map(Reached::overwritten));
        self.moves.remove(from);
        self.moves.insert(to.into(), origin);
    }

    #[inline(never)]
    fn add(&mut self, target: &Target, is_deep: bool, is_delete: bool) {
        let members = target.members();
        let path = members.map_or(&target.path, |members| &members.root);
        if target.remote || path.contains(HOLE) || members.is_some_and(loses_nothing) {
            return;
        }
        let origin = self.origin(path);
        if members.is_some() {
            let moved_in = within(&self.moves, path).map(|(_, origin)| origin.clone());
            self.reached.extend(origin.into_iter().chain(moved_in).map(Reached::deleted));
        } else {
            self.reached.extend(origin.map(|path| Reached { path, members: None, is_deep, is_delete }));
        }
        self.reached.push(Reached { path: path.clone(), members: members.cloned(), is_deep, is_delete });
    }
}

/// Whether a selection takes only what is empty or regenerable, so that nothing need be walked.
fn loses_nothing(members: &Selection) -> bool {
    members.filter.implies(&|test| match test {
        Filter::Name(name) | Filter::FoldedName(name) => is_regenerable_name(name),
        _ => *test == Filter::Empty,
    })
}
