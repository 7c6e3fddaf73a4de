//! `catchnet restore`: put rescued files back.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::path;
use crate::places::Places;
use crate::policy::Policy;
use crate::rescue::{Outcome, Rescuer, Restorer};
use crate::text::{counted, escaped, printable};
use crate::world::World;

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
        let rescuer = Rescuer { places: &places, policy: &policy };
        let rescue = self.id.as_ref().map_or_else(|| rescuer.latest(), |id| rescuer.find(id))?;
        let to = self.to.map(|folder| world.resolve(&super::absolute(world, &folder)));
        let outcomes = Restorer { rescuer, to, overwrites: self.force }.restore(&rescue)?;

        let (id, mut text) = (printable(&rescue.id, 12), String::new());
        let (mut restored, mut unchanged) = (0, 0);
        for (file, outcome) in &outcomes {
            let file = escaped(path::below(file, &world.start).unwrap_or(file));
            match outcome {
                Outcome::Restored => {
                    text.extend((restored < NAMED).then(|| format!("Restored {file}\n")));
                    restored += 1;
                }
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
        if restored == 0 && self.id.is_none() {
            text += "If you meant another call, `catchnet rescued` lists them all.\n";
        }
        if rescue.left_to_git > 0 {
            let files = counted(rescue.left_to_git, "more file");
            text += &format!("Git holds {files}. {FROM_GIT}\n");
        }
        super::finish(&text, restored + unchanged == outcomes.len())
    }
}
