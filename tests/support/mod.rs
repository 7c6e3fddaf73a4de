//! The corpus of calls, and the machine that its cases run on.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this")]

mod case;
pub mod extremes;
mod fixture;

use std::io::Write;
use std::process::{Command, Output, Stdio};

pub use case::*;
pub use fixture::*;

/// What Devin sends for a command.
pub fn exec_payload(command: &str) -> Vec<u8> {
    let call = serde_json::json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "exec", "tool_input": { "command": command },
    });
    call.to_string().into_bytes()
}

/// Runs a program that reads all its input before it prints much.
pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A program may refuse its input without reading to the end.
    let _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}
