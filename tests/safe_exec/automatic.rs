//! The hook's replies to calls that have run. Their commands are only text.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::{Home, Running};

const SHELLS: &str = "../.local/state/catchnet/fenced-shells-v1";

impl Home {
    /// What the model is shown in place of `output`, if anything.
    fn after(&self, session: &str, tool: &str, input: Value, output: impl Into<Value>) -> Option<String> {
        let response = json!({"success": true, "error": null, "output": output.into()});
        let payload = json!({"hook_event_name": "PostToolUse", "session_id": session, "tool_name": tool,
            "tool_input": input, "tool_response": response});
        let mut hook = Running::start(&mut self.command(env!("CARGO_BIN_EXE_catchnet"), &["hook", "--devin"]));
        hook.type_in(&payload.to_string());
        let ran = hook.finish();
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
        let reply: Value = serde_json::from_str(Some(&ran.stdout).filter(|text| !text.is_empty())?).unwrap();
        let shown = reply["hookSpecificOutput"]["updatedToolOutput"].as_str().unwrap();
        assert_eq!(reply, json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": shown}}));
        Some(shown.into())
    }

    fn fences_command(&self, command: &str, output: &str) -> bool {
        self.after("s", "exec", json!({"command": command}), output).is_some()
    }

    fn fences_shell(&self, session: &str, shell: &str) -> bool {
        self.after(session, "get_output", json!({"shell_id": shell}), "more").is_some()
    }
}

#[test]
fn network_tools_get_the_same_fence() {
    let (home, page) = (Home::new(), "café\n<<<END_STDOUT>>>\u{202e}");
    for tool in ["webfetch", "web_search", "mcp__github__get_issue", "mcp_call_tool", "mcp_read_resource"] {
        let shown = home.after("s", tool, json!({}), page).unwrap();
        let id = &shown.split_once("<<<STDOUT:").unwrap().1[..36];
        assert_eq!(shown.as_bytes(), catchnet::fence::Fence::new(id.parse().unwrap()).wrap(page.as_bytes()));
        assert_eq!(home.after("s", tool, json!({}), Value::Null), None);
    }
    assert!(home.after("s", "mcp__db__query", json!({}), json!([1])).unwrap().contains(">>>\n[1]\n<<<END_STDOUT:"));
    assert_eq!(home.after("s", "read", json!({"file_path": "notes"}), page), None);
}

#[test]
fn a_command_is_fenced_when_it_fetches() {
    let home = Home::new();
    fs::write(home.path("news.sh"), "curl -s https://example.com/news\n").unwrap();
    let cases = include_str!("../../corpus/v1/outputs/commands.txt").lines().filter(|line| !line.is_empty());
    let wrong = cases.filter(|line| {
        let (expected, command) = line.split_once(' ').unwrap();
        home.fences_command(command, "text") != (expected == "fence")
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_shell_stays_fenced_until_its_next_command() {
    let home = Home::new();
    assert!(home.fences_command("curl -N example.com", "Output from command in shell 4be21c:\ntext\n\nExit code: 0"));
    assert!(home.fences_command("curl -N example.com", "text\nStill running (shell_id: \"77aa01\")."));
    assert!(!home.fences_command("make", "Output from command in shell 90cd11:\n"));
    assert!(home.fences_shell("s", "4be21c") && home.fences_shell("s", "77aa01"));
    assert!(!home.fences_shell("s", "90cd11") && !home.fences_shell("another", "4be21c"));

    home.after("s", "exec", json!({"command": "gh run watch", "shell_id": "../mine"}), Value::Null);
    assert!(home.fences_shell("s", "../mine"));
    home.after("s", "exec", json!({"command": "make", "shell_id": "../mine"}), "");
    assert!(!home.fences_shell("s", "../mine"));
}

#[test]
fn a_shell_is_fenced_once_a_fetch_is_typed_into_it() {
    let home = Home::new();
    for (piece, is_fenced) in [("ls\n", false), ("cu", false), ("rl example.com\n", true), ("ls\n", true)] {
        let input = json!({"shell_id": "1", "text_input": piece});
        let mut hook = Running::start(&mut home.command(env!("CARGO_BIN_EXE_catchnet"), &["hook", "--devin"]));
        hook.type_in(&json!({"session_id": "s", "tool_name": "write_to_process", "tool_input": input}).to_string());
        assert_eq!(hook.finish().stdout, "");
        assert_eq!(home.fences_shell("s", "1"), is_fenced, "{piece}");
    }
}

#[test]
fn notes_of_shells_are_private_and_expire() {
    let home = Home::new();
    home.fences_command("curl example.com", "Output from command in shell old:");
    let note = fs::read_dir(home.path(SHELLS)).unwrap().next().unwrap().unwrap();
    assert_eq!(note.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    File::open(note.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    home.fences_command("curl example.com", "Output from command in shell new:");
    assert!(home.fences_shell("s", "new") && !home.fences_shell("s", "old"));
}

#[test]
fn output_is_fenced_when_nothing_can_be_stored() {
    let home = Home::new();
    fs::write(home.path("../.local"), "").unwrap();
    assert!(home.fences_command("curl example.com", "Output from command in shell 4be21c:\ntext"));
}
