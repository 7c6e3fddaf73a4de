//! The user's leave for one blocked call: once, or for good.

use std::fs;
use std::io;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::world::World;

const VERSION: u32 = 1;
/// How long a one-off permission waits for its call.
const UNUSED_LIFE: SignedDuration = SignedDuration::from_mins(10);
/// How long it lasts after that, since `safe-exec` may check the same call again.
const USED_LIFE: SignedDuration = SignedDuration::from_secs(60);

#[derive(Debug, Deserialize, Serialize)]
pub struct Permission {
    pub v: u32,
    /// The id of the block that it answers.
    pub id: String,
    pub command: String,
    pub folder: String,
    pub digests: Vec<String>,
    /// The rules that the user saw. If a script changes and breaks another, the call is blocked again.
    pub rules: Vec<String>,
    pub always: bool,
    pub granted: Timestamp,
    /// When a one-off permission was first used.
    pub used: Option<Timestamp>,
}

impl Permission {
    pub fn new(entry: &super::log::Entry, always: bool, now: Timestamp) -> Option<Self> {
        Some(Self {
            v: VERSION,
            id: entry.id.clone(),
            command: entry.command.clone(),
            folder: entry.folder.clone(),
            digests: Some(entry.digests.clone()).filter(|digests| !digests.is_empty())?,
            rules: entry.faults.iter().map(|fault| fault.rule.clone()).collect(),
            always,
            granted: now,
            used: None,
        })
    }

    fn file(&self, world: &World) -> PathBuf {
        super::path(world, &format!("permissions/{}.json", self.id))
    }

    pub fn save(&self, world: &World) -> io::Result<()> {
        super::replace(&self.file(world), &serde_json::to_vec(self)?)
    }

    pub fn revoke(&self, world: &World) -> io::Result<()> {
        fs::remove_file(self.file(world))
    }

    fn is_live(&self, now: Timestamp) -> bool {
        let (since, life) = self.used.map_or((self.granted, UNUSED_LIFE), |used| (used, USED_LIFE));
        self.always || now.duration_since(since).abs() <= life
    }

    fn covers(&self, digests: &[String], rules: &[&str]) -> bool {
        digests.iter().any(|digest| self.digests.contains(digest))
            && rules.iter().all(|rule| self.rules.iter().any(|seen| seen == rule))
    }
}

/// The permissions in force, oldest first. Those that have run out are removed.
pub fn live(world: &World, now: Timestamp) -> Vec<Permission> {
    let files = fs::read_dir(super::path(world, "permissions")).into_iter().flatten().flatten();
    let files = files.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|kind| kind == "json"));
    let readable = files.filter_map(|file| serde_json::from_slice::<Permission>(&fs::read(file).ok()?).ok());
    let known = readable.filter(|known| known.v == VERSION);
    let (mut live, expired): (Vec<_>, Vec<_>) = known.partition(|permission| permission.is_live(now));
    expired.iter().for_each(|permission| drop(permission.revoke(world)));
    live.sort_by_key(|permission| permission.granted);
    live
}

/// Uses the permission for a call that breaks `rules`, and gives its id. One whose use cannot be noted is not used.
#[inline(never)]
pub fn redeem(world: &World, digests: &[String], rules: &[&str], now: Timestamp) -> Option<String> {
    let mut permission = live(world, now).into_iter().find(|permission| permission.covers(digests, rules))?;
    if !permission.always && permission.used.is_none() {
        permission.used = Some(now);
        permission.save(world).ok()?;
    }
    Some(permission.id)
}
