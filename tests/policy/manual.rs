//! The page of rules, which is written from the rule table, and each command's help.

use std::fs;

use catchnet::places::secrets;
use catchnet::{policy, rules};

use crate::machine::Machine;

const REGENERATE: &str = "UPDATE_DOCS=1 cargo test is_current";

fn rules_page() -> String {
    let cell = |text: &str| text.replace('|', "\\|").replace('\n', " ⏎ ");
    let code = |text: &str| match text {
        "" => String::new(),
        _ if text.contains('`') => format!("`` {} ``", cell(text)),
        _ => format!("`{}`", cell(text)),
    };
    let mut page = format!(
        "# Rules\n\n<!-- Written from src/rules/ by `{REGENERATE}`. -->\n\n\
         A block names one of these rules. \"Level\" is the lowest [level](policy.md#levels) at which it applies; a \
         [policy](policy.md#switching-rules)\ncan switch any rule on or off, except those marked `always`. \
         `catchnet rules` prints the same list with your own rules and settings.\n\n\
         The examples assume a project with uncommitted changes, a stash, an unmerged branch `feature` and a `.env` \
         file.\n"
    );
    for (family, rules) in rules::FAMILIES.into_iter().filter(|(_, rules)| !rules.is_empty()) {
        page += &format!(
            "\n## {family}\n\n| Rule | Level | It would | Instead | Blocks | Allows |\n|---|---|---|---|---|---|\n"
        );
        for rule in rules {
            let (level, harm) = (policy::level_of(rule), cell(&rule.harm.replace("{}", "…")));
            let (instead, blocks, allows) = (cell(rule.instead), code(rule.blocks), code(rule.allows));
            page += &format!("| `{}` | {level} | {harm} | {instead} | {blocks} | {allows} |\n", rule.id);
        }
    }
    page += "\n## Kinds of secret file\n\nA block for a secret file carries the id of its kind, so that one kind can be \
             switched off alone.\n\n| Id | Files |\n|---|---|\n";
    let tables = [(secrets::IN_HOME, "~/"), (secrets::BY_NAME, ""), (&secrets::EXTENSION_GROUPS, "*.")];
    let mut described = Vec::new();
    for (table, prefix) in tables {
        for (kind, names) in table {
            let names = Vec::from_iter(names.split_whitespace().map(|name| format!("`{prefix}{name}`")));
            page += &format!("| `secret.{kind}` | {} |\n", names.join(", "));
            described.push(format!("secret.{kind}"));
        }
    }
    for id in secrets::ids().filter(|id| !described.contains(id)) {
        let files = match id.as_str() {
            "secret.pattern.env-variant" => "`.env.*` and `*.env`, except templates such as `.env.example`".into(),
            "secret.pattern.ssh-key-basename" => "`*_rsa`, `*_dsa`, `*_ed25519`, `*_ecdsa`".into(),
            "secret.system" => "`/etc/shadow`, SSH host keys, `/run/secrets` and the like".into(),
            _ => id.strip_prefix("secret.ext.").map(|extension| format!("`*.{extension}`")).unwrap_or_default(),
        };
        page += &format!("| `{id}` | {files} |\n");
    }
    page
}

#[test]
fn the_page_of_rules_is_current() {
    let (page, file) = (rules_page(), concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(file, &page).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap().replace("\r\n", "\n") == page, "run `{REGENERATE}`");
}

#[test]
fn every_rule_is_listed_with_its_state() {
    let machine = Machine::new();
    let policy = r#"{"destructive_command_protection": {"overrides": {"git.stash-drop": "off"}}}"#;
    machine.write(crate::machine::USER_POLICY, policy);
    let listed = machine.json(&["rules", "--json"]);
    let enabled =
        |id: &str| listed.as_array().unwrap().iter().find(|rule| rule["id"] == id).unwrap()["enabled"] == true;
    for rule in rules::all() {
        let is_usual = matches!(policy::level_of(rule), "always" | "standard");
        assert_eq!(enabled(rule.id), is_usual && rule.id != "git.stash-drop", "{}", rule.id);
    }
    assert!(machine.run(&["rules"]).out.contains("git.stash-drop (standard, off)\n"));
}

#[test]
fn each_command_has_examples_and_completions() {
    let machine = Machine::new();
    let completions = machine.run(&["completions", "fish"]).out;
    for command in ["allow", "trust", "peek", "logs", "status", "case", "rules", "completions", "rescued", "restore"] {
        assert!(machine.run(&[command, "--help"]).out.contains(&format!("Examples:\n  catchnet {command}")));
        assert!(completions.contains(&format!("\"{command}\"")), "{command}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let machine = Machine::new();
    for arguments in [&["rules"][..], &["status"], &["logs"], &["completions", "bash"], &["peek", ".env"]] {
        let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
        let ran = crate::machine::finish(machine.catchnet(arguments).stdout(closed));
        assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""), "{arguments:?}");
    }
}
