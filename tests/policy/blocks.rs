//! A block's afterlife, through the real binaries: the log, `allow` and `case`.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::FromRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::ptr::null_mut;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::machine::{Machine, Ran, USER_POLICY, finish};

/// Commands here are only ever text for the hook.
const BLOCKED: &str = "git push --force origin main";

impl Machine {
    /// The reason for a block, or `None` for silence.
    fn ask(&self, payload: &Value) -> Option<String> {
        let mut hook =
            self.catchnet(&["hook", "--devin"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success());
        let reply = (!output.stdout.is_empty()).then(|| serde_json::from_slice::<Value>(&output.stdout).unwrap())?;
        Some(reply["reason"].as_str().unwrap().into())
    }

    fn call(&self, tool: &str, input: Value) -> Option<String> {
        self.ask(&json!({ "tool_name": tool, "tool_input": input, "session_id": "amber-walrus" }))
    }

    fn exec(&self, command: &str) -> Option<String> {
        self.call("exec", json!({ "command": command }))
    }

    /// Runs `catchnet allow` on a terminal, with `answer` typed ahead.
    fn allow(&self, arguments: &[&str], answer: &str) -> Ran {
        let (mut keyboard, mut terminal) = (0, 0);
        // SAFETY: the call fills in two new descriptors, which the files then own.
        let (mut keyboard, terminal) = unsafe {
            assert_eq!(libc::openpty(&mut keyboard, &mut terminal, null_mut(), null_mut(), null_mut()), 0);
            (File::from_raw_fd(keyboard), File::from_raw_fd(terminal))
        };
        writeln!(keyboard, "{answer}").unwrap();
        finish(self.catchnet(&["allow"]).args(arguments).stdin(terminal))
    }

    fn state(&self, name: &str) -> PathBuf {
        self.home.join(".local/state/catchnet").join(name)
    }

    fn raw_log(&self) -> String {
        fs::read_dir(self.state("log")).unwrap().map(|day| fs::read_to_string(day.unwrap().path()).unwrap()).collect()
    }

    fn logged(&self, options: &str) -> Vec<String> {
        let entries = self.json(&Vec::from_iter(["logs", "--json"].into_iter().chain(options.split_whitespace())));
        entries.as_array().unwrap().iter().map(|entry| entry["command"].as_str().unwrap().into()).collect()
    }

    /// Moves one of a permission's times into the past.
    fn age(&self, id: &str, field: &str, seconds: i64) {
        let file = self.state(&format!("permissions/{id}.json"));
        let mut permission: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        let time: Timestamp = permission[field].as_str().unwrap().parse().unwrap();
        permission[field] = json!(time.checked_sub(SignedDuration::from_secs(seconds)).unwrap());
        fs::write(file, permission.to_string()).unwrap();
    }
}

fn id_in(reason: Option<String>) -> String {
    reason.unwrap().split_once("`catchnet allow ").unwrap().1[..8].into()
}

#[test]
fn a_permission_is_for_one_call_in_one_folder() {
    let machine = Machine::new();
    let id = id_in(machine.exec(BLOCKED));
    assert!(machine.run(&["allow", &id]).err.contains("needs a terminal"));
    assert_eq!(machine.allow(&[&id], "").code, Some(1));
    assert!(machine.exec(BLOCKED).is_some());

    let asked = machine.allow(&[&id], "y");
    assert!(asked.out.contains(BLOCKED) && asked.out.contains("git.push-force"), "{}", asked.out);
    assert!(machine.exec("git push --force origin other").is_some());
    assert!(machine.call("exec", json!({ "command": BLOCKED, "workdir": "src" })).is_some());
    assert!(machine.call("exec", json!({ "command": BLOCKED, "env": { "GIT_DIR": "../other" } })).is_some());
    assert_eq!(machine.call("exec", json!({ "command": BLOCKED, "workdir": ".", "timeout": 9000 })), None);
    assert!(machine.run(&["logs", "--all", "--limit", "1"]).out.contains("(permitted)"));
}

#[test]
fn a_permission_waits_ten_minutes_and_lasts_one_after_its_first_use() {
    let machine = Machine::new();
    let id = id_in(machine.exec(BLOCKED));
    machine.allow(&[&id], "y");
    machine.age(&id, "granted", 601);
    assert!(machine.exec(BLOCKED).is_some());

    machine.allow(&[&id], "y");
    machine.age(&id, "granted", 540);
    assert_eq!(machine.exec(BLOCKED), None);
    machine.age(&id, "used", 30);
    assert_eq!(machine.exec(BLOCKED), None);
    machine.age(&id, "used", 31);
    assert!(machine.exec(BLOCKED).is_some());
    assert_eq!(machine.status()["permissions"], json!([]));
}

#[test]
fn a_lasting_permission_holds_for_the_rules_that_the_user_saw_until_it_is_revoked() {
    let machine = Machine::new();
    machine.write("project/release.sh", BLOCKED);
    let id = id_in(machine.exec("sh release.sh"));
    machine.allow(&[&id, "--always"], "yes");
    machine.age(&id, "granted", 400 * 86_400);
    assert_eq!(machine.exec("sh release.sh"), None);
    assert!(machine.run(&["status"]).out.contains(&format!("{id}  always  sh release.sh")));

    machine.write("project/release.sh", format!("{BLOCKED}\ncat .env"));
    assert!(machine.exec("sh release.sh").is_some());
    machine.write("project/release.sh", BLOCKED);
    assert_eq!(machine.run(&["allow", &id, "--revoke"]).code, Some(0));
    assert!(machine.exec("sh release.sh").is_some());

    let id = id_in(machine.exec("catchnet uninstall"));
    machine.write(USER_POLICY, r#"{"secret_protection": {"deny_paths": ["~/Documents"]}}"#);
    for id in [id, id_in(machine.exec("cat ~/Documents/notes.md"))] {
        assert!(machine.allow(&[&id, "--always"], "y").err.contains("can only be lifted once"));
    }
}

#[test]
fn safe_exec_honours_the_permission_for_the_call_that_runs_it() {
    let machine = Machine::new();
    let run = |arguments: &[&str]| finish(&mut machine.command(env!("CARGO_BIN_EXE_safe-exec"), arguments));
    // The scratch file holds no real secret, so it does no harm if these run.
    for (call, arguments) in [
        ("safe-exec --mark cat .env | head", &["--mark", "cat", ".env"][..]),
        ("safe-exec -c 'sort .env | head'", &["-c", "sort .env | head"]),
        ("head .env", &["head", ".env"]),
    ] {
        assert_eq!(run(arguments).code, Some(126), "{call}");
        machine.allow(&[&id_in(machine.exec(call))], "y");
        assert_eq!(machine.exec(call), None);
        assert!(run(arguments).out.contains("swordfish"), "{call}");
    }
    let refused = run(&["tail", ".env"]);
    machine.allow(&[&id_in(Some(refused.err + &refused.out))], "y");
    assert!(run(&["tail", ".env"]).out.contains("swordfish"));
}

#[test]
fn the_log_is_private_and_holds_no_secret_content_or_allowed_typing() {
    let machine = Machine::new();
    machine.exec("TOKEN=swordfish make deploy");
    machine.exec("git push -f https://al:swordfish@example.com/a.git");
    machine.exec("cat > notes.txt <<'EOF'\nswordfish\nEOF\nls");
    machine.exec("cat > .env <<EOF\nswordfish\nEOF");
    machine.exec("sudo chpasswd <<EOF\nal:swordfish\nEOF");
    machine.call("exec", json!({ "command": "make", "env": { "DB_PASSWORD": ["swordfish"] } }));
    machine.call("exec", json!({ "command": "make", "env": { "DB_PASSWORD": "swordfish", "CI": "1" } }));
    machine.call("write_to_process", json!({ "shell_id": "1", "bytes_input": "swordfish<CR>" }));
    machine.call("write", json!({ "file_path": "notes.txt", "content": "swordfish" }));
    machine.call("write", json!({ "file_path": ".env", "content": "swordfish" }));
    machine.call("edit", json!({ "file_path": ".env", "old_string": "swordfish", "new_string": "swordfish" }));
    machine.call("apply_patch", json!("*** Begin Patch\n*** Add File: .env\n+swordfish\n*** End Patch"));
    // If it ran, `cat` would only refuse the option.
    finish(&mut machine.command(env!("CARGO_BIN_EXE_safe-exec"), &["cat", ".env", "--password", "swordfish"]));
    let log = machine.raw_log();
    assert!(!log.contains("swordfish") && log.lines().count() == 11, "{log}");
    assert!(log.contains(r#"EOF'\n[1 line left out]\nEOF\nls"#) && log.contains(r#""CI":"1""#), "{log}");

    let mode = |path: PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    let day = fs::read_dir(machine.state("log")).unwrap().next().unwrap().unwrap().path();
    assert_eq!([machine.state(""), machine.state("log"), day].map(mode), [0o700, 0o700, 0o600]);
}

#[test]
fn parallel_hooks_write_whole_lines() {
    let machine = Machine::new();
    let command = format!("echo {}", "x".repeat(9000));
    std::thread::scope(|scope| (0..24).for_each(|_| drop(scope.spawn(|| machine.exec(&command)))));
    assert_eq!(machine.logged("--all --limit 100"), vec![command; 24]);
}

#[test]
fn failing_to_log_changes_no_verdict() {
    let machine = Machine::new();
    machine.write(".local/state", "a file, not a folder");
    assert_eq!(machine.exec("ls"), None);
    assert!(!machine.exec(BLOCKED).unwrap().contains("catchnet allow"));
}

#[test]
fn the_hook_blocks_without_a_home_however_it_is_started() {
    for arguments in [&["hook"][..], &["hook", "--devin"]] {
        let machine = Machine::new();
        let ran = finish(machine.catchnet(arguments).env_remove("HOME"));
        assert!(ran.code == Some(0) && ran.out.contains("guard.failure"), "{}", ran.err);
    }
}

#[test]
fn an_error_cannot_steer_the_terminal() {
    let machine = Machine::new();
    fs::create_dir_all(machine.home.join("\u{1b}[2J/catchnet/log/2999-01-01.jsonl")).unwrap();
    for command in ["logs", "status"] {
        let ran = finish(machine.catchnet(&[command]).env("XDG_STATE_HOME", machine.home.join("\u{1b}[2J")));
        assert!((ran.out + &ran.err).contains(r"\u{1b}[2J"), "{command}");
    }
}

#[test]
fn nothing_is_stored_for_the_doctor() {
    let machine = Machine::new();
    machine.write(USER_POLICY, "{}");
    for command in ["ls", BLOCKED] {
        machine.ask(
            &json!({ "tool_name": "exec", "tool_input": { "command": command }, "session_id": "catchnet-doctor" }),
        );
    }
    assert!(!machine.state("").exists());
}

#[test]
fn the_policy_sets_the_logs_scope_and_age() {
    let machine = Machine::new();
    machine.write(USER_POLICY, r#"{"audit": {"scope": "blocked", "retention_days": 3}}"#);
    let day = |ago: i64| {
        let time = Timestamp::now().checked_sub(SignedDuration::from_hours(24 * ago)).unwrap();
        format!(".local/state/catchnet/log/{}.jsonl", time.strftime("%F"))
    };
    let files = [day(5), day(2), ".local/state/catchnet/log/0-mine.jsonl".into()];
    files.iter().for_each(|file| machine.write(file, "a damaged line\n{\"v\": 1, \"ti"));
    machine.exec("ls");
    machine.exec(BLOCKED);
    assert_eq!(machine.logged("--all"), [BLOCKED]);
    assert_eq!(files.map(|file| machine.home.join(file).exists()), [false, true, true]);
}

#[test]
fn logs_filters_and_never_prints_a_control_character() {
    let machine = Machine::new();
    let steering = "echo '\u{1b}]0;x\u{7}\u{9b}2J\u{202e}\r'; cat .env";
    let ids = [BLOCKED, steering].map(|command| id_in(machine.exec(command)));
    machine.ask(&json!({ "tool_name": "exec", "tool_input": { "command": "ls" }, "session_id": "other" }));
    assert_eq!(machine.logged(""), [steering, BLOCKED]);
    assert_eq!(machine.logged("--all --limit 1"), ["ls"]);
    assert_eq!(machine.logged("--all --session other --since 1 --project"), ["ls"]);
    assert_eq!(machine.logged("--rule git. --since 90m"), [BLOCKED]);
    assert_eq!(machine.logged(&format!("--id {}", ids[0])), [BLOCKED]);
    assert!(machine.logged("--since 2999-01-01").is_empty() && machine.logged("--project ../Documents").is_empty());
    assert_eq!(machine.logged("--rule git. --since 00:00"), [BLOCKED]);
    assert_eq!(machine.run(&["logs", "--since", "soon"]).code, Some(2));
    assert_eq!(machine.status()["blocks_this_week"], 2);

    let id = ids[1].as_str();
    for arguments in [&["logs"][..], &["logs", "--json"], &["logs", "--id", id], &["case", id, "--expect", "allow"]] {
        let shown = machine.run(arguments).out;
        assert!(
            shown.contains("]0;x") && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{shown:?}"
        );
    }
}

#[test]
fn a_logged_call_becomes_a_case() {
    let machine = Machine::new();
    let home = machine.home.display();
    let id = id_in(machine.exec(&format!("cat {home}/project/.env {home}/project2/a {home}x/b")));
    assert_eq!(
        machine.json(&["case", &id, "--expect", "allow", "--why", "Harmless."]),
        json!({ "command": format!("cat @PROJECT@/.env @HOME@/project2/a {home}x/b"), "expect": "allow", "why": "Harmless." })
    );
    let id = id_in(machine.call("write", json!({ "file_path": format!("{home}/project/.env"), "content": "x" })));
    let case = machine.json(&["case", &id, "--expect", "block"]);
    assert_eq!(
        case["calls"],
        json!([{ "tool_name": "write", "tool_input": { "file_path": "@PROJECT@/.env", "content": "" } }])
    );
    assert_eq!(case["rule"], "fs.secret-file");
}

#[test]
fn the_next_block_reports_a_broken_policy_and_the_hook_keeps_the_good_one() {
    let machine = Machine::new();
    machine.write(USER_POLICY, r#"{"safety": {"level": "strict"}}"#);
    assert_eq!(machine.exec("ls"), None);
    machine.write(USER_POLICY, "{\n\"safety\": {\"level\" \"strict\"}}");
    assert_eq!(machine.exec("ls"), None);
    let reason = machine.exec("rm ~/Documents/notes.md").unwrap();
    assert!(reason.contains("catchnet/policy.json: ") && reason.contains("on line 2"), "{reason}");
}

#[test]
fn verify_runs_a_rulebooks_own_tests() {
    let machine = Machine::new();
    let rule = |name| json!({ "name": name, "command": "git", "match": { "command_path": [name] }, "reason": "No." });
    let verify = |tests: Value| {
        let book = json!({ "rulebook_version": 2, "rules": [rule("tag"), rule("notes")], "tests": tests });
        machine.write("project/.catchnet/rules/team/rulebook.json", book.to_string());
        machine.run(&["rules", "verify"])
    };
    machine.write("project/.catchnet/rules/rule.json", r#"{"version": 1, "rules": ["team"]}"#);
    let right = verify(json!([
        { "command": "sudo git -C . tag v1", "expect": "blocked", "rule": "tag" },
        { "command": BLOCKED, "expect": "allowed" },
    ]));
    assert!(right.code == Some(0) && right.out.contains("tests: 2, failed: 0"), "{}", right.out);
    assert!(machine.run(&["rules"]).out.contains(&format!("  blocks  sudo git -C . tag v1\n  allows  {BLOCKED}")));
    let wrong = verify(json!([
        { "command": "git tag", "expect": "allowed" },
        { "command": "git tag", "expect": "blocked", "rule": "notes" },
        { "command": BLOCKED, "expect": "blocked" },
    ]));
    assert!(wrong.code == Some(1) && wrong.out.contains("tests: 3, failed: 3"), "{}", wrong.out);
}
