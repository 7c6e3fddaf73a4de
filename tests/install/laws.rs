//! The config laws over generated JSONC, and the installer's parts that need no binary.

#[path = "../laws/config.rs"]
mod law;

use std::fs;

use catchnet::install::{Config, ConfigFile, Problem, Role, config_path};
use catchnet::platform::System;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

type Text = BoxedStrategy<String>;

fn one_of(texts: &[&'static str]) -> Text {
    select(texts.to_vec()).prop_map(String::from).boxed()
}

/// What may stand between two tokens.
fn gap() -> Text {
    let blank = one_of(&[" ", "\t", "\n", "\n    ", "\r\n", "\r", "\u{a0}"]);
    let comment = one_of(&["// a, ]\n", "//\r\n", "// é \r", "/* } // */", "/*\n*/"]);
    vec(prop_oneof![4 => blank, 1 => comment], 0..3).prop_map(|parts| parts.concat()).boxed()
}

fn list([open, close]: [&'static str; 2], items: impl Strategy<Value = Vec<String>> + 'static) -> Text {
    let join = move |(items, gaps, trailing): (Vec<String>, Vec<String>, bool)| {
        let spaced = items.iter().zip(gaps.chunks(2)).map(|(item, gaps)| format!("{}{item}{}", gaps[0], gaps[1]));
        let comma = if trailing && !items.is_empty() { "," } else { "" };
        format!("{open}{}{comma}{}{close}", spaced.collect::<Vec<_>>().join(","), gaps[6])
    };
    (items, vec(gap(), 7), prop::bool::weighted(0.2)).prop_map(join).boxed()
}

fn array(item: Text) -> Text {
    list(["[", "]"], vec(item, 0..4))
}

fn object(property: Text) -> Text {
    list(["{", "}"], vec(property, 0..4))
}

fn property(names: &[&'static str], value: Text) -> Text {
    (one_of(names), gap(), value).prop_map(|(name, gap, value)| format!("\"{name}\":{gap}{value}")).boxed()
}

fn document(commands: &[&'static str]) -> Text {
    let other = property(&["matcher", "timeout"], one_of(&["null", "1.50", r#""// \"hooks\": [""#, "[]", "{}"]));
    let handler = object(prop_oneof![3 => property(&["command"], one_of(commands)), 1 => other.clone()].boxed());
    let entry = object(prop_oneof![property(&["hooks"], array(handler)), other.clone()].boxed());
    let hooks = object(property(&["PreToolUse", "PreToolUse", "PostToolUse", "Stop"], array(entry)));
    let root = object(prop_oneof![2 => property(&["hooks"], hooks), 1 => other].boxed());
    let parts = (one_of(&["", "\u{feff}"]), gap(), prop::option::weighted(0.95, root), gap());
    parts.prop_map(|(bom, before, root, after)| [bom, before, root.unwrap_or_default(), after].concat()).boxed()
}

const THEIRS: &str = r#""lint --devin""#;

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_laws_hold_for_a_users_config(text in document(&[THEIRS])) {
        prop_assert!(Config::new(law::PATH, text.as_bytes()).is_ok());
        law::check(text.as_bytes());
    }

    #[test]
    fn the_laws_hold_with_altered_entries_of_ours(text in document(&[THEIRS, r#""catchnet hook --devin""#])) {
        law::check(text.as_bytes());
    }

    #[test]
    fn a_damaged_file_is_edited_lawfully_or_left_alone(text in document(&[THEIRS]), at: prop::sample::Index, byte: u8) {
        let mut bytes = text.into_bytes();
        bytes.insert(at.index(bytes.len() + 1), byte);
        law::check(&bytes);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.json");
        fs::write(&path, &bytes).unwrap();
        prop_assert_eq!(ConfigFile::load(path.to_str().unwrap()).is_ok(), Config::new("", &bytes).is_ok());
        prop_assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn the_config_is_where_devin_looks() {
    for (system, variable, value, expected) in [
        (System::Unix, "OTHER", "/x", "/home/dev/.config/devin/config.json"),
        (System::Unix, "XDG_CONFIG_HOME", "", "/home/dev/.config/devin/config.json"),
        (System::Unix, "XDG_CONFIG_HOME", "/etc/xdg/", "/etc/xdg/devin/config.json"),
        (System::Unix, "XDG_CONFIG_HOME", "~/cfg", "~/cfg/devin/config.json"),
        (System::Unix, "APPDATA", "/x", "/home/dev/.config/devin/config.json"),
        (System::Windows, "APPDATA", r"D:\Roaming", r"D:\Roaming\devin\config.json"),
        (System::Windows, "APPDATA", "", r"C:\Users\dev\AppData\Roaming\devin\config.json"),
        (System::Windows, "XDG_CONFIG_HOME", "/x", r"C:\Users\dev\AppData\Roaming\devin\config.json"),
    ] {
        let home = if matches!(system, System::Unix) { "/home/dev" } else { r"C:\Users\dev" };
        assert_eq!(config_path(system, &[(variable.into(), value.into())].into(), home), expected);
    }
}

fn entries(system: System, path: &str, binary: &str) -> Value {
    let installed = Config::new(path, b"").unwrap().installed(system, binary, &Role::ALL).unwrap();
    serde_json::from_str::<Value>(&installed.text).unwrap()["hooks"].take()
}

#[test]
fn a_windows_path_is_written_for_sh() {
    let hooks = entries(System::Windows, r"C:\devin\config.json", r"\\?\C:\Users\Pat O'Neil\catchnet.exe");
    let command = r"'C:/Users/Pat O'\''Neil/catchnet.exe' hook --devin";
    assert_eq!(hooks["PostToolUse"][0]["hooks"], json!([{"type": "command", "command": command, "timeout": 30}]));
    let guard = hooks["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(guard.starts_with(command) && guard.contains("C:/devin/config.json"), "{guard}");
}

#[test]
fn the_fence_matches_the_tools_that_bring_in_text_and_no_others() {
    let hooks = entries(System::Unix, law::PATH, law::BINARY);
    let matcher = regex_lite::Regex::new(hooks["PostToolUse"][0]["matcher"].as_str().unwrap()).unwrap();
    for tool in "exec get_output webfetch web_search mcp__github__get_issue mcp_call_tool mcp_read_resource".split(' ')
    {
        assert!(matcher.is_match(tool), "{tool}");
    }
    for tool in "read write grep mcp_list_tools mcp_list_servers write_to_process execute safe_exec".split(' ') {
        assert!(!matcher.is_match(tool), "{tool}");
    }
}

#[test]
fn a_concurrent_change_is_not_overwritten() {
    for before in [Some("{}"), None] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.json");
        before.inspect(|text| fs::write(&path, text).unwrap());
        let file = ConfigFile::load(path.to_str().unwrap()).unwrap();
        let new = file.config.installed(System::Unix, law::BINARY, &Role::ALL).unwrap();
        fs::write(&path, "[]").unwrap();
        assert!(matches!(file.save(&new).unwrap_err().problem, Problem::Changed));
        assert_eq!(fs::read_to_string(&path).unwrap(), "[]");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
