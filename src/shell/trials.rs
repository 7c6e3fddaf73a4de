//! A word that may expand to one thing or another, such as `$(a || b)` or `${x:-y}`, has its command tried with each.

use super::ast::Command;
use super::state::Outcome;
use crate::analysis::Analysis;
use crate::effect::Effect;

pub const MAX_ALTERNATIVES: usize = 12;

/// How the running pipeline is being tried. Only its first expansion with alternatives has them told apart.
#[derive(Clone, Copy)]
pub(crate) enum Trial {
    None,
    Wants(usize),
    Found(usize),
}

impl Analysis<'_> {
    #[inline(never)]
    pub(super) fn with_each_alternative(&mut self, commands: &[Command]) -> Outcome {
        let (start, outer, mut outcome) = (self.shell.clone(), self.trial, Outcome::default());
        for index in 0.. {
            self.trial = Trial::Wants(index);
            let tried = self.piped(commands);
            outcome = self.or_retried(outcome, tried);
            if !matches!(self.trial, Trial::Found(count) if index + 1 < count) {
                break;
            }
            self.shell = start.clone();
        }
        self.trial = outer;
        outcome
    }

    /// Joins two tries of one command. A git step that both took is still sure, though each has its own finding.
    pub(super) fn or_retried(&self, mut earlier: Outcome, later: Outcome) -> Outcome {
        let step = |at: &usize| match &self.findings[*at].effect {
            Effect::Git { folder, step } => Some((folder, step)),
            _ => None,
        };
        for (earlier, later) in [(&mut earlier.succeeded, &later.succeeded), (&mut earlier.failed, &later.failed)] {
            let (Some(earlier), Some(later)) = (earlier, later) else { continue };
            let (sure, again) = (&mut earlier.overlay.history.succeeded, &later.overlay.history.succeeded);
            if !sure.ptr_eq(again) && self.has_fuel() && sure.iter().map(step).eq(again.iter().map(step)) {
                self.spend(sure.len());
                sure.clone_from(again);
            }
        }
        earlier.or(later)
    }

    /// The alternative that this trial takes. Without one, the caller must give a value that stands for them all.
    pub(super) fn choose<T>(&mut self, alternatives: impl FnOnce(&Self) -> Vec<T>) -> Option<T> {
        let Trial::Wants(index) = self.trial else { return None };
        let fits = |all: &Vec<T>| (index.max(1) + 1..=MAX_ALTERNATIVES).contains(&all.len());
        let mut all = self.has_spare_fuel().then(|| alternatives(self)).filter(fits)?;
        self.trial = Trial::Found(all.len());
        Some(all.swap_remove(index))
    }
}
