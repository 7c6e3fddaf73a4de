//! The user's settings, merged into the few questions that the judge asks.

use crate::places::Places;
use crate::rules::{Rule, When};
use crate::value::Value;

#[derive(Debug, Default)]
pub struct Policy {}

/// A user's own rule that a command matches.
pub struct CustomMatch {
    pub id: String,
    pub reason: String,
}

impl Policy {
    pub fn load(_places: &Places) -> Self {
        Self::default()
    }

    /// Whether a rule applies. `id` is the rule's own, or that of the kind of secret file at stake.
    pub fn enforces(&self, rule: &Rule, _id: &str) -> bool {
        matches!(rule.when, When::Always | When::Standard)
    }

    /// Whether a discard is blocked even where it provably loses nothing.
    pub fn blocks_every_discard(&self) -> bool {
        false
    }

    /// Whether discarding uncommitted changes is allowed in a linked worktree.
    pub fn worktree_mode(&self) -> bool {
        false
    }

    pub fn allows_deleting(&self, _path: &str) -> bool {
        false
    }

    pub fn allows_secret(&self, _path: &str) -> bool {
        false
    }

    pub fn denies(&self, _path: &str) -> bool {
        false
    }

    pub fn custom_match(&self, _argv: &[Value]) -> Option<CustomMatch> {
        None
    }
}
