//! What editing a config must never do, whatever the bytes.

use catchnet::install::{Config, OurCommand, Role};
use catchnet::jsonc;
use catchnet::platform::System;
use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;
use serde_json::{Value, json};

pub const PATH: &str = "/home/dev/.config/devin/config.json";
pub const BINARY: &str = "/home/dev/.local/bin/catchnet";

pub fn check(data: &[u8]) {
    let Ok(original) = Config::new(PATH, data) else { return };
    let before = value(&original);
    let survey = original.survey().unwrap();
    let had_ours = !survey.ours.is_empty() || survey.misplaced > 0;
    let removed = original.uninstalled().unwrap();
    assert_holds(&original, &removed, &[]);
    assert_eq!(removed.text != original.text, had_ours, "uninstall writes only if something of ours is there");

    for roles in [&Role::ALL[..], &[Role::Guard]] {
        let Ok(once) = original.installed(System::Unix, BINARY, roles) else {
            let post = before["hooks"].get("PostToolUse");
            assert!(roles.contains(&Role::Fence) && post.is_some_and(|post| !post.is_array()), "refused for no reason");
            continue;
        };
        assert_holds(&original, &once, roles);
        assert_eq!(once.installed(System::Unix, BINARY, roles).unwrap().text, once.text, "twice is not once");
        let undone = once.uninstalled().unwrap();
        assert_holds(&original, &undone, &[]);
        if had_ours {
            continue;
        }
        let mut written = once.text.bytes();
        assert!(data.iter().all(|byte| written.any(|other| other == *byte)), "install did more than insert");
        if before["hooks"]["PreToolUse"].is_array() {
            assert_eq!(undone.text, original.text, "uninstall did not give back the same bytes");
        }
    }
}

/// `edited` has one entry of ours for each of `roles`, and everything of the user's.
fn assert_holds(original: &Config, edited: &Config, roles: &[Role]) {
    let survey = edited.survey().unwrap_or_else(|error| panic!("{error}\n{}", edited.text));
    assert_eq!(survey.ours.len() + survey.misplaced, roles.len(), "{}", edited.text);
    assert!(roles.iter().all(|&role| survey.has(role)), "{}", edited.text);
    assert_eq!(comments(&edited.text), comments(&original.text));
    assert_eq!(users_values(edited), users_values(original));
    let is_plain_json = |config: &Config| serde_json::from_str::<Value>(&config.text).is_ok();
    assert!(!is_plain_json(original) || is_plain_json(edited), "no longer plain JSON: {}", edited.text);
}

fn value(config: &Config) -> Value {
    jsonc::parse(&config.text).unwrap().map_or(json!({}), Value::from)
}

/// The config without our handlers and the containers that exist only to hold them.
fn users_values(config: &Config) -> Value {
    let is_ours = |handler: &Value| handler["command"].as_str().and_then(OurCommand::recognise).is_some();
    let mut root = value(config);
    let Some(events) = root.get_mut("hooks").and_then(Value::as_object_mut) else { return root };
    for entries in events.values_mut().filter_map(Value::as_array_mut) {
        entries.retain_mut(|entry| match entry.get_mut("hooks").and_then(Value::as_array_mut) {
            Some(handlers) => handlers.extract_if(.., |handler| is_ours(handler)).count() == 0 || !handlers.is_empty(),
            None => !is_ours(entry),
        });
    }
    events.retain(|name, entries| !Role::ALL.iter().any(|role| role.event() == name) || *entries != json!([]));
    if events.is_empty() {
        root.as_object_mut().unwrap().remove("hooks");
    }
    root
}

fn comments(text: &str) -> Vec<Token<'_>> {
    let mut scanner = Scanner::new(text, &Default::default());
    let tokens = std::iter::from_fn(|| scanner.scan().unwrap());
    tokens.filter(|token| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_))).collect()
}
