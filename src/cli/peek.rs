//! `catchnet peek`: the names in a dotenv file, without their values.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::places::Places;
use crate::policy::{Policy, files};
use crate::world::World;
use crate::{dotenv, path};

/// Print the names that a dotenv file sets, with every value masked
#[derive(clap::Args)]
#[command(after_help = "\
A name with no mask after it is set to nothing. Comments are left out. An agent may run this command.

Examples:
  catchnet peek .env
  catchnet peek deploy/production.env")]
pub struct Args {
    /// A file such as .env, .env.local, app.env, .envrc or .dev.vars
    file: PathBuf,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let named = super::absolute(world, &self.file);
        let (real, shown) = (world.resolve(&named), super::shown(&self.file));
        let policy = Policy::load(&Places::new(world));
        if policy.denies(&real) || policy.denies(&path::join("/", &named)) {
            return Err(format!("The policy puts {shown} off limits.").into());
        }
        let text = files::read(&world.native(&real)).map_err(|error| format!("Failed to read {shown}: {error}"))?;
        // In any other kind of file, what looks like a name could be part of a secret.
        let is_dotenv =
            dotenv::has_usual_name(&real) || dotenv::has_usual_name(&named) && dotenv::has_only_one_line_values(&text);
        if !is_dotenv || dotenv::entries(&text).is_empty() && !dotenv::has_only_one_line_values(&text) {
            return Err(format!("{shown} is not a dotenv file, such as .env or app.env, so nothing is shown.").into());
        }
        super::print(&dotenv::masked(&text))
    }
}
