//! The entries that we write under `hooks`, and how to know one again after others have changed it.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;

use crate::text::shell_quote;

pub const TIMEOUT_SECONDS: u32 = 30;
/// Devin does not anchor a matcher, and `exec` alone would also catch any tool with that in its name.
const FENCED_TOOLS: &str = "^(exec|get_output|webfetch|web_search|mcp__.*|mcp_call_tool|mcp_read_resource)$";

/// What an entry is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Judges each call before it runs.
    Guard,
    /// Fences output that came from the network.
    Fence,
}

impl Role {
    pub const ALL: [Self; 2] = [Self::Guard, Self::Fence];

    pub fn event(self) -> &'static str {
        match self {
            Self::Guard => "PreToolUse",
            Self::Fence => "PostToolUse",
        }
    }

    pub fn matcher(self) -> Option<&'static str> {
        (self == Self::Fence).then_some(FENCED_TOOLS)
    }
}

#[derive(Serialize)]
pub struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<&'static str>,
    hooks: [Handler; 1],
}

#[derive(Serialize)]
struct Handler {
    r#type: &'static str,
    command: String,
    timeout: u32,
}

impl Entry {
    /// `binary` and `config` are paths as `sh` reads them.
    pub fn new(role: Role, binary: &str, config: &str) -> Self {
        let mut command = format!("{} hook --devin", shell_quote(binary));
        if role == Role::Guard {
            // Devin runs the call when a hook is missing or killed, unless the status is 2.
            let message = shell_quote(&format!(
                "Catchnet could not check this call, so it is blocked. The user can repair the hook (catchnet install \
                 --devin) or remove it (catchnet uninstall --devin, or delete its entry in {config})."
            ));
            command += &format!(" || {{ echo {message} >&2; exit 2; }}");
        }
        Self { matcher: role.matcher(), hooks: [Handler { r#type: "command", command, timeout: TIMEOUT_SECONDS }] }
    }
}

/// A handler's command that runs Catchnet's hook and nothing else.
#[derive(Clone, Debug)]
pub struct OurCommand {
    pub text: String,
    /// The shell words before `hook`.
    pub program: String,
    /// Whether a failure to run blocks the call.
    pub fails_closed: bool,
}

impl OurCommand {
    /// Devin rewrites its config and may drop any marker, so the command is all there is to go by.
    /// A command that goes on to another (`catchnet hook --devin && audit`) is the user's own,
    /// unless all that follows is a fallback that prints and exits.
    pub fn recognise(text: &str) -> Option<Self> {
        static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
            let word = r#"(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|])+"#;
            let prefix = format!(r"(?:(?:(?:/usr/bin/)?env|exec|command|timeout[ \t]+\w+|\w+={word})[ \t]+)*");
            let arguments = format!(r"(?:[ \t]+(?:\d?>&\d|{word}))*");
            let fallback = format!(r"(?:[\s;&({{]+|(?:echo|printf|exit|true|false|:){arguments}|[)}}])*");
            let shape = format!(r"(?s)^\s*({prefix}({word}))[ \t]+hook{arguments}\s*(?:;\s*|\|\|({fallback}))?$");
            Regex::new(&shape).expect("the pattern is constant")
        });
        let parts = text.contains("hook").then(|| SHAPE.captures(text))??;
        let path = parts[2].replace(['\'', '"'], "").to_ascii_lowercase();
        let is_named = matches!(path.rsplit(['/', '\\']).next(), Some("catchnet" | "catchnet.exe"));
        let fallback = parts.get(3).map_or("", |fallback| fallback.as_str());
        is_named.then(|| Self {
            text: text.into(),
            program: parts[1].into(),
            fails_closed: fallback.contains("exit 2"),
        })
    }
}
