//! The hook as Devin starts it. Devin lets a call through when its hook fails, so no failure may be silent.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};

use crate::support::{Fixture, exec_payload, feed};

const HOOK: [&str; 3] = [env!("CARGO_BIN_EXE_catchnet"), "hook", "--devin"];

/// The reason for a block, or nothing if the hook was silent.
fn reason(command: &mut Command, payload: &[u8]) -> String {
    let output = feed(command, payload);
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
    if output.stdout.is_empty() {
        return String::new();
    }
    let reply: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reply, json!({ "decision": "block", "reason": reply["reason"] }));
    reply["reason"].as_str().unwrap().into()
}

#[test]
fn an_allow_is_silent_and_a_block_is_one_json_object() {
    let fixture = Fixture::new();
    assert_eq!(reason(&mut fixture.command(&HOOK), &exec_payload("git status")), "");
    assert!(reason(&mut fixture.command(&HOOK), &exec_payload("git reset --hard")).contains("Rule: git.reset-hard"));
}

#[test]
fn a_bad_payload_is_blocked_with_its_cause() {
    let fixture = Fixture::new();
    for (payload, cause) in [
        (&b""[..], "the payload is empty"),
        (b" \r\n", "the payload is empty"),
        (b"[]", "not a JSON object"),
        (b"\xff\xfe{", "not a JSON object"),
        (br#"{"tool_name": "exec", "tool_input": {"comm"#, "EOF while parsing"),
        (br#"{"tool_input": {}}"#, "missing field `tool_name`"),
        (br#"{"tool_name": "exec"}"#, "has no `command`"),
        (br#"{"tool_name": "exec", "tool_input": {"command": ["ls"]}}"#, "`command` is not a string"),
        (&[br#"{"tool_name": "x", "tool_input": "#, &[b'['; 100_000][..]].concat(), "recursion limit"),
    ] {
        let reason = reason(&mut fixture.command(&HOOK), payload);
        assert!(reason.contains(cause) && reason.contains("input.malformed"), "{reason:?} should say {cause:?}");
    }
}

#[test]
fn a_byte_order_mark_and_unknown_fields_change_nothing() {
    let payload =
        "\u{feff}{\"new\": [1], \"tool_name\": \"exec\",\r\n\"tool_input\": {\"command\": \"ls\", \"x\": 1}}\r\n";
    assert_eq!(reason(&mut Fixture::new().command(&HOOK), payload.as_bytes()), "");
}

#[test]
fn a_write_of_16_mib_is_judged() {
    let fixture = Fixture::new();
    let write =
        |file| json!({ "tool_name": "write", "tool_input": { "file_path": file, "content": "x".repeat(16 << 20) } });
    assert_eq!(reason(&mut fixture.command(&HOOK), write("big.txt").to_string().as_bytes()), "");
    assert_ne!(reason(&mut fixture.command(&HOOK), write("~/.bashrc").to_string().as_bytes()), "");
}

#[test]
fn endless_input_is_refused_without_being_kept() {
    let fixture = Fixture::new();
    for source in ["cat /dev/zero", "yes ' '"] {
        let line = format!("ulimit -v 1048576; {source} 2>/dev/null | \"$0\" hook --devin");
        assert!(reason(&mut fixture.command(&["sh", "-c", &line, HOOK[0]]), b"").contains("over 64 MiB"));
    }
}

#[test]
fn input_that_is_left_open_is_blocked() {
    let fixture = Fixture::new();
    let mut hook = fixture.command(&HOOK).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    input.write_all(b"{").unwrap();
    let output = hook.wait_with_output().unwrap();
    let reply: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &reply["decision"]), (Some(0), &json!("block")));
    assert!(reply["reason"].as_str().unwrap().contains("within 5 seconds"));
}

#[test]
fn a_missing_home_is_blocked() {
    let fixture = Fixture::new();
    assert!(reason(fixture.command(&HOOK).env_remove("HOME"), &exec_payload("ls")).contains("HOME is not set"));
}

#[test]
fn a_block_that_cannot_be_written_exits_with_2() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let fixture = Fixture::new();
    assert_eq!(fixture.command(&HOOK).stdin(Stdio::null()).stdout(writer).status().unwrap().code(), Some(2));
}

#[test]
fn explain_gives_the_hooks_verdict_and_exits_with_0() {
    let fixture = Fixture::new();
    for (command, result, rule) in
        [("ls", "allowed", Json::Null), ("git clean -fd", "blocked", "git.clean-force".into())]
    {
        let output = feed(&mut fixture.command(&[HOOK[0], "explain", "--json", command]), b"");
        let explained: Json = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &explained["result"], &explained["ruleId"]),
            (Some(0), &result.into(), &rule)
        );
        let sent = reason(&mut fixture.command(&HOOK), &exec_payload(command));
        assert!(sent.starts_with(explained["reason"].as_str().unwrap_or_default()));
    }
}
