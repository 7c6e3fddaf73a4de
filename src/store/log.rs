//! The log of verdicts: one file of JSON Lines for each day, in UTC.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::path;
use crate::world::World;

pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[default]
    Allow,
    Block,
}

/// All text in an entry has been through [`super::excerpt`] or [`crate::redact`].
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Entry {
    pub v: u32,
    pub time: Timestamp,
    pub id: String,
    pub verdict: Outcome,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    pub tool: String,
    /// The command or the typed text; for other tools, their paths.
    pub command: String,
    /// The rest of the tool's input.
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub input: Json,
    /// The folder that the agent was started in.
    pub start: String,
    /// The folder that the call runs in.
    pub folder: String,
    pub level: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// What `catchnet allow` needs to recognise a blocked call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub digests: Vec<String>,
    /// The id of the permission that let the call through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub permission: Option<String>,
}

/// One rule that a call breaks.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Fault {
    pub rule: String,
    pub reason: String,
    /// The part of the call at fault.
    pub part: String,
}

impl Entry {
    pub fn rule(&self) -> &str {
        self.faults.first().map_or("", |fault| &fault.rule)
    }

    /// Adds the entry in one write, so that parallel hooks never mix lines. A day's first also prunes the log.
    pub fn append(&self, world: &World, days_kept: u32) -> io::Result<()> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        let folder = super::path(world, "log");
        let today = folder.join(file_name(self.time));
        let mut file = match File::options().append(true).open(&today) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let oldest = folder.join(file_name(super::days_before(self.time, days_kept)));
                // A parallel hook may have removed the file already.
                files(&folder).iter().filter(|file| **file < oldest).for_each(|file| drop(fs::remove_file(file)));
                super::append_to(&today)?
            }
            file => file?,
        };
        file.write_all(&line)
    }
}

fn file_name(time: Timestamp) -> String {
    format!("{:.10}.jsonl", time.to_string())
}

/// The days' files, newest first.
fn files(folder: &Path) -> Vec<PathBuf> {
    let is_day = |name: &str| name.strip_suffix(".jsonl").is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok());
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let days = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_day));
    let mut days = Vec::from_iter(days.map(|entry| entry.path()));
    days.sort_by(|a, b| b.cmp(a));
    days
}

#[derive(Default)]
pub struct Query {
    pub blocks_only: bool,
    pub since: Option<Timestamp>,
    pub limit: Option<usize>,
    pub id: Option<String>,
    /// A rule's id, or the start of one.
    pub rule: Option<String>,
    pub session: Option<String>,
    /// A folder in or below which the agent was started, or the call ran.
    pub project: Option<String>,
}

impl Query {
    /// The matching entries, newest first. Damaged lines are passed over.
    pub fn run(&self, world: &World) -> io::Result<Vec<Entry>> {
        let folder = super::path(world, "log");
        let oldest = folder.join(self.since.map(file_name).unwrap_or_default());
        // Looking for text is much faster than parsing, and rules out most lines.
        let wanted = [&self.id, &self.rule, &self.session, &self.project].into_iter().flatten();
        let mut needles = Vec::from_iter(wanted.map(|text| Json::from(&**text).to_string().trim_matches('"').into()));
        needles.extend(self.blocks_only.then(|| String::from("\"block\"")));
        let needles = Vec::from_iter(needles.iter().map(Finder::new));

        let (mut found, limit) = (Vec::new(), self.limit.unwrap_or(usize::MAX));
        for file in files(&folder).into_iter().take_while(|file| *file >= oldest) {
            let bytes = fs::read(&file).map_err(|error| io::Error::other(format!("{}: {error}", file.display())))?;
            let mut end = bytes.len();
            let starts = memchr::memrchr_iter(b'\n', &bytes).map(|newline| newline + 1).chain([0]);
            let lines = starts.map(|start| &bytes[start..std::mem::replace(&mut end, start)]);
            let lines = lines.filter(|line| needles.iter().all(|needle| needle.find(line).is_some()));
            let entries = lines.filter_map(|line| serde_json::from_slice(line).ok());
            found.extend(entries.filter(|entry| self.accepts(entry)).take(limit - found.len()));
            if found.len() == limit {
                break;
            }
        }
        Ok(found)
    }

    fn accepts(&self, entry: &Entry) -> bool {
        let is_in = |top: &String| path::within(&entry.start, top) || path::within(&entry.folder, top);
        (!self.blocks_only || entry.verdict == Outcome::Block)
            && self.since.is_none_or(|since| entry.time >= since)
            && self.id.as_ref().is_none_or(|id| entry.id == *id)
            && self.rule.as_ref().is_none_or(|rule| entry.faults.iter().any(|fault| fault.rule.starts_with(rule)))
            && self.session.as_ref().is_none_or(|session| entry.session == *session)
            && self.project.as_ref().is_none_or(is_in)
    }
}

/// The entry with this id.
pub fn find(world: &World, id: &str) -> io::Result<Entry> {
    let query = Query { id: Some(id.trim().to_ascii_lowercase()), limit: Some(1), ..Query::default() };
    let id = crate::text::printable(id, 40);
    let missing =
        || io::Error::other(format!("The log has no call with the id {id}. `catchnet logs --all` lists them."));
    query.run(world)?.pop().ok_or_else(missing)
}
