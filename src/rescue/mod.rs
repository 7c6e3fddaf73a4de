//! Before a call runs, copies what it would lose and git could not give back.

mod reach;
mod restore;
mod survey;

use std::io;
use std::time::{Duration, Instant};

use self::reach::{Reached, Stakes};
pub use self::restore::{Outcome, Restorer};
use self::survey::{Limits, Survey};
use crate::effect::Finding;
use crate::path;
use crate::places::Places;
use crate::policy::Policy;
use crate::store::rescue::{self, Cause, Rescue, Store};
use crate::text::printable;

const MAX_FILES: usize = 20_000;
const MAX_BYTES: u64 = 256 << 20;
/// The hook as a whole must answer within five seconds.
const TIME: Duration = Duration::from_millis(3_500);
const REWRITE_TIME: Duration = Duration::from_millis(500);
/// Up to this much, copying costs less than asking git what it holds.
const SMALL_FILES: usize = 64;
const SMALL_BYTES: u64 = 1 << 20;

pub struct Rescuer<'a> {
    pub places: &'a Places<'a>,
    pub policy: &'a Policy,
}

impl Rescuer<'_> {
    /// Saves what the findings delete or replace. `call` is asked for only if there is something to save.
    pub fn before(&self, findings: &[Finding], is_permitted: bool, call: impl Fn() -> String) -> io::Result<()> {
        let Stakes { lost: mut reached, rewritten } = reach::of(findings, self.places, self.policy, is_permitted);
        let lost = reached.len();
        reached.extend(rewritten);
        // Rewritten files go along if that is quick, and never hold a call up.
        if reached.len() > lost && self.save(&reached, &call, REWRITE_TIME).is_ok() || lost == 0 {
            return Ok(());
        }
        self.save(&reached[..lost], call, TIME)
    }

    #[inline(never)]
    fn save(&self, reached: &[Reached], call: impl Fn() -> String, time: Duration) -> io::Result<()> {
        let (deadline, bytes) = (Instant::now() + time, MAX_BYTES.min(self.policy.rescue_bytes()));
        let attempt = |limits| self.store(Survey::take(reached, self.places, limits)?, &call, deadline);
        let small = Limits { files: SMALL_FILES, bytes: SMALL_BYTES.min(bytes), deadline, asks_git: false };
        // Where the store fails, git may still hold everything.
        attempt(small).or_else(|_| attempt(Limits { files: MAX_FILES, bytes, deadline, asks_git: true }))
    }

    fn store(&self, survey: Survey, call: impl Fn() -> String, deadline: Instant) -> io::Result<()> {
        if survey.found.values().all(|found| found.metadata.is_dir()) {
            return Ok(());
        }
        let mut store = Store::open(self.places.world)?;
        let items = survey.found.into_iter().filter_map(|(native, found)| {
            let secret = self.is_secret(&found.path);
            store.copy(&native, &found.path, &found.metadata, secret, deadline).transpose()
        });
        let saved = items.collect::<io::Result<_>>().and_then(|items| {
            let cause = if survey.deletes { Cause::Delete } else { Cause::Overwrite };
            store.add(&Rescue::new(cause, call(), self.project(), items, survey.left_to_git))
        });
        store.close(self.policy.rescue_days(), self.policy.rescue_bytes(), saved.is_err());
        saved
    }

    /// The rescues that are still kept, newest first.
    pub fn list(&self) -> io::Result<Vec<Rescue>> {
        let (world, days) = (self.places.world, self.policy.rescue_days());
        rescue::tidy(world, days, self.policy.rescue_bytes());
        rescue::list(world, days).map_err(|error| io::Error::other(format!("Failed to read the rescue store: {error}")))
    }

    /// The one rescue whose id starts so.
    pub fn find(&self, id: &str) -> io::Result<Rescue> {
        let mut found = self.list()?;
        found.retain(|rescue| !id.is_empty() && rescue.id.starts_with(&id.to_ascii_lowercase()));
        let how_many = if found.is_empty() { "No" } else { "More than one" };
        let doubt = || format!("{how_many} rescue has the id `{}`. `catchnet rescued` lists them.", printable(id, 40));
        found.pop().filter(|_| found.is_empty()).ok_or_else(|| io::Error::other(doubt()))
    }

    /// This project's latest delete, or else its latest overwrite.
    pub fn latest(&self) -> io::Result<Rescue> {
        // A call in one work tree may have deleted files of another, but its own deletes are not meant here.
        let reaches_here = |rescue: &Rescue| {
            self.places.worktrees().contains(&rescue.project)
                && rescue.files().any(|item| path::within(&item.path, self.project()))
        };
        let own = self.list()?.into_iter().filter(|rescue| rescue.project == self.project() || reaches_here(rescue));
        let nothing = || io::Error::other("Nothing was rescued in this project. `catchnet rescued` lists the others.");
        own.max_by_key(|rescue| (rescue.cause, rescue.time)).ok_or_else(nothing)
    }

    /// What rescues are filed under.
    fn project(&self) -> &str {
        self.places.project().unwrap_or(&self.places.world.start)
    }

    fn is_secret(&self, file: &str) -> bool {
        self.policy.denies(file) || self.places.secret(file, false).is_some() && !self.policy.allows_secret(file)
    }
}
