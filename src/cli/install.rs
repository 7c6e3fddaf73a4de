//! `catchnet install` and `catchnet uninstall`.

use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use super::shown;
use crate::install::binaries::{self, Binaries};
use crate::install::{Config, ConfigFile, HOST, Role, doctor};
use crate::platform::System;
use crate::text::escaped;
use crate::world::World;

/// Register the hook in Devin CLI's config, leaving the rest of the file as it is
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  catchnet install --devin              Register the hook, or repair it
  catchnet install --devin --dry-run    Show what would change
  catchnet install --devin --no-fence   Check calls, but leave their output alone")]
pub(super) struct Args {
    #[command(flatten)]
    options: Options,
    /// Do not fence output that comes from the network (leave out the PostToolUse entry); later installs keep this
    #[arg(long)]
    no_fence: bool,
    /// Fence output again after --no-fence
    #[arg(long, conflicts_with = "no_fence")]
    fence: bool,
}

/// Remove the hook from Devin CLI's config, leaving the rest of the file as it is
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  catchnet uninstall --devin             Remove the hook
  catchnet uninstall --devin --dry-run   Show what would change")]
pub(super) struct UninstallArgs {
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Options {
    /// Act on Devin CLI (the default, and the only host)
    #[arg(long)]
    devin: bool,
    /// Print the change as a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub(super) fn run(self, world: &World) -> super::Result<ExitCode> {
        let file = ConfigFile::find(world)?;
        let Binaries { hook, copies } = Binaries::choose(world)?;
        let stays_unfenced = !self.fence && !self.no_fence && file.config.survey()?.declines_fence();
        let roles = if self.no_fence || stays_unfenced { &[Role::Guard][..] } else { &Role::ALL };
        let new = file.config.installed(System::CURRENT, &hook.to_string_lossy(), roles)?;
        let changes = new.text != file.config.text;
        if changes && !self.options.dry_run {
            // A config that cannot be written must stop us before any binary is copied.
            file.check_writable()?;
        }

        // Nothing is printed until the work is done, so that a closed pipe cannot cut it short.
        let mut lines = Vec::new();
        let (moved, copied) = if self.options.dry_run { ("Would move", "Would copy") } else { ("Moved", "Copied") };
        for copy in &copies {
            let (source, destination) = (shown(&copy.source), shown(&copy.destination));
            if !self.options.dry_run {
                copy.perform().map_err(|error| format!("Failed to copy {source} to {destination}: {error}"))?;
            }
            if let Some(aside) = &copy.aside {
                lines.push(format!("{moved} {destination}, which is another program, to {}", shown(aside)));
            }
            lines.push(format!("{copied} {source} to {destination}"));
        }
        lines.push(match changes {
            true => self.options.apply(&file, &new, "Installed the hook in")?,
            false => format!("The hook is already installed in {}", shown(&new.path)),
        });
        if stays_unfenced {
            lines.push("Output fencing stays off. `catchnet install --devin --fence` turns it on.".into());
        }
        if let Some(folder) = hook.parent().filter(|_| !copies.is_empty() && !binaries::is_on_path(world, &hook)) {
            lines.push(format!("To run catchnet and safe-exec by name, add {} to PATH.", shown(folder)));
        }
        lines.extend(doctor::remarks(&new.survey()?).iter().map(super::doctor::finding));
        super::print(&(lines.join("\n") + "\n"))
    }
}

impl UninstallArgs {
    pub(super) fn run(self, world: &World) -> super::Result<ExitCode> {
        let file = ConfigFile::find(world)?;
        let new = file.config.uninstalled()?;
        let outcome = match new.text != file.config.text {
            true => self.options.apply(&file, &new, "Removed the hook from")?,
            false => format!("The hook is not installed in {}", shown(&new.path)),
        };
        super::print(&(outcome + "\n"))
    }
}

impl Options {
    /// Saves `new` unless this is a dry run, and returns what to tell the user.
    fn apply(&self, file: &ConfigFile, new: &Config, done: &str) -> super::Result<String> {
        if self.dry_run {
            return Ok(diff(&file.config, new) + "Dry run: nothing was written.");
        }
        file.save(new)?;
        Ok(format!("{done} {}\nRestart {HOST} for this to take effect.", shown(&new.path)))
    }
}

/// A coloured unified diff, in which nothing from the file can steer the terminal.
pub fn diff(old: &Config, new: &Config) -> String {
    let (bold, cyan, path) = (Style::new().bold(), AnsiColor::Cyan.on_default(), shown(&old.path));
    let mut text = format!("{bold}--- {path}{bold:#}\n{bold}+++ {path}{bold:#}\n");
    for hunk in TextDiff::from_lines(&old.text, &new.text).unified_diff().iter_hunks() {
        text += &format!("{cyan}{}{cyan:#}\n", hunk.header());
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Delete => AnsiColor::Red.on_default(),
                ChangeTag::Insert => AnsiColor::Green.on_default(),
                ChangeTag::Equal => Style::new(),
            };
            let columns = change.value().trim_end_matches(['\r', '\n']).split('\t');
            let line = columns.map(escaped).collect::<Vec<_>>().join("\t");
            let ending = match change.value() {
                _ if change.missing_newline() => "\n\\ No newline at end of file\n",
                line if line.ends_with("\r\n") => "\r\n",
                _ => "\n",
            };
            text += &format!("{style}{}{line}{style:#}{ending}", change.tag());
        }
    }
    text
}
