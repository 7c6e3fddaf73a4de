//! `catchnet allow`: lets one blocked call through.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use jiff::Timestamp;

use crate::store::log;
use crate::store::permissions::{self, Permission};
use crate::text::printable;
use crate::world::World;
use crate::{policy, rules};

/// Let one blocked call through, after showing it and asking on the terminal
#[derive(clap::Args)]
#[command(after_help = "\
The permission is for exactly that call, in that folder. It waits 10 minutes for the call, and ends
60 seconds after its first use. An agent cannot run this command.

Examples:
  catchnet allow 3f9c21ab
  catchnet allow 3f9c21ab --always
  catchnet allow 3f9c21ab --revoke")]
pub struct Args {
    /// The id in the block's message, or in `catchnet logs`
    id: String,
    /// Keep the permission until it is revoked
    #[arg(long)]
    always: bool,
    /// Remove a permission that `catchnet status` lists
    #[arg(long, conflicts_with = "always")]
    revoke: bool,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        if self.revoke { self.remove(world) } else { self.grant(world) }
    }

    fn grant(self, world: &World) -> super::Result<ExitCode> {
        let (entry, mut out) = (log::find(world, &self.id)?, anstream::stdout());
        if entry.verdict == log::Outcome::Allow {
            return Err("That call was not blocked.".into());
        }
        let permission = Permission::new(&entry, self.always, Timestamp::now());
        let permission = permission.ok_or("That call could not be read, so it cannot be recognised again.")?;
        let mut fixed = rules::all().filter(|rule| policy::is_fixed(rule)).map(|rule| rule.id);
        if let Some(rule) = fixed.find(|id| self.always && permission.rules.iter().any(|rule| rule == id)) {
            return Err(format!("The rule {rule} can only be lifted once. Leave out --always.").into());
        }
        if !io::stdin().is_terminal() {
            return Err("`catchnet allow` asks for confirmation, so it needs a terminal. Nothing was allowed.".into());
        }
        let how_long = if self.always { "from now on" } else { "once, within 10 minutes" };
        write!(out, "{}\nAllow this call in this folder {how_long}? [y/N] ", super::logs::details(&entry))?;
        out.flush()?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Err("Nothing was allowed.".into());
        }
        let permission = Permission { granted: Timestamp::now(), ..permission };
        permission.save(world).map_err(|error| format!("Failed to save the permission: {error}"))?;
        super::print("Allowed. Tell the agent to make exactly the same call again.\n")
    }

    fn remove(self, world: &World) -> super::Result<ExitCode> {
        let live = permissions::live(world, Timestamp::now());
        let missing = || format!("No permission has the id {}. `catchnet status` lists them.", printable(&self.id, 40));
        let permission = live.iter().find(|known| known.id.eq_ignore_ascii_case(&self.id)).ok_or_else(missing)?;
        permission.revoke(world).map_err(|error| format!("Failed to remove the permission: {error}"))?;
        super::print(&format!("Revoked the permission for: {}\n", printable(&permission.command, 200)))
    }
}
