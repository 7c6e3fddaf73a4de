//! Finding, merging and trusting policy files, and what happens when they break.

use std::fs;

use serde_json::json;

use crate::machine::{Machine, PROJECT_POLICY, USER_POLICY, finish};

const PARANOID: &str = r#"{"version": 1, "safety": {"level": "paranoid"}, "secret_protection": {"deny_paths": ["a"]}}"#;
const STANDARD: &str = r#"{"version": 1, "safety": {"level": "standard"}}"#;

#[test]
fn with_no_policy_everything_is_the_default_and_nothing_is_written() {
    let machine = Machine::new();
    let status = machine.status();
    assert_eq!(
        (&status["level"], &status["installed"], &status["findings"]),
        (&json!("standard"), &json!(false), &json!([]))
    );
    assert!(status["settings"].as_array().unwrap().iter().all(|row| row["source"] == "default"));
    assert_eq!(machine.setting("rescue.retention_days"), [14]);
    assert_eq!(machine.setting("rescue.max_size_mib"), [2048]);
    assert!(!machine.home.join(".local").exists());
}

#[test]
fn each_setting_names_its_source() {
    let machine = Machine::new();
    machine.write(USER_POLICY, r#"{"audit": {"retention_days": 7}}"#);
    machine
        .write(PROJECT_POLICY, r#"{"secret_protection": {"deny_paths": ["private"]}, "audit": {"scope": "blocked"}}"#);
    let mut status = machine.catchnet(&["status"]);
    let text = finish(status.current_dir(machine.home.join("project/src")).env("CATCHNET_LEVEL", "Strict")).out;
    let words = |key| Vec::from_iter(text.lines().find(|line| line.contains(key)).unwrap().split_whitespace().skip(1));
    assert_eq!(words("safety.level"), ["strict", "$CATCHNET_LEVEL"]);
    assert_eq!(words("audit.retention_days"), ["7", machine.home.join(USER_POLICY).to_str().unwrap()]);
    assert_eq!(words("deny_paths"), ["private", machine.home.join(PROJECT_POLICY).to_str().unwrap()]);
    assert_eq!(words("audit.scope"), ["all", "default"]);
    assert!(text.contains("audit: only the user's own policy can set this") && !text.contains('\u{1b}'));
}

#[test]
fn a_project_loosens_only_while_its_exact_text_is_trusted() {
    let machine = Machine::new();
    assert_eq!(machine.run(&["trust"]).code, Some(1));
    machine.write(USER_POLICY, PARANOID);
    machine.write(PROJECT_POLICY, STANDARD);
    assert_eq!(machine.status()["level"], "paranoid");
    assert_eq!(
        machine.findings(),
        ["warning: ~/project/.catchnet/policy.json:1: safety.level: ignored: a project can only tighten the policy \
          until you run `catchnet trust`"]
    );

    assert!(machine.run(&["trust"]).out.ends_with("  loosens safety.level\n"));
    assert_eq!(machine.status()["level"], "standard");
    let level_with = |name, value| finish(machine.catchnet(&["status"]).env(name, value)).out;
    assert!(level_with("CC_SAFETY_NET_PROJECT_TIGHTEN_ONLY", "1").contains("Level         paranoid"));
    assert!(level_with("CC_SAFETY_NET_LEVEL", "strict").contains("Level         strict"));

    machine.write("clone/.catchnet/policy.json", STANDARD);
    assert!(
        finish(machine.catchnet(&["status"]).current_dir(machine.home.join("clone")))
            .out
            .contains("Level         paranoid")
    );

    machine.write(PROJECT_POLICY, format!("{STANDARD} // changed"));
    assert_eq!(machine.status()["level"], "paranoid");
    machine.run(&["trust"]);
    assert_eq!(machine.status()["level"], "standard");
    machine.run(&["trust", "--revoke"]);
    assert_eq!(machine.status()["level"], "paranoid");
}

#[test]
fn a_broken_project_policy_cannot_be_trusted() {
    let machine = Machine::new();
    machine.write(PROJECT_POLICY, r#"{"workflow": {"worktree_mode": true}, "safty": {}}"#);
    assert!(machine.run(&["trust"]).err.contains("Nothing was trusted"));
    assert_eq!(machine.setting("workflow.worktree_mode"), [false]);
}

#[test]
fn a_file_that_does_not_parse_gives_way_to_its_last_good_copy() {
    let machine = Machine::new();
    machine.write(USER_POLICY, PARANOID);
    machine.status();
    for broken in [&b"{\n\"safety\": {\n\"level\" \"standard\"}}"[..], b"", b"[]", b"\xff\xfe{\0}\0", &[b' '; 2 << 20]]
    {
        machine.write(USER_POLICY, broken);
        assert_eq!(machine.status()["level"], "paranoid");
        assert!(machine.findings()[0].ends_with("its last good copy is in use"));
    }
    fs::remove_file(machine.home.join(USER_POLICY)).unwrap();
    assert_eq!(machine.status()["level"], "standard");
}

#[test]
fn a_wrong_key_or_value_loses_no_protection() {
    let machine = Machine::new();
    machine.write(USER_POLICY, PARANOID);
    machine.status();
    machine.write(USER_POLICY, PARANOID.replace("paranoid", "paranoyd").replace("deny_paths", "deny_path"));
    assert_eq!(machine.status()["level"], "paranoid");
    assert_eq!(machine.setting("secret_protection.deny_paths"), ["a"]);

    machine.write(USER_POLICY, r#"{"safety": {"level": "strict"}, "colour": true}"#);
    assert_eq!(machine.status()["level"], "strict");
}

#[test]
fn problems_name_the_file_line_and_key() {
    let machine = Machine::new();
    machine.write(
        USER_POLICY,
        r#"{
          "safety": {"level": "strict"},
          "safety": {"overrides": {"paranoid_rm": "yes"}},
          "audit": {"retention_days": 0},
          "destructive_command_protection": {
            "allow_paths": [7,
              "~"],
            "overrides": {"git.tag-delete": "off",
              "rm.git-metadata": "off"}
          }
        }"#,
    );
    let findings =
        Vec::from_iter(machine.findings().iter().map(|line| line.replace("~/.config/catchnet/policy.json", "FILE")));
    let (paths, overrides) = ("destructive_command_protection.allow_paths", "destructive_command_protection.overrides");
    assert_eq!(
        findings,
        [
            "error: FILE:3: safety: the key appears twice".into(),
            "error: FILE:4: audit.retention_days: expected a whole number from 1 to 365".into(),
            format!("error: FILE:6: {paths}[0]: invalid type: integer `7`, expected a string"),
            "error: FILE:3: safety.overrides.paranoid_rm: invalid type: string \"yes\", expected a boolean".into(),
            format!("error: FILE:7: {paths}[\"~\"]: an entry cannot be empty, or take in all of home"),
            format!(
                "warning: FILE:8: {overrides}.git.tag-delete: Catchnet has no rule of this id; `catchnet rules` lists them"
            ),
            format!("warning: FILE:9: {overrides}.rm.git-metadata: this rule cannot be switched off"),
        ]
    );
    assert_eq!(machine.status()["level"], "strict");
    assert!(machine.run(&["doctor"]).out.contains("Error (policy): "));
}

#[test]
fn a_rule_with_a_typo_is_kept_from_the_last_good_rulebook() {
    let machine = Machine::new();
    let book =
        r#"{"rules": [{"name": "all", "command": "git", "subcommand": "add", "block_args": ["-A"], "reason": "No."}]}"#;
    machine.write(".config/catchnet/rules/rule.json", r#"{"version": 1, "rules": ["team", "owner/repo#v1/absent"]}"#);
    machine.write(".config/catchnet/rules/team/rulebook.json", book);
    assert!(machine.findings()[0].ends_with("rules/absent/rulebook.json is missing; Catchnet downloads nothing"));
    machine.write(".config/catchnet/rules/team/rulebook.json", book.replace("block_args", "block_arg"));
    assert_eq!(machine.status()["custom_rules"], 1);
    assert!(machine.findings()[0].contains("rulebook.json:1: rules[0].block_arg: unknown key `block_arg`"));
}
