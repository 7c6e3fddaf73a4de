//! The shape of `policy.json`, `rule.json` and `rulebook.json`, which is CC Safety Net's.
//! Every key may be missing, so that a file with one bad value can keep the rest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Catchnet's settings.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "Catchnet policy"))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct PolicyFile {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of this format.
    pub version: Option<Between<1, 1>>,
    pub safety: Safety,
    pub workflow: Workflow,
    pub destructive_command_protection: CommandProtection,
    pub secret_protection: SecretProtection,
    pub audit: Audit,
    pub rescue: Rescue,
}

/// How much is blocked.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Safety {
    /// The default is `standard`.
    pub level: Option<Level>,
    pub overrides: LevelParts,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, PartialOrd, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Standard,
    Strict,
    Paranoid,
}

/// The three switches that a level sets, one by one.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct LevelParts {
    /// Block what cannot be worked out, every git discard, and deletes of single files outside the project.
    pub fail_closed: Option<bool>,
    /// Block recursive deletes in the project.
    pub paranoid_rm: Option<bool>,
    /// Block inline interpreter code.
    pub paranoid_interpreters: Option<bool>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Workflow {
    /// Allow discarding uncommitted changes in a linked git worktree.
    pub worktree_mode: Option<bool>,
}

/// Every rule whose id does not start with `secret.`.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct CommandProtection {
    pub enabled: Option<bool>,
    /// Rules to switch on or off, by the ids that `catchnet rules` lists.
    pub overrides: BTreeMap<String, Switch>,
    /// Folders or globs in which anything may be deleted.
    pub allow_paths: Vec<String>,
}

/// Every rule whose id starts with `secret.`.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct SecretProtection {
    pub enabled: Option<bool>,
    /// Rules to switch on or off, by the ids that `catchnet rules` lists.
    pub overrides: BTreeMap<String, Switch>,
    /// Files, folders or globs that hold no secret, whatever their names say.
    pub allow_paths: Vec<String>,
    /// Files, folders or globs that the agent may neither read nor change.
    pub deny_paths: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Switch {
    On,
    Off,
}

/// The log. Only the user's policy can set these.
#[derive(Default, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Audit {
    /// The default is 30.
    pub retention_days: Option<Between<1, 365>>,
    /// Whether allowed commands are logged too. The default is `all`.
    pub scope: Option<Scope>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    All,
    Blocked,
}

/// Copies of deleted files. Only the user's policy can set these.
#[derive(Default, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Rescue {
    /// The default is 14.
    pub retention_days: Option<Between<1, 365>>,
    /// The size of the whole store. The default is 2048.
    pub max_size_mib: Option<Between<1, 1_048_576>>,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct Between<const LEAST: u32, const MOST: u32>(
    #[cfg_attr(test, schemars(range(min = LEAST, max = MOST)))] pub u32,
);

impl<'de, const LEAST: u32, const MOST: u32> Deserialize<'de> for Between<LEAST, MOST> {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match u32::deserialize(input) {
            Ok(number) if (LEAST..=MOST).contains(&number) => Ok(Self(number)),
            _ if LEAST == MOST => Err(serde::de::Error::custom(format!("expected {LEAST}"))),
            _ => Err(serde::de::Error::custom(format!("expected a whole number from {LEAST} to {MOST}"))),
        }
    }
}

/// `rule.json`: which rulebooks are in use.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct RuleList {
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    pub version: Option<Between<1, 1>>,
    pub rules: Vec<String>,
    pub transparent_wrappers: Vec<String>,
    pub overrides: BTreeMap<String, RuleChange>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected \"off\", or an object with a \"reason\"")]
pub enum RuleChange {
    Switch(Switch),
    Reword { reason: String, intent: Option<Intent> },
}

/// `rulebook.json`. Its other keys, such as `name` and `allowed_commands`, only describe it.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Rulebook {
    pub rulebook_version: Option<Between<1, 2>>,
    pub rules: Vec<BookRule>,
    pub tests: Vec<BookTest>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct BookRule {
    pub name: String,
    pub command: String,
    pub reason: String,
    pub intent: Intent,
    pub subcommand: Option<String>,
    pub block_args: Vec<String>,
    #[serde(rename = "match")]
    pub matcher: Option<Matcher>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Matcher {
    pub command_path: Option<Vec<String>>,
    pub any_args: Vec<String>,
    pub exclude_args: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    UseAlternative,
    ScopeDown,
    #[default]
    ManualOnly,
    HardStop,
    StopAndExplain,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object")]
pub struct BookTest {
    pub command: String,
    pub expect: Expectation,
    pub rule: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Blocked,
    Allowed,
}

#[cfg(test)]
#[test]
fn the_shipped_schema_is_current() {
    let schema = format!("{:#}\n", schemars::schema_for!(PolicyFile).as_value());
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/policy.schema.json");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(file, &schema).unwrap();
    }
    let shipped = std::fs::read_to_string(file).unwrap().replace("\r\n", "\n");
    assert!(shipped == schema, "run `UPDATE_DOCS=1 cargo test is_current`");
}
