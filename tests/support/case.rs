//! One line of a corpus file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use catchnet::hook;
use catchnet::host::Reply;
use catchnet::rules::{self, Rule, When};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Fixture, HOME, PROJECT};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Allow,
    Block,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub command: Option<String>,
    #[serde(default)]
    pub calls: Vec<Json>,
    pub expect: Expect,
    pub rule: Option<String>,
    pub near: Option<String>,
    pub why: String,
    pub gap: Option<String>,
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[serde(default)]
    pub links: BTreeMap<String, String>,
    #[serde(default)]
    pub git: Vec<String>,
    #[serde(default)]
    pub edits: BTreeMap<String, String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub start: Option<String>,
    /// The file and line that the case is on.
    #[serde(skip)]
    pub place: String,
}

/// The cases of one file.
pub fn cases_in(file: &Path) -> Vec<Case> {
    let text = std::fs::read_to_string(file).unwrap().replace("@PROJECT@", PROJECT).replace("@HOME@", HOME);
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let read = |(index, line): (usize, &str)| {
        let place = format!("{}:{}", file.file_name().unwrap().display(), index + 1);
        let case: Case = serde_json::from_str(line).unwrap_or_else(|error| panic!("{place}: {error}"));
        Case { place, ..case }
    };
    lines.map(read).collect()
}

/// Every case of the corpus.
pub fn all_cases() -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/v1/calls")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
        .iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == "jsonl"))
        .flat_map(|file| cases_in(file))
        .collect()
}

impl Case {
    /// A command on the fixture as it is, of which nothing is expected.
    pub fn example(command: &str) -> Self {
        serde_json::from_value(json!({ "command": command, "expect": "allow", "why": "" })).unwrap()
    }

    /// One of a rule's own examples, where that rule applies.
    pub fn example_of(rule: &Rule, command: &str) -> Self {
        let level = match rule.when {
            When::Always | When::Standard => "standard",
            When::Strict => "strict",
            When::ParanoidDeletes | When::ParanoidInterpreters => "paranoid",
        };
        let start = (rule == rules::files::NO_PROJECT).then(|| HOME.into());
        Self { env: [("CATCHNET_LEVEL".into(), level.into())].into(), start, ..Self::example(command) }
    }

    /// Whether the case runs on the fixture as it is.
    pub fn is_plain(&self) -> bool {
        self.files.is_empty() && self.links.is_empty() && self.git.is_empty() && self.edits.is_empty()
    }

    pub fn tool_calls(&self) -> Vec<Json> {
        let exec =
            self.command.iter().map(|command| json!({ "tool_name": "exec", "tool_input": { "command": command } }));
        exec.chain(self.calls.iter().cloned()).collect()
    }

    /// The first reply that is not silent, when the calls are sent in one session.
    pub fn replay(&self, usual: &Fixture) -> Reply {
        static SESSIONS: AtomicUsize = AtomicUsize::new(0);
        let changed = (!self.is_plain()).then(|| usual.copy());
        let fixture = changed.as_ref().unwrap_or(usual);
        self.files.iter().for_each(|(file, text)| fixture.put(file, text));
        self.links.iter().for_each(|(link, target)| fixture.link(link, target));
        fixture.git(&self.git);
        self.edits.iter().for_each(|(file, text)| fixture.put(file, text));
        let world = fixture.world(self.start.as_deref().unwrap_or("."), &self.env);
        let session = format!("session-{}", SESSIONS.fetch_add(1, Ordering::Relaxed));
        let mut replies = self.tool_calls().into_iter().map(|mut call| {
            call["session_id"] = session.as_str().into();
            call["hook_event_name"] = "PreToolUse".into();
            hook::answer(call.to_string().as_bytes(), &world)
        });
        replies.find(|reply| *reply != Reply::Silent).unwrap_or(Reply::Silent)
    }
}
