//! `catchnet restore`: put rescued files back.

use std::path::PathBuf;
use std::process::ExitCode;

use super::rescued;
use crate::places::Places;
use crate::policy::Policy;
use crate::rescue::{Outcome, Rescuer, Restorer};
use crate::store::rescue::Item;
use crate::text::{counted, escaped, printable};
use crate::world::World;
use crate::{path, platform};

/// How many restored files are named.
const NAMED: usize = 20;
const FROM_GIT: &str = "At the top of their repository, `git checkout-index -aq` brings back those that are missing. \
    After `git rm`, run `git restore --staged PATH` first.";

/// Put back files that were deleted or overwritten
#[derive(clap::Args)]
#[command(after_help = "\
It exits 1 if any file was not put back.

Examples:
  catchnet restore
  catchnet restore 3f9c21ab77d0 --to /tmp/before
  catchnet restore 3f9c --force")]
pub struct Args {
    /// A rescue from `catchnet rescued` [default: this project's latest delete, or else its latest overwrite]
    id: Option<String>,
    /// Put the files below DIR instead
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Replace files that differ, after rescuing them
    #[arg(long, short)]
    force: bool,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let places = Places::new(world);
        let policy = Policy::load(&places);
        let (rescuer, rescues) = (Rescuer { places: &places, policy: &policy }, rescued::list(world, &policy)?);
        let rescue = match &self.id {
            Some(id) => rescued::find(rescues, id)?,
            None => {
                // A call in one work tree may have deleted files of another, but its own deletes are not meant here.
                let is_here = |item: &Item| path::within(&item.path, rescuer.project());
                let own = rescues.into_iter().filter(|rescue| {
                    rescue.project == rescuer.project()
                        || places.worktrees().contains(&rescue.project) && rescue.files().any(is_here)
                });
                let latest = own.max_by_key(|rescue| (rescue.cause, rescue.time));
                latest.ok_or("nothing was rescued in this project; `catchnet rescued` lists the others")?
            }
        };
        let to = self.to.map(|folder| world.resolve(&path::anchor(&world.start, &platform::from_native(&folder))));
        let outcomes = Restorer { rescuer, to, overwrites: self.force }.restore(&rescue)?;

        let (id, mut text) = (printable(&rescue.id, 12), String::new());
        let (mut restored, mut unchanged) = (0, 0);
        for (file, outcome) in &outcomes {
            let file = escaped(path::below(file, &world.start).unwrap_or(file));
            match outcome {
                Outcome::Restored if restored < NAMED => {
                    restored += 1;
                    text += &format!("Restored {file}\n");
                }
                Outcome::Restored => restored += 1,
                Outcome::Unchanged => unchanged += 1,
                Outcome::Differs => anstream::eprintln!("Left {file}: it differs from the rescued copy"),
                Outcome::Failed(error) => anstream::eprintln!("Left {file}: {}", printable(&error.to_string(), 400)),
            }
        }
        if outcomes.iter().any(|(_, outcome)| matches!(outcome, Outcome::Differs)) {
            anstream::eprintln!(
                "To replace what differs, run `catchnet restore {id} --force`; to compare, use --to DIR."
            );
        }
        text += &format!("{} restored from {id} ({})", counted(restored, "file"), printable(&rescue.command, 80));
        text += &if unchanged > 0 { format!("; {unchanged} already there.\n") } else { ".\n".into() };
        if rescue.left_to_git > 0 {
            let files = counted(rescue.left_to_git, "more file");
            text += &format!("Git holds {files}. {FROM_GIT}\n");
        }
        super::finish(&text, restored + unchanged == outcomes.len())
    }
}
