//! `catchnet rescued`: what was saved before it was deleted or overwritten.

use std::process::ExitCode;

use anstyle::Style;
use jiff::Timestamp;
use serde::Serialize;

use crate::places::Places;
use crate::policy::Policy;
use crate::rescue::Rescuer;
use crate::store::rescue::{Cause, Rescue};
use crate::text::{counted, escaped, printable};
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
        let places = Places::new(world);
        let policy = Policy::load(&places);
        let rescuer = Rescuer { places: &places, policy: &policy };
        let rescues = match &self.id {
            Some(id) => vec![rescuer.find(id)?],
            None => rescuer.list()?,
        };
        let rows = Vec::from_iter(rescues.iter().take(self.limit.unwrap_or(usize::MAX)).map(Row::of));
        let text = match rows.as_slice() {
            _ if self.json => super::json(&rows)?,
            [] if rescues.is_empty() => {
                format!("Nothing was rescued in the last {}.\n", counted(policy.rescue_days() as usize, "day"))
            }
            [row] if self.id.is_some() => {
                let files = row.files.iter().map(|file| format!("  {}\n", escaped(file)));
                table(&rows) + &files.collect::<String>()
            }
            _ => table(&rows),
        };
        super::print(&text)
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
        let (id, time, call) = (printable(row.id, 12), super::local_time(row.time), printable(row.command, 80));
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
