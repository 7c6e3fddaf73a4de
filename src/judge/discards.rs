//! When git may throw work away.

use super::{Block, Judge};
use crate::effect::{Discarded, Target};
use crate::path;
use crate::places::Place;
use crate::rules::Rule;

impl Judge<'_> {
    /// `index` is the finding's own, and `after` those of the git steps that are sure to have succeeded before it.
    pub(super) fn discard(
        &self,
        _index: usize,
        folder: &Target,
        what: &Discarded,
        rule: &Rule,
        _after: &[usize],
    ) -> Option<Block> {
        let affected = if let Discarded::Worktree(tree) = what { tree } else { folder };
        let is_throwaway = !affected.remote
            && path::known_part(&affected.path).is_some_and(|known| self.places.of(known) == Place::Temporary);
        if !self.policy.blocks_every_discard() && (is_throwaway || matches!(what, Discarded::Unconflicted { .. })) {
            return None;
        }
        if self.is_lifted_by_worktree_mode(folder, what) {
            return None;
        }
        let at_stake = match what {
            Discarded::Untracked { .. } => "untracked files",
            Discarded::Stash(_) => "stashed changes",
            Discarded::Refs { .. } => "commits that no other branch holds",
            _ => "uncommitted changes",
        };
        self.block(rule, at_stake)
    }

    /// Worktree mode gives up a linked worktree's own changes, and nothing that the repository shares.
    fn is_lifted_by_worktree_mode(&self, folder: &Target, what: &Discarded) -> bool {
        let is_own = match what {
            Discarded::Changes { .. } | Discarded::Untracked { .. } => true,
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
