//! `catchnet case`: a logged call as a line of the corpus.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::path;
use crate::places::Places;
use crate::store::log::{self, Outcome};
use crate::text::listed;
use crate::world::World;

/// Print a logged call as a corpus case, for a regression test or a bug report
#[derive(clap::Args)]
#[command(after_help = "\
Your home and project folders become @HOME@ and @PROJECT@. Read the line before you share it.
Add the files that the verdict depends on, such as a script that the call runs, under \"files\".

Examples:
  catchnet case 3f9c21ab --expect allow --why 'It only lists files.'
  catchnet case 77d0e4c2 --expect block --rule git.reset-hard >> corpus/v1/calls/git.jsonl")]
pub struct Args {
    /// The id in a block's message, or in `catchnet logs --all`
    id: String,
    /// The verdict that the call should get
    #[arg(long, value_parser = ["allow", "block"])]
    expect: String,
    /// The rule that should block it, if not the one that did
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// One line on what the call would do
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
}

#[derive(Serialize)]
struct Case {
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    env: Option<Json>,
    expect: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    why: String,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let entry = log::find(world, &self.id)?;
        if entry.tool.is_empty() {
            return Err("That call could not be read, so the log does not hold it.".into());
        }
        let mut then = world.clone();
        then.start.clone_from(&entry.start);
        let places = Places::new(&then);
        let project = places.project().map(|project| (project, "@PROJECT@"));
        let folders = Vec::from_iter(project.into_iter().chain([(places.home(), "@HOME@"), (&world.home, "@HOME@")]));

        let tool = if entry.tool == "safe-exec" { "exec" } else { &entry.tool };
        let (mut input, mut start) = (entry.input.clone(), Json::from(entry.start.as_str()));
        let is_plain = tool == "exec" && input.is_null();
        if tool == "exec" && (input.is_null() || input.is_object()) {
            input["command"] = entry.command.clone().into();
        }
        generalise(&mut input, &folders);
        generalise(&mut start, &folders);
        let command = input.get("command").filter(|_| is_plain);
        let logged_rule = Some(entry.rule().to_owned()).filter(|rule| !rule.is_empty());
        let why = self.why.unwrap_or_else(|| match entry.verdict {
            Outcome::Block => format!("Catchnet blocked this as {}.", entry.rule()),
            Outcome::Allow => "Catchnet allowed this.".into(),
        });
        let case = Case {
            calls: command.is_none().then(|| json!([{ "tool_name": tool, "tool_input": input }])),
            command: command.cloned(),
            start: Some(start).filter(|start| start != "@PROJECT@"),
            env: listed("strict paranoid", &entry.level).then(|| json!({ "CATCHNET_LEVEL": entry.level })),
            rule: self.rule.or(logged_rule).filter(|_| self.expect == "block"),
            expect: self.expect,
            why,
        };
        super::print(&(super::escape_controls(&serde_json::to_string(&case)?) + "\n"))
    }
}

fn generalise(value: &mut Json, folders: &[(&str, &str)]) {
    match value {
        Json::String(text) => folders.iter().for_each(|(folder, name)| *text = replace_folder(text, folder, name)),
        Json::Array(list) => list.iter_mut().for_each(|value| generalise(value, folders)),
        Json::Object(map) => map.values_mut().for_each(|value| generalise(value, folders)),
        _ => {}
    }
}

/// Replaces whole paths only: `/home/al` is not part of `/home/alice` or `/mnt/home/al`.
fn replace_folder(text: &str, folder: &str, name: &str) -> String {
    let continues = |c: char| c.is_alphanumeric() || "-_.@".contains(c);
    let (mut replaced, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(folder).filter(|_| path::parent(folder) != folder) {
        let (before, end) = (&text[..at], at + folder.len());
        let follows_option = before.rsplit(' ').next().is_some_and(|word| word.len() == 2 && word.starts_with('-'));
        if (!before.ends_with(continues) || follows_option) && !text[end..].starts_with(continues) {
            replaced.extend([&text[copied..at], name]);
            copied = end;
        }
    }
    replaced + &text[copied..]
}
