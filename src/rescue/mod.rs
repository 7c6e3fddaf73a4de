//! Before a call runs, copies what it would lose and git could not give back.

mod reach;
mod restore;
mod survey;

use std::io;
use std::time::{Duration, Instant};

pub use self::reach::Reached;
pub use self::restore::{Outcome, Restorer};
use self::survey::{Limits, Survey};
use crate::effect::Finding;
use crate::places::Places;
use crate::policy::Policy;
use crate::store::rescue::{Cause, Rescue, Store};

const MAX_FILES: usize = 20_000;
const MAX_BYTES: u64 = 256 << 20;
/// The hook as a whole must answer within five seconds.
const TIME: Duration = Duration::from_millis(3_500);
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
        let reached = reach::of(findings, self.places, self.policy, is_permitted);
        if reached.is_empty() { Ok(()) } else { self.save(&reached, call) }
    }

    fn save(&self, reached: &[Reached], call: impl Fn() -> String) -> io::Result<()> {
        let (deadline, bytes) = (Instant::now() + TIME, MAX_BYTES.min(self.policy.rescue_bytes()));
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

    /// What rescues are filed under.
    pub fn project(&self) -> &str {
        self.places.project().unwrap_or(&self.places.world.start)
    }

    fn is_secret(&self, file: &str) -> bool {
        self.policy.denies(file) || self.places.secret(file, false).is_some() && !self.policy.allows_secret(file)
    }
}
