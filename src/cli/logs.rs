//! `catchnet logs`: recent verdicts.

use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, civil};

use super::local_time;
use crate::store::log::{self, Entry, Outcome, Query};
use crate::text::{escaped, printable};
use crate::world::World;

/// How much of a command a row shows.
const COMMAND_WIDTH: usize = 80;

/// Show recent blocks, newest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  catchnet logs
  catchnet logs --all --since 2h --project
  catchnet logs --rule git. --json
  catchnet logs --id 3f9c21ab")]
pub struct Args {
    /// Show allowed commands too
    #[arg(long)]
    all: bool,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Only since a number of days (7), a span (90m, 2h, 3d), a date, or a time (09:30)
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Show at most N calls
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Only this rule, or those whose ids start so
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only this session of the agent
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this project, or the one in DIR
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Show one call in full
    #[arg(long, conflicts_with_all = ["since", "rule", "session", "project"])]
    id: Option<String>,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let Self { all, json, since, limit, rule, session, project, id } = self;
        let project = project.map(|folder| {
            let folder = world.resolve(&super::absolute(world, &folder));
            world.work_tree(&folder).unwrap_or(&folder).to_owned()
        });
        let entries = match &id {
            Some(id) => vec![log::find(world, id)?],
            None => {
                Query { blocks_only: !all, since, limit: Some(limit), id: None, rule, session, project }.run(world)?
            }
        };
        let text = match entries.as_slice() {
            _ if json => super::json(&entries)?,
            [entry] if id.is_some() => details(entry),
            [] => format!("No {} found.\n", if all { "calls" } else { "blocks" }),
            _ => table(&entries),
        };
        super::print(&text)
    }
}

fn parse_since(text: &str) -> Result<Timestamp, String> {
    let now = Timestamp::now().to_zoned_datetime(TimeZone::system());
    let span = format!("{text}d").parse::<Span>().or_else(|_| text.parse());
    let ago = span.and_then(|span| now.checked_sub(span.abs()));
    let local = |text: &str| text.parse::<civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    // A time of day would also read as a span.
    let time = if text.contains(':') {
        local(text).or_else(|_| local(&format!("{} {text}", now.date())))
    } else {
        ago.or_else(|_| local(text))
    };
    let time = text.parse().or_else(|_| time.map(|time| time.timestamp()));
    time.map_err(|_| {
        "expected a number of days, a span such as 2h, a date such as 2027-01-31 or a time such as 09:30".into()
    })
}

/// The rule that blocked a call, or how it passed.
fn outcome(entry: &Entry) -> (Style, String) {
    match (entry.verdict, &entry.permission) {
        (Outcome::Block, _) => (AnsiColor::Red.on_default(), printable(entry.rule(), 80)),
        (Outcome::Allow, Some(_)) => (AnsiColor::Yellow.on_default(), "(permitted)".into()),
        (Outcome::Allow, None) => (AnsiColor::Green.on_default(), "(allowed)".into()),
    }
}

fn table(entries: &[Entry]) -> String {
    let width = entries.iter().map(|entry| outcome(entry).1.len()).max().unwrap_or(0).max(4);
    let bold = Style::new().bold();
    let mut text = format!("{bold}{:8}  {:19}  {:width$}  CALL{bold:#}\n", "ID", "TIME", "RULE");
    for entry in entries {
        let ((style, rule), time, id) = (outcome(entry), local_time(entry.time), printable(&entry.id, 16));
        let call =
            if entry.tool == "exec" { entry.command.clone() } else { format!("{} {}", entry.tool, entry.command) };
        text += &format!("{id:8}  {time}  {style}{rule:width$}{style:#}  {}\n", printable(&call, COMMAND_WIDTH));
    }
    text
}

/// All that the log holds on one call.
pub(super) fn details(entry: &Entry) -> String {
    let verdict = match (entry.verdict, &entry.permission) {
        (Outcome::Block, _) => format!("blocked at level {}", entry.level),
        (Outcome::Allow, Some(id)) => format!("allowed by the permission {id}"),
        (Outcome::Allow, None) => format!("allowed at level {}", entry.level),
    };
    let time = local_time(entry.time);
    let input = if entry.input.is_null() { String::new() } else { entry.input.to_string() };
    let mut rows = vec![
        ("Id", &entry.id),
        ("Time", &time),
        ("Session", &entry.session),
        ("Folder", &entry.folder),
        ("Tool", &entry.tool),
        ("Call", &entry.command),
        ("Input", &input),
        ("Verdict", &verdict),
    ];
    for fault in &entry.faults {
        rows.extend([("Rule", &fault.rule), ("Reason", &fault.reason)]);
        rows.extend((fault.part != entry.command).then_some(("At fault", &fault.part)));
    }
    let bold = Style::new().bold();
    let row = |(label, text): (&str, &String)| {
        let lines = Vec::from_iter(text.split('\n').map(escaped));
        format!("{bold}{label:9}{bold:#} {}\n", lines.join("\n          "))
    };
    rows.into_iter().filter(|(_, text)| !text.is_empty()).map(row).collect()
}
