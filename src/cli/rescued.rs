//! `catchnet rescued`: what was saved before it was deleted or overwritten.

use std::process::ExitCode;

use anstyle::Style;
use jiff::Timestamp;
use serde::Serialize;

use crate::places::Places;
use crate::policy::Policy;
use crate::store::rescue::{self, Cause, Rescue, Store};
use crate::text::{escaped, printable};
use crate::world::World;

/// List the files that were saved before a delete or an overwrite, newest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  catchnet rescued
  catchnet rescued 3f9c21ab77d0
  catchnet rescued --json | jq '.[] | select(.cause == \"delete\")'")]
pub struct Args {
    /// Show the files of this rescue; the start of its id is enough
    id: Option<String>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Show at most N rescues
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

/// A rescue as it is listed.
#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    time: Timestamp,
    cause: Cause,
    command: &'a str,
    project: &'a str,
    files: Vec<&'a str>,
    size: u64,
    left_to_git: usize,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let policy = Policy::load(&Places::new(world));
        let mut rescues = list(world, &policy)?;
        if let Some(id) = &self.id {
            rescues = vec![find(rescues, id)?];
        }
        let rows = Vec::from_iter(rescues.iter().take(self.limit.unwrap_or(usize::MAX)).map(Row::of));
        let text = match rows.as_slice() {
            _ if self.json => super::json(&rows)?,
            [] if rescues.is_empty() => format!("Nothing was rescued in the last {} days.\n", policy.rescue_days()),
            [row] if self.id.is_some() => {
                let files = row.files.iter().map(|file| format!("  {}\n", escaped(file)));
                table(&rows) + &files.collect::<String>()
            }
            _ => table(&rows),
        };
        super::print(&text)
    }
}

/// The rescues that are still kept. Old ones go now if no hook has had cause to prune them.
pub(super) fn list(world: &World, policy: &Policy) -> super::Result<Vec<Rescue>> {
    if let Some(store) = Store::open_existing(world) {
        store.close(policy.rescue_days(), policy.rescue_bytes(), false);
    }
    Ok(rescue::list(world, policy.rescue_days()).map_err(|error| format!("cannot read the rescue store: {error}"))?)
}

pub(super) fn find(mut rescues: Vec<Rescue>, id: &str) -> super::Result<Rescue> {
    rescues.retain(|rescue| !id.is_empty() && rescue.id.starts_with(&id.to_ascii_lowercase()));
    match <[Rescue; 1]>::try_from(rescues) {
        Ok([rescue]) => Ok(rescue),
        Err(found) => {
            let how_many = if found.is_empty() { "no" } else { "more than one" };
            Err(format!("{how_many} rescue has the id `{}`; see `catchnet rescued`", printable(id, 40)).into())
        }
    }
}

impl<'a> Row<'a> {
    fn of(rescue: &'a Rescue) -> Self {
        let Rescue { id, time, cause, command, project, left_to_git, .. } = rescue;
        let files = rescue.files().map(|item| item.path.as_str()).collect();
        let size = rescue.contents().map(|(_, size)| size).sum();
        Self { id, time: *time, cause: *cause, command, project, files, size, left_to_git: *left_to_git }
    }
}

fn table(rows: &[Row]) -> String {
    let bold = Style::new().bold();
    let mut text =
        format!("{bold}{:12}  {:19}  {:9}  {:>5}  {:>9}  CALL{bold:#}\n", "ID", "TIME", "BEFORE", "FILES", "SIZE");
    for row in rows {
        let (id, time, call) = (printable(row.id, 12), super::logs::local_time(row.time), printable(row.command, 80));
        let cause = if row.cause == Cause::Delete { "delete" } else { "overwrite" };
        let size = match row.size {
            bytes @ ..1024 => format!("{bytes} B"),
            bytes @ ..0x10_0000 => format!("{} KiB", bytes >> 10),
            bytes => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        };
        text += &format!("{id:12}  {time}  {cause:9}  {:5}  {size:>9}  {call}\n", row.files.len());
    }
    text
}
