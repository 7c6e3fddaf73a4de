//! What is kept about a lasting shell.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::machine::Machine;

fn start(machine: &Machine, session: &str, tool: &str, input: Value) -> Child {
    let mut hook = machine.catchnet(&["hook", "--devin"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let payload = json!({ "session_id": session, "tool_name": tool, "tool_input": input });
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    hook
}

fn start_typing(machine: &Machine, session: &str, text: &str) -> Child {
    start(machine, session, "write_to_process", json!({ "shell_id": "a", "text_input": text }))
}

fn allows(hook: Child) -> bool {
    hook.wait_with_output().unwrap().stdout.is_empty()
}

fn types(machine: &Machine, text: &str) -> bool {
    allows(start_typing(machine, "s", text))
}

fn files(machine: &Machine) -> Vec<PathBuf> {
    let entries = fs::read_dir(machine.home.join(".local/state/catchnet/shells-v1")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn stored(machine: &Machine) -> String {
    files(machine).iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

#[test]
fn the_state_is_private_and_holds_no_secret_or_entered_line() {
    let machine = Machine::new();
    assert!(types(&machine, "OUT=dist API_TOKEN=hunter2 DB=postgres://app:hunter2@db/shop\n"));
    assert!(types(&machine, "source .env; COPY=$API_KEY\n"));
    assert!(types(&machine, "hunter2") && types(&machine, "\n"));
    let stored = stored(&machine);
    assert!(stored.contains("dist") && !stored.contains("hunter2") && !stored.contains("swordfish"), "{stored}");
    assert_eq!(fs::metadata(&files(&machine)[0]).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_blocked_piece_is_not_added() {
    let machine = Machine::new();
    assert!(types(&machine, "git push "));
    assert!(!types(&machine, "-f\n") && !types(&machine, "--force"));
    assert!(types(&machine, "origin main\n"));
}

#[test]
fn sessions_are_apart_and_some_calls_keep_nothing() {
    let machine = Machine::new();
    assert!(allows(start(&machine, "s", "exec", json!({ "command": "cd .." }))));
    assert!(allows(start_typing(&machine, "catchnet-doctor", "cd ..\n")));
    assert_eq!(files(&machine), Vec::<PathBuf>::new());
    assert!(allows(start_typing(&machine, "other", "git push ")) && types(&machine, "-f\n"));
}

#[test]
fn parallel_calls_lose_nothing() {
    let machine = Machine::new();
    let hooks: Vec<_> = (0..12).map(|number| start_typing(&machine, "s", &format!("V{number}=kept\n"))).collect();
    assert!(hooks.into_iter().all(allows));
    assert_eq!(stored(&machine).matches("kept").count(), 12);
}

#[test]
fn old_or_damaged_state_is_dropped() {
    let machine = Machine::new();
    assert!(types(&machine, "git push ") && allows(start_typing(&machine, "other", "abandoned")));
    let long_ago = SystemTime::now() - Duration::from_hours(25);
    files(&machine).iter().for_each(|file| File::open(file).unwrap().set_modified(long_ago).unwrap());
    assert!(types(&machine, "-f\n"));
    assert_eq!(files(&machine).len(), 1);

    fs::write(&files(&machine)[0], "{\"pieces\": [\"git").unwrap();
    assert!(types(&machine, "git push ") && !types(&machine, "-f\n"));
}
