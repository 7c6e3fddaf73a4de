//! When git may throw work away: where it provably loses nothing, and in a throwaway repository.

mod outlook;
mod proof;

use self::outlook::Earlier;
use self::proof::{Loss, Proof};
use super::{Block, Judge};
use crate::effect::{Discarded, Effect, Finding, History, Target};
use crate::path;
use crate::places::Place;
use crate::repository::Change;
use crate::rules::Rule;
use crate::text::counted;
use crate::value::HOLE;

/// How many files a block names.
const NAMED: usize = 3;
const AT_STRICT: &str = "At this level only the user discards. `git stash -u` clears the work tree and keeps a copy.";
const RUN_ALONE: &str = "Run it in a call of its own, or put `git stash -u &&` right before it.";
const ABORT: &str = "Finish or abort the operation in progress, as with `git merge --abort` or `git rebase --abort`.";
const MOVE_AWAY: &str = "`git stash` would not save them. Move them out of the way first, in a call of its own.";

/// One [`Effect::Discard`].
pub(super) struct Discard<'a> {
    pub index: usize,
    pub folder: &'a Target,
    pub what: &'a Discarded,
    pub rule: &'a Rule,
    pub history: &'a History,
}

impl Judge<'_> {
    #[inline(never)]
    pub(super) fn discard(&self, discard: &Discard) -> Option<Block> {
        let Discard { folder, what, rule, .. } = *discard;
        let in_general = match what {
            Discarded::Untracked { .. } => "untracked files",
            Discarded::Stash(_) => "stashed changes",
            Discarded::Refs { .. } => "commits that no other branch holds",
            _ => "uncommitted changes",
        };
        let unproven = self.block(rule, in_general).filter(|_| !self.is_lifted_by_worktree_mode(folder, what))?;
        if self.policy.blocks_every_discard() {
            let is_of_files = !matches!(what, Discarded::Stash(_) | Discarded::Refs { .. } | Discarded::History);
            return Some(if is_of_files { Block { instead: AT_STRICT.into(), ..unproven } } else { unproven });
        }
        if self.is_throwaway(discard) {
            return None;
        }
        match self.loss(discard) {
            Some(loss) => self.describe(&loss, discard, in_general),
            None if matches!(what, Discarded::Unconflicted { .. }) => None,
            None => Some(unproven),
        }
    }

    /// The files on disk whose changes a discard would lose, as far as git shows them.
    pub(super) fn files_at_stake(&self, discard: &Discard) -> Vec<String> {
        match self.loss(discard) {
            Some(Loss::Files(changes)) => changes.into_keys().filter(|file| !file.contains(HOLE)).collect(),
            Some(Loss::InTheWay(files)) => files,
            _ => Vec::new(),
        }
    }

    fn loss(&self, discard: &Discard) -> Option<Loss> {
        let (affected, findings) = (discard.affected(), &self.findings[..discard.index]);
        self.proof_budget.set(self.proof_budget.get().checked_sub(findings.len())?);
        let top = self.places.world.work_tree(&affected.path).filter(|_| affected.is_known() && !affected.remote)?;
        self.places.world.kind(&affected.path)?;
        let argv = findings.iter().rev().find_map(|finding| match &finding.effect {
            Effect::Run { argv, .. } => Some(argv),
            _ => None,
        });
        let recurses =
            argv?.iter().map(|word| word.sketch()).any(|it| it.starts_with("--recu") || it.contains(".recurse"));
        let earlier = Earlier { findings, history: discard.history, places: self.places, top };
        Proof { git: &self.git, earlier, folder: &affected.path, recurses }.loss(discard.what)
    }

    fn describe(&self, loss: &Loss, discard: &Discard, in_general: &str) -> Option<Block> {
        let (rule, replaces) =
            (discard.rule, matches!(discard.what, Discarded::Reset { .. } | Discarded::Changes { .. }));
        let named = |files: &[&String]| {
            let shown = Vec::from_iter(files.iter().take(NAMED).map(|file| self.shown(file)));
            shown.join(", ") + if files.len() > NAMED { ", …" } else { "" }
        };
        let (at_stake, instead) = match loss {
            Loss::Nothing => return None,
            Loss::Commits(count) => (format!("{} that no other branch holds", counted(*count, "commit")), None),
            Loss::Stashes(stashes) if stashes.len() == 1 => (format!("the changes in {}", stashes[0]), None),
            Loss::Stashes(stashes) => (format!("the changes in {} stashes", stashes.len()), None),
            Loss::InTheWay(files) => {
                let at_stake = format!("{}: {}", counted(files.len(), "untracked file"), named(&Vec::from_iter(files)));
                (at_stake, Some(MOVE_AWAY))
            }
            Loss::Files(changes) => {
                let files = Vec::from_iter(changes.keys().filter(|file| !file.contains(HOLE)));
                let has = |wanted| changes.values().any(|change| *change == wanted);
                let is_untracked = files.iter().all(|file| changes[*file] == Change::Untracked);
                let at_stake = match files.len() {
                    0 => format!("{in_general} that an earlier command of this call may leave"),
                    count if is_untracked => format!("{}: {}", counted(count, "untracked file"), named(&files)),
                    count => format!("{} with uncommitted changes: {}", counted(count, "file"), named(&files)),
                };
                let instead = match () {
                    () if has(Change::Conflicted) => Some(ABORT),
                    () if has(Change::Hidden) => Some(MOVE_AWAY),
                    () => (files.is_empty() || is_untracked && replaces).then_some(RUN_ALONE),
                };
                (at_stake, instead)
            }
        };
        Some(Block { instead: instead.unwrap_or(rule.instead).into(), ..Block::new(rule, &at_stake) })
    }

    /// Whether all that is at stake lies in a temporary folder, and was not moved there by the call.
    fn is_throwaway(&self, discard: &Discard) -> bool {
        let is_temporary = |folder: &str| self.places.of(folder) == Place::Temporary;
        let affected = discard.affected();
        let Some(folder) = path::known_part(&affected.path).filter(|it| !affected.remote && is_temporary(it)) else {
            return false;
        };
        // A linked worktree shares its branches, stashes and history with a repository elsewhere.
        let is_shared = matches!(discard.what, Discarded::Stash(_) | Discarded::Refs { .. } | Discarded::History);
        let comes_from_elsewhere = |finding: &Finding| match &finding.effect {
            Effect::Move { from, to } => path::within(folder, &to.path) && !is_temporary(&from.path),
            Effect::Write { target, .. } if is_shared => {
                target.path.strip_suffix("/.git").is_some_and(|tree| path::within(folder, tree))
            }
            _ => false,
        };
        let top = self.places.world.work_tree(folder).filter(|_| is_shared);
        top.is_none_or(|top| is_temporary(&self.places.git_folder(top)))
            && !self.findings[..discard.index].iter().any(comes_from_elsewhere)
    }

    /// Worktree mode gives up a linked worktree's own changes, and nothing that the repository shares.
    fn is_lifted_by_worktree_mode(&self, folder: &Target, what: &Discarded) -> bool {
        let is_own = match what {
            Discarded::Changes { .. } | Discarded::Unconflicted { .. } | Discarded::Untracked { .. } => true,
            Discarded::Reset { to } => to.as_ref().is_none_or(|commit| commit == "HEAD"),
            _ => false,
        };
        let world = self.places.world;
        let is_linked = || {
            let pointer = world.read(&format!("{}/.git", world.work_tree(&folder.path)?))?;
            Some(path::name(path::parent(pointer.trim())) == "worktrees")
        };
        self.policy.worktree_mode() && is_own && !folder.remote && folder.is_known() && is_linked() == Some(true)
    }
}

impl<'a> Discard<'a> {
    pub fn of(index: usize, effect: &'a Effect) -> Option<Self> {
        let Effect::Discard { folder, what, rule, history } = effect else { return None };
        Some(Self { index, folder, what, rule, history })
    }

    /// The folder whose repository is at stake.
    fn affected(&self) -> &Target {
        if let Discarded::Worktree(tree) = self.what { tree } else { self.folder }
    }
}
