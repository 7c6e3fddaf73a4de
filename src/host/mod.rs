//! Devin CLI's payloads and replies. Nothing here knows any rule.

mod tools;
mod typed;

use serde::Deserialize;
use serde_json::{Value as Json, json};

pub use tools::Search;
pub use typed::Keystroke;

use crate::programs::FileUse;

pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;
const MAX_COMMAND_BYTES: usize = 2 << 20;

/// What Devin sends to a hook. Fields that are not listed are ignored.
#[derive(Debug, Default, Deserialize)]
pub struct Payload {
    #[serde(default)]
    pub hook_event_name: Option<String>,
    pub tool_name: String,
    #[serde(default)]
    pub tool_input: Json,
    #[serde(default)]
    pub tool_response: Json,
    #[serde(default)]
    session_id: Json,
}

/// Why a call cannot be judged.
#[derive(Debug)]
pub enum Unreadable {
    Malformed(String),
    Workdir(String),
    Keys(String),
    TooLarge(String),
}

/// A command for the `exec` tool.
#[derive(Debug, Default)]
pub struct Exec<'p> {
    pub command: &'p str,
    pub workdir: Option<&'p str>,
    pub env: Vec<(&'p str, &'p str)>,
    pub flavor: Option<&'p str>,
}

/// What a call asks for.
#[derive(Debug)]
pub enum Action<'p> {
    Exec(Exec<'p>),
    Type(Keystroke),
    Search(Search<'p>),
    Files(Vec<FileUse>),
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> Result<Self, Unreadable> {
        if bytes.len() > MAX_PAYLOAD_BYTES {
            return Err(Unreadable::TooLarge(format!("the payload is over {} MiB", MAX_PAYLOAD_BYTES >> 20)));
        }
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii();
        match bytes.first() {
            None => Err(Unreadable::Malformed("the payload is empty".into())),
            Some(b'{') => serde_json::from_slice(bytes)
                .map_err(|error| Unreadable::Malformed(format!("the payload is not valid: {error}"))),
            Some(_) => Err(Unreadable::Malformed("the payload is not a JSON object".into())),
        }
    }

    /// The call that runs `command`, for the commands that share the hook's judgement.
    pub fn exec(command: &str) -> Self {
        Self { tool_name: "exec".into(), tool_input: json!({ "command": command }), ..Self::default() }
    }

    pub fn session(&self) -> &str {
        self.session_id.as_str().unwrap_or_default()
    }

    /// The lasting shell that the call is for.
    pub fn shell(&self) -> Option<&str> {
        self.tool_input["shell_id"].as_str().filter(|id| !id.is_empty())
    }

    pub fn action(&self) -> Result<Action<'_>, Unreadable> {
        let input = &self.tool_input;
        match self.tool_name.as_str() {
            "" => Err(Unreadable::Malformed("`tool_name` is empty".into())),
            "exec" => exec(input).map(Action::Exec),
            "write_to_process" => Keystroke::read(input).map(Action::Type),
            name => tools::action(name, input),
        }
    }
}

fn exec(input: &Json) -> Result<Exec<'_>, Unreadable> {
    let command = text(input, "command")?.ok_or_else(|| Unreadable::Malformed("`exec` has no `command`".into()))?;
    let workdir = match input.get("workdir") {
        None => None,
        Some(Json::String(folder)) if !folder.trim().is_empty() => Some(folder.as_str()),
        Some(_) => return Err(Unreadable::Workdir("`workdir` is empty or not a string".into())),
    };
    let env = input["env"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
    Ok(Exec { command, workdir, env: env.collect(), flavor: input["shell_flavor"].as_str() })
}

/// A field that holds code.
fn text<'p>(input: &'p Json, field: &str) -> Result<Option<&'p str>, Unreadable> {
    match &input[field] {
        Json::Null => Ok(None),
        Json::String(text) if text.len() <= MAX_COMMAND_BYTES => Ok(Some(text)),
        Json::String(_) => Err(Unreadable::TooLarge(format!("`{field}` is over {} MiB", MAX_COMMAND_BYTES >> 20))),
        _ => Err(Unreadable::Malformed(format!("`{field}` is not a string"))),
    }
}

/// What a hook answers.
#[derive(Debug, PartialEq)]
pub enum Reply {
    /// No opinion: Devin's own permission prompt still applies.
    Silent,
    Block {
        rule: String,
        reason: String,
    },
    /// What the model is shown in place of a tool's output.
    Output(String),
}

impl Reply {
    /// The text for standard output.
    pub fn to_json(&self) -> String {
        let reply = match self {
            Self::Silent => return String::new(),
            Self::Block { reason, .. } => json!({ "decision": "block", "reason": reason }),
            Self::Output(output) => {
                json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "updatedToolOutput": output } })
            }
        };
        format!("{reply}\n")
    }
}
