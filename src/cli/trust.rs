//! `catchnet trust`: lets this project's policy loosen the user's.

use std::process::ExitCode;

use crate::places::Places;
use crate::policy::{Policy, files};
use crate::text::escaped;
use crate::world::World;

/// Let this project's policy file, as it is now, loosen your own policy
#[derive(clap::Args)]
#[command(after_help = "\
Until it is trusted, and again after any change to it, a project's policy can only tighten yours.
Read the file first. An agent cannot run this command.

Examples:
  catchnet trust
  catchnet trust --revoke")]
pub struct Args {
    /// Stop trusting it
    #[arg(long)]
    revoke: bool,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let policy = Policy::load(&Places::new(world));
        let project = policy.projects.last().ok_or("There is no .catchnet/policy.json in this folder or above it.")?;
        let path = escaped(&project.document.path);
        if self.revoke {
            files::distrust(world, &project.document)
                .map_err(|error| format!("Failed to revoke the trust: {error}"))?;
            return super::print(&format!("{path} is not trusted: it can only tighten your policy.\n"));
        }
        let mut errors = policy.problems.iter().filter(|problem| problem.is_error);
        if let Some(error) = errors.find(|error| error.document.path == project.document.path) {
            return Err(format!("{error}\nNothing was trusted. Correct the file first.").into());
        }
        files::trust(world, &project.document).map_err(|error| format!("Failed to save the trust: {error}"))?;
        policy.save_last_good(world);
        let loosenings: String = project.loosenings.iter().map(|key| format!("  loosens {key}\n")).collect();
        super::print(&format!("Trusted {path}, until it changes.\n{loosenings}"))
    }
}
