//! `catchnet doctor` through the real binary, against the real hook and against broken ones.

use std::fs;

use serde_json::{Value, json};

use crate::home::{Home, link, run, write};

fn installed() -> Home {
    let home = Home::new();
    home.catchnet("install").expect(0, "Installed");
    home
}

/// A home whose hook is registered at `bin/catchnet`, apart from the binary that runs doctor.
fn hooked_to(script: &str) -> Home {
    let home = Home::new();
    let hook = home.path("bin/catchnet");
    link(&hook);
    run(home.command(&hook).args(["install", "--no-fence"])).expect(0, "Installed");
    write(&hook, format!("#!/bin/sh\n{script}\n"), 0o755);
    home
}

fn alter(home: &Home, change: impl FnOnce(&mut Value)) {
    let mut config = home.json();
    change(&mut config["hooks"]);
    fs::write(&home.config, config.to_string()).unwrap();
}

#[test]
fn a_fresh_install_is_proved_and_leaves_no_trace() {
    let home = installed();
    let outcome = home.catchnet("doctor").expect(0, "Devin CLI: configured\n");
    assert_eq!(outcome.stdout.lines().filter(|line| line.ends_with(" ms)")).count(), 3, "{outcome:?}");

    let report: Value = serde_json::from_str(&home.catchnet("doctor --json").expect(0, "").stdout).unwrap();
    let probes = report["passed"].as_array().unwrap().iter().map(|proof| &proof["probe"]);
    assert_eq!(probes.collect::<Vec<_>>(), ["allow", "block", "fence"]);
    assert_eq!([&report["healthy"], &report["configured"], &report["fencing"]], [true; 3]);
    assert_eq!((&report["config"], &report["findings"]), (&json!(home.config), &json!([])));

    let mut names: Vec<_> = fs::read_dir(&home.folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, [".cargo", ".config"]);
}

#[test]
fn no_hook_is_an_error() {
    let home = Home::new();
    home.catchnet("doctor").expect(1, "not configured").expect(1, "Error (Devin CLI): The hook is not installed");
    home.catchnet("doctor --json").expect(1, r#""healthy": false"#);
    home.catchnet("install --no-fence");
    home.catchnet("doctor").expect(0, "configured, without output fencing");
    home.catchnet("uninstall");
    home.catchnet("doctor").expect(1, "not configured");
}

#[test]
fn a_hook_that_answers_wrongly_is_an_error_that_install_repairs() {
    for (script, finding) in [
        ("exit 0", "asked to block `rm -rf /`, it answered nothing"),
        ("echo Welcome", "asked to allow `echo ok`, it answered Welcome"),
        (r#"echo '{"decision":"block"}'"#, "blocks every call"),
        ("echo Bad build >&2; exit 101", "status 2 and said Bad build"),
    ] {
        let home = hooked_to(script);
        home.catchnet("doctor").expect(1, "configured, but not working").expect(1, finding);
        home.catchnet("install --fence");
        home.catchnet("doctor").expect(0, "Devin CLI: configured\n");
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let (home, (reader, writer)) = (Home::new(), std::io::pipe().unwrap());
    drop(reader);
    let outcome = run(home.command(&home.binary).arg("doctor").stdout(writer));
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, ""));
}

#[test]
fn a_missing_binary_is_an_error() {
    let home = hooked_to("");
    fs::remove_file(home.path("bin/catchnet")).unwrap();
    home.catchnet("doctor").expect(1, "Error (Devin CLI): The PreToolUse hook does not work, and blocks every call");
}

#[test]
fn a_hook_that_hangs_is_given_up_on() {
    let home = hooked_to("sleep 600");
    alter(&home, |hooks| hooks["PreToolUse"][0]["hooks"][0]["timeout"] = json!(1));
    home.catchnet("doctor").expect(1, "no answer within 1 s");
}

#[test]
fn another_version_is_a_warning() {
    let home = hooked_to(r#"[ "$1" = --version ] && echo catchnet 0.0.1 || exec ~/.cargo/bin/catchnet "$@""#);
    home.catchnet("doctor").expect(0, "Warning (Devin CLI): The PreToolUse hook runs version 0.0.1");
}

#[test]
fn drift_is_a_warning_that_install_clears() {
    let home = installed();
    alter(&home, |hooks| {
        let mut entry = hooks["PreToolUse"][0].take();
        entry["matcher"] = json!("exec");
        entry["hooks"][0]["timeout"] = json!(20);
        hooks["PreToolUse"] = json!([entry, entry]);
    });
    let outcome = home.catchnet("doctor").expect(0, "2 times").expect(0, "matcher \"exec\"").expect(0, "timeout 20");
    assert_eq!(outcome.stdout.matches("Warning (Devin CLI): ").count(), 3, "{outcome:?}");
    home.catchnet("install");
    assert!(!home.catchnet("doctor").expect(0, "").stdout.contains("Warning"));

    alter(&home, |hooks| hooks["OnSave"] = json!([]));
    home.catchnet("doctor").expect(0, "Warning (Devin CLI): Devin does not know the event \"OnSave\"");
}
