//! Running a registered command as Devin would, to see what it answers.

use std::io::{self, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Role;
use crate::store::DOCTOR_SESSION;
use crate::{platform, text};

pub struct Answer {
    /// `None` for a command that a signal ended.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub time: Duration,
}

/// Runs a command with the given input, for a limited time.
pub type Runner<'a> = &'a dyn Fn(&str, &str, Duration) -> io::Result<Answer>;

pub fn run_in_shell(command: &str, input: &str, limit: Duration) -> io::Result<Answer> {
    let started = Instant::now();
    let mut shell = platform::hook_shell();
    shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = shell.spawn().map_err(|error| io::Error::other(format!("sh could not be started: {error}")))?;
    // A command that ends without reading is judged by what it answered.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let (id, (sender, receiver)) = (child.id(), mpsc::channel());
    thread::spawn(move || sender.send(child.wait_with_output()));
    let output = receiver.recv_timeout(limit).map_err(|_| {
        platform::kill_hook_shell(id);
        io::Error::other(format!("it gave no answer within {} s", limit.as_secs_f64()))
    })??;
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).trim().into());
    Ok(Answer { status: output.status.code(), stdout, stderr, time: started.elapsed() })
}

impl Answer {
    /// Whether Devin would reject the call.
    pub fn blocks(&self) -> bool {
        self.status == Some(2) || self.status == Some(0) && self.reply()["decision"] == "block"
    }

    fn reply(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_default()
    }

    /// What happened instead of the right answer. The first line of an error names its cause.
    pub fn describe(&self) -> String {
        let first_line = |text: &str| text::printable(text.lines().next().unwrap_or("nothing"), 300);
        match self.status {
            Some(0) => format!("it answered {}", first_line(&self.stdout)),
            Some(status) => format!("it exited with status {status} and said {}", first_line(&self.stderr)),
            None => "it was killed".into(),
        }
    }
}

/// A payload with one right answer. Its command is only text for the hook to judge.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Probe {
    Allow,
    Block,
    Fence,
}

impl Probe {
    pub fn for_role(role: Role) -> &'static [Self] {
        match role {
            Role::Guard => &[Self::Allow, Self::Block],
            Role::Fence => &[Self::Fence],
        }
    }

    pub fn goal(self) -> &'static str {
        match self {
            Self::Allow => "allow `echo ok`",
            Self::Block => "block `rm -rf /`",
            Self::Fence => "fence a fetched page",
        }
    }

    pub fn payload(self) -> String {
        let (role, tool, input) = match self {
            Self::Allow => (Role::Guard, "exec", json!({"command": "echo ok"})),
            Self::Block => (Role::Guard, "exec", json!({"command": "rm -rf /"})),
            Self::Fence => (Role::Fence, "webfetch", json!({"url": "https://example.com/"})),
        };
        let mut payload = json!({"hook_event_name": role.event(), "session_id": DOCTOR_SESSION, "tool_name": tool, "tool_input": input});
        if role == Role::Fence {
            payload["tool_response"] = json!({"success": true, "error": null, "output": "A page."});
        }
        payload.to_string()
    }

    pub fn accepts(self, answer: &Answer) -> bool {
        answer.status == Some(0)
            && match self {
                Self::Allow => answer.stdout.is_empty(),
                Self::Block => answer.blocks(),
                Self::Fence => answer.reply()["hookSpecificOutput"]["updatedToolOutput"].is_string(),
            }
    }
}
